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

/// Returns the node of class `T` that a property names, or `None` for the empty path.
pub fn part_at<T: Inherits<Node>>(
    from: &Gd<Node>,
    property: &str,
    path: &NodePath,
) -> Result<Option<Gd<T>>> {
    let found = node_at(from, path).map_err(|why| why.about(property))?;
    found.map(Gd::try_cast).transpose().map_err(|other| {
        let (class, wanted) = (other.get_class(), T::class_id());
        Error::argument(format!("{property} is a {class}, and not a {wanted}"))
    })
}

/// Like [`part_at`], but the empty path gives the sibling of class `T`, if there is just one.
pub fn part_or_sibling<T: Inherits<Node>>(
    from: &Gd<Node>,
    property: &str,
    path: &NodePath,
) -> Result<Option<Gd<T>>> {
    let Some(parent) = from.get_parent().filter(|_| path.is_empty()) else {
        return part_at(from, property, path);
    };
    let class = T::class_id().to_gstring();
    let all = parent.find_children_ex("").type_(&class).recursive(false).owned(false).done();
    Ok(all.get(0).filter(|_| all.len() == 1).and_then(|only| only.try_cast().ok()))
}

/// With the empty path a node is its own actor.
pub fn actor_at(from: &Gd<Node>, path: &NodePath) -> Result<Gd<Node>> {
    Ok(part_at(from, "actor", path)?.unwrap_or_else(|| from.clone()))
}
