//! An actor that can move, in 2D or 3D. A point in 2D has a z of 0.

use crate::direct::{Direct2D, Direct3D};
use crate::script::Character;
use godot::classes::character_body_3d::MotionMode;
use godot::classes::{CharacterBody2D, CharacterBody3D, Engine};
use godot::prelude::*;
use karakuri_core::host::{Error, Result};

/// Allows for the rounding of a 32-bit position.
pub const TOLERANCE: real = 1e-3;

pub fn xy(point: Vector3) -> Vector2 {
    Vector2::new(point.x, point.y)
}

pub fn xyz(point: Vector2) -> Vector3 {
    Vector3::new(point.x, point.y, 0.0)
}

/// A `CharacterBody` moves by `move_and_slide`, and any other node has its position set.
#[derive(Clone, Copy)]
pub enum Body {
    In2D { node: Direct2D, slides: bool },
    In3D { node: Direct3D, slides: bool },
}

#[cold]
fn freed() -> Error {
    Error::argument("the actor has been freed")
}

impl Body {
    #[inline]
    pub fn of(character: &Character) -> Result<Self> {
        character.body.get().map_or_else(|| Self::find(character), Ok)
    }

    #[cold]
    fn find(character: &Character) -> Result<Self> {
        let actor = character.actor().ok_or_else(freed)?;
        let slides = actor.is_class("CharacterBody2D") || actor.is_class("CharacterBody3D");
        let body = match (actor.clone().try_cast(), actor.try_cast()) {
            (Ok(node), _) => Self::In2D { node: Direct2D::of(&node), slides },
            (_, Ok(node)) => Self::In3D { node: Direct3D::of(&node), slides },
            _ => return Err(Error::argument("the actor is neither a Node2D nor a Node3D")),
        };
        character.body.set(Some(body));
        Ok(body)
    }

    #[inline]
    pub fn position(self) -> Result<Vector3> {
        match self {
            Self::In2D { node, .. } => node.get_global_position().map(xyz),
            Self::In3D { node, .. } => node.get_global_position(),
        }
        .ok_or_else(freed)
    }

    #[inline]
    pub fn way(self, from: Vector3, to: Vector3) -> Vector3 {
        match self {
            Self::In2D { .. } => xyz(xy(to - from)),
            Self::In3D { slides: false, .. } => to - from,
            Self::In3D { node, .. } => node.cast().map_or(to - from, |it| level(&it, to - from)),
        }
    }

    /// Moves the actor by `step`, and returns its new position.
    #[inline]
    pub fn step(self, from: Vector3, step: Vector3, dt: real) -> Result<Vector3> {
        match self {
            Self::In2D { node, slides: false } => node.set_global_position(xy(from + step)),
            Self::In3D { node, slides: false } => node.set_global_position(from + step),
            _ => return self.slide(step, dt).ok_or_else(freed).and_then(|_| self.position()),
        };
        Ok(from + step)
    }

    /// `move_and_slide` takes the engine's time, so the velocity is in that time during the call.
    /// Otherwise the velocity is in the character's time, in which `dt` passes.
    fn slide(self, step: Vector3, dt: real) -> Option<()> {
        if dt == 0.0 {
            return Some(());
        }
        match self {
            Self::In2D { node, .. } => node.cast().map(|mut body: Gd<CharacterBody2D>| {
                let Some(time) = frame_time(body.upcast_ref()) else { return };
                body.set_velocity(xy(step) / time);
                body.move_and_slide();
                let velocity = body.get_velocity() * (time / dt);
                body.set_velocity(velocity);
            }),
            Self::In3D { node, .. } => node.cast().map(|mut body: Gd<CharacterBody3D>| {
                let Some(time) = frame_time(body.upcast_ref()) else { return };
                let fall = fall(&body, body.get_velocity() + body.get_gravity() * dt);
                body.set_velocity((step + fall * dt) / time);
                body.move_and_slide();
                let velocity = body.get_velocity() * (time / dt);
                body.set_velocity(velocity);
            }),
        }
    }

    pub fn halt(self) {
        match self {
            Self::In2D { node, slides: true } => {
                _ = node.cast::<CharacterBody2D>().map(|mut it| it.set_velocity(Vector2::ZERO));
            }
            Self::In3D { node, slides: true } => {
                if let Some(mut body) = node.cast::<CharacterBody3D>() {
                    let fall = fall(&body, body.get_velocity());
                    body.set_velocity(fall);
                }
            }
            _ => {}
        }
    }

    /// Turns by at most `max` radians, and returns whether the actor now faces along `way`.
    #[inline]
    pub fn turn(self, way: Vector3, max: real, is_model_front: impl FnOnce() -> bool) -> bool {
        let turned = |from: real, to: real| {
            let gap = to - from;
            let gap = gap - real_consts::TAU * ((gap + real_consts::PI) / real_consts::TAU).floor();
            (gap.clamp(-max, max).into(), gap.abs() <= max + TOLERANCE)
        };
        match self {
            Self::In2D { node, .. } if xy(way) != Vector2::ZERO => {
                let now = node.get_global_rotation().unwrap_or_default();
                let (angle, is_done) = turned(now as real, xy(way).angle());
                node.rotate(angle);
                is_done
            }
            Self::In3D { node, .. } if way.x != 0.0 || way.z != 0.0 => {
                let back = node.get_global_basis().unwrap_or_default().col_c();
                let front = if is_model_front() { back } else { -back };
                let (angle, is_done) = turned(front.x.atan2(front.z), way.x.atan2(way.z));
                node.global_rotate(Vector3::UP, angle);
                is_done
            }
            _ => true,
        }
    }
}

/// Removes the vertical part of `way` for a grounded body, whose height follows the floor.
fn level(body: &Gd<CharacterBody3D>, way: Vector3) -> Vector3 {
    match body.get_motion_mode() {
        MotionMode::GROUNDED => way.slide(body.get_up_direction()),
        _ => way,
    }
}

/// Returns the part of a velocity that is left to gravity.
fn fall(body: &Gd<CharacterBody3D>, velocity: Vector3) -> Vector3 {
    velocity - level(body, velocity)
}

/// The time that `move_and_slide` multiplies a velocity by, unless the engine stands still.
fn frame_time(node: &Node) -> Option<real> {
    let time = match Engine::singleton().is_in_physics_frame() {
        true => node.get_physics_process_delta_time(),
        false => node.get_process_delta_time(),
    };
    (time > 0.0).then_some(time as real)
}
