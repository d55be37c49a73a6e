//! Gets the `navigate` task's path from a `NavigationAgent2D` or `3D`.

use super::body::{xy, xyz};
use crate::convert::node_at;
use crate::script::Character;
use godot::classes::Engine;
use godot::prelude::*;
use karakuri_core::host::task::Status;
use karakuri_core::host::{Error, Result};

/// The agent's methods are called by name, because Godot marks its classes as experimental.
pub struct Navigator {
    node: Gd<Node>,
    is_2d: bool,
}

pub enum Progress {
    /// The map has no paths until its first frame of physics.
    Waiting,
    Towards(Vector3),
    Ended(Status),
}

impl Navigator {
    /// Finds the agent at `path`. The empty path gives the first agent among the actor's children.
    pub fn find(character: &Character, path: &NodePath) -> Result<Self> {
        let of = |node: Gd<Node>| {
            let is_2d = node.is_class("NavigationAgent2D");
            (is_2d || node.is_class("NavigationAgent3D")).then_some(Self { node, is_2d })
        };
        let found = match character.actor() {
            Some(actor) if path.is_empty() => actor.get_children().iter_shared().find_map(of),
            Some(actor) => node_at(&actor, path)?.and_then(of),
            None => None,
        };
        found.ok_or_else(|| Error::argument("the actor has no NavigationAgent2D or 3D as a child"))
    }

    /// Calls a method of the agent, unless a handler of the agent's signals has freed the agent.
    fn ask(&self, method: &str, arguments: &[Variant]) -> Variant {
        let call = || self.node.clone().call(method, arguments);
        self.node.is_instance_valid().then(call).unwrap_or_default()
    }

    fn place(&self, method: &str) -> Vector3 {
        let place = self.ask(method, &[]);
        place.try_to().or_else(|_| place.try_to().map(xyz)).unwrap_or_default()
    }

    fn has_map(&self) -> bool {
        let name = if self.is_2d { "NavigationServer2D" } else { "NavigationServer3D" };
        let (server, map) =
            (Engine::singleton().get_singleton(name), self.ask("get_navigation_map", &[]));
        map.booleanize()
            && server.is_some_and(|mut it| it.call("map_get_iteration_id", &[map]).booleanize())
    }

    /// `is_new` forces a new path even to the same target, since the actor may have moved.
    pub fn head_for(&self, to: Vector3, is_new: bool) -> Progress {
        let is = |method| self.ask(method, &[]).booleanize();
        if is_new && !self.has_map() {
            return Progress::Waiting;
        }
        let to = if self.is_2d { xyz(xy(to)) } else { to };
        // A search for each small move of the target would be wasted.
        let gap = self.place("get_target_position").distance_to(to);
        let near: real = self.ask("get_target_desired_distance", &[]).try_to().unwrap_or_default();
        if is_new || gap > near / 2.0 || (gap > 0.0 && is("is_navigation_finished")) {
            let to = if self.is_2d { xy(to).to_variant() } else { to.to_variant() };
            self.ask("set_target_position", &[to]);
        }
        let next = self.place("get_next_path_position");
        if is("is_target_reached") {
            Progress::Ended(Status::Succeeded)
        } else if !is("get_current_navigation_path") {
            Progress::Waiting
        } else if is("is_navigation_finished") {
            Progress::Ended(Status::Failed)
        } else {
            Progress::Towards(next)
        }
    }
}
