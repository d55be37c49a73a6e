//! What tasks know of whoever runs them: a tree node, or one agent of a crowd.

use crate::script::Runs;
use crate::tasks::{Body, Connections};
use crate::value::{id_of, object_of};
use crate::world::{Host, choice};
use godot::prelude::*;
use karakuri_core::host::task::{Fallback, Priority, Request};
use karakuri_core::host::tree::Tree;
use karakuri_core::host::value::{self as core, Value};
use karakuri_core::host::{Error, Outcome, Result};
use karakuri_core::host::{Instance, Key};
use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

/// The one context of the schema.
pub const ACTOR: &str = "actor";

/// What a tick reads comes first.
#[repr(C)]
pub struct Character {
    /// The actor, as the tasks that move it have found it.
    pub body: Cell<Option<Body>>,
    pub runs: Runs,
    pub key: Key,
    /// The tree node or the crowd.
    pub node: InstanceId,
    /// Its number in the crowd, or -1.
    pub agent: i64,
    pub actor: Cell<core::Object>,
    pub connections: Connections,
    /// Its node has been freed, though a snapshot may still hold it.
    pub is_released: Cell<bool>,
}

impl Character {
    pub fn new(key: Key, node: InstanceId, agent: i64) -> Rc<Self> {
        let (actor, body, runs, connections, is_released) = Default::default();
        Rc::new(Self { key, node, agent, actor, body, runs, connections, is_released })
    }

    #[inline]
    pub fn tree<'w>(&self, host: &'w Host) -> Result<Instance<'w, Tree>> {
        host.world.trees.get(self.key)
    }

    /// For a call that names something in its file.
    pub fn loaded<'w>(&self, host: &'w Host) -> Result<Instance<'w, Tree>> {
        let tree = self.tree(host)?;
        match Arc::ptr_eq(&tree.asset(), &host.trees.nothing) {
            true => Err(Error::argument("it has no asset, or one with errors")),
            false => Ok(tree),
        }
    }

    pub fn actor(&self) -> Option<Gd<Node>> {
        object_of(self.actor.get())
    }

    pub fn set_actor(&self, host: &Host, actor: InstanceId) -> Result {
        self.body.take();
        if self.actor.replace(id_of(actor)) != id_of(actor) {
            self.runs.introduce(self);
        }
        self.tree(host)?.set_context(ACTOR, id_of(actor))
    }

    pub fn send(
        &self,
        host: &Host,
        tag: &StringName,
        payload: &AnyDictionary,
        keep: f64,
    ) -> Result {
        let keep = karakuri_core::host::flicks(keep, "keep")?;
        host.world.trees.learn_text(&tag.to_string());
        self.tree(host)?.send(host.values.event(tag, payload)?, keep)
    }

    pub fn request(&self, host: &Host, target: &GString, priority: i64) -> Result<bool> {
        let priority = choice(&Priority::ALL, priority, "priority")?;
        let request = Request { target: &target.to_string(), priority, fallback: Fallback::None };
        Ok(self.tree(host)?.request(request)? == Outcome::Done)
    }

    pub fn read(&self, host: &Host, is_parameter: bool, name: &str) -> Result<Variant> {
        Ok(host.values.variant(&self.loaded(host)?.variable(is_parameter, name)?))
    }

    pub fn write(&self, host: &Host, is_parameter: bool, name: &str, value: &Variant) -> Result {
        let tree = self.loaded(host)?;
        let asset = tree.asset();
        let ty = &asset.variable(asset.variable_called(is_parameter, name)?).slot.ty;
        let value: Value = host.values.value_for(ty, value).map_err(|why| why.about(name))?;
        tree.set_variable(is_parameter, name, value)
    }

    pub fn state(&self, host: &Host) -> Result<StringName> {
        Ok(self
            .tree(host)?
            .with_leaf(|leaf| leaf.map(|it| host.values.known(it)).unwrap_or_default()))
    }
}
