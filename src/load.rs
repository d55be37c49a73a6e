//! What every load shares: its options, the resolver, and the report of faults.

use crate::boundary::*;
use crate::library::kkr_result;
use crate::schema::kkr_schema;
use karakuri_core::host::text::{Fault, LARGEST_FILE, LoadOptions, Resolver, Severity, refusal};
use karakuri_core::host::{Error, Result};
use std::ffi::{c_char, c_void};
use std::ptr::{null, null_mut};

/// What is left of `kkr_last_error` after the function's name.
const ROOM_FOR_FAULTS: usize = 4000;

/// An error or a warning from a load. No string is null.
#[repr(C)]
pub struct kkr_fault {
    /// All of it as one line: `FILE:LINE:COLUMN: error[code]: message; did you mean "name"?`
    pub text: *const c_char,
    /// `<text>` for a load with no file name, and `<calls>` for what a builder was told.
    pub file: *const c_char,
    /// From 1, or 0 for what a builder was told.
    pub line: u32,
    /// From 1, in Unicode code points.
    pub column: u32,
    /// Such as `unknown-key`. Codes never change; messages may.
    pub code: *const c_char,
    pub message: *const c_char,
    /// The name that was probably meant, or "".
    pub suggestion: *const c_char,
    /// An error fails the load. A warning does not.
    pub is_error: bool,
}

/// Hears each fault, by file and position, just before the load returns. `fault` and its strings
/// are valid during this call.
pub type kkr_fault_fn = Option<extern "C" fn(user: *mut c_void, fault: *const kkr_fault)>;

/// Gives the bytes of a file that another names: set `*text` and `*size` and return true, or return
/// false if there is no such file. The bytes need last only until it is called again or the load
/// returns.
///
/// `path` is already joined to the folder of the naming file, and is asked for once per load. A
/// file can name any path: if you load mods, refuse those outside their folder.
pub type kkr_resolver_fn = Option<
    extern "C" fn(
        user: *mut c_void,
        path: *const c_char,
        text: *mut *const c_char,
        size: *mut usize,
    ) -> Flag,
>;

/// For every call that loads a file.
///
/// The library opens no files: you pass the bytes, TOML or JSON, in UTF-8 or UTF-16, at most 16 MiB.
/// They need no final NUL. A file with errors gives `KKR_ERR_LOAD`, and `kkr_last_error` then lists
/// as many of its faults as fit, one a line.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct kkr_load_options {
    pub size: usize,
    /// Stands in faults, and the files that this one names are relative to it. May be null.
    pub file_name: *const c_char,
    /// Without one, naming another file is an error.
    pub resolver: kkr_resolver_fn,
    /// The only way to hear the warnings of a load that succeeds. May be null.
    pub on_fault: kkr_fault_fn,
    /// Passed to both callbacks.
    pub user: *mut c_void,
    /// For a tree: the game's node types and context data. With none it has only the built-in ones.
    pub schema: kkr_schema,
}

impl Default for kkr_load_options {
    fn default() -> Self {
        let size = size_of::<Self>();
        Self {
            size,
            file_name: null(),
            resolver: None,
            on_fault: None,
            user: null_mut(),
            schema: kkr_schema::default(),
        }
    }
}

// SAFETY: `repr(C)`, begins with its size, and has no field with invalid values.
unsafe impl Options for kkr_load_options {}

/// Fills in the defaults. Pass `sizeof *options`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_load_options_init(
    options: *mut kkr_load_options,
    size: usize,
) -> kkr_result {
    // SAFETY: the header's rule for pointers.
    guard(|| unsafe { init_options(options, size) })
}

/// Runs one of the core's loads on a host's bytes, and reports its faults. Hold no lock across it:
/// the host's callbacks may call anything.
///
/// # Safety
/// The header's rule for pointers.
pub(crate) unsafe fn load<T>(
    bytes: *const c_char,
    size: usize,
    options: *const kkr_load_options,
    read: impl FnOnce(&[u8], LoadOptions) -> (Option<T>, Vec<Fault>),
) -> Result<T> {
    // SAFETY: the caller's promise.
    let (given, bytes) = unsafe { (read_options(options)?, host_bytes(bytes, size)) };
    let bytes = bytes.ok_or_else(|| Error::argument("text is a null pointer"))?;
    // Copied, as a resolver may reuse the buffer that held it.
    let file_name = match given.file_name.is_null() {
        true => String::new(),
        // SAFETY: the caller's promise.
        false => unsafe { text(given.file_name, "options->file_name") }?.to_owned(),
    };
    let resolve = |path: &str| given.resolve(path);
    let resolver = given.resolver.map(|_| &resolve as Resolver);
    let (asset, faults) = read(&bytes, LoadOptions { file_name: &file_name, resolver });
    faults.iter().for_each(|fault| given.report(fault));
    asset.ok_or_else(|| whole_lines_that_fit(refusal(&faults)))
}

/// A copy, so that a resolver may read the next file into the same buffer. A size past the limit may
/// be nonsense, so nothing is read then: the core gets zeros, which it refuses by their number.
///
/// # Safety
/// `bytes` is null, or readable for `size` if that is within the limit.
unsafe fn host_bytes(bytes: *const c_char, size: usize) -> Option<Vec<u8>> {
    (!bytes.is_null()).then(|| match size {
        // SAFETY: the caller's promise.
        ..=LARGEST_FILE => unsafe { std::slice::from_raw_parts(bytes.cast(), size) }.to_vec(),
        _ => vec![0; LARGEST_FILE + 1],
    })
}

impl kkr_load_options {
    fn resolve(&self, path: &str) -> std::result::Result<Vec<u8>, String> {
        let (path, mut bytes, mut size) = (format!("{path}\0"), null(), 0);
        let ask =
            self.resolver.map(|ask| ask(self.user, path.as_ptr().cast(), &mut bytes, &mut size));
        if !ask.is_some_and(Flag::is_set) {
            return Err("the resolver did not find it".into());
        }
        // SAFETY: the rule of `kkr_resolver_fn`.
        let bytes = unsafe { host_bytes(bytes, size) };
        bytes.ok_or_else(|| "the resolver gave a null pointer".into())
    }

    fn report(&self, fault: &Fault) {
        let Some(on_fault) = self.on_fault else { return };
        let suggestion = fault.suggestion.as_deref().unwrap_or_default();
        let strings =
            [&fault.to_string(), &*fault.place.file, fault.code, &fault.message, suggestion]
                .map(|text| format!("{text}\0"));
        let [text, file, code, message, suggestion] =
            strings.each_ref().map(|it| it.as_ptr().cast());
        let (line, column) = (fault.place.line, fault.place.column);
        let is_error = fault.severity == Severity::Error;
        let fault = kkr_fault { text, file, line, column, code, message, suggestion, is_error };
        on_fault(self.user, &fault);
    }
}

fn whole_lines_that_fit(error: Error) -> Error {
    let message = error.to_string();
    if message.len() <= ROOM_FOR_FAULTS {
        return error;
    }
    let fits = &message[..message.floor_char_boundary(ROOM_FOR_FAULTS)];
    // The first line is the count. A first fault that is too long is cut rather than left out.
    let kept = fits.rsplit_once('\n').map(|it| it.0).filter(|it| it.contains('\n')).unwrap_or(fits);
    Error::new(error.kind(), format!("{kept}\n... on_fault gets the rest"))
}
