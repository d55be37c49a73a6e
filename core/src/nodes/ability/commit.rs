//! The task `commit`.

use super::body::own_activation;
use crate::nodes::common::{attempt, task};
use crate::task::{Invocation, Node, NodeType, Status};
use std::sync::Arc;

struct Commit;

pub(super) fn node() -> NodeType {
    let about = "In an ability: pays its cost, and starts its cooldown.";
    task("commit", Arc::new(Commit), about, vec![], vec![])
}

impl Node for Commit {
    fn enter(&self, invocation: &Invocation<'_>) -> Status {
        let goes_on = attempt(invocation, |world, tree| Ok(own_activation(world, tree)?.commit()));
        Status::of(goes_on == Some(true))
    }
}
