//! Works out, for each state, what a tick or a selection would otherwise have to search for.

use std::num::NonZero;
use std::ops::Range;
use std::sync::Arc;

use crate::base::time::Flicks;
use crate::tree::asset::{
    Action, Along, Call, Destination, FastPath, Question, State, StateId, Task, TaskId, Transition,
    TransitionId, Trigger, Turn, Word,
};
use crate::tree::file::Select;

pub fn summarize(states: &mut [State], tasks: &[Task], transitions: &[Transition], calls: &[Call]) {
    for id in 0..states.len() {
        let above = states[id].parent.map(|parent| states[parent as usize].along.clone());
        let along =
            add_up(above.unwrap_or_default(), id as StateId, &states[id], tasks, transitions);
        states[id].along = along;
        states[id].watches = watches(&states[id].along, states, transitions);
        states[id].fast_path = fast_path(&states[id], tasks, transitions, calls);
    }
    for id in (0..states.len()).rev() {
        let state = &states[id];
        states[id].sure_leaf = match (state.select, state.children.first()) {
            _ if state.has_tests() => None,
            (Select::None | Select::Transitions, _) => None,
            (Select::Enter, _) | (_, None) => Some(id as StateId),
            (Select::InOrder | Select::Sequence, Some(&first)) => {
                states.get(first as usize).and_then(|first| first.sure_leaf)
            }
            _ => None,
        };
    }
}

fn add_up(
    mut along: Along,
    id: StateId,
    state: &State,
    tasks: &[Task],
    transitions: &[Transition],
) -> Along {
    let shorter =
        |so_far: Option<Flicks>, interval| Some(so_far.map_or(interval, |it| it.min(interval)));
    if state.tick_every > 0 {
        along.tick_every = state.tick_every;
        along.interval = shorter(along.interval, state.tick_every);
    }
    let own = || state.tasks.clone().filter(|&task| tasks[task as usize].enabled);
    let ticking: Arc<[_]> = own().filter(|&task| tasks[task as usize].ticks_every_time()).collect();
    if !ticking.is_empty() {
        along.ticking = along.ticking.iter().cloned().chain([ticking]).collect();
    }
    along.has_transition_tasks |=
        own().any(|task| tasks[task as usize].flags.triggers_transitions.is_some());
    for transition in state.transitions.clone().map(|at| &transitions[at as usize]) {
        if !transition.trigger.is_completion() || transition.delay.is_some() {
            along.watcher = Some(id);
            along.priorities |= 1 << transition.priority as u8;
        }
        if transition.trigger == Trigger::Tick || transition.delay.is_some_and(|it| it.holds) {
            along.watch_interval = shorter(along.watch_interval, along.tick_every);
        }
        along.has_delays |= transition.delay.is_some();
    }
    if state.is_final {
        along.final_state = Some(id);
    }
    along.is_guarded |=
        state.has_tests() || matches!(state.select, Select::None | Select::Transitions);
    along
}

fn fast_path(
    state: &State,
    tasks: &[Task],
    transitions: &[Transition],
    calls: &[Call],
) -> Option<FastPath> {
    /// Each state has a list of its own, so they must stay short.
    const MOST: usize = 8;
    let first_word = |data: &Range<Word>| NonZero::new(data.start).filter(|_| !data.is_empty());
    let turn = |&id: &TaskId| {
        let task = &tasks[id as usize];
        let refreshes = task.has_bindings && task.flags.refreshes_on_tick;
        let is_plain = matches!(task.action, Action::Call) && !refreshes;
        let tick = task.node.code.direct().and_then(|it| it.tick).filter(|_| is_plain);
        Turn { tick, task: id, run: task.word, data: first_word(&task.data) }
    };
    let question = |&id: &TransitionId| {
        let (id, call) = transitions[id as usize].condition.as_ref()?.as_question(calls)?;
        Some(Question {
            test: call.node.code.direct()?.test?,
            call: id,
            data: first_word(&call.data),
        })
    };
    let ticking = state.along.ticking.iter().flat_map(|run| run.iter());
    let turns: Box<[Turn]> = ticking.take(MOST + 1).map(turn).collect();
    let questions: Option<Box<[Question]>> =
        state.watches.as_ref().and_then(|ids| ids.iter().map(question).collect());
    match (&*turns, questions.as_deref()) {
        ([] | [_], Some(questions @ ([] | [_]))) => Some(FastPath::Short {
            turn: turns.first().copied(),
            question: questions.first().copied(),
        }),
        _ => (turns.len() <= MOST).then_some(FastPath::Long { turns, questions }),
    }
}

fn watches(
    along: &Along,
    states: &[State],
    transitions: &[Transition],
) -> Option<Box<[TransitionId]>> {
    /// Each state has a list of its own, so they must stay short.
    const MOST: usize = 32;
    let (state, transition) = (|id: StateId| &states[id as usize], |id| &transitions[id as usize]);
    let watchers =
        std::iter::successors(along.watcher, |&id| state(state(id).parent?).along.watcher);
    let mut ids: Vec<_> =
        watchers.flat_map(|id| state(id).transitions.clone()).take(MOST + 1).collect();
    if ids.len() > MOST || along.has_delays || along.has_transition_tasks {
        return None;
    }
    ids.retain(|&id| transition(id).trigger == Trigger::Tick);
    ids.sort_by_key(|&id| std::cmp::Reverse(transition(id).priority));
    let blocks = ids.iter().any(|&id| transition(id).destination == Destination::Stay);
    (!blocks).then(|| ids.into())
}
