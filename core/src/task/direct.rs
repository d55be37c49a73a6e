//! Calls a host's C function with an id in place of an [`Invocation`].
//!
//! Most ticks and tests never use their invocation, and building one costs more than the call. So
//! the owner only notes which node it is calling, and builds the invocation if the host uses the
//! id.

use std::cell::Cell;
use std::ffi::c_void;

use super::{Invocation, Status};
use crate::runtime::User;

/// Names one direct call. Each call gets a new id, so a kept id does nothing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(C)]
pub struct DirectCallId(pub u64);

/// Takes the node's data and dt, and returns the number of a [`Status`].
pub type DirectTick = extern "C" fn(User, DirectCallId, *mut c_void, f64) -> i32;
/// Returns a C `bool`.
pub type DirectTest = extern "C" fn(User, DirectCallId, *mut c_void) -> u8;

/// The C functions behind [`super::Node::tick`] and [`super::Node::evaluate`], for a node that only
/// forwards those two methods.
#[derive(Clone, Copy)]
pub struct Direct {
    pub tick: Option<DirectTick>,
    pub test: Option<DirectTest>,
    /// Converts the number that `tick` has returned, which may be out of range.
    pub status_of: fn(i32, &Invocation<'_>) -> Status,
}

impl DirectCallId {
    /// How many low bits of an id count the calls. The next bit catches the carry, and the bits
    /// above that are the binding's.
    pub const COUNT_BITS: u32 = 38;
}

/// The direct calls of one world. Direct calls never nest.
#[derive(Default)]
pub struct DirectCalls {
    /// During a call this counter is odd, and is the id of the call.
    count: Cell<u64>,
    callee: Cell<u32>,
}

impl DirectCalls {
    pub fn start_at(&self, first: DirectCallId) {
        self.count.set(first.0 & !1);
    }

    /// Makes sure that enough ids are left for one update. The world calls this before each update.
    #[inline]
    pub fn reserve_ids(&self) {
        self.count.update(|count| count & !(1 << DirectCallId::COUNT_BITS));
    }

    #[inline(always)]
    pub fn call<R>(&self, callee: u32, call: impl FnOnce(DirectCallId) -> R) -> R {
        let call_id = self.count.get() + 1;
        self.count.set(call_id);
        self.callee.set(callee);
        let result = call(DirectCallId(call_id));
        self.count.update(|count| count + 1);
        result
    }

    /// Returns the call in progress, and its `callee`.
    pub fn current(&self) -> Option<(DirectCallId, u32)> {
        (self.count.get() & 1 == 1).then(|| (DirectCallId(self.count.get()), self.callee.get()))
    }
}
