//! The tree node and the crowd: their files, their parameters, and the core's news as signals.

mod character;
mod crowd;
mod library;
mod node;
mod params;
mod resource;

pub use character::{ACTOR, Character};
pub use crowd::{Crowd, KeptCrowd};
pub use node::KarakuriTree;
pub use params::Params;
pub use resource::KarakuriTreeAsset;

use crate::caster::LiveCaster;
use crate::puppet::LivePuppet;
use crate::report;
use crate::world::{Host, Lineup, Member, Roster, Seat, UpdateMode, is_of_kind, slot_of};
use godot::prelude::*;
use karakuri_core::host::Name;
use karakuri_core::host::nodes;
use karakuri_core::host::task::Status;
use karakuri_core::host::text::LoadOptions;
use karakuri_core::host::tree::{Hooks, Reference, Setup, Tree, TreeAsset};
use karakuri_core::host::value::Value;
use karakuri_core::host::{Error, Outcome, Result};
use karakuri_core::host::{Instance, User};
use library::Library;
use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};
use std::sync::Arc;

/// Of trees whose start adds further trees. Any beyond that start in the next update.
const MAX_GENERATIONS: usize = 16;

pub struct Trees {
    roster: Roster<LiveTree>,
    /// By their slots in the roster. Going through that would cost each task a cache miss.
    characters: RefCell<Vec<Weak<Character>>>,
    /// Those that are to start by themselves. That waits for the next update, so that a scene can
    /// be built and then loaded into without a false start.
    starting: Lineup<LiveTree>,
    pub crowds: crowd::Crowds,
    pub library: Library,
    /// What a node has while it has no file without errors.
    nothing: Arc<TreeAsset>,
    setup: Option<Rc<Setup>>,
    /// For an exit, an enter and a status.
    signals: [StringName; 3],
}

impl Default for Trees {
    fn default() -> Self {
        let hooks = Hooks {
            state_changed: Some(Box::new(hear_of_state)),
            status_changed: Some(Box::new(hear_of_status)),
            ..Hooks::default()
        };
        let mut schema = nodes::schema();
        crate::tasks::declare(&mut schema);
        let (nothing, _) = TreeAsset::load(b"[root]", LoadOptions::default(), &Arc::new(schema));
        Self {
            roster: Roster::default(),
            characters: RefCell::default(),
            starting: Lineup::default(),
            crowds: Default::default(),
            library: Library::default(),
            nothing: nothing.expect("a tree may have no states"),
            setup: Setup { hooks, ..Setup::default() }
                .share()
                .expect("the limits are the defaults"),
            signals: ["state_exited", "state_entered", "status_changed"].map(Into::into),
        }
    }
}

impl Trees {
    pub fn is_empty(&self) -> bool {
        self.roster.is_empty() && self.crowds.is_empty()
    }

    /// Before anything that must find them running. A drawn frame gives `UpdateMode::Idle` as the
    /// `only` mode, since a replay has no drawn frames.
    pub fn start_waiting(&self, host: &Host, only: Option<UpdateMode>) {
        for _ in 0..MAX_GENERATIONS {
            let mut has_started = self.crowds.start_waiting(host, only);
            self.starting.each(|tree| {
                has_started |=
                    only.is_none_or(|it| it == tree.seat.mode()) && tree.start_if_due(host);
            });
            if !has_started {
                return;
            }
        }
    }

    /// Whoever has this `user` pointer.
    #[inline]
    pub fn character(&self, user: usize) -> Option<Rc<Character>> {
        match is_of_kind(user, crowd::AGENT) {
            true => self.crowds.agent(user),
            false => self.characters.borrow().get(slot_of(user))?.upgrade(),
        }
    }
}

pub struct LiveTree {
    seat: Seat,
    pub character: Rc<Character>,
    /// It is to start by itself as soon as its file has no errors.
    awaits_file: Cell<bool>,
    /// It is to start by itself as soon as it is in the scene tree, and its actor is ready.
    is_due: Cell<bool>,
}

impl Member for LiveTree {
    type Node = KarakuriTree;
    type Part = Tree;

    fn roster(host: &Host) -> &Roster<Self> {
        &host.trees.roster
    }

    fn seat(&self) -> &Seat {
        &self.seat
    }

    fn create(host: &Host, node: &Gd<KarakuriTree>) -> Result<Rc<Self>> {
        let (id, settings) = (node.instance_id(), node.bind().settings());
        let reference = report::refusal(id, "params", settings.reference(host, node));
        let reference = reference.unwrap_or_else(|| Reference::to(host.trees.nothing.clone()));
        let setup = host.trees.setup.as_ref();
        let instance = host.world.trees.create_tree(reference, setup, User::NULL)?;
        let tree = Self::enrol(host, node, instance, |seat| Self {
            character: Character::new(seat.key, id, -1),
            seat,
            awaits_file: Cell::new(false),
            is_due: Cell::new(false),
        })?;
        let slot = slot_of(tree.instance(host)?.user().0.addr());
        let mut characters = host.trees.characters.borrow_mut();
        if characters.len() <= slot {
            characters.resize(slot + 1, Weak::new());
        }
        characters[slot] = Rc::downgrade(&tree.character);
        Ok(tree)
    }

    fn after_release(self: &Rc<Self>, host: &Host) {
        self.character.is_released.set(true);
        self.set_due(host, false);
    }

    fn after_loss(self: &Rc<Self>, host: &Host) {
        self.set_due(host, false);
    }

    fn after_ready(self: &Rc<Self>, host: &Host) -> Result<()> {
        self.set_due(host, self.node()?.bind().autostart);
        Ok(())
    }

    /// It may have been waiting to start then.
    fn after_restore(self: &Rc<Self>, host: &Host) {
        let is_unset = self.instance(host).is_ok_and(|tree| tree.status() == Status::Unset);
        if is_unset && self.node().is_ok_and(|node| node.is_node_ready()) {
            _ = self.after_ready(host);
        }
    }

    /// It may be back in the scene tree.
    fn after_pacing(self: &Rc<Self>, host: &Host) {
        if self.is_due.get() {
            self.set_due(host, true);
        }
    }
}

impl LiveTree {
    fn node(&self) -> Result<Gd<KarakuriTree>> {
        Gd::try_from_instance_id(self.seat.node).map_err(|_| Error::argument("it has been freed"))
    }

    fn has_file(&self, host: &Host) -> Result<bool> {
        Ok(!Arc::ptr_eq(&self.instance(host)?.asset(), &host.trees.nothing))
    }

    fn set_due(self: &Rc<Self>, host: &Host, is_due: bool) {
        if self.is_due.replace(is_due) || is_due {
            host.trees.starting.set(self.seat.key.id, self, is_due);
        }
    }

    /// Returns whether it has tried to.
    #[inline]
    fn start_if_due(self: &Rc<Self>, host: &Host) -> bool {
        let Some(node) = self.is_due.get().then(|| self.node().ok()).flatten() else {
            return false;
        };
        if !node.is_inside_tree() {
            host.trees.starting.set(self.seat.key.id, self, false);
            return false;
        }
        let (actor, autostart) = (node.bind().settings().actor(&node), node.bind().autostart);
        if actor.is_ok_and(|actor| !actor.is_node_ready()) {
            return false;
        }
        self.set_due(host, false);
        if autostart {
            report::refusal(self.seat.node, "autostart", self.start_by_itself(host));
        }
        autostart
    }

    fn start_by_itself(&self, host: &Host) -> Result<()> {
        self.awaits_file.set(!self.has_file(host)?);
        if self.awaits_file.get() || self.instance(host)?.status() != Status::Unset {
            return Ok(());
        }
        self.start(host).map(drop)
    }

    fn start(&self, host: &Host) -> Result {
        if self.character.loaded(host)?.status() == Status::Running {
            return Ok(Outcome::Ignored);
        }
        self.wire(host)?;
        let (tree, seed) = (self.instance(host)?, self.node()?.bind().settings().seed);
        tree.start(u64::try_from(seed).unwrap_or_else(|_| tree.first_generator().bits()))
    }

    /// Follows the paths of its properties.
    pub fn wire(&self, host: &Host) -> Result<()> {
        let node = self.node()?;
        let settings = node.bind().settings();
        let (actor, puppet) = (settings.actor(&node)?, settings.puppet(&node)?);
        let puppet = puppet.and_then(|puppet| {
            LivePuppet::call(&puppet, "start", |host, it| {
                it.refresh(host);
                Ok(it.clone())
            })
        });
        let caster = settings.caster(&node)?.and_then(|caster| {
            LiveCaster::call(&caster, "start", |host, it| it.prepared(host).map(|_| it.clone()))
        });
        self.character.set_actor(host, actor.instance_id())?;
        let tree = self.instance(host)?;
        nodes::set_puppet(tree, "", puppet.and_then(|it| it.instance(host).ok()));
        nodes::set_caster(tree, caster.and_then(|it| it.instance(host).ok()));
        for (name, object) in settings.params.objects(&tree.asset(), &node.upcast()) {
            tree.set_variable(true, name, Value::Object(object?))?;
        }
        Ok(())
    }

    /// Its `asset` has been set. With errors in that, it goes on with what it had.
    fn swap(&self, host: &Host) -> Result<()> {
        let node = self.node()?;
        let settings = node.bind().settings();
        let reference = settings.reference(host, &node)?;
        if Arc::ptr_eq(&reference.asset, &host.trees.nothing) {
            if settings.asset.is_some() {
                return Ok(());
            }
            self.instance(host)?.stop_tree();
        }
        // An exit may free it.
        self.instance(host).map_or(Ok(Outcome::Ignored), |tree| tree.swap(reference))?;
        if self.awaits_file.get() { self.start_by_itself(host) } else { Ok(()) }
    }

    /// The file has no errors for the first time.
    fn take_up(host: &Host, file: &Gd<KarakuriTreeAsset>) {
        for tree in Self::roster(host).all() {
            if tree.node().is_ok_and(|it| it.bind().settings().asset.as_ref() == Some(file)) {
                report::refusal(tree.seat.node, "asset", tree.swap(host));
            }
        }
    }
}

fn emit(tree: Instance<Tree>, signal: usize, argument: impl FnOnce(&Host) -> Variant) {
    Host::serve(|host| {
        let live = host.trees.roster.of_user(tree.user());
        live.inspect(|it| it.seat.emit(&host.trees.signals[signal], &[argument(host)]))
    });
}

fn hear_of_state(tree: Instance<Tree>, path: &Name, is_entered: bool) {
    emit(tree, is_entered.into(), |host| host.values.known(path).to_variant());
}

fn hear_of_status(tree: Instance<Tree>, status: Status) {
    emit(tree, 2, |_| (status as i64).to_variant());
}
