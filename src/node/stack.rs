//! The callbacks in progress on this thread, and the one that a `kkr_node` stands for.

use super::kkr_node;
use crate::value::{Scratch, ScratchPool};
use karakuri_core::host::task::{Invocation, Ticket};
use karakuri_core::host::value::Recyclers;
use karakuri_core::host::{Error, ErrorKind, Result, World};
use std::cell::Cell;
use std::ptr::null;
use std::sync::atomic::{AtomicU64, Ordering};

/// A callback in progress.
pub(super) struct Call<'a> {
    pub invocation: &'a Invocation<'a>,
    id: u64,
    scratch: &'a Cell<Option<Box<Scratch>>>,
}

/// A world update in progress. Its trees make direct calls, which only the world knows of.
struct Update<'a> {
    world: &'a World,
    /// What was innermost when it began.
    within: (*const Call<'static>, *const Update<'static>),
    /// The direct call that `scratch` belongs to.
    borrower: Cell<Option<Ticket>>,
    scratch: Cell<Option<Box<Scratch>>>,
}

/// Each pointer is set only while what it points to is on this thread's stack.
struct Stack {
    call: Cell<*const Call<'static>>,
    update: Cell<*const Update<'static>>,
    /// Each thread counts in blocks of its own, so that no two calls in a process share an id.
    last_id: Cell<u64>,
}

const ID_BLOCK: u64 = 1 << 24;

thread_local! {
    static STACK: Stack = const {
        Stack { call: Cell::new(null()), update: Cell::new(null()), last_id: Cell::new(ID_BLOCK - 1) }
    };
}

#[inline(always)]
fn stack<'a>() -> &'a Stack {
    // SAFETY: it has no destructor, so it lasts as long as this thread, which alone can use it.
    unsafe { &*STACK.with(std::ptr::from_ref) }
}

#[cold]
fn first_id_of_a_new_block() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(ID_BLOCK);
    NEXT.fetch_add(ID_BLOCK, Ordering::Relaxed)
}

/// Runs a callback that may use this invocation. It must not unwind.
#[inline(always)]
pub(super) fn as_innermost<R>(invocation: &Invocation, callback: impl FnOnce(kkr_node) -> R) -> R {
    let stack = stack();
    let mut id = stack.last_id.get() + 1;
    if id.is_multiple_of(ID_BLOCK) {
        id = first_id_of_a_new_block();
    }
    stack.last_id.set(id);
    let scratch = Cell::new(None);
    let call = Call { invocation, id, scratch: &scratch };
    let outer = stack.call.replace((&raw const call).cast());
    let result = callback(kkr_node { id });
    stack.call.set(outer);
    if let Some(scratch) = scratch.into_inner() {
        ScratchPool::of(invocation.owner.runtime()).close(scratch);
    }
    result
}

/// Updates a world, and meanwhile lets its trees' direct calls find their contexts.
pub(crate) fn update_world(world: &World, dt: f64) -> Result {
    let stack = stack();
    let within = (stack.call.get(), stack.update.get());
    let update = Update { world, within, borrower: Cell::new(None), scratch: Cell::new(None) };
    stack.update.set((&raw const update).cast());
    world.update(dt)
}

impl Update<'_> {
    fn release_scratch(&self) {
        if let Some(scratch) = self.scratch.take() {
            ScratchPool::of(&self.world.runtime).close(scratch);
        }
    }

    fn with_direct_call(&self, ticket: Ticket, work: &mut dyn FnMut(&Call<'_>)) {
        if self.borrower.replace(Some(ticket)) != Some(ticket) {
            self.release_scratch();
        }
        let (id, scratch) = (ticket.0, &self.scratch);
        self.world
            .trees
            .with_direct_invocation(&mut |invocation| work(&Call { invocation, id, scratch }));
    }
}

impl Drop for Update<'_> {
    fn drop(&mut self) {
        stack().update.set(self.within.1);
        self.release_scratch();
    }
}

/// Runs `work` on the callback that `node` was given to, if that is the one in progress.
#[inline(always)]
pub(super) fn with_call<R>(node: kkr_node, work: impl FnOnce(&Call<'_>) -> Result<R>) -> Result<R> {
    #[cold]
    fn stale() -> Error {
        let message = "a kkr_node is valid only inside the callback that was given it; to finish a \
                       task later, take a token";
        Error::new(ErrorKind::Handle, message)
    }
    let (mut work, mut result) = (Some(work), None);
    visit_call(node.id, &mut |call| result = work.take().map(|work| work(call)));
    result.unwrap_or_else(|| Err(stale()))
}

#[inline(never)]
fn visit_call(id: u64, visit: &mut dyn FnMut(&Call<'_>)) {
    let stack = stack();
    let (call, mut update) = (stack.call.get(), stack.update.get());
    // SAFETY: the rule of `Stack`, which held for `within` when this update began.
    while let Some(it) = unsafe { update.as_ref() }.filter(|it| it.within.0 == call) {
        match it.world.trees.direct_call() {
            Some(ticket) if ticket.0 == id => return it.with_direct_call(ticket, visit),
            Some(_) => return,
            None => update = it.within.1,
        }
    }
    // SAFETY: the rule of `Stack`.
    if let Some(call) = unsafe { call.as_ref() }.filter(|call| call.id == id) {
        visit(call);
    }
}

impl Call<'_> {
    pub fn lists(&self) -> &Recyclers {
        &self.invocation.owner.runtime().lists
    }
    /// Lends memory until the callback returns. `lend` runs nothing of the host's.
    pub fn lend<R>(&self, lend: impl FnOnce(&mut Scratch) -> R) -> R {
        let mut scratch = self
            .scratch
            .take()
            .unwrap_or_else(|| ScratchPool::of(self.invocation.owner.runtime()).open());
        let lent = lend(&mut scratch);
        self.scratch.set(Some(scratch));
        lent
    }
}
