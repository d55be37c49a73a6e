//! Nodes as paths, for saves.

use godot::prelude::*;
use std::cell::Cell;

/// The node at which the paths of objects start, while a save is written or read.
#[derive(Default)]
pub struct SaveRoot(Cell<Option<InstanceId>>);

impl SaveRoot {
    pub fn is_set(&self) -> bool {
        self.0.get().is_some()
    }

    fn node(&self) -> Option<Gd<Node>> {
        Gd::try_from_instance_id(self.0.get()?).ok()
    }

    /// Returns `None` unless the object is a node in the same tree as the root.
    pub fn path_to(&self, object: Gd<Object>) -> Option<NodePath> {
        let (root, node) = (self.node()?, object.try_cast::<Node>().ok()?);
        let is_joined =
            root.is_ancestor_of(&node) || (root.is_inside_tree() && node.is_inside_tree());
        (is_joined || root == node).then(|| root.get_path_to(&node))
    }

    pub fn follow(&self, path: &NodePath) -> Option<Gd<Node>> {
        self.node()?.get_node_or_null(path)
    }

    /// Makes paths start at `root` while `work` runs.
    pub fn with<R>(&self, root: &Gd<Node>, work: impl FnOnce() -> R) -> R {
        let outer = self.0.replace(Some(root.instance_id()));
        let result = work();
        self.0.set(outer);
        result
    }
}
