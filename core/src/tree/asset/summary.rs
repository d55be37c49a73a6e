//! What the linker works out for each state, so that a tick need not search for it.

use std::num::NonZero;
use std::sync::Arc;

use super::{CallId, StateId, TaskId, Word};
use crate::base::time::Flicks;
use crate::task::{DirectTest, DirectTick};

/// What a quiet tick does while a state is the leaf. These are copies: following each task and
/// transition to its node would be the longest part of the tick.
#[derive(Debug)]
pub(in crate::tree) enum FastPath {
    /// The commonest form, with no list to walk.
    Short { turn: Option<Turn>, question: Option<Question> },
    Long {
        /// The tasks that tick every time.
        turns: Box<[Turn]>,
        /// The conditions of the state's `watches`, if each is one direct call.
        questions: Option<Box<[Question]>>,
    },
}

#[derive(Debug, Clone, Copy)]
pub(in crate::tree) struct Turn {
    /// `None` unless its tick is one direct call.
    pub tick: Option<DirectTick>,
    pub task: TaskId,
    pub run: Word,
    pub data: Option<NonZero<Word>>,
}

#[derive(Debug, Clone, Copy)]
pub(in crate::tree) struct Question {
    pub test: DirectTest,
    pub call: CallId,
    pub data: Option<NonZero<Word>>,
}

/// What a state and its ancestors add up to, so that a tick skips what the path does not have.
#[derive(Debug, Clone, Default)]
pub(in crate::tree) struct Along {
    /// The tasks that tick every time, root first, in runs that states share with their parents.
    pub ticking: Arc<[Arc<[TaskId]>]>,
    /// The nearest state, itself included, with transitions that a round looks at.
    pub watcher: Option<StateId>,
    /// A bit for each priority that those transitions have.
    pub priorities: u8,
    /// The shortest `tick_every`.
    pub interval: Option<Flicks>,
    /// How often `tick` transitions and held delays are looked at, if there are any: 0 is every
    /// frame.
    pub watch_interval: Option<Flicks>,
    /// Its own tick rate, or the nearest above it.
    pub tick_every: Flicks,
    /// The deepest final state.
    pub final_state: Option<StateId>,
    pub has_delays: bool,
    pub has_transition_tasks: bool,
    /// Some state has a test, or a selection, that can refuse a jump through it.
    pub is_guarded: bool,
}
