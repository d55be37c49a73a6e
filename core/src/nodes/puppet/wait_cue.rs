//! The task `wait_cue`.

use std::cell::Cell;

use super::cue::{self, is_wanted, wanted_cue};
use super::{SHOT_WORD, declare, ends_watched_shot, running_shot, start, watch, watch_again};
use crate::base::name::{Name, NameId};
use crate::puppet::{Event, Puppet, ShotId};
use crate::runtime::Instance;
use crate::task::{Invocation, Node, NodeKind, NodeType, Status, read_words, write_words};

pub struct WaitCue;

const CUE_WORD: usize = SHOT_WORD + 1;
const FLAG_WORD: usize = SHOT_WORD + 2;

pub fn node() -> NodeType {
    let about = "Succeeds when the puppet raises a cue, named or by its flag.";
    let node = declare("wait_cue", NodeKind::Task, WaitCue, about, cue::inputs());
    NodeType { data_size: 8 * (FLAG_WORD + 1), ..node }
}

impl Node for WaitCue {
    fn restored(&self, invocation: &Invocation<'_>, status: Status) {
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
            let (name, flag) = wanted_cue(invocation);
            if name != NameId::NONE && !puppet.animset().has_cue(name) {
                let cue = invocation.owner.text(name).map_or("", Name::as_str);
                invocation.owner.warn(&format!("wait_cue: its puppet has no cue \"{cue}\""));
            }
            watch(invocation.data, puppet, running_shot(puppet));
            invocation.data[CUE_WORD].set(name.0);
            invocation.data[FLAG_WORD].set(flag as u64);
            Ok(())
        })
    }
}

/// Returns the result of a running task, if this event of its puppet ends the task. `cue` is the
/// name of the cue, if the event is a cue.
pub fn result(
    data: &[Cell<u64>],
    puppet: Instance<'_, Puppet>,
    event: &Event,
    cue: Option<&str>,
) -> Option<Status> {
    if let Some(name) = cue {
        let wanted = (NameId(data[CUE_WORD].get()), data[FLAG_WORD].get() as i64);
        return is_wanted(wanted, NameId::of(name), event.flag).then_some(Status::Succeeded);
    }
    ends_watched_shot(data, event).then_some(())?;
    if event.shot != 0 && puppet.status().shot != data[SHOT_WORD].get() as ShotId {
        // The one-shot that has replaced the watched one may still raise the cue.
        data[SHOT_WORD].set(puppet.status().shot.into());
        return None;
    }
    Some(Status::Failed)
}
