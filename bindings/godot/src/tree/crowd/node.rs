//! `KarakuriCrowd`, as scripts and the editor see it.

use super::Crowd;
use crate::paths::actor_at;
use crate::report;
use crate::tree::KarakuriTreeAsset;
use crate::tree::params::{Params, follow_edits};
use crate::value::Fields;
use crate::world::{Host, node_class};
use godot::classes::Engine;
use godot::prelude::*;
use karakuri_core::host::flicks;
use karakuri_core::host::tree::Tree;
use karakuri_core::host::{Error, Result};
use karakuri_core::host::{Instance, MAX_FRAMES_PER_UPDATE, MAX_INSTANCES};

/// Runs one tree file for many agents, with no node for each.
///
/// The agents are numbered from 0, and start at the next update. Keep their positions in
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
    update_mode: i64,
    /// Scales the time that it gets, for slow motion and hit stop.
    #[export(range = (0.0, 4.0, 0.01, or_greater))]
    #[var(set)]
    #[init(val = 1.0)]
    time_scale: f64,
    /// In physics mode, each agent is updated in one frame of this many, with the time of them all.
    #[export(range = (1.0, 60.0, or_greater))]
    #[var(set)]
    #[init(val = 1)]
    pub(super) frames_per_update: i64,
    pub(super) params: Params,
    pub(super) has_begun: bool,
    base: Base<Node>,
}

node_class!(KarakuriCrowd, Crowd, params);

#[godot_api]
impl KarakuriCrowd {
    /// One tick of each agent.
    #[func(gd_self)]
    fn update(this: Gd<Self>, delta: f64) {
        started(&this, "update", |host, crowd| {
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
        started(&this, "send", |host, it| {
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
        started(&this, "send_all", |host, crowd| {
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

    /// A parameter of one agent.
    #[func(gd_self)]
    fn get_param(this: Gd<Self>, agent: i64, name: StringName) -> Variant {
        with(&this, "get_param", |host, it| it.agent(agent)?.read(host, true, &name.to_string()))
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
        started(&this, "restart", |host, crowd| {
            crowd.agent(agent)?.tree(host)?.restart().map(drop)
        });
    }

    /// Lines for people, as `KarakuriTree.describe` gives them.
    #[func(gd_self)]
    fn describe(this: Gd<Self>, agent: i64) -> GString {
        with(&this, "describe", |host, it| {
            Ok(report::with_names(&it.agent(agent)?.tree(host)?.describe()))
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
        if self.is_within("count", count, 0, MAX_INSTANCES as i64) {
            self.count = count;
            self.forward("count", |host, crowd| crowd.fill(host));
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

    #[func]
    fn set_frames_per_update(&mut self, frames: i64) {
        if self.is_within("frames_per_update", frames, 1, MAX_FRAMES_PER_UPDATE.into()) {
            self.frames_per_update = frames;
            self.forward("frames_per_update", |host, crowd| {
                crowd.pace(host, true);
                Ok(())
            });
        }
    }
}

impl KarakuriCrowd {
    pub(super) fn find_actor(&self) -> Result<Gd<Node>> {
        actor_at(&self.base(), &self.actor)
    }

    fn problems(&self) -> Vec<String> {
        let mut problems = self.params.problems(self.asset.as_ref(), &self.base());
        problems.extend(self.find_actor().err().map(|why| why.to_string()));
        problems
    }

    fn give(&mut self, name: String, value: Variant) {
        self.params.set(name, value);
    }

    fn is_within(&self, property: &str, value: i64, least: i64, most: i64) -> bool {
        let wrong = || Error::argument(format!("it is {value}, and must be {least} to {most}"));
        let checked = (least..=most).contains(&value).then_some(()).ok_or_else(wrong);
        report::refusal(self.id(), property, checked).is_some()
    }

    fn forward(&mut self, property: &str, work: impl FnOnce(&Host, &Crowd) -> Result<()>) {
        let id = self.id();
        let _unborrowed = self.base_mut();
        Crowd::forward(id, property, work);
    }
}

fn number_in(host: &Host, crowd: &Crowd, tree: Instance<Tree>) -> Option<i32> {
    let character = host.trees.character(tree.user().0.addr())?;
    (character.node == crowd.node && !tree.is_being_destroyed()).then_some(character.agent as i32)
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

/// For a method that acts on its agents, and so must find the new ones running.
fn started<R: Default>(
    node: &Gd<KarakuriCrowd>,
    method: &str,
    work: impl FnOnce(&Host, &Crowd) -> Result<R>,
) -> R {
    with(node, method, |host, crowd| {
        crowd.start_waiting(host);
        work(host, crowd)
    })
}
