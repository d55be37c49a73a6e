//! A character is what tasks know of their owner: a tree node, a crowd's agent, or an ability.

use crate::convert::{choice, id_of, object_of};
use crate::runtime::Addon;
use crate::script::tasks::{Body, Connections, Navigator};
use crate::script::{Characters, Runs};
use godot::prelude::*;
use karakuri_core::host::task::{Fallback, Priority, Request};
use karakuri_core::host::tree::Tree;
use karakuri_core::host::value::{self as core, Value};
use karakuri_core::host::{Error, Instance, Key, Outcome, Result};
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

/// The name of the schema's only context.
pub const ACTOR: &str = "actor";

/// The fields that a tick reads come first.
#[repr(C)]
pub struct Character {
    /// The actor as a movable body, cached by the first task that moves the actor.
    pub body: Cell<Option<Body>>,
    pub runs: Runs,
    pub key: Key,
    /// The tree node, the crowd or the caster.
    pub node: InstanceId,
    /// The agent's number in its crowd, or -1.
    pub agent: i64,
    pub actor: Cell<core::Object>,
    pub connections: Connections,
    /// The navigation agent that `navigate` has last used.
    pub navigator: RefCell<Option<Rc<Navigator>>>,
    /// Whether the node has been freed. A snapshot may still hold the character.
    pub is_released: Cell<bool>,
}

impl Character {
    pub fn new(key: Key, node: InstanceId, agent: i64) -> Rc<Self> {
        let (actor, body, runs, connections, navigator, is_released) = Default::default();
        Rc::new(Self { key, node, agent, actor, body, runs, connections, navigator, is_released })
    }

    #[inline]
    pub fn tree<'w>(&self, addon: &'w Addon) -> Result<Instance<'w, Tree>> {
        addon.world.trees.get(self.key)
    }

    /// Returns the tree, or an error if the tree has no valid file.
    pub fn loaded<'w>(&self, addon: &'w Addon) -> Result<Instance<'w, Tree>> {
        let tree = self.tree(addon)?;
        match Arc::ptr_eq(&tree.asset(), &Characters::of(addon).empty_tree) {
            true => Err(Error::argument("it has no asset, or one with errors")),
            false => Ok(tree),
        }
    }

    pub fn actor(&self) -> Option<Gd<Node>> {
        object_of(self.actor.get())
    }

    pub fn set_actor(&self, addon: &Addon, actor: InstanceId) -> Result {
        self.body.take();
        if self.actor.replace(id_of(actor)) != id_of(actor) {
            self.runs.give_actor(self);
        }
        self.tree(addon)?.set_context(ACTOR, id_of(actor))
    }

    pub fn send(
        &self,
        addon: &Addon,
        tag: &StringName,
        payload: &AnyDictionary,
        keep: f64,
    ) -> Result {
        let keep = karakuri_core::host::flicks(keep, "keep")?;
        addon.world.trees.learn_text(&tag.to_string());
        self.tree(addon)?.send(addon.values.event(tag, payload)?, keep)
    }

    pub fn request(&self, addon: &Addon, target: &GString, priority: i64) -> Result<bool> {
        let priority = choice(&Priority::ALL, priority, "priority")?;
        let request = Request { target: &target.to_string(), priority, fallback: Fallback::None };
        Ok(self.tree(addon)?.request(request)? == Outcome::Done)
    }

    pub fn read(&self, addon: &Addon, is_parameter: bool, name: &str) -> Result<Variant> {
        Ok(addon.values.variant(&self.loaded(addon)?.variable(is_parameter, name)?))
    }

    pub fn write(&self, addon: &Addon, is_parameter: bool, name: &str, value: &Variant) -> Result {
        let tree = self.loaded(addon)?;
        let asset = tree.asset();
        let ty = &asset.variable(asset.variable_called(is_parameter, name)?).slot.ty;
        let value: Value = addon.values.value_for(ty, value).map_err(|why| why.about(name))?;
        tree.set_variable(is_parameter, name, value)
    }

    pub fn state(&self, addon: &Addon) -> Result<StringName> {
        Ok(self
            .tree(addon)?
            .with_leaf(|leaf| leaf.map(|it| addon.values.known(it)).unwrap_or_default()))
    }
}
