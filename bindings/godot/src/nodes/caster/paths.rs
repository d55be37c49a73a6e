//! The nodes that a caster's properties name.

use super::KarakuriCaster;
use crate::nodes::puppet::KarakuriPuppet;
use crate::runtime::links::{actor_at, part_at, part_or_sibling};
use godot::prelude::*;
use karakuri_core::host::Result;

/// A copy of the path properties, so that the node is not borrowed while a script runs.
pub(super) struct Paths {
    pub actor: NodePath,
    pub origin: NodePath,
    pub puppet: NodePath,
}

impl Paths {
    pub fn actor(&self, node: &Gd<KarakuriCaster>) -> Result<Gd<Node>> {
        actor_at(&node.clone().upcast(), &self.actor)
    }

    pub fn origin(&self, node: &Gd<KarakuriCaster>) -> Result<Option<Gd<Node>>> {
        part_at(&node.clone().upcast(), "origin", &self.origin)
    }

    pub fn puppet(&self, node: &Gd<KarakuriCaster>) -> Result<Option<Gd<KarakuriPuppet>>> {
        part_or_sibling(&node.clone().upcast(), "puppet", &self.puppet, self.actor(node).ok())
    }
}
