//! A `user` pointer that comes with a definition or a callback, and is freed when that is dropped.

use crate::instance::kkr_destructor_fn;
use karakuri_core::host::Outcome;
use std::ffi::c_void;
use std::sync::{Arc, OnceLock};

pub(crate) struct Owned {
    pub user: *mut c_void,
    destructor: OnceLock<kkr_destructor_fn>,
}

// SAFETY: the pointer is only handed back, on the threads that the header names for its callbacks.
unsafe impl Send for Owned {}
// SAFETY: the library never reads through the pointer.
unsafe impl Sync for Owned {}

impl Owned {
    /// Starts with no destructor, so that a refused call leaves the pointer to the host.
    pub fn new(user: *mut c_void) -> Arc<Self> {
        Arc::new(Self { user, destructor: OnceLock::new() })
    }

    /// Takes ownership of the pointer. Call this once the host's call has succeeded.
    pub fn set_destructor(&self, destructor: kkr_destructor_fn) -> Outcome {
        _ = self.destructor.set(destructor);
        Outcome::Done
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        self.destructor.take().flatten().inspect(|destructor| destructor(self.user));
    }
}
