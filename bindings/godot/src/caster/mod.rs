//! The caster node, and the abilities and targeters that it is granted.
//!
//! The core's definitions hold only rules. Their code finds the resource, and its script, through
//! the caster that it runs on.

mod ability;
mod aim;
mod catalog;
mod copy;
mod hooks;
mod input;
mod kept;
mod network;
mod node;
mod paths;
mod physics;
mod problems;
mod retired;
mod run;
mod script_calls;
mod targeter;
mod waits;

pub use input::hear_input;
pub use kept::KeptCaster;
pub use node::KarakuriCaster;

use crate::puppet::LivePuppet;
use crate::report;
use crate::tree::{Character, KarakuriTreeAsset};
use crate::value::{id_of, object_of};
use crate::world::{Host, Lineup, Member, Roster, Seat};
use ability::KarakuriAbility;
use aim::Aiming;
use catalog::{Definitions, Grant};
use godot::prelude::*;
use karakuri_core::host::Instance;
use karakuri_core::host::NameId;
use karakuri_core::host::World;
use karakuri_core::host::ability::{Caster, CasterOptions, Source};
use karakuri_core::host::nodes::TreeBody;
use karakuri_core::host::value::{self as core, TargetData};
use karakuri_core::host::{Error, Result};
use run::Run;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

pub struct Casters {
    roster: Roster<LiveCaster>,
    definitions: Definitions,
    /// Those that follow input actions.
    listening: Lineup<LiveCaster>,
    networked: Lineup<LiveCaster>,
    /// Those with a result that their script has yet to await, or a property to apply.
    owing: Lineup<LiveCaster>,
    pub retired: retired::Retired,
}

impl Casters {
    pub fn new(world: &World) -> Self {
        world.casters.catalog().set_host(Rc::new(hooks::Scene));
        let (roster, definitions, listening, networked, owing, retired) = Default::default();
        Self { roster, definitions, listening, networked, owing, retired }
    }

    pub fn is_empty(&self) -> bool {
        self.roster.is_empty() && self.retired.is_empty()
    }

    /// What no callback tells of: a change of peers, and a script that has begun to listen.
    pub fn look(&self, host: &Host) {
        self.networked.each(|caster| caster.follow_peers(host));
        self.owing.each(|caster| {
            if caster.can_process() && caster.prepared(host).is_ok() {
                caster.settle(host);
            }
        });
    }

    /// The file has no errors for the first time, so the abilities that run it can be granted.
    pub fn take_up(&self, host: &Host, file: &Gd<KarakuriTreeAsset>) {
        for caster in self.roster.all() {
            let abilities = caster.node().map(|node| node.bind().abilities()).unwrap_or_default();
            for ability in abilities.iter().filter(|it| it.bind().body().0.as_ref() == Some(file)) {
                report::refusal(caster.seat.node, "abilities", caster.grant(host, ability));
            }
        }
    }

    /// Those of the trees that run as abilities.
    pub fn characters(&self, host: &Host) -> Vec<Rc<Character>> {
        self.roster.all().iter().flat_map(|caster| caster.characters(host)).collect()
    }
}

pub struct LiveCaster {
    seat: Seat,
    is_wired: Cell<bool>,
    /// Its `abilities` have been granted.
    is_equipped: Cell<bool>,
    actor: Cell<core::Object>,
    /// The node at which it stands.
    origin: Cell<core::Object>,
    /// Its game is in 2D.
    is_flat: Cell<bool>,
    /// Also those that have been revoked, which a restore may bring back.
    grants: RefCell<BTreeMap<NameId, Rc<Grant>>>,
    runs: RefCell<Vec<Rc<Run>>>,
    aims: RefCell<Vec<Rc<Aiming>>>,
    /// Of the targeter that is asking the physics engine.
    finds_areas: Cell<bool>,
    /// A load is under way. Scripts and reticles follow once it is complete.
    is_loading: Cell<bool>,
    wire: network::Wire,
}

impl Member for LiveCaster {
    type Node = KarakuriCaster;
    type Part = Caster;

    fn roster(host: &Host) -> &Roster<Self> {
        &host.casters.roster
    }

    fn seat(&self) -> &Seat {
        &self.seat
    }

    fn create(host: &Host, node: &Gd<KarakuriCaster>) -> Result<Rc<Self>> {
        let instance = host.world.casters.create_caster(CasterOptions::default())?;
        Self::enrol(host, node, instance, |seat| Self {
            seat,
            is_wired: Cell::default(),
            is_equipped: Cell::default(),
            actor: Cell::default(),
            origin: Cell::default(),
            is_flat: Cell::default(),
            grants: RefCell::default(),
            runs: RefCell::default(),
            aims: RefCell::default(),
            finds_areas: Cell::default(),
            is_loading: Cell::default(),
            wire: network::Wire::default(),
        })
    }

    fn after_ready(self: &Rc<Self>, host: &Host) -> Result<()> {
        self.is_wired.set(false);
        self.prepared(host).map(drop)
    }

    /// It may have another parent.
    fn after_pacing(self: &Rc<Self>, host: &Host) {
        self.is_wired.set(false);
        self.line_up(host, true);
        self.set_owing(host, true);
    }

    fn after_release(self: &Rc<Self>, host: &Host) {
        self.line_up(host, false);
    }

    fn after_loss(self: &Rc<Self>, host: &Host) {
        self.line_up(host, false);
        self.abandon(host);
    }
}

/// Lends `work` what stands behind one of the core's casters.
fn with_live<R>(
    caster: Instance<'_, Caster>,
    work: impl FnOnce(&Host, &Rc<LiveCaster>) -> R,
) -> Option<R> {
    Host::serve(|host| Some(work(host, &host.casters.roster.of_user(caster.user())?)))
}

fn called(caster: Instance<'_, Caster>, ability: &StringName) -> NameId {
    caster.ability_called(&ability.to_string())
}

fn name_id(name: &StringName) -> NameId {
    NameId::of(&name.to_string())
}

impl LiveCaster {
    fn node(&self) -> Option<Gd<KarakuriCaster>> {
        Gd::try_from_instance_id(self.seat.node).ok()
    }

    fn can_process(&self) -> bool {
        self.node().is_some_and(|node| node.is_inside_tree() && node.can_process())
    }

    fn actor(&self) -> Option<Gd<Node>> {
        object_of(self.actor.get())
    }

    fn line_up(self: &Rc<Self>, host: &Host, is_alive: bool) {
        let node = self.node().filter(|_| is_alive);
        let (listens, is_networked) =
            node.map_or((false, false), |it| (it.bind().follows_input, it.bind().networked));
        host.casters.listening.set(self.seat.key.id, self, listens);
        host.casters.networked.set(self.seat.key.id, self, is_networked);
        if !is_alive {
            self.set_owing(host, false);
        }
    }

    fn set_owing(self: &Rc<Self>, host: &Host, is_owing: bool) {
        let stays = self.instance(host).is_ok_and(|caster| !caster.is_leaving());
        host.casters.owing.set(self.seat.key.id, self, is_owing && stays);
    }

    /// Its instance, once that has what the node's properties say.
    pub fn prepared<'w>(&self, host: &'w Host) -> Result<Instance<'w, Caster>> {
        let caster = self.instance(host)?;
        let Some(node) = self.node().filter(|_| !caster.is_leaving()) else { return Ok(caster) };
        if !self.is_wired.replace(true) {
            // Its paths may lead somewhere by the time that it is ready.
            match self.follow_paths(host, &node) {
                Err(_) if !node.is_inside_tree() => self.is_wired.set(false),
                result => _ = report::refusal(self.seat.node, "ready", result),
            }
        }
        if !self.is_equipped.replace(true) {
            let abilities = node.bind().abilities();
            self.equip(host, &abilities);
        }
        host.puppets.refresh(host);
        self.follow_peers(host);
        self.instance(host)
    }

    fn follow_paths(&self, host: &Host, node: &Gd<KarakuriCaster>) -> Result<()> {
        let (caster, paths) = (self.instance(host)?, node.bind().paths());
        let actor = paths.actor(node)?;
        self.actor.set(id_of(actor.instance_id()));
        caster.set_owner(self.actor.get());
        let origin = paths.origin(node)?.unwrap_or(actor);
        self.origin.set(id_of(origin.instance_id()));
        let is_flat = origin.is_class("Node2D");
        if self.is_flat.replace(is_flat) != is_flat {
            self.granted(host).iter().try_for_each(|it| self.grant(host, &it.ability).map(drop))?;
        }
        let puppet = paths.puppet(node)?;
        let puppet = puppet.and_then(|it| LivePuppet::call(&it, "ready", |_, it| Ok(it.clone())));
        caster.set_puppet(puppet.and_then(|it| it.instance(host).ok())).map(drop)
    }

    /// Makes these the abilities that it has.
    fn equip(&self, host: &Host, abilities: &[Gd<KarakuriAbility>]) {
        let before = self.granted(host);
        let grant = |it| report::refusal(self.seat.node, "abilities", self.grant(host, it));
        let names: Vec<_> = abilities.iter().filter_map(grant).collect();
        for gone in before.iter().filter(|it| !names.contains(&it.name.id())) {
            _ = self.instance(host).map(|caster| caster.revoke(gone.name.id()));
        }
    }

    fn grant(&self, host: &Host, ability: &Gd<KarakuriAbility>) -> Result<NameId> {
        let node = self.seat.node().ok_or_else(|| Error::argument("it has been freed"))?;
        let grant = Grant::new(ability)?;
        let definition = host.casters.definitions.ability(host, &grant, &node, self.is_flat.get());
        let (name, definition) = (grant.name.id(), definition.map_err(|it| it.about(&grant.name))?);
        let before = self.grants.borrow_mut().insert(name, Rc::new(grant));
        drop(before);
        self.instance(host)?.grant(definition);
        Ok(name)
    }

    fn grant_of(&self, name: NameId) -> Option<Rc<Grant>> {
        self.grants.borrow().get(&name).cloned()
    }

    /// In the order of their granting.
    fn granted(&self, host: &Host) -> Vec<Rc<Grant>> {
        let Ok(caster) = self.instance(host) else { return Vec::new() };
        let grant = |id| self.grant_of(caster.catalog().ability(id).name.id());
        caster.granted().into_iter().filter_map(grant).collect()
    }

    fn activate(&self, host: &Host, ability: &StringName, source: Source) -> Result<bool> {
        let caster = self.prepared(host)?;
        let attempt = caster.activate(called(caster, ability), source, None)?;
        if let Err(refusal) = attempt {
            let arguments = [ability.to_variant(), (refusal as i64).to_variant()];
            self.seat.emit(&"ability_refused".into(), &arguments);
        }
        Ok(attempt.is_ok())
    }

    fn spatial(&self, vector: Vector3) -> Variant {
        let flat = Vector2::new(vector.x, vector.y);
        if self.is_flat.get() { flat.to_variant() } else { vector.to_variant() }
    }

    /// As trees have them, but in 2D with `Vector2`.
    fn targets(&self, host: &Host, data: &TargetData) -> Array<VarDictionary> {
        let all: Array<VarDictionary> =
            host.values.variant(&core::Value::Targets(data.clone())).to();
        for mut entry in all.iter_shared().filter(|_| self.is_flat.get()) {
            for key in entry.keys_array().iter_shared() {
                if let Ok(vector) = entry.get_or_nil(&key).try_to() {
                    entry.set(&key, &self.spatial(vector));
                }
            }
        }
        all
    }

    fn characters(&self, host: &Host) -> Vec<Rc<Character>> {
        let activations = self.instance(host).into_iter().flat_map(|it| it.activations());
        let users = activations.filter_map(|it| TreeBody::with_tree(it, |tree| tree.user()));
        users.filter_map(|user| host.trees.character(user.0.addr())).collect()
    }
}
