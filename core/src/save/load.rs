//! Applies a save: first every check, then every change, and only then the callbacks.

use super::contents::{Contents, Entry, Portrait, SavedTree};
use super::{Keyed, KeyedChange};
use crate::archive::{Report, Text, open};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::name::NameId;
use crate::stage::{Instance, Key, Kind, WorldTiming};
use crate::tree::{Revival, Tree};
use crate::value::Object;
use crate::world::World;
use crate::{kit, with_pool};
use std::collections::{BTreeMap, BTreeSet};

/// An entry of the save, and the instance that the host has given for it.
struct Pair<'a> {
    keyed: &'a Keyed<'a>,
    entry: &'a Entry,
    report: Report,
    revival: Option<Revival<'a>>,
}

struct Loading<'a> {
    world: &'a World,
    instances: BTreeMap<(u8, NameId), &'a Keyed<'a>>,
}

/// The objects that the values in a save name.
pub fn objects_in(bytes: &[u8]) -> Result<BTreeSet<Object>> {
    let found = std::cell::RefCell::new(BTreeSet::new());
    open::<Contents>(bytes, &|object| {
        found.borrow_mut().insert(object);
        object
    })?;
    Ok(found.take())
}

impl World {
    /// Makes the instances what the save says of their keys. They get no exit for what they ran, and
    /// no enter for what goes on. Returns what could not be made just as it was.
    pub fn load(&self, bytes: &[u8], instances: &[Keyed<'_>]) -> Result<Vec<KeyedChange>> {
        self.load_translating(bytes, instances, &|same| same)
    }

    /// For a host whose objects have other ids in each process. See [`objects_in`].
    pub fn load_translating(
        &self,
        bytes: &[u8],
        instances: &[Keyed<'_>],
        objects: &dyn Fn(Object) -> Object,
    ) -> Result<Vec<KeyedChange>> {
        self.stage.expect_no_callback()?;
        self.check_keys(instances)?;
        let contents: Contents = open(bytes, objects)?;
        let by_key = instances.iter().map(|it| ((it.kind as u8, NameId::of(it.key)), it));
        let loading = Loading { world: self, instances: by_key.collect() };
        let (mut pairs, mut changes) = loading.pair(&contents.entries)?;
        pairs.iter().try_for_each(|pair| loading.check(pair).map_err(|it| it.about(pair.keyed)))?;

        self.stage.call(|| {
            contents.world.iter().for_each(|timing| self.set_clock(timing));
            pairs.iter_mut().for_each(|pair| loading.adopt(pair));
            pairs.iter_mut().for_each(|pair| loading.revive(pair));
        });
        for Pair { keyed, report, .. } in pairs {
            changes.extend(keyed_changes(keyed.key, keyed.kind, Some(keyed.instance), report));
        }
        Ok(changes)
    }

    fn set_clock(&self, timing: &WorldTiming) {
        let jump = || self.stage.calendar.set_timing(timing);
        let logic = || self.binders.across_a_jump(|| self.trees.across_a_jump(jump));
        self.casters.across_a_jump(|| self.puppets.across_a_jump(logic));
    }
}

fn keyed_changes(
    key: &str,
    kind: Kind,
    instance: Option<Key>,
    report: Report,
) -> impl Iterator<Item = KeyedChange> {
    report.0.into_iter().map(move |change| KeyedChange { key: key.into(), kind, instance, change })
}

impl<'a> Loading<'a> {
    /// In the order of an update, with a change for each entry or instance that has no partner.
    fn pair(&self, entries: &'a [Entry]) -> Result<(Vec<Pair<'a>>, Vec<KeyedChange>)> {
        let (mut pairs, mut changes, mut seen) = (Vec::new(), Vec::new(), BTreeSet::new());
        for entry in entries {
            let (kind, key, mut report) = (entry.kind(), entry.key.as_str(), Report::default());
            if !seen.insert((kind as u8, entry.key.id())) {
                return Err(Error::new(
                    ErrorKind::Load,
                    "the save is malformed: a key stands twice",
                ));
            }
            match self.instances.get(&(kind as u8, entry.key.id())) {
                Some(keyed) => pairs.push(Pair { keyed, entry, report, revival: None }),
                None => {
                    report.dropped("key", key, "is in the save, and no instance was given for it");
                    changes.extend(keyed_changes(key, kind, None, report));
                }
            }
        }
        for (_, keyed) in self.instances.iter().filter(|(key, _)| !seen.contains(*key)) {
            let mut report = Report::default();
            report.added("key", keyed.key, "is not in the save, so its instance stays as it is");
            changes.extend(keyed_changes(keyed.key, keyed.kind, Some(keyed.instance), report));
        }
        pairs.sort_by_key(|pair| (pair.keyed.kind as u8, pair.keyed.instance.id));
        Ok((pairs, changes))
    }

    fn check(&self, pair: &Pair<'_>) -> Result<()> {
        match &pair.entry.portrait {
            Portrait::Tree(saved) => {
                self.world.trees.get(pair.keyed.instance)?.expect_supplies(&saved.tree)
            }
            _ => Ok(()),
        }
    }

    fn instance(&self, kind: Kind, key: &Text) -> Option<Key> {
        self.instances.get(&(kind as u8, key.id())).map(|keyed| keyed.instance)
    }

    /// Runs no callback. Until it is revived, the instance counts as being in one.
    fn adopt(&self, Pair { keyed, entry, report, revival }: &mut Pair<'a>) {
        let (world, key) = (self.world, keyed.instance);
        with_pool!(world, keyed.kind, |pool| pool
            .find(key)
            .inspect(|it| {
                it.set_timing(&entry.timing);
                it.seize();
            })
            .is_some());
        match &entry.portrait {
            Portrait::Binder(saved) => {
                world.binders.find(key).into_iter().for_each(|it| it.adopt(saved, report))
            }
            Portrait::Puppet(saved) => {
                world.puppets.find(key).into_iter().for_each(|it| it.adopt(saved, report))
            }
            Portrait::Tree(saved) => {
                *revival = world.trees.find(key).map(|it| self.adopt_tree(it, saved, report))
            }
        }
    }

    fn adopt_tree(
        &self,
        tree: Instance<'_, Tree>,
        saved: &'a SavedTree,
        report: &mut Report,
    ) -> Revival<'a> {
        for (name, key) in &saved.puppets {
            let puppet =
                self.instance(Kind::Puppet, key).and_then(|key| self.world.puppets.find(key));
            if puppet.is_some() && puppet.map(Instance::link) != tree.attached(Kind::Puppet, *name)
            {
                kit::attach_puppet(tree, *name, puppet);
            }
        }
        tree.adopt(&saved.tree, report)
    }

    fn revive(&self, Pair { keyed, report, revival, .. }: &mut Pair<'a>) {
        if let Some((revival, tree)) = revival.as_ref().zip(self.world.trees.find(keyed.instance)) {
            tree.revive(revival, report);
        }
        with_pool!(self.world, keyed.kind, |pool| pool.find(keyed.instance).map(Instance::let_go));
    }
}
