//! The task `face`.

use super::{Facing, Host, SPEED, TOLERANCE, amount, attempt, done_if, finite, task, vector};
use crate::base::time::{Flicks, seconds};
use crate::task::{Invocation, Node, NodeType, Port, Status};
use crate::value::{Type, Value};
use std::f64::consts::TAU;

const MODEL_FRONT: usize = 2;

pub fn declare(host: Host) -> NodeType {
    let inputs = [Port::new("speed", Type::Float), Port::new("model_front", Type::Bool)];
    let about = "Turns to a point or an object, at a speed in degrees a second, or at once.";
    task("face", Face(host), about, inputs.map(Port::optional).into())
}

struct Face(Host);

impl Node for Face {
    fn enter(&self, invocation: &Invocation<'_>) -> Status {
        if amount(invocation, SPEED) == 0.0 { self.tick(invocation, 0) } else { Status::Running }
    }

    fn tick(&self, invocation: &Invocation<'_>, dt: Flicks) -> Status {
        attempt(&*self.0, invocation, |body, to| {
            let max = match amount(invocation, SPEED) {
                0.0 => TAU,
                degrees => degrees.to_radians() * seconds(dt),
            };
            let is_model_front = invocation.owner.input(MODEL_FRONT) == Value::Bool(true);
            let Facing { forward, axis } = self.0.facing(invocation.user, is_model_front)?;
            let forward = finite(forward, "its body's forward vector")?;
            let gap = vector::angle(forward, vector::subtract(to, body.position), axis);
            let radians = gap.clamp(-max, max);
            if radians != 0.0 {
                self.0.turn(invocation.user, radians, vector::rotate(forward, axis, radians));
            }
            Ok(done_if(gap.abs() <= max + TOLERANCE))
        })
    }
}
