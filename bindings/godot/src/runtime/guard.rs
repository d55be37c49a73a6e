//! The ways into the core, [`Addon::call`] and [`Addon::serve`]. A panic in either stops the world.
//!
//! The exception is a panic of godot-rust, which reports a script's mistake that way, such as the
//! use of a freed object. The core's state is intact then, so only that one call fails.

use super::{Addon, report};
use godot::prelude::*;
use karakuri_core::host::{Error, ErrorKind, Result};
use std::any::Any;
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe, catch_unwind};
use std::sync::Once;

const STOPPED: &str = "a bug in karakuri has stopped the world; call KarakuriWorld.restart()";

thread_local!(static IS_PANIC_OF_GODOT_RUST: Cell<bool> = const { Cell::new(false) });

/// Adds to godot-rust's panic hook, which logs the panic, a note of the crate that has panicked.
pub(super) fn watch_panics() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        let log = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            let file = info.location().map_or("", |location| location.file());
            let crates = ["godot-core-", "godot-cell-", "godot-ffi-"];
            IS_PANIC_OF_GODOT_RUST.set(crates.iter().any(|name| file.contains(name)));
            log(info);
        }));
    });
}

impl Addon {
    /// Runs a method that a script has called on `object`. A refusal is logged, and gives `None`.
    #[inline]
    pub fn call<R>(
        object: InstanceId,
        method: &str,
        work: impl FnOnce(&Self) -> Result<R>,
    ) -> Option<R> {
        let result = Self::expect().and_then(|addon| match addon.world.is_poisoned() {
            true => Err(Error::new(ErrorKind::Panic, STOPPED)),
            false => addon.guard(work),
        });
        report::refusal(object, method, result)
    }

    /// Runs work that no script has asked for, such as a callback of the core or a frame's update.
    /// Does nothing on another thread, or if the world has stopped.
    #[inline]
    pub fn serve<R>(work: impl FnOnce(&Self) -> Option<R>) -> Option<R> {
        let addon = Self::get().filter(|addon| !addon.world.is_poisoned())?;
        addon.guard(|addon| Ok(work(addon))).map_err(report_bug).ok()?
    }

    /// Like [`Self::serve`], for work that has no result.
    #[inline]
    pub fn run(work: impl FnOnce(&Self)) {
        Self::serve(|addon| {
            work(addon);
            Some(())
        });
    }

    #[inline(always)]
    fn guard<R>(&self, work: impl FnOnce(&Self) -> Result<R>) -> Result<R> {
        let was_in_callback = self.world.runtime.is_in_callback();
        self.world.guard(|| {
            let result = catch_unwind(AssertUnwindSafe(|| work(self)));
            result.unwrap_or_else(|panic| Err(self.excuse(panic, was_in_callback)))
        })
    }

    /// Turns a harmless panic into a refusal, and passes any other panic on to `World::guard`.
    #[cold]
    fn excuse(&self, panic: Box<dyn Any + Send>, was_in_callback: bool) -> Error {
        let has_interrupted_core = self.world.runtime.is_in_callback() != was_in_callback;
        if !IS_PANIC_OF_GODOT_RUST.take() || has_interrupted_core {
            panic::resume_unwind(panic);
        }
        Error::argument("a call of the engine has failed")
    }
}

#[cold]
fn report_bug(error: Error) {
    if error.kind() == ErrorKind::Panic {
        report::error(error);
    }
}
