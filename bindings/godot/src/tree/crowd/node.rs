//! `KarakuriCrowd`, as scripts and the editor see it.

use super::Crowd;
use crate::report;
use crate::tree::KarakuriTreeAsset;
use crate::tree::params::{Params, follow_edits, name_in, node_at};
use crate::value::Fields;
use crate::world::{Host, UpdateMode, is_heeded};
use godot::classes::Engine;
use godot::classes::notify::NodeNotification;
use godot::classes::object::ConnectFlags;
use godot::prelude::*;
use godot::register::info::PropertyInfo;
use karakuri_core::base::error::{Error, Result};
use karakuri_core::base::time::flicks;
use karakuri_core::stage::{Instance, MOST_FRAMES_PER_UPDATE, MOST_INSTANCES};
use karakuri_core::tree::Tree;

/// Runs one tree file for many agents, with no node for each.
///
/// The agents are numbered from 0, and start once the actor is ready. Keep their positions in
/// arrays of your own, ask `get_agents_in` who is in a state, and move those in one loop. An agent
/// that only waits costs nothing. A script task finds its agent's number in `agent`.
#[derive(GodotClass)]
#[class(base = Node, init, tool)]
pub struct KarakuriCrowd {
    /// The tree file. Setting another ends all agents, and starts new ones.
    #[export]
    #[var(set)]
    pub(super) asset: Option<Gd<KarakuriTreeAsset>>,
    /// How many agents it has. Raising it starts new ones, and lowering it ends the last ones.
    #[export(range = (0.0, 10000.0, or_greater))]
    #[var(set)]
    pub(super) count: i64,
    /// The node that the tasks and expressions of all its agents know as the actor.
    #[export]
    #[init(val = "..".into())]
    actor: NodePath,
    /// An agent's seed is this plus its number. Below 0, the order of creation gives the seeds.
    #[export]
    #[init(val = -1)]
    pub(super) seed: i64,
    /// Who updates it. The automatic modes follow the scene tree's pause and `Engine.time_scale`.
    /// Only in physics mode are the sleeping agents free.
    #[export(enum = (Physics = 0, Idle = 1, Manual = 2))]
    #[var(set)]
    pub(super) update_mode: i64,
    /// In physics mode, each agent is updated in one frame of this many, with the time of them all.
    #[export(range = (1.0, 60.0, or_greater))]
    #[var(set)]
    #[init(val = 1)]
    pub(super) frames_per_update: i64,
    pub(super) params: Params,
    pub(super) has_begun: bool,
    base: Base<Node>,
}

#[godot_api]
impl INode for KarakuriCrowd {
    fn on_notification(&mut self, what: NodeNotification) {
        if !is_heeded(what) || Engine::singleton().is_editor_hint() {
            return;
        }
        match what {
            NodeNotification::READY => self.begin_when_ready(),
            NodeNotification::PREDELETE if Host::get().is_none() => {
                let id = self.base().instance_id();
                let release = move |_: &[&Variant]| {
                    Host::get().inspect(|host| host.trees.crowds.of_node(id).release(host));
                };
                Callable::from_sync_fn("release", release).call_deferred(&[]);
            }
            _ => self.forward("notification", |host, crowd| {
                match what {
                    NodeNotification::PREDELETE => crowd.release(host),
                    _ => crowd.pace(host, what != NodeNotification::EXIT_TREE),
                }
                Ok(())
            }),
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let mut problems = self.params.problems(self.asset.as_ref(), &self.base());
        problems.extend(self.find_actor().err().map(|why| why.to_string()));
        problems.iter().map(GString::from).collect()
    }

    fn on_get_property_list(&mut self) -> Vec<PropertyInfo> {
        self.params.list(self.asset.as_ref())
    }

    fn on_get(&self, property: StringName) -> Option<Variant> {
        self.params.get(&name_in(&property)?)
    }

    fn on_property_get_revert(&self, property: StringName) -> Option<Variant> {
        self.params.default_of(&name_in(&property)?)
    }

    fn on_set(&mut self, property: StringName, value: Variant) -> bool {
        name_in(&property).map(|name| self.params.set(name, value)).is_some()
    }
}

#[godot_api]
impl KarakuriCrowd {
    /// `KarakuriWorld` updates it in every physics frame.
    #[constant]
    const UPDATE_PHYSICS: i64 = UpdateMode::Physics as i64;
    /// `KarakuriWorld` updates it in every drawn frame.
    #[constant]
    const UPDATE_IDLE: i64 = UpdateMode::Idle as i64;
    /// Only `update` advances it.
    #[constant]
    const UPDATE_MANUAL: i64 = UpdateMode::Manual as i64;

    /// One tick of each agent.
    #[func(gd_self)]
    fn update(this: Gd<Self>, delta: f64) {
        with(&this, "update", |host, crowd| {
            host.trees.library.refresh(host);
            crowd.update(host, delta)
        });
    }

    /// The agents in which this state is active, by rising number.
    #[func(gd_self)]
    fn get_agents_in(this: Gd<Self>, path: GString) -> PackedInt32Array {
        with(&this, "get_agents_in", |host, crowd| {
            let (path, mut found) = (path.to_string(), Vec::new());
            if let Ok(first) = crowd.agent(0) {
                first.tree(host)?.is_active(&path)?;
                let note = |tree| found.extend(number_in(host, crowd, tree));
                host.world.trees.each_in_state(None, &path, note);
            }
            found.sort_unstable();
            Ok(found.into())
        })
    }

    /// The agents that have moved to a state in the latest physics update, by rising number.
    #[func(gd_self)]
    fn get_changed_agents(this: Gd<Self>) -> PackedInt32Array {
        with(&this, "get_changed_agents", |host, crowd| {
            let mut found = Vec::new();
            host.world.trees.each_state_change(|change| {
                let tree = host.world.trees.find(change.tree);
                found.extend(tree.and_then(|tree| number_in(host, crowd, tree)));
            });
            found.sort_unstable();
            found.dedup();
            Ok(found.into())
        })
    }

    /// The path of an agent's deepest active state, or an empty one.
    #[func(gd_self)]
    fn get_state(this: Gd<Self>, agent: i64) -> StringName {
        with(&this, "get_state", |host, crowd| crowd.agent(agent)?.state(host))
    }

    /// Sends one agent an event, as `KarakuriTree.send` does.
    #[func(gd_self)]
    fn send(
        this: Gd<Self>,
        agent: i64,
        tag: StringName,
        #[opt(default = Fields::default())] payload: Fields,
        #[opt(default = 0.0)] keep: f64,
    ) {
        with(&this, "send", |host, it| {
            it.agent(agent)?.send(host, &tag, &payload.0, keep).map(drop)
        });
    }

    /// Sends every agent an event. If one has no room for it, none gets it.
    #[func(gd_self)]
    fn send_all(
        this: Gd<Self>,
        tag: StringName,
        #[opt(default = Fields::default())] payload: Fields,
        #[opt(default = 0.0)] keep: f64,
    ) {
        with(&this, "send_all", |host, crowd| {
            let (event, keep) = (host.values.event(&tag, &payload.0)?, flicks(keep, "keep")?);
            crowd.each(|agent| agent.tree(host)?.expect_room(&event))?;
            crowd.each(|agent| agent.tree(host)?.send(event.clone(), keep).map(drop))
        });
    }

    /// A variable of one agent.
    #[func(gd_self)]
    fn get_var(this: Gd<Self>, agent: i64, name: StringName) -> Variant {
        with(&this, "get_var", |host, it| it.agent(agent)?.read(host, false, &name.to_string()))
    }

    /// Writes a variable of one agent, and wakes it.
    #[func(gd_self)]
    fn set_var(this: Gd<Self>, agent: i64, name: StringName, value: Variant) {
        let name = name.to_string();
        with(&this, "set_var", |host, it| {
            it.agent(agent)?.write(host, false, &name, &value).map(drop)
        });
    }

    /// Writes a parameter of one agent. The properties `params/NAME` are what new agents get.
    #[func(gd_self)]
    fn set_param(this: Gd<Self>, agent: i64, name: StringName, value: Variant) {
        let name = name.to_string();
        with(&this, "set_param", |host, it| {
            it.agent(agent)?.write(host, true, &name, &value).map(drop)
        });
    }

    /// Stops one agent, gives its variables their first values, and starts it again.
    #[func(gd_self)]
    fn restart(this: Gd<Self>, agent: i64) {
        with(&this, "restart", |host, crowd| crowd.agent(agent)?.tree(host)?.restart().map(drop));
    }

    /// Lines for people, as `KarakuriTree.describe` gives them.
    #[func(gd_self)]
    fn describe(this: Gd<Self>, agent: i64) -> GString {
        with(&this, "describe", |host, it| {
            Ok(it.agent(agent)?.tree(host)?.describe().as_str().into())
        })
    }

    #[func]
    fn set_asset(&mut self, asset: Option<Gd<KarakuriTreeAsset>>) {
        let before = std::mem::replace(&mut self.asset, asset.clone());
        if Engine::singleton().is_editor_hint() {
            follow_edits(&mut self.base_mut(), before, asset);
        } else if before != asset {
            self.forward("asset", |host, crowd| {
                crowd.shrink(host, 0);
                crowd.fill(host)
            });
        }
    }

    #[func]
    fn set_count(&mut self, count: i64) {
        if self.is_within("count", count, 0, MOST_INSTANCES as i64) {
            self.count = count;
            self.forward("count", |host, crowd| crowd.fill(host));
        }
    }

    #[func]
    fn set_update_mode(&mut self, mode: i64) {
        if report::refusal(self.base().instance_id(), "update_mode", UpdateMode::new(mode))
            .is_some()
        {
            self.update_mode = mode;
            self.pace();
        }
    }

    #[func]
    fn set_frames_per_update(&mut self, frames: i64) {
        if self.is_within("frames_per_update", frames, 1, MOST_FRAMES_PER_UPDATE.into()) {
            self.frames_per_update = frames;
            self.pace();
        }
    }
}

impl KarakuriCrowd {
    pub(super) fn find_actor(&self) -> Result<Gd<Node>> {
        let found = node_at(&self.base(), &self.actor).map_err(|why| why.about("actor"))?;
        Ok(found.unwrap_or_else(|| self.base().clone()))
    }

    fn begin_when_ready(&mut self) {
        let id = self.base().instance_id();
        let Some(mut actor) = report::refusal(id, "ready", self.find_actor()) else { return };
        let begin = move || {
            let mut node = Gd::<Self>::from_instance_id(id);
            node.bind_mut().has_begun = true;
            with(&node, "ready", |host, crowd| crowd.fill(host));
        };
        let node = self.base_mut();
        if actor.is_node_ready() {
            begin();
        } else {
            let begin = Callable::from_linked_fn("begin", &*node, move |_| begin());
            actor.connect_flags("ready", &begin, ConnectFlags::ONE_SHOT);
        }
    }

    fn is_within(&self, property: &str, value: i64, least: i64, most: i64) -> bool {
        let wrong = || Error::argument(format!("it is {value}, and must be {least} to {most}"));
        let checked = (least..=most).contains(&value).then_some(()).ok_or_else(wrong);
        report::refusal(self.base().instance_id(), property, checked).is_some()
    }

    fn pace(&mut self) {
        self.forward("update_mode", |host, crowd| {
            crowd.pace(host, true);
            Ok(())
        });
    }

    /// The way in for a setter. Off the main thread, and in the editor, it only keeps the value.
    fn forward(&mut self, property: &str, work: impl FnOnce(&Host, &Crowd) -> Result<()>) {
        let id = self.base().instance_id();
        let _unborrowed = self.base_mut();
        if let Some(host) = Host::get().filter(|_| !Engine::singleton().is_editor_hint()) {
            report::refusal(id, property, work(&host, &host.trees.crowds.of_node(id)));
        }
    }
}

fn number_in(host: &Host, crowd: &Crowd, tree: Instance<Tree>) -> Option<i32> {
    let character = host.trees.character(tree.user().0.addr())?;
    (character.node == crowd.node && !tree.is_doomed()).then_some(character.agent as i32)
}

fn with<R: Default>(
    node: &Gd<KarakuriCrowd>,
    method: &str,
    work: impl FnOnce(&Host, &Crowd) -> Result<R>,
) -> R {
    let id = node.instance_id_unchecked();
    let result = Host::expect().and_then(|host| work(&host, &host.trees.crowds.of_node(id)));
    report::refusal(id, method, result).unwrap_or_default()
}
