//! A `user` pointer that comes with a definition or a callback, and is freed with it.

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
// SAFETY: as above.
unsafe impl Sync for Owned {}

impl Owned {
    /// It has no destructor yet: a refused call leaves the pointer to the host.
    pub fn new(user: *mut c_void) -> Arc<Self> {
        Arc::new(Self { user, destructor: OnceLock::new() })
    }

    /// Call it once the call has succeeded.
    pub fn adopt(&self, destructor: kkr_destructor_fn) -> Outcome {
        _ = self.destructor.set(destructor);
        Outcome::Done
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        self.destructor.take().flatten().inspect(|destructor| destructor(self.user));
    }
}
