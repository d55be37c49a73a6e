//! A caster in a save: `take` makes its portrait, `restore` gives that to a caster and calls nothing,
//! and `run_after_load` runs the callbacks that are owed. Pieces refer to each other by their places.

mod restore;
mod run_after_load;
mod take;

pub use restore::AfterLoad;

use super::net::{ActivationId, Message, Peer};
use super::target::SavedTargeter;
use super::{Aim, Confirmation, Cue, Heard, HeardKind, Verdict};
use crate::base::name::NameId;
use crate::base::random::Random;
use crate::base::time::{Flicks, Speed};
use crate::serialize::{Due, SavedText};
use crate::task::{Data, Event, Status};
use crate::value::{Object, TargetData, Value, Vec3};
use crate::{saved_fields, saved_structs, saved_variants};

saved_structs! {
    pub struct SavedState {
        position: Vec3,
        aim: Aim,
        random: Random,
        peer: Peer,
        tags: Vec<(SavedText, u32)>,
        grants: Vec<SavedGrant>,
        activations: Vec<SavedActivation>,
        tasks: Vec<SavedTask>,
        targeters: Vec<SavedTargeter>,
        heard: Vec<Heard>,
        events: Vec<Event>,
        kept: Vec<Message>,
    }

    struct SavedGrant {
        ability: SavedText,
        ready_at: Due,
        latest: ActivationId,
        is_latest_committed: bool,
    }

    struct SavedActivation {
        ability: SavedText,
        id: ActivationId,
        is_committed: bool,
        is_refunded: bool,
        has_aimed: bool,
        questions: u32,
        data: TargetData,
    }

    struct SavedTask {
        activation: u32,
        name: SavedText,
        is_running: bool,
        verdict: Verdict,
        question: u32,
        answers: u32,
        data: TargetData,
        job: SavedJob,
    }

    struct SavedPlay {
        motion: SavedText,
        is_intent: bool,
        rate: Speed,
        fade: Flicks,
        fade_back: Flicks,
        start: Flicks,
        holds: bool,
        shot: u32,
    }

    struct SavedHost {
        node: SavedText,
        last_tick: Flicks,
        next_tick: Due,
        told: Status,
        inputs: Vec<(SavedText, Value)>,
        outputs: Vec<(SavedText, Value)>,
        data: Data,
    }
}

enum SavedJob {
    Wait(Due),
    Event(SavedText),
    Input,
    Overlap,
    Spawn(Object),
    Target { mode: Confirmation, targeter: Option<u32> },
    Play(SavedPlay),
    Cue { cue: Cue, shot: u32, is_own: bool, skips: u32 },
    CasterHost(SavedHost),
}

saved_variants!(SavedJob {
    0 => Wait(time),
    1 => Event(tag),
    2 => Input,
    3 => Overlap,
    4 => Spawn(object),
    5 => Target { mode, targeter },
    6 => Play(play),
    7 => Cue { cue, shot, is_own, skips },
    8 => CasterHost(host),
});
saved_variants!(Aim {
    0 => None,
    1 => Ray { origin, direction },
    2 => Point(point),
    3 => Object { object, point },
});
saved_variants!(Confirmation { 0 => Instant, 1 => Player, 2 => Custom, 3 => CustomMulti });
saved_variants!(Cue { 0 => Named(name), 1 => Flag(flag) });
saved_variants!(HeardKind { 0 => Cue { name, flag }, 1 => Finished, 2 => Interrupted });
saved_fields!(Heard { kind, shot });

fn value_named(all: &[(SavedText, Value)], name: NameId) -> Option<Value> {
    all.iter().find(|it| it.0.id() == name).map(|it| it.1.clone())
}
