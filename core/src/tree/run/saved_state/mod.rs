//! A tree described by names: what a save holds, and what a reload carries to the new asset.
//!
//! `take` makes a portrait. `restore` gives it to an instance and calls nothing; `run_after_load` then runs
//! the callbacks that are owed. `reload` first exits what has changed, and `carry` serves overrides.

mod carry;
mod mail;
mod reload;
mod restore;
mod run_after_load;
mod take;

pub use run_after_load::AfterLoad;

use super::events::Phase;
use crate::base::name::NameId;
use crate::base::random::Random;
use crate::base::time::Flicks;
use crate::serialize::{Due, SavedText, Unsaved};
use crate::task::{Data, Event, Priority, Status};
use crate::tree::asset::Trigger;
use crate::tree::matching::StateName;
use crate::value::Value;
use crate::{saved_structs, saved_variants};

saved_structs! {
    pub struct SavedState {
        /// The digest of its whole asset. With another, it looks at its transitions again.
        asset: NameId,
        status: Status,
        seed: u64,
        random: Random,
        is_woken: bool,
        is_about_to_start: bool,
        /// Both are between the halves of a split tick.
        has_ticked_tasks: bool,
        has_skipped_tasks: bool,
        /// `None` is a value that follows the file: see [`take`].
        parameters: Vec<(SavedText, Option<Value>)>,
        variables: Vec<(SavedText, Option<Value>)>,
        /// The tree's own path, and then those of its parallel trees.
        paths: Vec<Path>,
        cooldowns: Vec<(StateName, Due)>,
        /// The children that history remembers.
        history: Vec<StateName>,
        conditions: Vec<Condition>,
        events: Vec<SavedEvent>,
        requests: Vec<SavedRequest>,
        /// What a debugger has forced.
        forced: Unsaved<Vec<(GateName, bool)>>,
    }

    struct Path {
        root: StateName,
        last_tick: Flicks,
        may_have_completed: bool,
        is_watching: bool,
        has_had_its_turn: bool,
        stays: Vec<Stay>,
    }

    /// An active state.
    struct Stay {
        state: StateName,
        entered: Flicks,
        event: Option<Event>,
        /// `Unset` until it completes.
        completion: Status,
        is_handled: bool,
        /// The transition whose timer its completion waits for.
        awaited: Option<TransitionName>,
        /// The types of its conditions that are entered with it.
        caching: Vec<SavedText>,
        tasks: Vec<SavedTask>,
        timers: Vec<Timer>,
    }

    struct SavedTask {
        name: SavedText,
        node: SavedText,
        /// Tells tasks of one name apart, as long as they are written the same.
        digest: NameId,
        status: Status,
        serial: Unsaved<Option<u64>>,
        next_tick: Due,
        last_tick: Flicks,
        inputs: Vec<(SavedText, Value)>,
        outputs: Vec<(SavedText, Value)>,
        delegates_heard: Vec<NameId>,
        data: Data,
    }

    struct Timer {
        transition: TransitionName,
        /// As the file gave it, so that a timer follows a change to that.
        delay: Flicks,
        due: Due,
        completion: Status,
        event: Option<Event>,
    }

    struct TransitionName {
        owner: StateName,
        trigger: Trigger,
        /// As it is written. If that is a path, `target` finds it after it was renamed.
        to: SavedText,
        target: Option<StateName>,
        /// Among those of its state with this trigger and target.
        nth: u32,
    }

    /// The data of a condition or a consideration.
    struct Condition {
        state: StateName,
        node: SavedText,
        /// Among the calls of that node in that state.
        nth: u32,
        data: Data,
    }

    struct SavedEvent {
        /// Of the tree, or of the parallel tree that this copy is for.
        root: StateName,
        event: Event,
        delegate: Option<NameId>,
        phase: Phase,
        expires: Option<Due>,
        takers: Vec<TransitionName>,
        is_used: bool,
    }

    struct SavedRequest {
        root: StateName,
        source: Option<StateName>,
        to: DestinationName,
        priority: Priority,
        is_for_this_tick: bool,
        outlasts_tick: bool,
    }
}

enum DestinationName {
    State(StateName),
    Again(StateName),
    FirstFrom(StateName),
    /// With whether it succeeds.
    End(bool),
    CompleteLink(StateName, bool),
    Missing,
}

enum GateName {
    Enter(StateName),
    Transition(TransitionName),
}

saved_variants!(DestinationName {
    0 => State(state),
    1 => Again(state),
    2 => FirstFrom(state),
    3 => End(succeeds),
    4 => CompleteLink(state, succeeds),
    5 => Missing,
});
saved_variants!(Trigger {
    0 => Succeeded,
    1 => Failed,
    2 => Completed,
    3 => Tick,
    4 => Event(tag),
    5 => Delegate(name),
});
saved_variants!(Phase { 0 => NextTick, 1 => ThisTick, 2 => Carried, 3 => ForTransitions, 4 => Gone });

impl SavedState {
    /// It needs all the contexts and external data that its asset requires.
    fn needs_supplies(&self) -> bool {
        self.status == Status::Running || self.is_about_to_start
    }
}
