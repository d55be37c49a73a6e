//! Godot's geometric types and colours as flat lists of numbers.

use godot::prelude::*;

/// Returns the numbers in the order in which the type's constructor takes them.
pub fn numbers_of(variant: &Variant) -> Option<Vec<f64>> {
    use VariantType as Of;
    fn flat<T: Into<f64>, const N: usize>(parts: impl IntoIterator<Item = [T; N]>) -> Vec<f64> {
        parts.into_iter().flatten().map(Into::into).collect()
    }
    let columns = |basis: Basis| basis.to_cols().map(|column| column.to_array());
    Some(match variant.get_type() {
        Of::VECTOR4 => flat([variant.to::<Vector4>().to_array()]),
        Of::VECTOR4I => flat([variant.to::<Vector4i>().to_array()]),
        Of::RECT2 => {
            let Rect2 { position, size } = variant.to();
            flat([position.to_array(), size.to_array()])
        }
        Of::RECT2I => {
            let Rect2i { position, size } = variant.to();
            flat([position.to_array(), size.to_array()])
        }
        Of::AABB => {
            let Aabb { position, size } = variant.to();
            flat([position.to_array(), size.to_array()])
        }
        Of::PLANE => {
            let Plane { normal, d } = variant.to();
            flat([[normal.x, normal.y, normal.z, d]])
        }
        Of::QUATERNION => {
            let Quaternion { x, y, z, w } = variant.to();
            flat([[x, y, z, w]])
        }
        Of::COLOR => {
            let Color { r, g, b, a } = variant.to();
            flat([[r, g, b, a]])
        }
        Of::TRANSFORM2D => {
            let Transform2D { a, b, origin } = variant.to();
            flat([a, b, origin].map(|column| column.to_array()))
        }
        Of::BASIS => flat(columns(variant.to())),
        Of::TRANSFORM3D => {
            let Transform3D { basis, origin } = variant.to();
            flat(columns(basis).into_iter().chain([origin.to_array()]))
        }
        Of::PROJECTION => flat(variant.to::<Projection>().cols.map(|column| column.to_array())),
        _ => return None,
    })
}

/// Returns `None` unless a value of the type `ty` consists of this many numbers.
pub fn from_numbers(ty: VariantType, numbers: &[f64]) -> Option<Variant> {
    use VariantType as Of;
    let (real, whole) = (|at: usize| numbers[at] as real, |at: usize| numbers[at] as i32);
    let two = |at| Vector2::new(real(at), real(at + 1));
    let three = |at| Vector3::new(real(at), real(at + 1), real(at + 2));
    let four = |at| Vector4::new(real(at), real(at + 1), real(at + 2), real(at + 3));
    let cell = |at| Vector2i::new(whole(at), whole(at + 1));
    let basis = || Basis::from_cols(three(0), three(3), three(6));
    Some(match (ty, numbers.len()) {
        (Of::VECTOR2, 2) => two(0).to_variant(),
        (Of::VECTOR2I, 2) => cell(0).to_variant(),
        (Of::VECTOR3, 3) => three(0).to_variant(),
        (Of::VECTOR3I, 3) => Vector3i::new(whole(0), whole(1), whole(2)).to_variant(),
        (Of::VECTOR4, 4) => four(0).to_variant(),
        (Of::VECTOR4I, 4) => Vector4i::new(whole(0), whole(1), whole(2), whole(3)).to_variant(),
        (Of::RECT2, 4) => Rect2::new(two(0), two(2)).to_variant(),
        (Of::RECT2I, 4) => Rect2i::new(cell(0), cell(2)).to_variant(),
        (Of::AABB, 6) => Aabb::new(three(0), three(3)).to_variant(),
        (Of::PLANE, 4) => Plane { normal: three(0), d: real(3) }.to_variant(),
        (Of::QUATERNION, 4) => Quaternion::new(real(0), real(1), real(2), real(3)).to_variant(),
        (Of::COLOR, 3 | 4) => {
            let [r, g, b, a] = [0, 1, 2, 3].map(|at| numbers.get(at).map_or(1.0, |it| *it as f32));
            Color { r, g, b, a }.to_variant()
        }
        (Of::TRANSFORM2D, 6) => Transform2D::from_cols(two(0), two(2), two(4)).to_variant(),
        (Of::BASIS, 9) => basis().to_variant(),
        (Of::TRANSFORM3D, 12) => Transform3D::new(basis(), three(9)).to_variant(),
        (Of::PROJECTION, 16) => Projection::new([0, 4, 8, 12].map(four)).to_variant(),
        _ => return None,
    })
}
