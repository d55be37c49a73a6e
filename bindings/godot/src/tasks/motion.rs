//! `move_to`, `navigate` and `face`, for an actor in 2D or 3D. A point in 2D has a z of 0.

use super::{attempt, task, text_in};
use crate::tree::{Character, node_at};
use crate::value::{position_of, vector};
use crate::world::Host;
use godot::classes::{CharacterBody2D, CharacterBody3D, Engine};
use godot::prelude::*;
use karakuri_core::base::error::{Error, Result};
use karakuri_core::base::time::{Flicks, seconds};
use karakuri_core::task::{Context, Node as Code, NodeType, Port, Status};
use karakuri_core::value::{TargetKind, Type, Value};
use std::rc::Rc;

const TARGET: usize = 0;
const SPEED: usize = 1;
/// The third input of each task.
const WITHIN: usize = 2;
const AGENT: usize = 2;
const MODEL_FRONT: usize = 2;

/// For the rounding of a position that has 32 bits.
const SLACK: real = 1e-3;

pub fn nodes() -> [NodeType; 3] {
    let (target, speed) = (Port::new("target", Type::Any), Port::new("speed", Type::Float));
    let inputs = |speed, last, ty| vec![target.clone(), speed, Port::new(last, ty).optional()];
    [
        task("move_to", MoveTo, inputs(speed.clone(), "within", Type::Float)),
        NodeType {
            data_size: 16,
            ..task("navigate", Navigate, inputs(speed.clone(), "agent", Type::Name))
        },
        task("face", Face, inputs(speed.optional(), "model_front", Type::Bool)),
    ]
}

fn flat(point: Vector3) -> Vector2 {
    Vector2::new(point.x, point.y)
}

fn deep(point: Vector2) -> Vector3 {
    Vector3::new(point.x, point.y, 0.0)
}

/// An actor that can move. A character body slides, and any other node is placed.
pub enum Body {
    Flat(Gd<Node2D>, Option<Gd<CharacterBody2D>>),
    Deep(Gd<Node3D>, Option<Gd<CharacterBody3D>>),
}

impl Body {
    #[inline]
    fn of(character: &Character) -> Result<Rc<Self>> {
        let known = character.body.borrow().clone();
        known.filter(|body| body.is_valid()).map_or_else(|| Self::find(character), Ok)
    }

    #[cold]
    fn find(character: &Character) -> Result<Rc<Self>> {
        let actor = character.actor().ok_or_else(|| Error::argument("the actor has been freed"))?;
        let body = match (actor.clone().try_cast::<Node2D>(), actor.try_cast::<Node3D>()) {
            (Ok(node), _) => Self::Flat(node.clone(), node.try_cast().ok()),
            (_, Ok(node)) => Self::Deep(node.clone(), node.try_cast().ok()),
            _ => return Err(Error::argument("the actor is neither a Node2D nor a Node3D")),
        };
        Ok(character.body.borrow_mut().insert(Rc::new(body)).clone())
    }

    fn is_valid(&self) -> bool {
        match self {
            Self::Flat(node, _) => node.is_instance_valid(),
            Self::Deep(node, _) => node.is_instance_valid(),
        }
    }

    fn position(&self) -> Vector3 {
        match self {
            Self::Flat(node, _) => deep(node.get_global_position()),
            Self::Deep(node, _) => node.get_global_position(),
        }
    }

    /// A character body on the ground in 3D leaves its height to the floor and to gravity.
    fn way(&self, from: Vector3, to: Vector3) -> Vector3 {
        use godot::classes::character_body_3d::MotionMode;
        match self {
            Self::Flat(..) => deep(flat(to - from)),
            Self::Deep(_, Some(body)) if body.get_motion_mode() == MotionMode::GROUNDED => {
                (to - from).slide(body.get_up_direction())
            }
            Self::Deep(..) => to - from,
        }
    }

    /// Returns where it has got to.
    fn step(&self, from: Vector3, step: Vector3, dt: real) -> Vector3 {
        match self {
            Self::Flat(node, None) => node.clone().set_global_position(flat(from + step)),
            Self::Deep(node, None) => node.clone().set_global_position(from + step),
            Self::Flat(_, Some(body)) => {
                body.clone().set_velocity(flat(step) / frame_time(body.upcast_ref()));
                body.clone().move_and_slide();
                return self.position();
            }
            Self::Deep(_, Some(body)) => {
                let fall = self.fall(body.get_velocity() + body.get_gravity() * dt);
                body.clone().set_velocity(step / frame_time(body.upcast_ref()) + fall);
                body.clone().move_and_slide();
                return self.position();
            }
        }
        from + step
    }

    /// The part of a velocity that is not this task's to set.
    fn fall(&self, velocity: Vector3) -> Vector3 {
        velocity - self.way(Vector3::ZERO, velocity)
    }

    fn halt(&self) {
        match self {
            Self::Flat(_, Some(body)) => body.clone().set_velocity(Vector2::ZERO),
            Self::Deep(_, Some(body)) => body.clone().set_velocity(self.fall(body.get_velocity())),
            _ => {}
        }
    }

    /// Turns by at most `most` radians, and returns whether it now faces that way.
    fn turn(&self, way: Vector3, most: real, is_model_front: bool) -> bool {
        let turned = |from: real, to: real| {
            let gap = (to - from + real_consts::PI).rem_euclid(real_consts::TAU) - real_consts::PI;
            (gap.clamp(-most, most), gap.abs() <= most + SLACK)
        };
        match self {
            Self::Flat(node, _) if flat(way) != Vector2::ZERO => {
                let (angle, is_done) = turned(node.get_global_rotation(), flat(way).angle());
                node.clone().rotate(angle);
                is_done
            }
            Self::Deep(node, _) if way.x != 0.0 || way.z != 0.0 => {
                let back = node.get_global_basis().col_c();
                let front = if is_model_front { back } else { -back };
                let (angle, is_done) = turned(front.x.atan2(front.z), way.x.atan2(way.z));
                node.clone().global_rotate(Vector3::UP, angle);
                is_done
            }
            _ => true,
        }
    }
}

/// The time that `move_and_slide` multiplies a velocity by.
fn frame_time(node: &Node) -> real {
    let time = match Engine::singleton().is_in_physics_frame() {
        true => node.get_physics_process_delta_time(),
        false => node.get_process_delta_time(),
    };
    if time > 0.0 { time as real } else { real::INFINITY }
}

/// `None` for an object that has gone, which is no fault of the file.
#[inline]
fn target(context: &Context<'_>) -> Result<Option<Vector3>> {
    let place = match context.owner.input(TARGET) {
        Value::Object(object) => position_of(object),
        Value::Targets(all) => all.first().and_then(|first| match &first.kind {
            TargetKind::Objects(objects) => position_of(*objects.first()?),
            _ => Some(vector(first.point())),
        }),
        // What a binding that has no value leaves.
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
fn amount(context: &Context<'_>, input: usize) -> real {
    (context.owner.input(input).as_float().unwrap_or_default() as real).max(0.0)
}

fn halt(context: &Context<'_>) {
    attempt(context, |_, character| {
        _ = Body::of(character).map(|body| body.halt());
        Ok(Status::Stopped)
    });
}

fn done_if(is_done: bool) -> Status {
    if is_done { Status::Succeeded } else { Status::Running }
}

struct MoveTo;

impl Code for MoveTo {
    fn tick(&self, context: &Context<'_>, dt: Flicks) -> Status {
        attempt(context, |_, character| {
            let Some(to) = target(context)? else { return Ok(Status::Failed) };
            let (body, dt) = (Body::of(character)?, seconds(dt) as real);
            let (from, within) = (body.position(), amount(context, WITHIN));
            let way = body.way(from, to);
            let length = (amount(context, SPEED) * dt).min(way.length() - within).max(0.0);
            let reached = body.step(from, way.normalized_or_zero() * length, dt);
            Ok(done_if(body.way(reached, to).length() <= within + SLACK))
        })
    }

    fn exit(&self, context: &Context<'_>) {
        halt(context);
    }
}

struct Face;

impl Code for Face {
    fn enter(&self, context: &Context<'_>) -> Status {
        if amount(context, SPEED) == 0.0 { self.tick(context, 0) } else { Status::Running }
    }

    fn tick(&self, context: &Context<'_>, dt: Flicks) -> Status {
        attempt(context, |_, character| {
            let Some(to) = target(context)? else { return Ok(Status::Failed) };
            let most = match amount(context, SPEED) {
                0.0 => real_consts::TAU,
                degrees => degrees.to_radians() * seconds(dt) as real,
            };
            let is_model_front = context.owner.input(MODEL_FRONT) == Value::Bool(true);
            let body = Body::of(character)?;
            Ok(done_if(body.turn(to - body.position(), most, is_model_front)))
        })
    }
}

/// Called by name, because Godot marks these classes as experimental.
struct Agent {
    node: Gd<Node>,
    is_flat: bool,
}

enum Progress {
    /// The map has no paths until its first frame of physics.
    Waiting,
    Towards(Vector3),
    Ended(Status),
}

impl Agent {
    fn find(host: &Host, context: &Context<'_>, character: &Character) -> Result<Self> {
        let of = |node: Gd<Node>| {
            let is_flat = node.is_class("NavigationAgent2D");
            (is_flat || node.is_class("NavigationAgent3D")).then_some(Self { node, is_flat })
        };
        let path = NodePath::from(&text_in(host, context, AGENT));
        let found = match character.actor() {
            Some(actor) if path.is_empty() => actor.get_children().iter_shared().find_map(of),
            Some(actor) => node_at(&actor, &path)?.and_then(of),
            None => None,
        };
        found.ok_or_else(|| Error::argument("the actor has no NavigationAgent2D or 3D as a child"))
    }

    /// A handler of its signals may free it.
    fn ask(&self, method: &str, arguments: &[Variant]) -> Variant {
        let call = || self.node.clone().call(method, arguments);
        self.node.is_instance_valid().then(call).unwrap_or_default()
    }

    fn place(&self, method: &str) -> Vector3 {
        let place = self.ask(method, &[]);
        place.try_to().or_else(|_| place.try_to().map(deep)).unwrap_or_default()
    }

    fn has_map(&self) -> bool {
        let name = if self.is_flat { "NavigationServer2D" } else { "NavigationServer3D" };
        let (server, map) =
            (Engine::singleton().get_singleton(name), self.ask("get_navigation_map", &[]));
        map.booleanize()
            && server.is_some_and(|mut it| it.call("map_get_iteration_id", &[map]).booleanize())
    }

    /// `is_new` asks for a path even to the last target, since the actor may have moved.
    fn head_for(&self, to: Vector3, is_new: bool) -> Progress {
        let is = |method| self.ask(method, &[]).booleanize();
        if is_new && !self.has_map() {
            return Progress::Waiting;
        }
        let to = if self.is_flat { deep(flat(to)) } else { to };
        // A search for each small move of the target would be wasted.
        let gap = self.place("get_target_position").distance_to(to);
        let near: real = self.ask("get_target_desired_distance", &[]).try_to().unwrap_or_default();
        if is_new || gap > near / 2.0 || (gap > 0.0 && is("is_navigation_finished")) {
            let to = if self.is_flat { flat(to).to_variant() } else { to.to_variant() };
            self.ask("set_target_position", &[to]);
        }
        let next = self.place("get_next_path_position");
        if is("is_target_reached") {
            Progress::Ended(Status::Succeeded)
        } else if !is("get_current_navigation_path") {
            Progress::Waiting
        } else if is("is_navigation_finished") {
            Progress::Ended(Status::Failed)
        } else {
            Progress::Towards(next)
        }
    }
}

struct Navigate;

/// Its data: whether it has a path, and for how many ticks it has had none.
const HAS_PATH: usize = 0;
const TICKS_WAITED: usize = 1;
/// A map is built on a thread, in its first frames.
const MOST_TICKS_WAITED: u64 = 120;

impl Code for Navigate {
    fn restored(&self, context: &Context<'_>, _: Status) {
        context.data[HAS_PATH].set(0);
    }

    fn tick(&self, context: &Context<'_>, dt: Flicks) -> Status {
        attempt(context, |host, character| {
            let Some(to) = target(context)? else { return Ok(Status::Failed) };
            let is_new = context.data[HAS_PATH].replace(1) == 0;
            match Agent::find(host, context, character)?.head_for(to, is_new) {
                Progress::Ended(status) => return Ok(status),
                Progress::Waiting if context.data[TICKS_WAITED].get() == MOST_TICKS_WAITED => {
                    return Err(Error::argument("the agent's map has no navigation mesh"));
                }
                Progress::Waiting => {
                    context.data[HAS_PATH].set(0);
                    context.data[TICKS_WAITED].update(|ticks| ticks + 1);
                }
                Progress::Towards(next) => {
                    // A handler of the agent's signals may have freed the actor.
                    let (body, dt) = (Body::of(character)?, seconds(dt) as real);
                    let from = body.position();
                    let step = body.way(from, next).limit_length(Some(amount(context, SPEED) * dt));
                    body.step(from, step, dt);
                }
            }
            Ok(Status::Running)
        })
    }

    fn exit(&self, context: &Context<'_>) {
        halt(context);
    }
}
