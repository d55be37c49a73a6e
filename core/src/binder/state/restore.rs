//! Makes a binder what a save says, as far as the binder's present states allow.

use super::Binder;
use super::saved::{SavedState, StateName};
use crate::binder::{NO_STATE, StateNumber, UNSET};
use crate::runtime::Instance;
use crate::serialize::Report;

impl Instance<'_, Binder> {
    /// Finds the state that a saved one has become. If there is none, `outcome` ends the sentence
    /// in the report; an empty `outcome` reports nothing.
    fn match_state(
        self,
        saved: &StateName,
        outcome: &str,
        report: &mut Report,
    ) -> Option<StateNumber> {
        let (number, name) = match saved {
            StateName::Unset => return Some(UNSET),
            StateName::NoState => return Some(NO_STATE),
            StateName::State { number, name } => (*number, name.as_ref()),
        };
        let names = &self.bindings().names;
        let found = match name.filter(|_| names.iter().any(Option::is_some)) {
            Some(name) => names.iter().position(|it| it.as_ref() == Some(name)),
            None => Some(number as usize).filter(|&it| it < self.state_count() as usize),
        };
        if found.is_none() && !outcome.is_empty() {
            let name = name.map_or_else(|| number.to_string(), ToString::to_string);
            report.dropped("state", &name, &format!("does not exist any more, {outcome}"));
        }
        found.map(|state| state as StateNumber)
    }

    /// The caller has already set the binder's clock. This runs no enter and no exit.
    pub fn restore(self, saved_state: &SavedState, report: &mut Report) {
        let current = self.match_state(&saved_state.current, "so the binder begins again", report);
        let pending = self.match_state(&saved_state.pending, "so its request is dropped", report);
        let timer = self.match_state(&saved_state.timer, "so its timer is dropped", report);
        let previous = self.match_state(&saved_state.previous, "", report);

        let (bindings, state) = (self.bindings(), current.unwrap_or(NO_STATE).max(NO_STATE));
        self.move_between_lists(bindings.group, self.current.get(), state);
        self.on_update.set(bindings.callbacks(state).update);
        self.begin_afresh();
        let has_begun = current.is_some() && previous != Some(UNSET);
        if has_begun || state != NO_STATE {
            self.current.set(state);
            self.previous.set(previous.unwrap_or(NO_STATE).max(NO_STATE));
            self.pending.set(UNSET);
        }
        if let Some(pending) = pending.filter(|&it| it != UNSET) {
            self.pending.set(pending);
        }
        if let Some(timer @ 0..) = timer.filter(|_| state != NO_STATE) {
            self.timer_state.set(timer);
            self.timer_due.set(saved_state.timer_due);
        }
        self.wake();
    }
}
