//! Keeps a panic from reaching the host, and stops the world in which the panic happened.
//!
//! A panic is a bug in karakuri, and may leave a world's state half changed. Such a world is
//! poisoned: every later call on it is refused, and the host can only destroy it.

use crate::base::error::{Error, ErrorKind, Result};
use crate::world::World;
use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Runs work that belongs to no world, such as loading a file, and turns a panic into an error.
#[inline(always)]
pub fn catch_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| Err(describe_panic(panic)))
}

#[cold]
#[inline(never)]
pub fn describe_panic(panic: Box<dyn Any + Send>) -> Error {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
    Error::new(ErrorKind::Panic, format!("a bug in karakuri; please report it: {text}"))
}

impl World {
    /// Runs one call of a host on this world. The call is refused if the world is poisoned, and a
    /// panic in it poisons the world.
    #[inline(always)]
    pub fn guard<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.expect_not_poisoned()?;
        let is_outermost = !self.runtime.is_in_callback();
        catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
            self.poison();
            if is_outermost {
                self.finish_outermost_call();
            }
            Err(describe_panic(panic))
        })
    }

    #[inline(always)]
    pub fn is_poisoned(&self) -> bool {
        self.runtime.is_poisoned.get()
    }

    #[inline(always)]
    pub fn expect_not_poisoned(&self) -> Result<()> {
        #[cold]
        fn poisoned() -> Error {
            let message = "a bug in karakuri has stopped this world; it can only be destroyed";
            Error::new(ErrorKind::Panic, message)
        }
        if self.is_poisoned() { Err(poisoned()) } else { Ok(()) }
    }

    /// Poisons the world, and stops any update that is in progress.
    #[cold]
    pub fn poison(&self) {
        self.runtime.is_poisoned.set(true);
        self.runtime.halt();
    }

    /// Runs the deferred work that a host's outermost call has left, also if a panic cut that call
    /// short. A panic in the deferred work poisons the world too.
    #[cold]
    pub fn finish_outermost_call(&self) {
        self.runtime.abandon_calls();
        if catch_unwind(AssertUnwindSafe(|| self.runtime.finish_call())).is_err() {
            self.poison();
        }
    }
}
