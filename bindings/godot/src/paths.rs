//! From the paths in a node's properties to the nodes that they name.

use godot::prelude::*;
use karakuri_core::host::{Error, Result};

/// `None` for the empty path.
pub fn node_at(from: &Gd<Node>, path: &NodePath) -> Result<Option<Gd<Node>>> {
    if path.is_empty() {
        return Ok(None);
    }
    let node = (from.is_inside_tree() || !path.is_absolute()).then(|| from.get_node_or_null(path));
    node.flatten().map(Some).ok_or_else(|| Error::argument(format!("there is no node \"{path}\"")))
}

/// The node that a property names, which must be of this class. `None` for the empty path.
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

/// The empty path stands for the only sibling of this class, if there is just one.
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
