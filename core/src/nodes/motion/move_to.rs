//! The task `move_to`.

use super::{Body, Host, SPEED, Step, amount, attempt, done_if, task};
use crate::base::time::{Flicks, seconds};
use crate::task::{Invocation, Node, NodeType, Port, Status};
use crate::value::Type;

const WITHIN: usize = 2;

pub fn declare(host: Host) -> NodeType {
    let inputs = vec![Port::new("speed", Type::Float), Port::new("within", Type::Float).optional()];
    task("move_to", MoveTo(host), "Goes straight to a point or an object.", inputs)
}

struct MoveTo(Host);

impl Node for MoveTo {
    fn tick(&self, invocation: &Invocation<'_>, dt: Flicks) -> Status {
        attempt(&*self.0, invocation, |body, to| {
            let (seconds, within) = (seconds(dt), amount(invocation, WITHIN));
            let offset = body.approach(to, amount(invocation, SPEED) * seconds, within);
            let step = Step { from: body.position, offset, seconds };
            let position = self.0.step(invocation.user, step)?;
            Ok(done_if(Body { position, ..body }.is_within(within, to)))
        })
    }

    fn exit(&self, invocation: &Invocation<'_>) {
        self.0.stop(invocation.user);
    }
}
