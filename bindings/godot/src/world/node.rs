//! What every node class of the addon has alike, on the engine's side.

use super::Host;
use godot::classes::Engine;
use godot::classes::notify::NodeNotification;
use godot::classes::object::ConnectFlags;
use godot::prelude::*;
use karakuri_core::host::Speed;
use karakuri_core::host::{Error, Result};
use karakuri_core::host::{Instance, Part};

/// The values of every node's `update_mode`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum UpdateMode {
    Physics = 0,
    Idle = 1,
    Manual = 2,
}

/// A node's `update_mode` and `time_scale`, checked.
#[derive(Clone, Copy)]
pub struct Pacing {
    pub mode: UpdateMode,
    scale: Speed,
}

impl Pacing {
    pub const MANUAL: Self = Self { mode: UpdateMode::Manual, scale: Speed::ONE };

    pub fn new(mode: i64, time_scale: f64) -> Result<Self> {
        let known = [UpdateMode::Physics, UpdateMode::Idle, UpdateMode::Manual];
        let wrong = || format!("{mode} is not UPDATE_PHYSICS, UPDATE_IDLE or UPDATE_MANUAL");
        let mode = known.into_iter().find(|&known| known as i64 == mode);
        let mode = mode.ok_or_else(|| Error::argument(wrong()))?;
        Ok(Self { mode, scale: Speed::new(time_scale, "the time scale")? })
    }

    /// What the node gets: it is manual while it is paused, outside the tree, or in the editor.
    pub fn granted(self, node: Option<Gd<Node>>) -> Self {
        let runs = !Engine::singleton().is_editor_hint()
            && node.is_some_and(|node| node.is_inside_tree() && node.can_process());
        Self { mode: if runs { self.mode } else { UpdateMode::Manual }, ..self }
    }

    /// To the core an instance in idle mode is manual, so that a change of mode loses nothing.
    pub fn apply<P: Part>(self, instance: Instance<'_, P>) {
        instance.set_manual(self.mode != UpdateMode::Physics);
        if instance.time_scale() != self.scale {
            _ = instance.set_time_scale(self.scale.factor());
        }
    }
}

/// [`node_class`] implements it.
pub trait NodeClass: Inherits<Node> {
    fn pacing(node: &Gd<Self>) -> Pacing;
}

/// During some of the other notifications the node is half built, and godot-rust cannot reach it.
pub fn is_heeded(what: NodeNotification) -> bool {
    use NodeNotification as Of;
    let of_life = [Of::ENTER_TREE, Of::READY, Of::EXIT_TREE, Of::PREDELETE];
    of_life.contains(&what) || [Of::PAUSED, Of::UNPAUSED, Of::DISABLED, Of::ENABLED].contains(&what)
}

/// At once on the main thread, and from any other at the end of the frame.
pub fn on_main_thread(work: impl Fn(&Host) + Send + Sync + 'static) {
    match Host::get() {
        Some(host) => work(&host),
        None => {
            let later = move |_: &[&Variant]| _ = Host::get().inspect(|host| work(host));
            Callable::from_sync_fn("on_main_thread", later).call_deferred(&[]);
        }
    }
}

/// For a node that uses its actor, which is ready only after its children are.
pub fn when_ready(mut actor: Gd<Node>, node: &Gd<Node>, work: impl Fn() + 'static) {
    if actor.is_node_ready() {
        return work();
    }
    let work = Callable::from_linked_fn("when_ready", node, move |_| work());
    actor.connect_flags("ready", &work, ConnectFlags::ONE_SHOT);
}

/// Stands in for the inheritance that godot-rust lacks. Gives a node class the `UPDATE_` constants,
/// its `INode`, and `id`, `change_mode` and `change_time_scale`.
///
/// The class has the fields `update_mode` and `time_scale`, and a method `problems` for its
/// configuration warnings. `$Live` has `notify` and `change_pacing`, as every `Member` does. With a
/// third argument, that field's [`crate::tree::Params`] are properties, set through `give`.
macro_rules! node_class {
    ($Class:ident, $Live:ty $(, $params:ident)?) => {
        #[godot_api]
        impl INode for $Class {
            fn on_notification(&mut self, what: godot::classes::notify::NodeNotification) {
                if $crate::world::is_heeded(what) {
                    let id = self.id();
                    let _unborrowed = self.base_mut();
                    <$Live>::notify(id, what);
                }
            }

            fn get_configuration_warnings(&self) -> PackedStringArray {
                self.problems().iter().map(GString::from).collect()
            }

            $(
            fn on_get_property_list(&mut self) -> Vec<godot::register::info::PropertyInfo> {
                self.$params.list(self.asset.as_ref())
            }

            fn on_get(&self, property: StringName) -> Option<Variant> {
                self.$params.get(&$crate::tree::Params::name_in(&property)?)
            }

            fn on_property_get_revert(&self, property: StringName) -> Option<Variant> {
                self.$params.default_of(&$crate::tree::Params::name_in(&property)?)
            }

            fn on_set(&mut self, property: StringName, value: Variant) -> bool {
                let name = $crate::tree::Params::name_in(&property);
                name.map(|name| self.give(name, value)).is_some()
            }
            )?
        }

        #[godot_api(secondary)]
        impl $Class {
            /// `KarakuriWorld` updates it in every physics frame.
            #[constant]
            const UPDATE_PHYSICS: i64 = $crate::world::UpdateMode::Physics as i64;
            /// `KarakuriWorld` updates it in every drawn frame.
            #[constant]
            const UPDATE_IDLE: i64 = $crate::world::UpdateMode::Idle as i64;
            /// It moves on only when you tell it to.
            #[constant]
            const UPDATE_MANUAL: i64 = $crate::world::UpdateMode::Manual as i64;
        }

        impl $Class {
            fn id(&self) -> InstanceId {
                self.base().instance_id()
            }

            fn change_mode(&mut self, mode: i64) {
                self.change_pacing("update_mode", mode, self.time_scale);
            }

            fn change_time_scale(&mut self, scale: f64) {
                self.change_pacing("time_scale", self.update_mode, scale);
            }

            fn change_pacing(&mut self, property: &str, mode: i64, scale: f64) {
                let (id, pacing) = (self.id(), $crate::world::Pacing::new(mode, scale));
                if let Some(pacing) = $crate::report::refusal(id, property, pacing) {
                    (self.update_mode, self.time_scale) = (mode, scale);
                    let _unborrowed = self.base_mut();
                    <$Live>::change_pacing(id, pacing);
                }
            }
        }

        impl $crate::world::NodeClass for $Class {
            fn pacing(node: &Gd<Self>) -> $crate::world::Pacing {
                let node = node.bind();
                let pacing = $crate::world::Pacing::new(node.update_mode, node.time_scale);
                pacing.expect("the setters have checked them")
            }
        }
    };
}

pub(crate) use node_class;
