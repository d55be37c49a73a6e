//! The game's schema, and the tree files that have been checked against it.

use super::{KarakuriTreeAsset, LiveTree, crowd};
use crate::files::latest_revision;
use crate::report;
use crate::tasks;
use crate::world::Host;
use godot::classes::Engine;
use godot::prelude::*;
use karakuri_core::host::nodes;
use karakuri_core::host::tree::{Schema, TreeAsset};
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

#[derive(Clone, Default)]
struct Compiled {
    /// Of the resource when it was last read, with or without errors.
    revision: Option<u64>,
    /// The last that had none.
    asset: Option<Arc<TreeAsset>>,
}

#[derive(Default)]
pub struct Library {
    schema: RefCell<Option<Arc<Schema>>>,
    compiled: RefCell<BTreeMap<InstanceId, Compiled>>,
    seen_revision: Cell<u64>,
    /// What files used to say, which a snapshot may still hold.
    replaced: RefCell<Vec<(Weak<TreeAsset>, InstanceId)>>,
}

impl Library {
    pub fn schema(&self, host: &Host) -> Arc<Schema> {
        // In the editor, scripts change at any time.
        let known = self.schema.borrow().clone();
        if let Some(schema) = known.filter(|_| !Engine::singleton().is_editor_hint()) {
            return schema;
        }
        let mut schema = nodes::schema();
        host.scripts.declare(host, &mut schema);
        tasks::declare(&mut schema);
        let schema = Arc::new(schema);
        self.schema.replace(Some(schema.clone()));
        schema
    }

    /// A script has been registered. Files that had errors get another try.
    pub fn forget_schema(&self) {
        self.schema.take();
        self.compiled.borrow_mut().retain(|_, it| it.asset.is_some());
    }

    /// Logs the faults, once. `None` if the file has never been without errors.
    pub fn asset(&self, host: &Host, file: &Gd<KarakuriTreeAsset>) -> Option<Arc<TreeAsset>> {
        let known = self.compiled.borrow().get(&file.instance_id()).cloned();
        known.map_or_else(|| self.compile(host, file), |known| known.asset)
    }

    /// For the editor: it logs nothing, and keeps nothing.
    pub fn read_quietly(
        &self,
        host: &Host,
        file: &Gd<KarakuriTreeAsset>,
    ) -> (Option<Arc<TreeAsset>>, Vec<String>) {
        let schema = self.schema(host);
        let reading = file.bind().read(&schema);
        let texts = reading.asset.iter().flat_map(|asset| asset.texts.values());
        texts.for_each(|text| _ = host.values.learn(text.as_str()));
        (reading.asset, reading.faults.iter().map(ToString::to_string).collect())
    }

    fn compile(&self, host: &Host, file: &Gd<KarakuriTreeAsset>) -> Option<Arc<TreeAsset>> {
        let schema = self.schema(host);
        let reading = file.bind().read(&schema);
        report::faults(reading.faults);
        host.watch.add(&file.clone().upcast(), reading.named_files);
        let mut compiled = self.compiled.borrow_mut();
        let entry = compiled.entry(file.instance_id()).or_default();
        entry.revision = Some(file.bind().revision);
        let asset = reading.asset?;
        asset.texts.values().for_each(|text| _ = host.values.learn(text.as_str()));
        entry.asset = Some(asset.clone());
        Some(asset)
    }

    /// Brings the files that have changed into the trees that run them.
    #[inline]
    pub fn refresh(&self, host: &Host) {
        if self.seen_revision.get() != latest_revision() && !host.world.runtime.is_in_callback() {
            self.reload(host);
        }
    }

    /// A restore does not undo an edit.
    pub fn catch_up(&self, host: &Host) {
        let replaced = self.replaced.borrow().clone();
        for (before, id) in replaced {
            let after = self.compiled.borrow().get(&id).and_then(|it| it.asset.clone());
            if let Some((before, after)) = before.upgrade().zip(after) {
                report::refusal(id, "reload", host.world.reload_tree(&before, &after));
            }
        }
    }

    #[cold]
    fn reload(&self, host: &Host) {
        self.seen_revision.set(latest_revision());
        self.compiled.borrow_mut().retain(|id, _| id.lookup_validity());
        let all = self.compiled.borrow().clone();
        for (id, before) in all {
            let Ok(file) = Gd::<KarakuriTreeAsset>::try_from_instance_id(id) else { continue };
            if before.revision == Some(file.bind().revision) {
                continue;
            }
            match (before.asset, self.compile(host, &file)) {
                (_, None) => {}
                (Some(before), Some(after)) => {
                    report::refusal(id, "reload", host.world.reload_tree(&before, &after));
                    let mut replaced = self.replaced.borrow_mut();
                    replaced.retain(|(asset, _)| asset.strong_count() > 0);
                    replaced.push((Arc::downgrade(&before), id));
                }
                (None, Some(_)) => {
                    host.casters.take_up(host, &file);
                    LiveTree::take_up(host, &file);
                    crowd::take_up(host, &file);
                }
            }
        }
    }
}
