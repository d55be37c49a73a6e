//! What every instance stands on: its slot, clock, sleep and end, and the world's time, log and
//! trace. Uses `base` and `value`.
//!
//! A kind of instance implements [`Part`], is stored in a [`Pool`], and is used as an [`Instance`].

mod clock;
mod copy_from;
mod debug;
mod hash;
mod identity;
mod instance;
mod log;
mod members;
mod part;
mod pool;
mod prefetcher;
mod snapshot;
mod sweep;
mod timing;
mod trace;
mod users;
mod world_clock;

pub use clock::MAX_FRAMES_PER_UPDATE;
pub use copy_from::{Assign, CopyFrom, RcCell};
pub use debug::{BreakOn, Breakpoint};
pub use hash::{HashState, StateHasher, Time, digest};
pub use identity::{Handle, Handles, Key, Kind, Link, SerialHandles};
pub use instance::Instance;
pub use karakuri_derive::State;
pub use log::{Log, LogLevel, LogSink};
pub use members::MemberList;
pub use part::{Part, Plan};
pub use pool::{AnyPool, MAX_INSTANCES, PAGE, PageView, Pool};
pub use snapshot::{Change, Difference};
pub use timing::{Timing, WorldTiming};
pub use trace::{Quoted, TRACE_VERSION, Trace, TraceRecord, TraceScope, TraceSink};
pub use users::{Destructor, User};
pub use world_clock::{FrameTime, WorldClock};

use crate::base::error::{Error, ErrorKind, Result};
use crate::value::Recyclers;
use std::any::Any;
use std::cell::{Cell, OnceCell};
use std::rc::{Rc, Weak};

/// The part of a world that its pools share.
pub struct Runtime {
    pub world_clock: WorldClock,
    pub log: Log,
    pub trace: Trace,
    pub(crate) debugging: debug::Debugging,
    /// The world, for the layers that know its type.
    pub world: OnceCell<Weak<dyn Any>>,
    /// What the world does at the end of an outermost call, once [`Self::request_deferred_work`] has asked.
    pub world_deferred_work: OnceCell<fn(&Runtime)>,
    pub handles: Box<dyn Handles>,
    /// Memory for the lists and payloads that are made during updates.
    pub lists: Recyclers,
    /// Whatever a binding keeps for each world. It is not state.
    pub binding: OnceCell<Box<dyn Any>>,
    /// Off, an update visits every instance. Nothing else changes, which lets tests prove it.
    pub sleep: Cell<bool>,
    users: users::Users,
    /// The calls in progress that may run callbacks.
    depth: Cell<u32>,
    /// A callback has done something that the running sweep must look at.
    attention: Cell<bool>,
    /// Something waits for the outermost call to end.
    has_deferred_work: Rc<Cell<bool>>,
    closing: Cell<bool>,
    /// A panic has left the state of the world unreliable.
    pub(crate) is_poisoned: Cell<bool>,
    teardown: Cell<Option<Box<dyn FnOnce()>>>,
}

impl Runtime {
    pub fn new(handles: Box<dyn Handles>, seed: u64, log: Option<LogSink>) -> Self {
        let has_deferred_work = Rc::new(Cell::new(false));
        Self {
            world_clock: WorldClock::new(seed),
            log: Log::new(log, has_deferred_work.clone()),
            trace: Trace::new(has_deferred_work.clone()),
            debugging: debug::Debugging::default(),
            world: OnceCell::new(),
            world_deferred_work: OnceCell::new(),
            handles,
            lists: Recyclers::default(),
            binding: OnceCell::new(),
            sleep: Cell::new(true),
            users: users::Users::new(has_deferred_work.clone()),
            depth: Cell::new(0),
            attention: Cell::new(false),
            has_deferred_work,
            closing: Cell::new(false),
            is_poisoned: Cell::new(false),
            teardown: Cell::new(None),
        }
    }

    /// Runs work that may call the host.
    #[inline(always)]
    pub fn call<R>(&self, work: impl FnOnce() -> R) -> R {
        self.depth.set(self.depth.get() + 1);
        let result = work();
        self.depth.set(self.depth.get() - 1);
        self.finish_call();
        result
    }

    #[inline]
    pub fn is_in_callback(&self) -> bool {
        self.depth.get() > 0
    }

    /// Refuses what needs the whole world at rest.
    pub fn expect_no_callback(&self) -> Result<()> {
        if self.is_in_callback() {
            let message = "called from a callback of this world; call it after that has returned";
            return Err(Error::new(ErrorKind::Reentrant, message));
        }
        Ok(())
    }

    /// At the end of an outermost call, delivers the log, the trace and the destructors that are
    /// due. They wait until now so that they, too, may call anything.
    #[inline]
    pub fn finish_call(&self) {
        if self.has_deferred_work.get() && !self.is_in_callback() {
            self.run_deferred_work();
        }
    }

    pub fn request_deferred_work(&self) {
        self.has_deferred_work.set(true);
    }

    #[cold]
    fn run_deferred_work(&self) {
        self.depth.set(1);
        while self.has_deferred_work.replace(false) {
            if let Some(teardown) = self.teardown.take() {
                teardown();
            }
            if let Some(world_deferred_work) = self.world_deferred_work.get() {
                world_deferred_work(self);
            }
            self.log.deliver();
            self.trace.deliver();
            self.users.run_destructors();
        }
        self.depth.set(0);
        self.has_deferred_work.set(self.is_closing());
    }

    /// Stays true once the world is closing, so that one test after a call covers both.
    #[inline]
    pub fn has_deferred_work(&self) -> bool {
        self.has_deferred_work.get()
    }

    /// The world is being destroyed: instances get only the exits that they are owed.
    #[inline]
    pub fn is_closing(&self) -> bool {
        self.closing.get()
    }

    /// An instance has been woken or asked to leave, or the world is closing. It may be another
    /// instance, and some time ago.
    #[inline(always)]
    pub fn needs_attention(&self) -> bool {
        self.attention.get()
    }

    /// Stops every update in progress.
    pub fn halt(&self) {
        self.closing.set(true);
        self.attention.set(true);
        self.has_deferred_work.set(true);
    }

    /// Halts, and runs `teardown` once no callback is in progress.
    pub(crate) fn close(&self, teardown: Box<dyn FnOnce()>) {
        self.halt();
        self.teardown.set(Some(teardown));
        self.finish_call();
    }

    /// After a panic: forgets the calls that it cut short.
    pub fn abandon_calls(&self) {
        self.depth.set(0);
    }
}
