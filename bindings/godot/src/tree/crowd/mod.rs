//! Many trees behind one node.

mod node;

use super::{Character, KarakuriTreeAsset};
use crate::report;
use crate::world::{
    Host, NodeClass, Pacing, UpdateMode, on_main_thread, slot_of, user_at, when_ready,
};
use godot::classes::Engine;
use godot::classes::notify::NodeNotification;
use godot::prelude::*;
use karakuri_core::host::task::Status;
use karakuri_core::host::tree::{Reference, Tree};
use karakuri_core::host::{Error, ErrorKind, Result};
use karakuri_core::host::{Instance, Kind, User};
use node::KarakuriCrowd;
use slab::Slab;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

/// What an agent's `user` pointer holds, where a node's has the kind of its instance.
pub const AGENT: Kind = Kind::WORLD;

#[derive(Default)]
pub struct Crowds {
    by_node: RefCell<BTreeMap<InstanceId, Rc<Crowd>>>,
    /// An entry stays until the core has run its last callback, and no snapshot holds it.
    agents: RefCell<Slab<Rc<Character>>>,
    has_waiting: Cell<bool>,
}

impl Crowds {
    pub fn is_empty(&self) -> bool {
        self.agents.borrow().is_empty()
    }

    #[inline]
    pub fn agent(&self, user: usize) -> Option<Rc<Character>> {
        self.agents.borrow().get(slot_of(user)).cloned()
    }

    /// Gives a tree that is not a node's own, such as an ability's, what its tasks need.
    pub fn adopt(&self, tree: Instance<'_, Tree>, node: InstanceId, agent: i64) -> Rc<Character> {
        let character = Character::new(tree.key(), node, agent);
        let slot = self.agents.borrow_mut().insert(character.clone());
        tree.set_user(user_at(slot, AGENT), Some(forget));
        character
    }

    pub fn all(&self) -> Vec<Rc<Crowd>> {
        self.by_node.borrow().values().cloned().collect()
    }

    /// Returns whether any crowd had agents to start.
    pub fn start_waiting(&self, host: &Host, only: Option<UpdateMode>) -> bool {
        if !self.has_waiting.get() {
            return false;
        }
        self.has_waiting.set(only.is_some());
        let is_meant = |crowd: &&Rc<Crowd>| only.is_none_or(|it| it == crowd.pacing.get().mode);
        self.all().iter().filter(is_meant).fold(false, |any, it| it.start_waiting(host) | any)
    }

    fn of_node(&self, node: InstanceId) -> Rc<Crowd> {
        let new = || {
            let (agents, first_waiting, is_released) = Default::default();
            let pacing = Cell::new(Pacing::MANUAL);
            Rc::new(Crowd { node, agents, first_waiting, pacing, is_released })
        };
        self.by_node.borrow_mut().entry(node).or_insert_with(new).clone()
    }

    pub fn keep(&self) -> Vec<KeptCrowd> {
        self.all().into_iter().map(|it| KeptCrowd(it.agents.clone().into_inner(), it)).collect()
    }

    /// Follows a restore. Returns the crowds that were made since.
    pub fn put_back(&self, host: &Host, kept: &[KeptCrowd]) -> Vec<InstanceId> {
        let mut newer = self.all();
        newer.retain(|crowd| !kept.iter().any(|it| Rc::ptr_eq(&it.1, crowd)));
        newer.iter().for_each(|crowd| drop(crowd.agents.take()));
        for KeptCrowd(agents, crowd) in kept {
            drop(crowd.agents.replace(agents.clone()));
            match crowd.node() {
                Some(mut node) if node.bind().has_begun => {
                    node.bind_mut().count = agents.len() as i64
                }
                Some(_) => {}
                None => crowd.shrink(host, 0),
            }
            crowd.pace(host, true);
        }
        newer.iter().for_each(|crowd| _ = report::refusal(crowd.node, "restore", crowd.fill(host)));
        newer.iter().map(|crowd| crowd.node).collect()
    }

    pub fn update_idle(&self, host: &Host, delta: f64) {
        for crowd in self.all().iter().filter(|it| it.pacing.get().mode == UpdateMode::Idle) {
            report::refusal(crowd.node, "update", crowd.update(host, delta));
        }
    }
}

pub struct KeptCrowd(Vec<Rc<Character>>, Rc<Crowd>);

pub struct Crowd {
    pub node: InstanceId,
    pub agents: RefCell<Vec<Rc<Character>>>,
    /// New agents start as late as a tree node does.
    first_waiting: Cell<Option<i64>>,
    /// What its node has been granted.
    pacing: Cell<Pacing>,
    is_released: Cell<bool>,
}

/// The file has no errors for the first time.
pub fn take_up(host: &Host, file: &Gd<KarakuriTreeAsset>) {
    for crowd in host.trees.crowds.all() {
        if crowd.node().is_some_and(|it| it.bind().asset.as_ref() == Some(file)) {
            report::refusal(crowd.node, "asset", crowd.fill(host));
        }
    }
}

extern "C" fn forget(user: User) {
    if let Some(host) = Host::get() {
        let gone = host.trees.crowds.agents.borrow_mut().try_remove(slot_of(user.0.addr()));
        drop(gone);
    }
}

impl Crowd {
    /// The way in for a setter. Off the main thread, and in the editor, it does nothing.
    fn forward(node: InstanceId, what: &str, work: impl FnOnce(&Host, &Self) -> Result<()>) {
        if let Some(host) = Host::get().filter(|_| !Engine::singleton().is_editor_hint()) {
            report::refusal(node, what, work(&host, &host.trees.crowds.of_node(node)));
        }
    }

    fn notify(id: InstanceId, what: NodeNotification) {
        if what == NodeNotification::PREDELETE {
            return on_main_thread(move |host| host.trees.crowds.of_node(id).release(host));
        }
        Self::forward(id, "ready", |host, crowd| {
            crowd.pace(host, what != NodeNotification::EXIT_TREE);
            let Some(node) = crowd.node().filter(|_| what == NodeNotification::READY) else {
                return Ok(());
            };
            let actor = node.bind().find_actor()?;
            when_ready(actor, &node.clone().upcast(), move || {
                node.clone().bind_mut().has_begun = true;
                Self::forward(id, "ready", |host, crowd| crowd.fill(host));
            });
            Ok(())
        });
    }

    fn change_pacing(node: InstanceId, _: Pacing) {
        Self::forward(node, "update_mode", |host, crowd| {
            crowd.pace(host, true);
            Ok(())
        });
    }

    fn node(&self) -> Option<Gd<KarakuriCrowd>> {
        Gd::try_from_instance_id(self.node).ok().filter(|_| !self.is_released.get())
    }

    /// For a load, which may come from the actor's own `_ready`.
    pub fn resize(&self, count: &Variant) {
        if let Some(mut node) = self.node() {
            node.bind_mut().has_begun = true;
            node.upcast::<Object>().set("count", count);
        }
    }

    fn len(&self) -> usize {
        self.agents.borrow().len()
    }

    fn agent(&self, number: i64) -> Result<Rc<Character>> {
        let found =
            usize::try_from(number).ok().and_then(|at| self.agents.borrow().get(at).cloned());
        found.ok_or_else(|| {
            Error::argument(format!("there is no agent {number}; it has {}", self.len()))
        })
    }

    /// A callback may change their number meanwhile.
    fn each(&self, mut visit: impl FnMut(&Character) -> Result<()>) -> Result<()> {
        (0..self.len() as i64).map_while(|at| self.agent(at).ok()).try_for_each(|it| visit(&it))
    }

    fn update(&self, host: &Host, delta: f64) -> Result<()> {
        self.each(|agent| host.world.update_one(agent.tree(host)?, delta).map(drop))
    }

    /// Ends the agents from this number on, the last first.
    fn shrink(&self, host: &Host, count: usize) {
        while self.len() > count {
            let last = self.agents.borrow_mut().pop();
            _ = last.map(|agent| agent.tree(host).map(|tree| tree.destroy()));
        }
    }

    /// Makes and starts agents, or ends them, until it has as many as its node says.
    fn fill(&self, host: &Host) -> Result<()> {
        let Some(node) = self.node().filter(|it| it.bind().has_begun) else { return Ok(()) };
        let (file, params, count, frames) = {
            let node = node.bind();
            (node.asset.clone(), node.params.clone(), node.count as usize, node.frames_per_update)
        };
        let asset = file.and_then(|file| host.trees.library.asset(host, &file));
        let Some(asset) = asset.filter(|_| count > self.len()) else {
            self.shrink(host, count);
            return Ok(());
        };
        let actor = node.bind().find_actor()?.instance_id();
        let node = node.upcast();
        params.objects(&asset, &node).into_iter().try_for_each(|(_, it)| it.map(drop))?;
        let reference = params.reference(host, asset, &node)?;
        host.world.trees.expect_room(count - self.len())?;
        self.note_waiting(host, self.len() as i64);
        (self.len()..count).try_for_each(|_| self.add(host, &reference, actor, frames))
    }

    fn add(
        &self,
        host: &Host,
        reference: &Reference,
        actor: InstanceId,
        frames: i64,
    ) -> Result<()> {
        let tree = host.world.trees.create_tree(reference.clone(), None, User::NULL)?;
        let tree = tree.ok_or_else(|| Error::new(ErrorKind::Handle, "the game is over"))?;
        let agent = host.trees.crowds.adopt(tree, self.node, self.len() as i64);
        self.agents.borrow_mut().push(agent.clone());
        self.pacing.get().apply(tree);
        tree.set_frames_per_update(frames)?;
        agent.set_actor(host, actor).map(drop)
    }

    fn note_waiting(&self, host: &Host, agent: i64) {
        self.first_waiting.update(|first| Some(first.map_or(agent, |first| first.min(agent))));
        host.trees.crowds.has_waiting.set(true);
    }

    /// One by one, so that an agent which sends to the others in its enter starts them first.
    fn start_waiting(&self, host: &Host) -> bool {
        let mut has_started = false;
        while let Some(number) = self.first_waiting.take()
            && let Some(node) = self.node().filter(|it| it.is_inside_tree())
            && let Ok(agent) = self.agent(number)
        {
            self.first_waiting.set(Some(number + 1));
            let seed = u64::try_from(node.bind().seed).map(|seed| seed + number as u64);
            // One that a load has filled is running already.
            if let Some(tree) = agent.tree(host).ok().filter(|it| it.status() == Status::Unset) {
                let result = tree.start(seed.unwrap_or_else(|_| tree.first_generator().bits()));
                has_started = true;
                if report::refusal(self.node, "start", result).is_none() {
                    self.first_waiting.take();
                }
            }
        }
        has_started
    }

    /// Brings its agents in line with the scene tree's pause and with its node's settings.
    pub fn pace(&self, host: &Host, may_run: bool) {
        let Some(node) = self.node() else { return };
        let frames = node.bind().frames_per_update;
        self.pacing.set(NodeClass::pacing(&node).granted(may_run.then(|| node.upcast())));
        host.start_driver();
        _ = self.each(|agent| {
            let tree = agent.tree(host)?;
            self.pacing.get().apply(tree);
            // As after a restore, or when it is back in the scene tree.
            if tree.status() == Status::Unset {
                self.note_waiting(host, agent.agent);
            }
            tree.set_frames_per_update(frames).map(drop)
        });
    }

    fn release(&self, host: &Host) {
        self.is_released.set(true);
        self.shrink(host, 0);
        host.trees.crowds.by_node.borrow_mut().remove(&self.node);
    }
}
