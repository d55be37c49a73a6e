//! Nodes as paths, for saves.

use super::{Spawned, id_of};
use godot::prelude::*;
use karakuri_core::host::value as core;
use std::cell::{Cell, RefCell};

/// The node at which the paths of objects start, while a save is written or read.
#[derive(Default)]
pub struct SaveRoot {
    node: Cell<Option<InstanceId>>,
    pub spawned: RefCell<Spawned>,
}

impl SaveRoot {
    fn node(&self) -> Option<Gd<Node>> {
        Gd::try_from_instance_id(self.node.get()?).ok()
    }

    /// Returns `None` unless the object is a node in the same tree as the root.
    pub fn path_to(&self, object: Gd<Object>) -> Option<NodePath> {
        let (root, node) = (self.node()?, object.try_cast::<Node>().ok()?);
        let is_joined =
            root.is_ancestor_of(&node) || (root.is_inside_tree() && node.is_inside_tree());
        let path = (is_joined || root == node).then(|| root.get_path_to(&node))?;
        self.spawned.borrow_mut().note(&root, &path.to_string());
        Some(path)
    }

    pub fn follow(&self, path: &NodePath) -> Option<Gd<Node>> {
        self.spawned.borrow_mut().follow(&self.node()?, &path.to_string()).ok()
    }

    pub fn id_at(&self, path: &NodePath) -> core::Object {
        self.follow(path).map_or(core::Object::NONE, |it| id_of(it.instance_id()))
    }

    /// Makes paths start at `root` while `work` runs.
    pub fn with<R>(&self, root: &Gd<Node>, work: impl FnOnce() -> R) -> R {
        let outer = self.node.replace(Some(root.instance_id()));
        let result = work();
        self.node.set(outer);
        result
    }

    /// Splits a script's variables into the plain values and the paths of the objects.
    pub fn split(&self, variables: impl Iterator<Item = (Variant, Variant)>) -> [Variant; 2] {
        let (mut plain, mut paths) = (VarDictionary::new(), VarDictionary::new());
        for (name, value) in variables {
            if value.get_type() == VariantType::OBJECT {
                let path = value.try_to().ok().and_then(|it| self.path_to(it));
                paths.set(&name, &path.unwrap_or_default().to_variant());
            } else {
                plain.set(&name, &value);
            }
        }
        [plain.to_variant(), paths.to_variant()]
    }
}
