//! The hooks through which the core's `move_to`, `navigate` and `face` reach the actor.

use super::body::Body;
use super::navigator::Navigator;
use crate::convert::{point, position_of, vector};
use crate::runtime::Addon;
use crate::script::{Character, Characters};
use godot::prelude::*;
use karakuri_core::host::nodes::motion::{self, Facing, MotionHost, Path, PathQuery, Step};
use karakuri_core::host::value::{Object, Vec3};
use karakuri_core::host::{Error, Result};

pub struct Motion;

#[inline]
fn with<R>(user: usize, work: impl FnOnce(&Addon, &Character) -> Result<R>) -> Result<R> {
    Addon::serve(|addon| Some(work(addon, &*Characters::of(addon).get(user)?)))
        .unwrap_or_else(|| Err(Error::argument("its character is gone")))
}

impl MotionHost for Motion {
    fn body(&self, user: usize) -> Result<Option<motion::Body>> {
        with(user, |_, character| Body::of(character)?.read())
    }

    fn locate(&self, _: usize, object: Object) -> Option<Vec3> {
        position_of(object).map(point)
    }

    fn step(&self, user: usize, step: Step) -> Result<Vec3> {
        with(user, |_, character| Body::of(character)?.step(step))
    }

    fn stop(&self, user: usize) {
        _ = with(user, |_, character| {
            let navigator = character.navigator.borrow().clone();
            navigator.inspect(|navigator| navigator.halt());
            Body::of(character).map(Body::halt)
        });
    }

    fn facing(&self, user: usize, is_model_front: bool) -> Result<Facing> {
        with(user, |_, character| Body::of(character)?.facing(is_model_front))
    }

    fn turn(&self, user: usize, radians: f64, _: Vec3) {
        _ = with(user, |_, character| Body::of(character).map(|body| body.turn(radians)));
    }

    fn follow_path(&self, user: usize, query: PathQuery) -> Result<Path> {
        with(user, |addon, character| {
            let path = NodePath::from(&addon.values.name(query.navigator));
            Ok(Navigator::of(character, &path)?.head_for(vector(query.target), query.is_new))
        })
    }

    fn avoid(&self, user: usize, step: Step) -> Option<Vec3> {
        with(user, |_, character| Ok(character.navigator.borrow().clone())).ok()??.avoid(step)
    }
}
