//! What tree and animset files have alike as resources: their text, and the files that they name.

mod loader;
mod watch;

pub use loader::KarakuriLoader;
pub use watch::Watch;

use crate::report;
use godot::classes::{FileAccess, ResourceLoader};
use godot::prelude::*;
use karakuri_core::host::animset::AnimsetSource;
use karakuri_core::host::text::{Fault, LoadOptions};
use karakuri_core::host::tree::TreeAsset;
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// Counts the texts that have been given to any resource, so that no two have the same number.
static REVISIONS: AtomicU64 = AtomicU64::new(0);

pub fn latest_revision() -> u64 {
    REVISIONS.load(Ordering::Relaxed)
}

pub fn new_revision() -> u64 {
    REVISIONS.fetch_add(1, Ordering::Relaxed) + 1
}

#[derive(Clone, Copy)]
enum Format {
    Animset,
    Tree,
}

impl Format {
    const ALL: [Self; 2] = [Self::Animset, Self::Tree];

    fn of(path: &str) -> Option<Self> {
        let path = path.to_lowercase();
        let stem = path.strip_suffix(".toml").or(path.strip_suffix(".json"))?;
        Self::ALL.into_iter().find(|&it| stem.ends_with([".animset", ".tree"][it as usize]))
    }

    fn class(self) -> &'static str {
        ["KarakuriAnimset", "KarakuriTreeAsset"][self as usize]
    }
}

/// godot-rust's own `try_load` would hide the engine's errors, such as those in a script.
pub fn load<T: Inherits<Resource>>(path: &str) -> Option<Gd<T>> {
    ResourceLoader::singleton().load(path)?.try_cast().ok()
}

fn bytes_at(path: &str) -> Result<Vec<u8>, String> {
    match FileAccess::file_exists(path) {
        true => Ok(FileAccess::get_file_as_bytes(path).to_vec()),
        false => Err("there is no such file".into()),
    }
}

/// Refusing a file for its encoding would cost every scene that uses it.
fn text_at(path: &str) -> Option<GString> {
    let bytes = bytes_at(path).ok()?;
    if let Err(why) = str::from_utf8(&bytes) {
        let line = bytes[..why.valid_up_to()].split(|&byte| byte == b'\n').count();
        report::warning(format_args!("{path}:{line}: this is not UTF-8; save the file as that"));
    }
    // The engine's text would end at a zero.
    Some(String::from_utf8_lossy(&bytes).replace('\0', "\u{fffd}").as_str().into())
}

pub struct Reading<T> {
    pub asset: Option<Arc<T>>,
    pub faults: Vec<Fault>,
    /// The other files that it asks for.
    pub named_files: BTreeSet<String>,
}

/// Gives one of the core's loaders a text that stands at `path`.
pub fn read<T>(
    path: &GString,
    text: &GString,
    load: impl FnOnce(&[u8], LoadOptions) -> (Option<Arc<T>>, Vec<Fault>),
) -> Reading<T> {
    let named = RefCell::new(BTreeSet::new());
    let resolver = |path: &str| {
        named.borrow_mut().insert(path.to_owned());
        bytes_at(path)
    };
    let options = LoadOptions { file_name: &path.to_string(), resolver: Some(&resolver) };
    let (asset, faults) = load(text.to_string().as_bytes(), options);
    Reading { asset, faults, named_files: named.take() }
}

/// Those that a tree or an animset names, directly or not. It works on any thread.
pub fn named_by(path: &GString) -> BTreeSet<String> {
    let format = Format::of(&path.to_string());
    let Some((format, text)) = format.and_then(|it| Some((it, text_at(&path.to_string())?))) else {
        return BTreeSet::new();
    };
    match format {
        Format::Animset => {
            read(path, &text, |it, options| AnimsetSource::default().load(it, options)).named_files
        }
        Format::Tree => {
            let schema = karakuri_core::host::nodes::schema().into();
            read(path, &text, |it, options| TreeAsset::load(it, options, &schema)).named_files
        }
    }
}
