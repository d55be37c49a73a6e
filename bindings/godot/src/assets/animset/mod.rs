//! Animset resources, and the cache of the clip libraries that are compiled from them.

mod clip_library;
mod export;
mod resource;

pub use clip_library::{ClipLibrary, KEY_FLAG, Row};
pub use resource::KarakuriAnimset;

use crate::animation::ClipSource;
use crate::assets::Watch;
use crate::assets::files::named_in;
use crate::runtime::{Addon, feature_state, report};
use godot::prelude::*;
use karakuri_core::host::FileFormat;
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::rc::{Rc, Weak};

/// The revision of an animset resource, and the fingerprint of a model's clips.
type CacheKey = (Option<u64>, Vec<u64>);

/// Lets puppets with the same animset and the same clips share one clip library.
#[derive(Default)]
pub struct AnimsetCache {
    compiled: RefCell<FxHashMap<CacheKey, Weak<ClipLibrary>>>,
}

feature_state!(AnimsetCache, Addon);

impl AnimsetCache {
    /// Returns the clip library, and logs the file's faults. Returns `None` if a fault is an error.
    pub fn library(
        &self,
        file: Option<&Gd<KarakuriAnimset>>,
        clips: Option<&ClipSource>,
    ) -> Option<Rc<ClipLibrary>> {
        let revision = file.map(|file| file.bind().revision);
        let key = (revision, clips.map(ClipSource::fingerprint).unwrap_or_default());
        if let Some(known) = self.compiled.borrow().get(&key).and_then(Weak::upgrade) {
            return Some(known);
        }
        let (library, faults) = ClipLibrary::compile(file, clips);
        report::faults(faults);
        if let Some((addon, file)) = Addon::get().zip(file).filter(|_| Watch::is_on()) {
            let text = file.bind().text.to_string();
            let named = named_in(FileFormat::Animset, &file.get_path(), text.as_bytes());
            Watch::of(&addon).add(&file.clone().upcast(), named);
        }
        let library = Rc::new(library?);
        let mut compiled = self.compiled.borrow_mut();
        compiled.retain(|_, known| known.strong_count() > 0);
        compiled.insert(key, Rc::downgrade(&library));
        Some(library)
    }
}
