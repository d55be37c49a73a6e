//! `KarakuriSnapshot`, and the reconciling of nodes with the instances that a restore leaves.

use super::announce;
use crate::binder::LiveBinder;
use crate::caster::{KeptCaster, LiveCaster};
use crate::puppet::LivePuppet;
use crate::report;
use crate::script::KeptRuns;
use crate::tree::{Character, KeptCrowd, LiveTree};
use crate::world::{Host, Member, Seat, on_main_thread};
use godot::prelude::*;
use karakuri_core::host::Key;
use karakuri_core::host::{Error, Result};
use rustc_hash::FxHashSet;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

struct Kept {
    key: Key,
    runs: Vec<KeptRuns>,
    crowds: Vec<KeptCrowd>,
    casters: Vec<(Rc<LiveCaster>, KeptCaster)>,
}

/// By the object that stands for each, which may be dropped on any thread.
#[derive(Default)]
pub struct Snapshots(RefCell<BTreeMap<InstanceId, Rc<Kept>>>);

impl Snapshots {
    fn get(&self, id: InstanceId) -> Option<Rc<Kept>> {
        self.0.borrow().get(&id).cloned()
    }

    fn take(&self, host: &Host, id: InstanceId) -> Result<()> {
        host.world.runtime.expect_no_callback()?;
        host.trees.start_waiting(host, None);
        let key = match self.get(id) {
            Some(kept) => host.world.retake_snapshot(kept.key).map(|_| kept.key)?,
            None => host.world.create_snapshot()?,
        };
        let runs = characters(host).into_iter().filter_map(KeptRuns::of).collect();
        let casters = LiveCaster::roster(host).all().into_iter();
        let casters = casters.map(|it| (it.clone(), it.keep(host))).collect();
        let kept = Kept { key, runs, casters, crowds: host.trees.crowds.keep() };
        let before = self.0.borrow_mut().insert(id, Rc::new(kept));
        drop(before);
        Ok(())
    }

    fn restore(&self, host: &Host, id: InstanceId) -> Result<Vec<InstanceId>> {
        let kept = self.get(id).ok_or_else(|| Error::argument("nothing has been taken yet"))?;
        let binders = LiveBinder::roster(host).all();
        let (trees, puppets) = (LiveTree::roster(host).all(), LivePuppet::roster(host).all());
        let (casters, present) = (LiveCaster::roster(host).all(), characters(host));
        host.world.restore_snapshot(kept.key)?;

        present.iter().for_each(|character| character.runs.abandon_all());
        let runs: Vec<_> = kept.runs.iter().filter(|runs| runs.put_back(host)).collect();
        let mut newer = LivePuppet::reconcile(host, puppets);
        newer.extend(LiveBinder::reconcile(host, binders));
        newer.extend(LiveCaster::reconcile(host, casters));
        newer.extend(LiveTree::reconcile(host, trees));
        newer.extend(host.trees.crowds.put_back(host, &kept.crowds));
        kept.casters.iter().for_each(|(caster, kept)| caster.revive(host, kept));
        runs.iter().for_each(|runs| runs.announce(host));
        host.trees.library.catch_up(host);
        let made_since: FxHashSet<_> = newer.iter().collect();
        let is_old = |seat: &Seat| !made_since.contains(&seat.node);
        announce(LiveBinder::roster(host).all().iter().filter(|it| is_old(it.seat())));
        announce(LiveTree::roster(host).all().iter().filter(|it| is_old(it.seat())));
        Ok(newer)
    }

    fn discard(&self, host: &Host, id: InstanceId) {
        let kept = self.0.borrow_mut().remove(&id);
        _ = kept.map(|kept| host.world.destroy_snapshot(kept.key));
    }
}

fn characters(host: &Host) -> Vec<Rc<Character>> {
    let mut all: Vec<_> =
        LiveTree::roster(host).all().iter().map(|it| it.character.clone()).collect();
    host.trees.crowds.all().iter().for_each(|crowd| all.extend_from_slice(&crowd.agents.borrow()));
    all.extend(host.casters.characters(host));
    all
}

/// An exact copy of every binder, tree, crowd, caster and puppet, for rollback and rewinding.
///
/// It also holds the saved variables of scripts. The rest of your game, such as where its
/// nodes stand, is yours to keep. It is of use in this process only: `KarakuriWorld.save` writes
/// bytes for a file. Neither method may be called from a callback of a karakuri node.
#[derive(GodotClass)]
#[class(base = RefCounted, init)]
struct KarakuriSnapshot {
    /// Once it has been taken.
    id: Option<InstanceId>,
}

#[godot_api]
impl KarakuriSnapshot {
    /// Copies the present, over whatever it held.
    #[func(gd_self)]
    fn take(mut this: Gd<Self>) {
        let id = this.instance_id();
        this.bind_mut().id = Some(id);
        report::refusal(id, "take", Host::expect().and_then(|host| host.snapshots.take(&host, id)));
    }

    /// Goes back to it, with no exit and no enter. Running script tasks get `_restored`.
    ///
    /// Returns the nodes that were made since, which are as new again: you will want to free them.
    /// A node that was freed since stays away.
    #[func(gd_self)]
    fn restore(this: Gd<Self>) -> Array<Gd<Node>> {
        let id = this.instance_id();
        let newer = Host::expect().and_then(|host| host.snapshots.restore(&host, id));
        let newer = report::refusal(id, "restore", newer).unwrap_or_default();
        newer.into_iter().flat_map(Gd::<Node>::try_from_instance_id).collect()
    }
}

impl Drop for KarakuriSnapshot {
    fn drop(&mut self) {
        if let Some(id) = self.id {
            on_main_thread(move |host| host.snapshots.discard(host, id));
        }
    }
}
