//! `KarakuriTree`, as scripts and the editor see it.

use super::params::{Params, follow, follow_edits};
use super::{KarakuriTreeAsset, LiveTree};
use crate::caster::KarakuriCaster;
use crate::paths::{actor_at, part_or_sibling};
use crate::puppet::KarakuriPuppet;
use crate::report;
use crate::value::Fields;
use crate::world::{Host, Member, node_class};
use godot::classes::Engine;
use godot::prelude::*;
use karakuri_core::host::Instance;
use karakuri_core::host::seconds;
use karakuri_core::host::task::{Priority, Status};
use karakuri_core::host::tree::{Reference, Tree};
use karakuri_core::host::value::Value;
use karakuri_core::host::{Error, Outcome, Result};

/// Runs a state tree for one character.
///
/// Give it a tree file as its `asset`. The file's parameters then show as properties, and its
/// expressions read the actor's properties by name, as in `actor.health`. Write your own tasks by
/// extending `KarakuriTask`.
///
/// Every enter gets exactly one exit, also when the node is freed. Moving it to another parent
/// keeps its state. A task or a handler of a signal may call anything.
#[derive(GodotClass)]
#[class(base = Node, init, tool)]
pub struct KarakuriTree {
    /// The tree file. Setting another stops the tree, and starts the new one if it was running.
    #[export]
    #[var(set)]
    asset: Option<Gd<KarakuriTreeAsset>>,
    /// The node that its tasks act on. It is looked up at each start.
    #[export]
    #[init(val = "..".into())]
    actor: NodePath,
    /// The puppet that its `loop` and `play` tasks drive, and whose cues it hears. By default it is
    /// the only one beside this node. It is looked up at each start.
    #[export]
    #[var(hint = NODE_PATH_VALID_TYPES, hint_string = "KarakuriPuppet")]
    puppet: NodePath,
    /// The caster whose abilities its `activate` tasks start. It is found as the puppet is.
    #[export]
    #[var(hint = NODE_PATH_VALID_TYPES, hint_string = "KarakuriCaster")]
    caster: NodePath,
    /// Starts it at the next update, or sooner if you send it something. A save that is loaded
    /// before then takes the place of the start.
    #[export]
    #[init(val = true)]
    pub(super) autostart: bool,
    /// Seeds its random choices at the start. Below 0, the order in which nodes were made does.
    #[export]
    #[init(val = -1)]
    seed: i64,
    /// Who updates it. The automatic modes follow the scene tree's pause and `Engine.time_scale`.
    #[export(enum = (Physics = 0, Idle = 1, Manual = 2))]
    #[var(set)]
    update_mode: i64,
    /// Scales the time that it gets, for slow motion and hit stop.
    #[export(range = (0.0, 4.0, 0.01, or_greater))]
    #[var(set)]
    #[init(val = 1.0)]
    time_scale: f64,
    params: Params,
    base: Base<Node>,
}

/// A copy of its properties, so that the node is not borrowed while script runs.
pub(super) struct Settings {
    pub asset: Option<Gd<KarakuriTreeAsset>>,
    actor: NodePath,
    puppet: NodePath,
    caster: NodePath,
    pub seed: i64,
    pub params: Params,
}

impl Settings {
    pub fn actor(&self, node: &Gd<KarakuriTree>) -> Result<Gd<Node>> {
        actor_at(&node.clone().upcast(), &self.actor)
    }

    pub fn puppet(&self, node: &Gd<KarakuriTree>) -> Result<Option<Gd<KarakuriPuppet>>> {
        part_or_sibling(&node.clone().upcast(), "puppet", &self.puppet)
    }

    pub fn caster(&self, node: &Gd<KarakuriTree>) -> Result<Option<Gd<KarakuriCaster>>> {
        part_or_sibling(&node.clone().upcast(), "caster", &self.caster)
    }

    pub fn reference(&self, host: &Host, node: &Gd<KarakuriTree>) -> Result<Reference> {
        match self.asset.as_ref().and_then(|file| host.trees.library.asset(host, file)) {
            Some(asset) => self.params.reference(host, asset, &node.clone().upcast()),
            None => Ok(Reference::to(host.trees.nothing.clone())),
        }
    }
}

node_class!(KarakuriTree, LiveTree, params);

#[godot_api]
impl KarakuriTree {
    /// It has never started.
    #[constant]
    const STATUS_UNSET: i64 = Status::Unset as i64;
    /// It has active states.
    #[constant]
    const STATUS_RUNNING: i64 = Status::Running as i64;
    /// It was ended from outside.
    #[constant]
    const STATUS_STOPPED: i64 = Status::Stopped as i64;
    /// It has ended with success.
    #[constant]
    const STATUS_SUCCEEDED: i64 = Status::Succeeded as i64;
    /// It has ended with a failure, or no state could be selected.
    #[constant]
    const STATUS_FAILED: i64 = Status::Failed as i64;
    /// The lowest priority of a transition.
    #[constant]
    const PRIORITY_LOW: i64 = Priority::Low as i64;
    /// The default priority.
    #[constant]
    const PRIORITY_NORMAL: i64 = Priority::Normal as i64;
    /// Above normal.
    #[constant]
    const PRIORITY_MEDIUM: i64 = Priority::Medium as i64;
    /// Above medium.
    #[constant]
    const PRIORITY_HIGH: i64 = Priority::High as i64;
    /// The highest priority.
    #[constant]
    const PRIORITY_CRITICAL: i64 = Priority::Critical as i64;

    /// A state is entered. Its tasks follow.
    #[signal]
    fn state_entered(path: StringName);

    /// A state and its tasks have been exited.
    #[signal]
    fn state_exited(path: StringName);

    /// Comes before the first enter of a start, and after the last exit of an end.
    #[signal]
    fn status_changed(status: i64);

    /// A snapshot or a save has set its states, with no exit and no enter.
    #[signal]
    fn restored();

    /// Selects and enters its first states. Does nothing if it is running.
    #[func(gd_self)]
    fn start(this: Gd<Self>) {
        LiveTree::call(&this, "start", |host, it| it.start(host));
    }

    /// Exits all its states: now, or once its own callback has returned.
    #[func(gd_self)]
    fn stop(this: Gd<Self>) {
        started(&this, "stop", |host, it| Ok(it.instance(host)?.stop_tree()));
    }

    /// Stops it, gives its variables their first values, and starts it with the same seed.
    #[func(gd_self)]
    fn restart(this: Gd<Self>) {
        started(&this, "restart", |host, it| match it.instance(host)?.status() {
            Status::Unset => it.start(host),
            _ => it.wire(host).and_then(|()| it.instance(host)?.restart()),
        });
    }

    /// One tick: its tasks, and then its transitions.
    #[func(gd_self)]
    fn update(this: Gd<Self>, delta: f64) {
        started(&this, "update", |host, it| {
            host.trees.library.refresh(host);
            let update = |tree| host.world.update_one(tree, delta);
            it.instance(host).map_or(Ok(Outcome::Ignored), update)
        });
    }

    /// Sends an event for its next tick. Expressions read the payload as `event.NAME`. With `keep`,
    /// the event waits that many seconds to be taken, which makes it an input buffer.
    #[func(gd_self)]
    fn send(
        this: Gd<Self>,
        tag: StringName,
        #[opt(default = Fields::default())] payload: Fields,
        #[opt(default = 0.0)] keep: f64,
    ) {
        started(&this, "send", |host, it| it.character.send(host, &tag, &payload.0, keep));
    }

    /// Asks its next tick for a transition to a path, or to a word such as `@next`.
    #[func(gd_self)]
    fn request(this: Gd<Self>, to: GString, #[opt(default = 1)] priority: i64) -> bool {
        started(&this, "request", |host, it| it.character.request(host, &to, priority))
            .unwrap_or_default()
    }

    /// One of the `STATUS_` constants.
    #[func(gd_self)]
    fn get_status(this: Gd<Self>) -> i64 {
        with(&this, "get_status", |tree| Ok(tree.status() as i64)).unwrap_or_default()
    }

    /// The path of its deepest active state, or an empty one.
    #[func(gd_self)]
    fn get_state(this: Gd<Self>) -> StringName {
        LiveTree::call(&this, "get_state", |host, it| it.character.state(host)).unwrap_or_default()
    }

    /// Whether this state is the deepest active one, or an ancestor of that.
    #[func(gd_self)]
    fn is_active(this: Gd<Self>, path: GString) -> bool {
        LiveTree::call(&this, "is_active", |host, it| {
            it.character.loaded(host)?.is_active(&path.to_string())
        })
        .unwrap_or_default()
    }

    /// The seconds since this state was entered, or 0 if it is not active. By default it is the
    /// deepest active one.
    #[func(gd_self)]
    fn get_time_in_state(this: Gd<Self>, #[opt(default = "")] path: GString) -> f64 {
        let time = LiveTree::call(&this, "get_time_in_state", |host, it| {
            let path = if path.is_empty() {
                it.character.state(host)?.to_string()
            } else {
                path.to_string()
            };
            if path.is_empty() { Ok(0) } else { it.character.loaded(host)?.time_in(&path) }
        });
        time.map_or(0.0, seconds)
    }

    /// A variable of the file's `[vars]`.
    #[func(gd_self)]
    fn get_var(this: Gd<Self>, name: StringName) -> Variant {
        let name = name.to_string();
        LiveTree::call(&this, "get_var", |host, it| it.character.read(host, false, &name))
            .unwrap_or_default()
    }

    /// Writes a variable, and wakes the tree. The value must have the variable's type.
    #[func(gd_self)]
    fn set_var(this: Gd<Self>, name: StringName, value: Variant) {
        let name = name.to_string();
        LiveTree::call(&this, "set_var", |host, it| it.character.write(host, false, &name, &value));
    }

    /// A parameter of the file's `[params]`, as the tree has it now.
    #[func(gd_self)]
    fn get_param(this: Gd<Self>, name: StringName) -> Variant {
        let name = name.to_string();
        LiveTree::call(&this, "get_param", |host, it| it.character.read(host, true, &name))
            .unwrap_or_default()
    }

    /// Sets the property `params/NAME`. An object may be given as a `NodePath` from this node.
    #[func(gd_self)]
    fn set_param(this: Gd<Self>, name: StringName, value: Variant) {
        // A node with no instance would keep a misspelt name without a word.
        if LiveTree::call(&this, "set_param", |_, _| Ok(())).is_some() {
            this.clone().bind_mut().give(name.to_string(), value);
        }
    }

    /// Lines for people: its status, its active states with their tasks, and its variables.
    #[func(gd_self)]
    fn describe(this: Gd<Self>) -> GString {
        with(&this, "describe", |tree| Ok(report::with_names(&tree.describe()))).unwrap_or_default()
    }

    #[func]
    fn set_asset(&mut self, asset: Option<Gd<KarakuriTreeAsset>>) {
        let before = std::mem::replace(&mut self.asset, asset.clone());
        let id = self.id();
        let mut node = self.base_mut();
        if Engine::singleton().is_editor_hint() {
            follow_edits(&mut node, before, asset);
        } else if before != asset {
            LiveTree::forward(id, |host, it| _ = report::refusal(id, "asset", it.swap(host)));
        }
    }

    #[func]
    fn set_update_mode(&mut self, mode: i64) {
        self.change_mode(mode);
    }

    #[func]
    fn set_time_scale(&mut self, scale: f64) {
        self.change_time_scale(scale);
    }

    fn problems(&self) -> Vec<String> {
        let (settings, node) = (self.settings(), self.to_gd());
        let mut problems = self.params.problems(self.asset.as_ref(), &self.base());
        let lost = [
            settings.actor(&node).err(),
            settings.puppet(&node).err(),
            settings.caster(&node).err(),
        ];
        problems.extend(lost.iter().flatten().map(Error::to_string));
        problems
    }

    pub(super) fn settings(&self) -> Settings {
        let (asset, params) = (self.asset.clone(), self.params.clone());
        let (actor, puppet) = (self.actor.clone(), self.puppet.clone());
        Settings { asset, actor, puppet, caster: self.caster.clone(), seed: self.seed, params }
    }

    fn give(&mut self, name: String, value: Variant) {
        let (node, mut is_accepted) = (self.base().clone(), true);
        LiveTree::forward(node.instance_id(), |host, it| {
            let write = || {
                let tree = it.instance(host)?;
                let asset = tree.asset();
                let ty = &asset.variable(asset.variable_called(true, &name)?).slot.ty;
                match follow(ty, &value, &node) {
                    // It may lead somewhere by the start.
                    Some(Err(_)) if tree.status() != Status::Running => Ok(Outcome::Ignored),
                    Some(object) => tree.set_variable(true, &name, Value::Object(object?)),
                    None => it.character.write(host, true, &name, &value),
                }
            };
            is_accepted = it.has_file(host) == Ok(false)
                || report::refusal(node.instance_id(), "set_param", write()).is_some();
        });
        if is_accepted {
            self.params.set(name, value);
        }
    }
}

fn with<R>(
    node: &Gd<KarakuriTree>,
    method: &str,
    work: impl FnOnce(Instance<Tree>) -> Result<R>,
) -> Option<R> {
    LiveTree::call(node, method, |host, it| work(it.instance(host)?))
}

/// For a method that acts on it, and so must find it running if it is to start by itself. A read
/// does not start it, or a debugger could change the game. The start may free it.
fn started<R>(
    node: &Gd<KarakuriTree>,
    method: &str,
    work: impl FnOnce(&Host, &LiveTree) -> Result<R>,
) -> Option<R> {
    let result = LiveTree::call(node, method, |host, it| {
        it.start_if_due(host);
        it.instance(host).is_ok().then(|| work(host, it)).transpose()
    });
    result.flatten()
}
