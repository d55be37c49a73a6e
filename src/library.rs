//! Results, errors, and the library as a whole.

use crate::boundary::{self, free_tables, getter, guard, text};
use karakuri_core::host::{NameId, Outcome};
use std::ffi::c_char;

/// Rises with each release that adds to this header. Nothing is ever removed or changed.
pub const KKR_ABI_VERSION: u32 = 2;

/// `KKR_OK`, `KKR_IGNORED`, or a negative error. A later version may add errors.
pub type kkr_result = i32;

/// The call did what was asked.
pub const KKR_OK: kkr_result = 0;
/// Not an error: there was nothing to do, or the instance is being stopped or destroyed.
pub const KKR_IGNORED: kkr_result = 1;
/// A null, destroyed, forged or wrong-kind handle, or one from another world.
pub const KKR_ERR_HANDLE: kkr_result = -1;
/// A null pointer, a number out of range, an unknown name, or text that is not UTF-8.
pub const KKR_ERR_ARGUMENT: kkr_result = -2;
/// The call is not allowed from inside this callback.
pub const KKR_ERR_REENTRANT: kkr_result = -3;
/// Another thread is inside the world.
pub const KKR_ERR_BUSY: kkr_result = -4;
/// A queue, a table or your array has no room.
pub const KKR_ERR_FULL: kkr_result = -5;
/// A file has faults.
pub const KKR_ERR_LOAD: kkr_result = -6;
/// A bug in the library has stopped this world. It accepts only `kkr_world_destroy`.
pub const KKR_ERR_PANIC: kkr_result = -7;

/// What a getter returns for text on an error.
pub(crate) const NO_TEXT: *const c_char = c"".as_ptr();

/// The `KKR_ABI_VERSION` of the loaded library. A program needs at least that of its own header.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_abi_version() -> u32 {
    KKR_ABI_VERSION
}

/// The result of this thread's latest call, getters included.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_last_result() -> kkr_result {
    boundary::last_result()
}

/// The message of this thread's latest error: the function, the instance and the cause. Never
/// null. Valid until this thread's next error.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_last_error() -> *const c_char {
    boundary::last_message()
}

/// The id of a name: a fixed hash of its text, the same in every process. The empty name has id 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_name_id(name: *const c_char) -> u64 {
    // SAFETY: the header requires valid pointers.
    getter(0, || Ok(NameId::of(unsafe { text(name, "name") }?).0))
}

/// Releases every asset and frees the library's tables, as before unloading it. Refused while a
/// world exists. No other thread may be in the library. The library can be used again afterwards.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_shutdown() -> kkr_result {
    // SAFETY: the header forbids other threads to be in the library during this call.
    guard(|| unsafe { free_tables() }.map(|()| Outcome::Done))
}
