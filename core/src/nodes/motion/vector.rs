//! The vector arithmetic of motion. The angles come from `libm`, so every platform agrees on them.

use crate::value::Vec3;
use std::array::from_fn;

pub fn add(a: Vec3, b: Vec3) -> Vec3 {
    from_fn(|at| a[at] + b[at])
}

pub fn subtract(a: Vec3, b: Vec3) -> Vec3 {
    from_fn(|at| a[at] - b[at])
}

pub fn scale(vector: Vec3, factor: f64) -> Vec3 {
    vector.map(|axis| axis * factor)
}

pub fn dot(a: Vec3, b: Vec3) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn cross(a: Vec3, b: Vec3) -> Vec3 {
    from_fn(|at| a[(at + 1) % 3] * b[(at + 2) % 3] - a[(at + 2) % 3] * b[(at + 1) % 3])
}

pub fn length(vector: Vec3) -> f64 {
    dot(vector, vector).sqrt()
}

pub fn limit(vector: Vec3, max: f64) -> Vec3 {
    let length = length(vector);
    if length > max { scale(vector, max / length) } else { vector }
}

/// Removes the part of a vector that lies along a unit vector.
pub fn flatten(vector: Vec3, axis: Vec3) -> Vec3 {
    subtract(vector, scale(axis, dot(vector, axis)))
}

/// Turns a vector counter-clockwise about a unit vector.
pub fn rotate(vector: Vec3, axis: Vec3, radians: f64) -> Vec3 {
    let (flat, (sin, cos)) = (flatten(vector, axis), libm::sincos(radians));
    add(subtract(vector, flat), add(scale(flat, cos), scale(cross(axis, flat), sin)))
}

/// Returns the shorter turn about `axis` from one vector to another. A half turn is negative.
pub fn angle(from: Vec3, to: Vec3, axis: Vec3) -> f64 {
    let (from, to) = (flatten(from, axis), flatten(to, axis));
    // The signs of zeros would otherwise decide the result.
    match (dot(cross(from, to), axis), dot(from, to)) {
        (0.0, cos) if cos < 0.0 => -std::f64::consts::PI,
        (0.0, _) => 0.0,
        (sin, cos) => libm::atan2(sin, cos),
    }
}
