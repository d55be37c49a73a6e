//! Snapshots and saves: the core's, and what the nodes and scripts keep beside it.

mod save;
mod snapshot;

pub use save::{load, save};
pub use snapshot::Snapshots;

use crate::world::{Host, Member};
use godot::prelude::*;
use karakuri_core::host::value as core;
use std::cell::Cell;
use std::rc::Rc;

/// While a save is written or read: the node at which the paths of its objects begin.
#[derive(Default)]
pub struct SaveRoot(Cell<Option<InstanceId>>);

impl SaveRoot {
    fn node(&self) -> Option<Gd<Node>> {
        Gd::try_from_instance_id(self.0.get()?).ok()
    }

    /// Only a node in the same tree has one.
    pub fn path_to(&self, object: Gd<Object>) -> Option<NodePath> {
        let (root, node) = (self.node()?, object.try_cast::<Node>().ok()?);
        let is_joined =
            root.is_ancestor_of(&node) || (root.is_inside_tree() && node.is_inside_tree());
        (is_joined || root == node).then(|| root.get_path_to(&node))
    }

    pub fn follow(&self, path: &NodePath) -> Option<Gd<Node>> {
        self.node()?.get_node_or_null(path)
    }

    fn id_at(&self, path: &NodePath) -> core::Object {
        self.follow(path).map_or(core::Object::NONE, |it| crate::value::id_of(it.instance_id()))
    }
}

fn with_root<R>(host: &Host, root: &Gd<Node>, work: impl FnOnce() -> R) -> R {
    let outer = host.save_root.0.replace(Some(root.instance_id()));
    let result = work();
    host.save_root.0.set(outer);
    result
}

/// Last of all, so that a handler finds every node as it is to be.
fn announce<'m, T: Member>(members: impl IntoIterator<Item = &'m Rc<T>>) {
    let signal = StringName::from("restored");
    members.into_iter().for_each(|it| it.seat().emit(&signal, &[]));
}
