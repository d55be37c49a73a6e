//! The little geometry that targeting needs. It uses only operations that IEEE 754 fixes exactly.

use crate::base::error::{Error, Result};
use crate::value::Vec3;

/// The limit of a coordinate. It exceeds any game's world, and no product of two overflows.
pub const MAX_COORDINATE: f64 = 1e100;

pub fn is_point(point: Vec3) -> bool {
    point.iter().all(|x| x.abs() <= MAX_COORDINATE)
}

pub fn check_point(point: Vec3, what: &str) -> Result<()> {
    if is_point(point) {
        return Ok(());
    }
    Err(Error::argument(format!("{what} is {point:?}; it must be finite, and within 1e100")))
}

pub fn minus(a: Vec3, b: Vec3) -> Vec3 {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

/// Returns `from + step * times`.
pub fn along(from: Vec3, step: Vec3, times: f64) -> Vec3 {
    [from[0] + step[0] * times, from[1] + step[1] * times, from[2] + step[2] * times]
}

pub fn dot(a: Vec3, b: Vec3) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

pub fn length(a: Vec3) -> f64 {
    dot(a, a).sqrt()
}

pub fn distance(a: Vec3, b: Vec3) -> f64 {
    length(minus(a, b))
}

pub fn unit(a: Vec3) -> Option<Vec3> {
    let length = length(a);
    (length > 0.0).then(|| a.map(|x| x / length))
}

/// Removes the component along `up`, which is a unit vector or zero.
pub fn flat(a: Vec3, up: Vec3) -> Vec3 {
    along(a, up, -dot(a, up))
}
