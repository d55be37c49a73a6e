//! The hooks by which a host reads and moves a character's body, and finds paths for it.

use crate::base::error::{Error, Result};
use crate::base::name::NameId;
use crate::value::{Object, Vec3};

/// A body, as it is now.
#[derive(Debug, Clone, Copy)]
pub struct Body {
    pub position: Vec3,
    /// A unit vector. In 2D, this is the axis that points out of the plane.
    pub up: Vec3,
    /// The body keeps to the ground or to a plane, so a difference in height is no distance.
    pub is_grounded: bool,
}

/// Where a body looks, and the unit vector about which it turns.
#[derive(Debug, Clone, Copy)]
pub struct Facing {
    pub forward: Vec3,
    pub axis: Vec3,
}

/// A move that a task asks for.
#[derive(Debug, Clone, Copy)]
pub struct Step {
    pub from: Vec3,
    pub offset: Vec3,
    /// The seconds of the character's own time that the move takes.
    pub seconds: f64,
}

#[derive(Debug, Clone, Copy)]
pub struct PathQuery {
    pub target: Vec3,
    /// The task's input of that name, which chooses among a character's path finders.
    pub navigator: NameId,
    /// The task has just begun or has been loaded, so any earlier path is out of date.
    pub is_new: bool,
}

#[derive(Debug, Clone, Copy)]
pub enum Path {
    /// Nothing is in the way.
    Straight,
    /// The body is to go to this point next.
    Towards(Vec3),
    /// The search has no result yet.
    Waiting,
    Arrived,
    Unreachable,
}

/// `user` is the tree's. An error fails the task, with a warning.
#[allow(unused_variables)]
pub trait MotionHost: Send + Sync {
    /// Returns `None` while the body is out of the game. The task then waits.
    fn body(&self, user: usize) -> Result<Option<Body>>;

    /// Returns the position of a target, or `None` if the object is gone.
    fn locate(&self, user: usize, object: Object) -> Option<Vec3>;

    /// Moves the body as far as it can go, and returns its new position.
    fn step(&self, user: usize, step: Step) -> Result<Vec3>;

    /// Runs at the exit of a task that moves the body.
    fn stop(&self, user: usize) {}

    /// `is_model_front` is for an engine whose models look along another axis than its nodes do.
    fn facing(&self, user: usize, is_model_front: bool) -> Result<Facing>;

    /// Turns the body counter-clockwise about its axis, after which it looks along `forward`.
    fn turn(&self, user: usize, radians: f64, forward: Vec3);

    fn follow_path(&self, user: usize, query: PathQuery) -> Result<Path> {
        Ok(Path::Straight)
    }

    /// Returns an offset near that of `step` which keeps clear of other bodies, or `None` if the
    /// host does no avoidance.
    fn avoid(&self, user: usize, step: Step) -> Option<Vec3> {
        None
    }
}

/// The host of a schema that has no motion hooks.
pub(super) struct NoHost;

fn no_hooks() -> Error {
    Error::argument("the schema has no motion hooks")
}

impl MotionHost for NoHost {
    fn body(&self, _: usize) -> Result<Option<Body>> {
        Err(no_hooks())
    }

    fn locate(&self, _: usize, _: Object) -> Option<Vec3> {
        None
    }

    fn step(&self, _: usize, _: Step) -> Result<Vec3> {
        Err(no_hooks())
    }

    fn facing(&self, _: usize, _: bool) -> Result<Facing> {
        Err(no_hooks())
    }

    fn turn(&self, _: usize, _: f64, _: Vec3) {}
}
