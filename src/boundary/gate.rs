//! The gate that lets one thread at a time into a world, and the world's life behind it.

use super::guard::{catch, describe_panic, guard, this_thread};
use super::handles::{Found, Leases, bad_handle, find, find_quietly, set_live};
use crate::library::kkr_result;
use karakuri_core::host::SpinLock;
use karakuri_core::host::{Error, ErrorKind, Outcome, Result};
use karakuri_core::host::{Handle, Handles, Instance, Key, Kind};
use karakuri_core::host::{Mailbox, Pooled, PostedMessage, World, WorldOptions};
use std::any::Any;
use std::cell::{Cell, RefCell, UnsafeCell};
use std::ffi::c_char;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Outlives its world and is then reused, so that a thread with a stale handle can still knock.
#[derive(Default)]
#[repr(align(128))] // Worlds on different threads share no cache line.
pub(super) struct Gate {
    /// The thread inside, or 0. Only that thread touches the cells below.
    holder: AtomicUsize,
    world: UnsafeCell<Option<Rc<World>>>,
    is_poisoned: Cell<bool>,
    is_destroyed: Cell<bool>,
    leases: RefCell<Option<Leases>>,
    lent_text: RefCell<String>,
    mailbox: SpinLock<Option<Arc<Mailbox>>>,
}

// SAFETY: `holder` is a lock on the cells. Nothing that they own is shared outside the world, so
// it may move from thread to thread with that lock.
unsafe impl Sync for Gate {}

/// How many gates exist, and those that are not in use.
static GATES: SpinLock<(usize, Vec<&'static Gate>)> = SpinLock::new((0, Vec::new()));

struct WorldHandles(&'static Gate);

impl Handles for WorldHandles {
    fn issue(&self, kind: Kind, id: u32) -> Option<Handle> {
        self.0.leases.borrow_mut().as_mut()?.issue(kind, id)
    }

    fn set_live(&self, handle: Handle, live: bool) {
        set_live(handle, live);
    }
}

/// A thread's view from inside a world.
pub(crate) struct Inside<'a> {
    pub world: &'a Rc<World>,
    /// What the call's handle stands for.
    pub key: Key,
    pub(super) found: Found,
    gate: &'static Gate,
}

impl Inside<'_> {
    /// Keeps a string for the host, until the next one that this world lends.
    pub fn lend(&self, text: String) -> *const c_char {
        let mut lent = self.gate.lent_text.borrow_mut();
        *lent = text + "\0";
        lent.as_ptr().cast()
    }

    fn destroy(&self) -> Outcome {
        if self.gate.is_destroyed.replace(true) {
            return Outcome::Ignored;
        }
        self.world.tear_down();
        Outcome::Done
    }
}

pub(crate) fn open_world(options: WorldOptions, set_up: impl FnOnce(&World)) -> Result<Handle> {
    let gate = {
        let (made, spare) = &mut *GATES.lock();
        spare.pop().unwrap_or_else(|| {
            *made += 1;
            Box::leak(Box::default())
        })
    };
    // A thread with a stale handle may be inside for an instant.
    while !gate.try_take(this_thread()) {
        std::thread::yield_now();
    }
    gate.leases.replace(Some(Leases::new(Some(gate))));
    let opened = World::new(WorldOptions { handles: Box::new(WorldHandles(gate)), ..options })
        .and_then(|world| {
            set_up(&world);
            *gate.mailbox.lock() = Some(world.mailbox().clone());
            // SAFETY: this thread holds the gate, and no call is in progress behind it.
            unsafe { *gate.world.get() = Some(world) };
            let handle = WorldHandles(gate).issue(Kind::WORLD, 0);
            handle.ok_or_else(|| Error::new(ErrorKind::Full, "the process has run out of handles"))
        });
    if opened.is_ok() {
        gate.let_go()
    } else {
        gate.vacate()
    }
    opened
}

/// Runs `work` inside the world that `handle` belongs to.
#[inline(always)]
pub(crate) fn enter<R>(
    handle: u64,
    kind: Kind,
    work: impl FnOnce(Inside<'_>) -> Result<R>,
) -> Result<R> {
    // By reference, or each entry point would have the code to move it.
    match Visit::begin(handle, kind) {
        Ok(ref visit) => visit.run(work),
        Err(error) => Err(error),
    }
}

pub(crate) fn destroy_world(handle: u64) -> Result {
    Visit::begin_even_if_poisoned(handle, Kind::WORLD)?.run(|inside| Ok(inside.destroy()))
}

/// One call's stay behind a gate. Its beginning and end are out of line: hundreds of entry points
/// have them.
#[derive(Clone, Copy)]
struct Visit {
    /// Valid until the visit ends.
    world: &'static Rc<World>,
    gate: &'static Gate,
    found: Found,
    is_outermost: bool,
}

impl Visit {
    #[inline(never)]
    fn begin(handle: u64, kind: Kind) -> Result<Self> {
        let visit = Self::begin_even_if_poisoned(handle, kind)?;
        if visit.gate.is_poisoned.get() {
            return Err(visit.end_with(poisoned()));
        }
        Ok(visit)
    }

    #[inline(always)]
    fn begin_even_if_poisoned(handle: u64, kind: Kind) -> Result<Self> {
        let found = find(handle, kind)?;
        let gate = found.gate().ok_or_else(|| bad_handle(handle, kind.name()))?;
        let thread = this_thread();
        let is_outermost = gate.holder.load(Ordering::Relaxed) != thread;
        if is_outermost && !gate.try_take(thread) {
            return Err(busy());
        }
        // SAFETY: this thread holds the gate, and only its outermost call, at its end, writes it.
        let world = unsafe { &*gate.world.get() };
        // Another thread may have destroyed it between the look-up and the gate.
        let (Some(world), true) = (world, found.is_live()) else {
            if is_outermost {
                gate.let_go();
            }
            return Err(bad_handle(handle, kind.name()));
        };
        Ok(Self { world, gate, found, is_outermost })
    }

    #[inline(always)]
    fn run<R>(&self, work: impl FnOnce(Inside<'_>) -> Result<R>) -> Result<R> {
        let Self { world, gate, found, .. } = *self;
        let result = catch_unwind(AssertUnwindSafe(
            #[inline(always)]
            || work(Inside { world, key: found.key(), found, gate }),
        ));
        match result {
            Ok(Ok(value)) => self.end().map_or(Ok(value), Err),
            Ok(Err(error)) => Err(self.end_with(error)),
            Err(panic) => Err(self.end_after(panic)),
        }
    }

    #[inline(never)]
    fn end(&self) -> Option<Error> {
        if self.is_outermost {
            if self.world.runtime.has_deferred_work() {
                return self.gate.leave_with_care(false, true);
            }
            self.gate.let_go();
        }
        None
    }

    #[cold]
    #[inline(never)]
    fn end_with(&self, error: Error) -> Error {
        self.end();
        error
    }

    #[cold]
    #[inline(never)]
    fn end_after(&self, panic: Box<dyn Any + Send>) -> Error {
        self.gate.leave_with_care(true, self.is_outermost);
        describe_panic(panic)
    }
}

/// A guard and a gate for an outermost call in its usual case. `None`, with nothing done, if
/// `work` or anything else says that this is another case.
#[inline(always)]
pub(crate) fn fast_path<T: Pooled>(
    handle: u64,
    work: impl FnOnce(&World, Instance<'_, T>) -> bool,
) -> Option<kkr_result> {
    let found = find_quietly(handle, T::KIND)?;
    let gate = found.gate()?;
    found.prefetch::<T>();
    if !gate.try_take(this_thread()) {
        return None;
    }
    // SAFETY: this thread holds the gate, and no other call is in progress behind it.
    let world = unsafe { &*gate.world.get() }.as_deref().filter(|_| found.is_live());
    let Some(world) = world.filter(|_| !gate.is_poisoned.get()) else {
        gate.let_go();
        return None;
    };
    let pool = T::pool(world);
    // SAFETY: the handle is live and of this kind, and this thread holds the gate of its world.
    let (instance, runtime) = (unsafe { found.known_instance(pool) }, pool.runtime());
    match catch(
        #[inline(always)]
        || {
            Ok(instance.is_some_and(
                #[inline(always)]
                |it| work(world, it),
            ))
        },
    ) {
        Ok(false) => {
            gate.let_go();
            None
        }
        Ok(true) if !runtime.has_deferred_work() => {
            gate.let_go();
            Some(guard(|| Ok(Outcome::Done)))
        }
        ended => Some(gate.end_fast_path(ended.err())),
    }
}

#[cold]
fn busy() -> Error {
    let message = "another thread is inside this world; from a second thread, use the post calls";
    Error::new(ErrorKind::Busy, message)
}

#[cold]
fn poisoned() -> Error {
    Error::new(
        ErrorKind::Panic,
        "a bug in karakuri has stopped this world; it can only be destroyed",
    )
}

impl Gate {
    #[inline(always)]
    fn try_take(&self, thread: usize) -> bool {
        self.holder.compare_exchange(0, thread, Ordering::Acquire, Ordering::Relaxed).is_ok()
    }

    #[inline(always)]
    fn let_go(&self) {
        self.holder.store(0, Ordering::Release);
    }

    #[cold]
    fn end_fast_path(&'static self, panic: Option<Error>) -> kkr_result {
        let error = self.leave_with_care(panic.is_some(), true);
        guard(|| panic.or(error).map_or(Ok(Outcome::Done), Err))
    }

    /// Ends a call that has panicked, or that leaves the world with chores or destroyed.
    #[cold]
    fn leave_with_care(&'static self, has_panicked: bool, is_outermost: bool) -> Option<Error> {
        // SAFETY: this thread holds the gate, and the cell is written only by `vacate` below.
        let runtime = &unsafe { &*self.world.get() }.as_ref()?.runtime;
        let poison = || {
            self.is_poisoned.set(true);
            runtime.halt();
        };
        if has_panicked {
            poison();
        }
        if !is_outermost {
            return None;
        }
        runtime.abandon_calls();
        let deferred_work = catch(|| {
            runtime.finish_call();
            Ok(())
        });
        if deferred_work.is_err() {
            poison();
        }
        if self.is_destroyed.get() {
            self.vacate();
            return None;
        }
        let error = self.is_poisoned.get().then(poisoned);
        self.let_go();
        error
    }

    /// Frees the world, and makes the gate available. This thread holds it, in its outermost call.
    fn vacate(&'static self) {
        self.leases.take().into_iter().for_each(|mut leases| leases.give_back());
        let mailbox = self.mailbox.lock().take();
        // SAFETY: no call is in progress behind the gate, and with its handles dead none can begin.
        drop((unsafe { (*self.world.get()).take() }, mailbox, self.lent_text.take()));
        self.is_poisoned.set(false);
        self.is_destroyed.set(false);
        self.let_go();
        GATES.lock().1.push(self);
    }
}

/// Posts to the world that `handle` belongs to, from any thread, without entering it.
pub(crate) fn post(
    handle: u64,
    kind: Kind,
    message: impl FnOnce(Key) -> Result<PostedMessage>,
) -> Result {
    let found = find(handle, kind)?;
    let (key, mailbox) = (found.key(), found.gate().and_then(|gate| gate.mailbox.lock().clone()));
    // If it is still live, then the page had not passed to another world when it was read.
    let mailbox =
        mailbox.filter(|_| found.is_live()).ok_or_else(|| bad_handle(handle, kind.name()))?;
    mailbox.post(message(key)?)
}

/// # Safety
/// No other thread is in the library, and the pages are freed next.
pub(super) unsafe fn free_gates() -> Result<()> {
    let (made, spare) = &mut *GATES.lock();
    if *made > spare.len() {
        let worlds = *made - spare.len();
        return Err(Error::argument(format!("worlds still exist ({worlds}); destroy them first")));
    }
    for gate in std::mem::take(spare) {
        // SAFETY: it came from `Box::leak`, and only unleased pages still point to it.
        drop(unsafe { Box::from_raw(std::ptr::from_ref(gate).cast_mut()) });
    }
    *made = 0;
    Ok(())
}
