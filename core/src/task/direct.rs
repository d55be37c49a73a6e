//! Calling a host's C function with a ticket in place of an [`Invocation`].
//!
//! Most ticks and tests never use their invocation, and making one costs more than the call. So the
//! owner only notes whom it is calling, and makes the invocation if the host shows the ticket.

use std::cell::Cell;
use std::ffi::c_void;
use std::sync::atomic::{AtomicU64, Ordering};

use super::{Invocation, Status};
use crate::runtime::User;

/// Names one direct call. No other call in the process has the same, so a kept one does nothing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(C)]
pub struct Ticket(pub u64);

/// Takes the node's data and dt, and returns the number of a [`Status`].
pub type DirectTick = extern "C" fn(User, Ticket, *mut c_void, f64) -> i32;
/// Returns a C `bool`.
pub type DirectTest = extern "C" fn(User, Ticket, *mut c_void) -> u8;

/// What [`super::Node::tick`] and [`super::Node::evaluate`] do, for a node that only forwards them.
#[derive(Clone, Copy)]
pub struct Direct {
    pub tick: Option<DirectTick>,
    pub test: Option<DirectTest>,
    /// Reads what `tick` has returned, which may be any number.
    pub status_of: fn(i32, &Invocation<'_>) -> Status,
}

/// A block holds the tickets of one update twice over.
const BLOCK: u64 = 1 << 32;
/// A binding numbers the calls that do have an invocation from 0 up.
const FIRST_BLOCK: u64 = 1 << 63;

/// The direct calls of one world. They never nest.
#[derive(Default)]
pub struct Tickets {
    /// Odd during a call, and then its ticket.
    count: Cell<u64>,
    callee: Cell<u32>,
}

impl Tickets {
    /// Before each update.
    #[inline]
    pub fn stock_up(&self) {
        static NEXT_BLOCK: AtomicU64 = AtomicU64::new(0);
        if self.count.get() & (FIRST_BLOCK | (BLOCK / 2)) != FIRST_BLOCK {
            self.count.set(FIRST_BLOCK | NEXT_BLOCK.fetch_add(BLOCK, Ordering::Relaxed));
        }
    }

    #[inline(always)]
    pub fn call<R>(&self, callee: u32, call: impl FnOnce(Ticket) -> R) -> R {
        let ticket = self.count.get() + 1;
        self.count.set(ticket);
        self.callee.set(callee);
        let result = call(Ticket(ticket));
        self.count.update(|count| count + 1);
        result
    }

    /// The call in progress, and its `callee`.
    pub fn current(&self) -> Option<(Ticket, u32)> {
        (self.count.get() & 1 == 1).then(|| (Ticket(self.count.get()), self.callee.get()))
    }
}
