//! The task `play`.

use std::cell::Cell;

use super::motion::{self, FADE, rate, seconds, with_motion};
use super::{
    PUPPET_WORD, SHOT_WORD, declare, ends_watched_shot, find_puppet, start, watch, watch_again,
    with_puppet,
};
use crate::base::error::Error;
use crate::nodes::common::{link_in, word_of};
use crate::puppet::{Event, EventKind, OnceOptions, ShotId};
use crate::task::{Invocation, Node, NodeKind, NodeType, Port, Status, read_words, write_words};
use crate::value::{Type, Value};
use crate::world::World;

pub struct PlayOnce;

const FADE_BACK: usize = FADE + 1;
const HOLD: usize = FADE + 2;

pub fn node() -> NodeType {
    let about = "Plays a one-shot. Succeeds when it finishes, and fails if it is interrupted.";
    let mut inputs = motion::inputs();
    inputs.push(Port::new("fade_back", Type::Float).optional());
    inputs.push(Port::new("hold_pose", Type::Bool).optional());
    NodeType {
        data_size: 8 * (SHOT_WORD + 1),
        ..declare("play", NodeKind::Task, PlayOnce, about, inputs)
    }
}

impl Node for PlayOnce {
    fn restored(&self, invocation: &Invocation<'_>, status: Status) {
        // A finished task needs its puppet too, since its exit ends a held pose.
        if status.is_finished() {
            find_puppet(invocation)
                .inspect(|&link| invocation.data[PUPPET_WORD].set(word_of(link)));
        }
        watch_again(self, invocation, status);
    }

    fn write_data(&self, invocation: &Invocation<'_>) -> Option<Vec<u8>> {
        Some(write_words(&invocation.data[SHOT_WORD..]))
    }

    fn migrate_data(&self, invocation: &Invocation<'_>, _: u32, bytes: &[u8]) -> bool {
        read_words(&invocation.data[SHOT_WORD..], bytes)
    }

    fn enter(&self, invocation: &Invocation<'_>) -> Status {
        start(invocation, |puppet| {
            let options = OnceOptions {
                rate: rate(invocation)?,
                fade: seconds(invocation, FADE)?,
                fade_back: seconds(invocation, FADE_BACK)?,
                start: 0,
                holds: invocation.owner.input(HOLD) == Value::Bool(true),
            };
            let shot = with_motion(invocation, puppet, |play| puppet.play_once(play, options))?;
            let shot = shot.ok_or_else(|| Error::argument("its puppet is being destroyed"))?;
            watch(invocation.data, puppet, shot);
            Ok(())
        })
    }

    fn exit_after_load(&self, invocation: &Invocation<'_>) {
        let shot = invocation.data[SHOT_WORD].get() as ShotId;
        with_puppet(invocation, |puppet| Ok((shot != 0).then(|| puppet.stop_once(shot))));
    }

    /// Stops the task's own one-shot and no other, also if the one-shot only holds its last pose.
    fn exit(&self, invocation: &Invocation<'_>) {
        let link = link_in(invocation.data[PUPPET_WORD].get());
        let shot = invocation.data[SHOT_WORD].get() as ShotId;
        if let Some(world) = World::of(invocation.owner.runtime())
            && let Some(puppet) = world.puppets.follow(link)
            && shot != 0
        {
            puppet.stop_once(shot);
        }
    }
}

/// Returns the result of a running task, if this event of its puppet ends the task.
pub fn result(data: &[Cell<u64>], event: &Event) -> Option<Status> {
    ends_watched_shot(data, event)
        .then(|| Status::of(event.shot != 0 && event.kind == EventKind::Finished))
}
