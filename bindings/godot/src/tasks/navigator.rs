//! A `NavigationAgent2D` or `3D`, as the `navigate` task asks it for the way.

use super::body::{deep, flat};
use crate::paths::node_at;
use crate::tree::Character;
use godot::classes::Engine;
use godot::prelude::*;
use karakuri_core::host::task::Status;
use karakuri_core::host::{Error, Result};

/// Called by name, because Godot marks these classes as experimental.
pub struct Navigator {
    node: Gd<Node>,
    is_flat: bool,
}

pub enum Progress {
    /// The map has no paths until its first frame of physics.
    Waiting,
    Towards(Vector3),
    Ended(Status),
}

impl Navigator {
    /// With an empty path, the first among the actor's children.
    pub fn find(character: &Character, path: &NodePath) -> Result<Self> {
        let of = |node: Gd<Node>| {
            let is_flat = node.is_class("NavigationAgent2D");
            (is_flat || node.is_class("NavigationAgent3D")).then_some(Self { node, is_flat })
        };
        let found = match character.actor() {
            Some(actor) if path.is_empty() => actor.get_children().iter_shared().find_map(of),
            Some(actor) => node_at(&actor, path)?.and_then(of),
            None => None,
        };
        found.ok_or_else(|| Error::argument("the actor has no NavigationAgent2D or 3D as a child"))
    }

    /// A handler of its signals may free it.
    fn ask(&self, method: &str, arguments: &[Variant]) -> Variant {
        let call = || self.node.clone().call(method, arguments);
        self.node.is_instance_valid().then(call).unwrap_or_default()
    }

    fn place(&self, method: &str) -> Vector3 {
        let place = self.ask(method, &[]);
        place.try_to().or_else(|_| place.try_to().map(deep)).unwrap_or_default()
    }

    fn has_map(&self) -> bool {
        let name = if self.is_flat { "NavigationServer2D" } else { "NavigationServer3D" };
        let (server, map) =
            (Engine::singleton().get_singleton(name), self.ask("get_navigation_map", &[]));
        map.booleanize()
            && server.is_some_and(|mut it| it.call("map_get_iteration_id", &[map]).booleanize())
    }

    /// `is_new` asks for a path even to the last target, since the actor may have moved.
    pub fn head_for(&self, to: Vector3, is_new: bool) -> Progress {
        let is = |method| self.ask(method, &[]).booleanize();
        if is_new && !self.has_map() {
            return Progress::Waiting;
        }
        let to = if self.is_flat { deep(flat(to)) } else { to };
        // A search for each small move of the target would be wasted.
        let gap = self.place("get_target_position").distance_to(to);
        let near: real = self.ask("get_target_desired_distance", &[]).try_to().unwrap_or_default();
        if is_new || gap > near / 2.0 || (gap > 0.0 && is("is_navigation_finished")) {
            let to = if self.is_flat { flat(to).to_variant() } else { to.to_variant() };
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
