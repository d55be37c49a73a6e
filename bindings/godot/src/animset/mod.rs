//! Animset files as resources, and their compiling against a model's clips.

mod export;
mod loader;
mod repertoire;
mod resource;

pub use repertoire::{KEY_FLAG, Repertoire, Row};
pub use resource::KarakuriAnimset;

use crate::model::ClipSource;
use crate::report;
use godot::classes::ResourceLoader;
use godot::prelude::*;
use karakuri_core::text::Severity;
use loader::KarakuriAnimsetLoader;
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::rc::{Rc, Weak};

/// The revision of an animset resource, and the fingerprint of a model's clips.
type Recipe = (Option<u64>, Vec<u64>);

/// Lets the puppets of one kind share a repertoire.
pub struct Library {
    loader: Gd<KarakuriAnimsetLoader>,
    compiled: RefCell<FxHashMap<Recipe, Weak<Repertoire>>>,
}

impl Library {
    pub fn open() -> Self {
        let loader = KarakuriAnimsetLoader::new_gd();
        // At the front, or the engine would take an animset in JSON for plain JSON.
        ResourceLoader::singleton().add_resource_format_loader_ex(&loader).at_front(true).done();
        Self { loader, compiled: RefCell::default() }
    }

    pub fn close(&self) {
        ResourceLoader::singleton().remove_resource_format_loader(&self.loader);
    }

    /// Logs the faults. `None` if one is an error.
    pub fn repertoire(
        &self,
        file: Option<&Gd<KarakuriAnimset>>,
        clips: Option<&ClipSource>,
    ) -> Option<Rc<Repertoire>> {
        let revision = file.map(|file| file.bind().revision());
        let recipe = (revision, clips.map(ClipSource::fingerprint).unwrap_or_default());
        if let Some(known) = self.compiled.borrow().get(&recipe).and_then(Weak::upgrade) {
            return Some(known);
        }
        let (repertoire, faults) = Repertoire::compile(file, clips);
        for fault in faults {
            match fault.severity {
                Severity::Error => report::error(fault),
                Severity::Warning => report::warning(fault),
            }
        }
        let repertoire = Rc::new(repertoire?);
        let mut compiled = self.compiled.borrow_mut();
        compiled.retain(|_, known| known.strong_count() > 0);
        compiled.insert(recipe, Rc::downgrade(&repertoire));
        Some(repertoire)
    }
}
