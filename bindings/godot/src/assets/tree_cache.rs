//! The game's schema, and the tree files that have been compiled against the schema.

use super::KarakuriTreeAsset;
use crate::assets::Watch;
use crate::assets::files::latest_revision;
use crate::runtime::{Addon, feature_state, report};
use crate::script::{Scripts, tasks};
use godot::classes::Engine;
use godot::prelude::*;
use karakuri_core::host::nodes;
use karakuri_core::host::tree::{Schema, TreeAsset};
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::sync::Arc;

#[derive(Clone, Default)]
struct Compiled {
    /// The resource's revision when it was last read, with or without errors.
    revision: Option<u64>,
    /// The latest version that had no errors.
    asset: Option<Arc<TreeAsset>>,
}

#[derive(Default)]
pub struct TreeCache {
    schema: RefCell<Option<Arc<Schema>>>,
    compiled: RefCell<BTreeMap<InstanceId, Compiled>>,
    seen_revision: Cell<u64>,
}

feature_state!(TreeCache, Addon);

impl TreeCache {
    pub fn schema(&self, addon: &Addon) -> Arc<Schema> {
        // In the editor, scripts change at any time.
        let known = self.schema.borrow().clone();
        if let Some(schema) = known.filter(|_| !Engine::singleton().is_editor_hint()) {
            return schema;
        }
        let mut schema = nodes::schema();
        Scripts::of(addon).declare(addon, &mut schema);
        tasks::declare(&mut schema);
        let schema = Arc::new(schema);
        self.schema.replace(Some(schema.clone()));
        schema
    }

    /// Drops the schema after a script is registered, so that files with errors are read again.
    pub fn forget_schema(&self) {
        self.schema.take();
        self.compiled.borrow_mut().retain(|_, it| it.asset.is_some());
    }

    /// Compiles a file and logs its faults, once. Returns `None` if it has always had errors.
    pub fn asset(&self, addon: &Addon, file: &Gd<KarakuriTreeAsset>) -> Option<Arc<TreeAsset>> {
        let known = self.compiled.borrow().get(&file.instance_id()).cloned();
        known.map_or_else(|| self.compile(addon, file), |known| known.asset)
    }

    /// Compiles a file for the editor, without logging or caching.
    pub fn read_quietly(
        &self,
        addon: &Addon,
        file: &Gd<KarakuriTreeAsset>,
    ) -> (Option<Arc<TreeAsset>>, Vec<String>) {
        let schema = self.schema(addon);
        let reading = file.bind().read(&schema);
        let texts = reading.asset.iter().flat_map(|asset| asset.texts.values());
        texts.for_each(|text| _ = addon.values.learn(text.as_str()));
        (reading.asset, reading.faults.iter().map(ToString::to_string).collect())
    }

    fn compile(&self, addon: &Addon, file: &Gd<KarakuriTreeAsset>) -> Option<Arc<TreeAsset>> {
        let schema = self.schema(addon);
        let reading = file.bind().read(&schema);
        report::faults(reading.faults);
        Watch::of(addon).add(&file.clone().upcast(), reading.named_files);
        let mut compiled = self.compiled.borrow_mut();
        let entry = compiled.entry(file.instance_id()).or_default();
        entry.revision = Some(file.bind().revision);
        let asset = reading.asset?;
        asset.texts.values().for_each(|text| _ = addon.values.learn(text.as_str()));
        entry.asset = Some(asset.clone());
        Some(asset)
    }

    /// Reloads the running trees whose files have changed.
    #[inline]
    pub fn refresh(&self, addon: &Addon) {
        if self.seen_revision.get() != latest_revision() && !addon.world.runtime.is_in_callback() {
            self.reload(addon);
        }
    }

    #[cold]
    fn reload(&self, addon: &Addon) {
        self.seen_revision.set(latest_revision());
        self.compiled.borrow_mut().retain(|id, _| id.lookup_validity());
        let all = self.compiled.borrow().clone();
        for (id, before) in all {
            let Ok(file) = Gd::<KarakuriTreeAsset>::try_from_instance_id(id) else { continue };
            if before.revision == Some(file.bind().revision) {
                continue;
            }
            match (before.asset, self.compile(addon, &file)) {
                (_, None) => {}
                (Some(before), Some(after)) => {
                    report::refusal(id, "reload", addon.world.reload_tree(&before, &after));
                }
                (None, Some(_)) => {
                    addon.hooks.file_fixed.iter().for_each(|hook| hook(addon, id));
                }
            }
        }
    }
}
