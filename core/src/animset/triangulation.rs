//! The Delaunay triangulation of a 2D blend, and the weights that a value gives its points.

use super::asset::ClipId;
use super::blend::Point;
use spade::{DelaunayTriangulation, HasPosition, Point2, Triangulation as _};

/// A point counts as lying on an edge if its distance from the edge is below this share of the
/// edge's length. Decimal fractions such as (0.1, 0.3) and (0.2, 0.6) are not exactly in line.
const FLATNESS: f64 = 1e-6;
/// A value is brought this close to 0 before it is used, so that no product overflows.
const MAX_VALUE: f64 = 1e100;

/// Triangles and edges are indices into the blend's points. Points on one line give only edges.
#[derive(Debug, Default)]
pub(super) struct Triangulation {
    triangles: Vec<[u16; 3]>,
    edges: Vec<[u16; 2]>,
}

struct Vertex {
    place: Point2<f64>,
    index: u16,
}

impl HasPosition for Vertex {
    type Scalar = f64;

    fn position(&self) -> Point2<f64> {
        self.place
    }
}

fn minus(a: Point, b: Point) -> Point {
    [a[0] - b[0], a[1] - b[1]]
}

fn dot(a: Point, b: Point) -> f64 {
    a[0] * b[0] + a[1] * b[1]
}

fn cross(a: Point, b: Point) -> f64 {
    a[0] * b[1] - a[1] * b[0]
}

fn lies_between(point: Point, from: Point, to: Point) -> bool {
    let (edge, offset) = (minus(to, from), minus(point, from));
    let is_within = dot(edge, offset) > 0.0 && dot(edge, minus(point, to)) < 0.0;
    is_within && cross(edge, offset).abs() <= FLATNESS * dot(edge, edge)
}

impl Triangulation {
    /// The points are sorted, so the result does not depend on the order in which they were written.
    pub fn of(points: &[(Point, ClipId)]) -> Self {
        let mut delaunay = DelaunayTriangulation::<Vertex>::new();
        for (index, &([x, y], _)) in (0..).zip(points) {
            let place = spade::mitigate_underflow(Point2::new(x, y));
            delaunay.insert(Vertex { place, index }).expect("a blend's points are within range");
        }
        let place = |index: u16| points[usize::from(index)].0;
        let skips_a_point = |[from, to]: [u16; 2]| {
            points.iter().any(|&(point, _)| lies_between(point, place(from), place(to)))
        };
        let is_flat = |[a, b, c]: [u16; 3]| {
            let orders = [[a, b, c], [b, c, a], [c, a, b]];
            orders.into_iter().any(|[a, b, c]| lies_between(place(a), place(b), place(c)))
        };
        let triangles = delaunay.inner_faces().map(|it| it.vertices().map(|it| it.data().index));
        let edges = delaunay.undirected_edges().map(|it| it.vertices().map(|it| it.data().index));
        let mut edges: Vec<_> = edges.filter(|&it| !skips_a_point(it)).collect();
        // The earlier point wins a tie, as it does in one dimension.
        edges.iter_mut().for_each(|edge| edge.sort_unstable());
        Self { triangles: triangles.filter(|&it| !is_flat(it)).collect(), edges }
    }

    /// Returns points with their barycentric weights. A value outside takes the nearest place on
    /// the hull.
    pub fn weights(&self, points: &[(Point, ClipId)], value: Point) -> [(usize, f64); 3] {
        let scale = (MAX_VALUE / value[0].abs().max(value[1].abs())).min(1.0);
        let value = value.map(|it| (it * scale).clamp(-MAX_VALUE, MAX_VALUE));
        for corners in self.triangles.iter().map(|it| it.map(usize::from)) {
            let [a, b, c] = corners.map(|at| points[at].0);
            let (to_b, to_c, to_value) = (minus(b, a), minus(c, a), minus(value, a));
            let area = cross(to_b, to_c);
            let (second, third) = (cross(to_value, to_c) / area, cross(to_b, to_value) / area);
            if second >= 0.0 && third >= 0.0 && second + third <= 1.0 {
                return [
                    (corners[0], 1.0 - second - third),
                    (corners[1], second),
                    (corners[2], third),
                ];
            }
        }
        let (mut nearest, mut weights) = (points[0].0, [(0, 1.0), (0, 0.0), (0, 0.0)]);
        for [from, to] in self.edges.iter().map(|it| it.map(usize::from)) {
            let (start, edge) = (points[from].0, minus(points[to].0, points[from].0));
            let share = (dot(minus(value, start), edge) / dot(edge, edge)).clamp(0.0, 1.0);
            let place = [start[0] + edge[0] * share, start[1] + edge[1] * share];
            // This is the difference of the two squared distances, in a form that keeps its
            // precision for a value that is far away.
            let sum =
                [0, 1].map(|axis| (place[axis] - value[axis]) + (nearest[axis] - value[axis]));
            if dot(minus(place, nearest), sum) < 0.0 {
                (nearest, weights) = (place, [(from, 1.0 - share), (to, share), (to, 0.0)]);
            }
        }
        weights
    }
}
