//! The task `navigate`.

use super::{
    Body, Host, Path, PathQuery, SPEED, Step, amount, body, done_if, finite, or_fail, target, task,
    vector,
};
use crate::base::error::{Error, Result};
use crate::base::time::{Flicks, seconds};
use crate::nodes::common::name;
use crate::task::{Invocation, Node, NodeType, Port, Status, read_words, write_words};
use crate::value::{Type, Vec3};
use std::f64::consts::FRAC_PI_2;

const NAVIGATOR: usize = 2;
const WITHIN: usize = 3;

/// An engine builds its navigation map on a thread, during the map's first frames.
const MAX_TICKS_WAITED: u64 = 120;
/// How much of the gap to its wanted sidestep a body closes in a second.
const SIDESTEP_RATE: f64 = 6.0;

pub fn declare(host: Host) -> NodeType {
    let inputs = vec![
        Port::new("speed", Type::Float),
        Port::new("navigator", Type::Name).optional(),
        Port::new("within", Type::Float).optional(),
    ];
    let about = "Follows a path to a point or an object, and fails if no path leads there.";
    NodeType { data_size: 16, ..task("navigate", Navigate(host), about, inputs) }
}

/// The task's two words of data.
struct Progress {
    has_path: bool,
    /// How far the body bears to the side because others are in its way, from 0 to 1.
    sidestep: f32,
    ticks_waited: u64,
}

impl Progress {
    fn of(invocation: &Invocation<'_>) -> Self {
        let [first, ticks_waited] = [0, 1].map(|at| invocation.data[at].get());
        // A save may hold any bits.
        let sidestep =
            Some(f32::from_bits((first >> 32) as u32)).filter(|it| (0.0..=1.0).contains(it));
        Self { has_path: first & 1 != 0, sidestep: sidestep.unwrap_or(0.0), ticks_waited }
    }

    fn store(&self, invocation: &Invocation<'_>) {
        invocation.data[0].set(u64::from(self.sidestep.to_bits()) << 32 | u64::from(self.has_path));
        invocation.data[1].set(self.ticks_waited);
    }
}

struct Navigate(Host);

impl Navigate {
    fn advance(
        &self,
        invocation: &Invocation<'_>,
        progress: &mut Progress,
        seconds: f64,
    ) -> Result<Status> {
        if matches!(self.0.body(invocation.user), Ok(None)) {
            return Ok(Status::Running);
        }
        let Some(target) = target(&*self.0, invocation)? else { return Ok(Status::Failed) };
        let (navigator, is_new) = (name(invocation, NAVIGATOR), !progress.has_path);
        let path = self.0.follow_path(invocation.user, PathQuery { target, navigator, is_new })?;
        progress.has_path = !matches!(path, Path::Waiting);
        let within = amount(invocation, WITHIN);
        let (next, gap) = match path {
            Path::Arrived => return Ok(Status::Succeeded),
            Path::Unreachable => return Ok(Status::Failed),
            Path::Waiting if progress.ticks_waited >= MAX_TICKS_WAITED => {
                return Err(Error::argument("it has got no path; is there no navigation mesh?"));
            }
            Path::Waiting => {
                progress.ticks_waited += 1;
                return Ok(Status::Running);
            }
            Path::Straight => (target, within),
            Path::Towards(next) => (finite(next, "the next point of its path")?, 0.0),
        };
        progress.ticks_waited = 0;
        // The search for a path may have run the game's code, which may have moved the body.
        let Some(body) = body(&*self.0, invocation)? else { return Ok(Status::Running) };
        let offset = body.approach(next, amount(invocation, SPEED) * seconds, gap);
        let mut step = Step { from: body.position, offset, seconds };
        step.offset = self.steer(invocation, progress, body, step)?;
        let position = self.0.step(invocation.user, step)?;
        // Without `within`, a host that finds paths decides when the body has arrived.
        let decides = within > 0.0 || matches!(path, Path::Straight);
        Ok(done_if(decides && Body { position, ..body }.is_within(within, target)))
    }

    /// Applies the host's avoidance. Bodies that meet head on would only brake for each other, so
    /// a body that is held up bears to one side, and all bodies bear to the same side.
    fn steer(
        &self,
        invocation: &Invocation<'_>,
        progress: &mut Progress,
        body: Body,
        step: Step,
    ) -> Result<Vec3> {
        let (sidestep, length) = (f64::from(progress.sidestep), vector::length(step.offset));
        let offset = match sidestep {
            0.0 => step.offset,
            _ => vector::rotate(step.offset, body.up, -sidestep * FRAC_PI_2),
        };
        let Some(safe) = self.0.avoid(invocation.user, Step { offset, ..step }) else {
            progress.sidestep = 0.0;
            return Ok(step.offset);
        };
        let safe = vector::limit(finite(safe, "the offset from its avoidance")?, length);
        if length * length > 0.0 {
            let held_up = (1.0 - vector::dot(safe, offset) / (length * length)).clamp(0.0, 1.0);
            let share = (SIDESTEP_RATE * step.seconds).min(1.0);
            progress.sidestep = (sidestep + (held_up - sidestep) * share) as f32;
        }
        Ok(safe)
    }
}

impl Node for Navigate {
    fn tick(&self, invocation: &Invocation<'_>, dt: Flicks) -> Status {
        let mut progress = Progress::of(invocation);
        let status = or_fail(invocation, || self.advance(invocation, &mut progress, seconds(dt)));
        progress.store(invocation);
        status
    }

    fn exit(&self, invocation: &Invocation<'_>) {
        self.0.stop(invocation.user);
    }

    /// The host's path is not in the save.
    fn restored(&self, invocation: &Invocation<'_>, _: Status) {
        Progress { has_path: false, ..Progress::of(invocation) }.store(invocation);
    }

    fn write_data(&self, invocation: &Invocation<'_>) -> Option<Vec<u8>> {
        Some(write_words(invocation.data))
    }

    fn migrate_data(&self, invocation: &Invocation<'_>, _: u32, bytes: &[u8]) -> bool {
        read_words(invocation.data, bytes)
    }
}
