//! When a state completes, and which transition handles the completion.

use super::actions::Actions;
use super::evaluate::EventScope;
use super::moves::Cause;
use super::rounds::{RoundResult, Rounds};
use super::select::Move;
use super::{Machine, flag, region_flag};
use crate::task::{Priority, Status};
use crate::tree::asset::{Destination, Role, State, StateId, TransitionId, Trigger};
use crate::tree::file::Select;

/// The low bits of a state's completion word hold the status, or 0 while the state has not
/// completed.
pub const STATUS: u64 = 7;
pub const HANDLED: u64 = 1 << 3;
/// The bits from here up hold the transition whose timer the completion waits for, plus one.
pub const AWAITED: u32 = 32;

impl Machine<'_> {
    /// Completes each state whose counted tasks have finished. A task that finishes later cannot
    /// change the result.
    pub(super) fn latch_completions(&self) {
        if !self.region_has(region_flag::COMPLETING) {
            return;
        }
        for &id in self.path() {
            if self.can_complete(id)
                && let Some(status) = self.outcome(self.state(id))
            {
                self.complete(id, status);
            }
        }
    }

    /// A failure completes the state at once, and beats a success.
    fn outcome(&self, state: &State) -> Option<Status> {
        let (mut any, mut all) = (false, true);
        for task in state.tasks.clone().map(|id| self.asset.task(id)) {
            if task.enabled && task.flags.counts_for_completion {
                match self.run_of(task).status() {
                    Status::Failed => return Some(Status::Failed),
                    Status::Succeeded => any = true,
                    _ => all = false,
                }
            }
        }
        (any && (all || !state.completes_on_all)).then_some(Status::Succeeded)
    }

    /// A state completes at most once between its enter and its exit.
    #[inline]
    pub(super) fn can_complete(&self, id: StateId) -> bool {
        self.state(id).completion.is_some_and(|at| self.is_active(id) && self.word(at).get() == 0)
    }

    pub(super) fn complete(&self, id: StateId, status: Status) {
        self.state(id).completion.inspect(|&at| self.word(at).set(status as u64));
        if let Some(mut record) = self.tree.trace("completed") {
            record.text("state", self.state(id).label()).text("status", status.as_str());
        }
    }

    /// Returns 0 for a state that has not completed, or cannot complete.
    pub(super) fn completion_word(&self, id: StateId) -> u64 {
        self.state(id).completion.map_or(0, |at| self.word(at).get())
    }

    fn unhandled(&self, id: StateId) -> Option<Status> {
        let word = self.word(self.state(id).completion?).get();
        (word != 0 && word & HANDLED == 0).then(|| Status::ALL[(word & STATUS) as usize])
    }

    /// Ends the region if a counted global task has finished. Returns whether the region has ended.
    #[inline(always)]
    pub(super) fn end_with_global_tasks(&self) -> bool {
        if self.region_has(region_flag::COMPLETING) {
            self.latch_completions();
            let top = self.layout().top;
            if self.state(top).role == Role::Globals
                && let Some(status) = self.unhandled(top)
            {
                self.make_move(&Move::end(status), None, Cause::default(), None);
            }
        }
        self.leaf().is_none()
    }

    /// Completions are looked at only below the deepest final state.
    fn first_open_depth(&self) -> usize {
        let held = self.leaf().and_then(|leaf| self.state(leaf).summary.final_state);
        held.map_or(0, |held| self.state(held).depth() + 1)
    }

    /// Returns the unhandled completion that is nearest the root.
    pub(super) fn unhandled_completion(&self) -> Option<(StateId, Status)> {
        let mut open = self.path()[self.first_open_depth()..].iter();
        open.find_map(|&id| Some((id, self.unhandled(id)?)))
    }

    /// Goes upward from the completed state, and takes the first transition that matches.
    pub(super) fn handle_completion(&self, rounds: &mut Rounds) -> RoundResult {
        let Some((completed, mut status)) = self.unhandled_completion() else {
            self.mark_region(region_flag::COMPLETING, false);
            return RoundResult::Nothing;
        };
        let (state, open) = (self.state(completed), self.first_open_depth());
        let Some(word) = state.completion.map(|at| self.word(at)) else {
            return RoundResult::Nothing;
        };
        word.update(|word| word | HANDLED);
        let mut go = |to: Move, by: Option<TransitionId>, status: Status| {
            let priority = by.map_or(Priority::Normal, |id| self.asset.transition(id).priority);
            if rounds.completed.len() == rounds.completed.inline_size() {
                rounds.completed.remove(0);
            }
            rounds.completed.push(completed);
            self.make_move(&to, by, Cause { priority, ..Cause::default() }, Some(status));
            RoundResult::Moved
        };
        for state in state.lineage[open..].iter().rev().map(|&id| self.state(id)) {
            if let Some((id, to)) = self.matching_transition(state, status) {
                let transition = self.asset.transition(id);
                match (to, transition.delay) {
                    (Some(to), None) => {
                        self.explain_move(id, &to);
                        return go(to, Some(id), status);
                    }
                    (_, Some(delay)) => {
                        word.update(|word| word | (u64::from(id) + 1) << AWAITED);
                        self.start_timer(id, delay, None, Some(status));
                    }
                    (None, None) => {
                        self.trace_transition("handled", id);
                        self.act(Actions::of(id), None);
                    }
                }
                return RoundResult::Stayed;
            }
            let Some(parent) = state.parent.map(|id| self.state(id)) else { break };
            parent.history.inspect(|&at| self.word(at).set(0));
            if let (Select::Sequence, Status::Succeeded, Some(next)) =
                (parent.select, status, state.next)
            {
                match self.select(Destination::State(next), None) {
                    Some(to) => {
                        self.explain_default_move("sequence", &to);
                        return go(to, None, status);
                    }
                    None => status = Status::Failed,
                }
            }
        }
        if open > 0 || self.tree.is_leaving() {
            return RoundResult::Stayed;
        }
        let to = self.select(Destination::Again(self.layout().root), None).unwrap_or_else(|| {
            self.warn_of_empty_selection();
            Move::end(Status::Failed)
        });
        self.explain_default_move("unhandled", &to);
        if self.has(flag::SETUP) && matches!(to, Move::Enter(_)) {
            self.warn_if_it_was_to_end(state, status);
        }
        go(to, None, status)
    }

    #[inline(never)]
    fn warn_if_it_was_to_end(&self, completed: &State, status: Status) {
        if self.region == 0 && self.setup().is_some_and(|setup| setup.is_to_end) {
            let (state, status) = (completed.label(), status.as_str());
            let message = format_args!(
                "no transition takes \"{status}\" after {state}, so the ability begins again and \
                 never ends; add one to \"@{status}\", or to \"@root\" if you mean that"
            );
            self.warn_at("endless ability", 0, &completed.place, message);
        }
    }

    /// Returns the first transition of the state that handles the completion, and its move unless
    /// the target is `@none`.
    fn matching_transition(
        &self,
        state: &State,
        status: Status,
    ) -> Option<(TransitionId, Option<Move>)> {
        let wanted = if status == Status::Succeeded { Trigger::Succeeded } else { Trigger::Failed };
        state.transitions.clone().find_map(|id| {
            let transition = self.asset.transition(id);
            let matches = transition.trigger == wanted || transition.trigger == Trigger::Completed;
            (matches && self.condition_holds(id, EventScope::of(transition.owner))).then_some(())?;
            match transition.destination {
                Destination::Stay => Some((id, None)),
                _ => Some((id, Some(self.select_for(id, None)?))),
            }
        })
    }

    /// Detaches the completions that waited for this timer. With `reopen`, those completions count
    /// as unhandled again.
    pub(super) fn release_completions(&self, id: TransitionId, reopen: bool) {
        for word in self.path().iter().filter_map(|&state| self.state(state).completion) {
            let word = self.word(word);
            if word.get() >> AWAITED == u64::from(id) + 1 {
                word.update(|word| word & if reopen { STATUS } else { STATUS | HANDLED });
                self.mark_region(region_flag::COMPLETING, true);
                self.raise(flag::REPLAN);
            }
        }
    }
}
