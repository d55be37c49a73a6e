//! `move_to`, `navigate` and `face`.

use super::body::{Body, TOLERANCE};
use super::navigator::{Navigator, Progress};
use super::{attempt, task, text_in};
use crate::convert::{position_of, vector};
use godot::prelude::*;
use karakuri_core::host::task::{Invocation, Node as Code, NodeType, Port, Status};
use karakuri_core::host::value::{TargetKind, Type, Value};
use karakuri_core::host::{Error, Flicks, Result, seconds};
const TARGET: usize = 0;
const SPEED: usize = 1;
/// The third input of each task.
const WITHIN: usize = 2;
const NAVIGATOR: usize = 2;
const MODEL_FRONT: usize = 2;

pub fn nodes() -> [NodeType; 3] {
    let (target, speed) = (Port::new("target", Type::Any), Port::new("speed", Type::Float));
    let inputs = |speed, last, ty| vec![target.clone(), speed, Port::new(last, ty).optional()];
    [
        task("move_to", MoveTo, inputs(speed.clone(), "within", Type::Float)),
        NodeType {
            data_size: 16,
            ..task("navigate", Navigate, inputs(speed.clone(), "navigator", Type::Name))
        },
        task("face", Face, inputs(speed.optional(), "model_front", Type::Bool)),
    ]
}

/// Returns `None` if the target object has been freed, which is no fault of the file.
#[inline]
fn target(invocation: &Invocation<'_>) -> Result<Option<Vector3>> {
    let place = match invocation.owner.input(TARGET) {
        Value::Object(object) => position_of(object),
        Value::Targets(all) => all.first().and_then(|first| match &first.kind {
            TargetKind::Objects(objects) => position_of(*objects.first()?),
            _ => Some(vector(first.point())),
        }),
        // An input whose binding has no value is `false`.
        Value::Bool(false) => None,
        other => {
            Some(other.as_point().map(vector).filter(|it| it.is_finite()).ok_or_else(|| {
                Error::argument(format!("its target is this {}, and no place", other.type_name()))
            })?)
        }
    };
    Ok(place)
}

#[inline]
fn amount(invocation: &Invocation<'_>, input: usize) -> real {
    (invocation.owner.input(input).as_float().unwrap_or_default() as real).max(0.0)
}

fn halt(invocation: &Invocation<'_>) {
    attempt(invocation, |_, character| {
        _ = Body::of(character).map(|body| body.halt());
        Ok(Status::Stopped)
    });
}

fn done_if(is_done: bool) -> Status {
    if is_done { Status::Succeeded } else { Status::Running }
}

struct MoveTo;

impl Code for MoveTo {
    fn tick(&self, invocation: &Invocation<'_>, dt: Flicks) -> Status {
        attempt(invocation, |_, character| {
            let Some(to) = target(invocation)? else { return Ok(Status::Failed) };
            let (body, dt) = (Body::of(character)?, seconds(dt) as real);
            let (from, within) = (body.position()?, amount(invocation, WITHIN));
            let way = body.way(from, to);
            let distance = way.length();
            let length = (amount(invocation, SPEED) * dt).min(distance - within);
            let step = if length > 0.0 { way * (length / distance) } else { Vector3::ZERO };
            let reached = body.step(from, step, dt)?;
            Ok(done_if(body.way(reached, to).length() <= within + TOLERANCE))
        })
    }

    fn exit(&self, invocation: &Invocation<'_>) {
        halt(invocation);
    }
}

struct Face;

impl Code for Face {
    fn enter(&self, invocation: &Invocation<'_>) -> Status {
        if amount(invocation, SPEED) == 0.0 { self.tick(invocation, 0) } else { Status::Running }
    }

    fn tick(&self, invocation: &Invocation<'_>, dt: Flicks) -> Status {
        attempt(invocation, |_, character| {
            let Some(to) = target(invocation)? else { return Ok(Status::Failed) };
            let max = match amount(invocation, SPEED) {
                0.0 => real_consts::TAU,
                degrees => degrees.to_radians() * seconds(dt) as real,
            };
            let is_model_front = || invocation.owner.input(MODEL_FRONT) == Value::Bool(true);
            let body = Body::of(character)?;
            Ok(done_if(body.turn(to - body.position()?, max, is_model_front)))
        })
    }
}

struct Navigate;

/// Indices into the task's data: whether it has a path, and how many ticks it has waited for one.
const HAS_PATH: usize = 0;
const TICKS_WAITED: usize = 1;
/// The engine builds a navigation map on a thread, during the map's first frames.
const MAX_TICKS_WAITED: u64 = 120;

impl Code for Navigate {
    fn restored(&self, invocation: &Invocation<'_>, _: Status) {
        invocation.data[HAS_PATH].set(0);
    }

    fn tick(&self, invocation: &Invocation<'_>, dt: Flicks) -> Status {
        attempt(invocation, |addon, character| {
            let Some(to) = target(invocation)? else { return Ok(Status::Failed) };
            let is_new = invocation.data[HAS_PATH].replace(1) == 0;
            let path = NodePath::from(&text_in(addon, invocation, NAVIGATOR));
            match Navigator::find(character, &path)?.head_for(to, is_new) {
                Progress::Ended(status) => return Ok(status),
                Progress::Waiting if invocation.data[TICKS_WAITED].get() == MAX_TICKS_WAITED => {
                    return Err(Error::argument("the agent's map has no navigation mesh"));
                }
                Progress::Waiting => {
                    invocation.data[HAS_PATH].set(0);
                    invocation.data[TICKS_WAITED].update(|ticks| ticks + 1);
                }
                Progress::Towards(next) => {
                    // A handler of the navigation agent's signals may have freed the actor.
                    let (body, dt) = (Body::of(character)?, seconds(dt) as real);
                    let from = body.position()?;
                    let step =
                        body.way(from, next).limit_length(Some(amount(invocation, SPEED) * dt));
                    body.step(from, step, dt)?;
                }
            }
            Ok(Status::Running)
        })
    }

    fn exit(&self, invocation: &Invocation<'_>) {
        halt(invocation);
    }
}
