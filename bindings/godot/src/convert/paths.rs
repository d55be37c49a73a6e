//! Resolves the node paths in a node's properties.

use godot::prelude::*;
use karakuri_core::host::{Error, Result};

/// Returns `None` for the empty path, and an error for a path that leads to no node.
pub fn node_at(from: &Gd<Node>, path: &NodePath) -> Result<Option<Gd<Node>>> {
    if path.is_empty() {
        return Ok(None);
    }
    let node = (from.is_inside_tree() || !path.is_absolute()).then(|| from.get_node_or_null(path));
    node.flatten().map(Some).ok_or_else(|| Error::argument(format!("there is no node \"{path}\"")))
}
