//! A binder in a save. States go by their names, and those without one by their numbers.

use super::{Binder, NO_STATE, State, UNSET};
use crate::base::time::Flicks;
use crate::runtime::Instance;
use crate::serialize::{Report, SavedText};
use crate::{saved_structs, saved_variants};

saved_structs! {
    pub struct SavedState {
        current: StateName,
        previous: StateName,
        pending: StateName,
        timer: StateName,
        timer_due: Flicks,
    }
}

enum StateName {
    Unset,
    NoState,
    State { number: u32, name: Option<SavedText> },
}

saved_variants!(StateName { 0 => Unset, 1 => NoState, 2 => State { number, name } });

impl Instance<'_, Binder> {
    pub fn saved_state(self) -> SavedState {
        let bindings = self.bindings();
        let name = |state: State| match state {
            UNSET => StateName::Unset,
            NO_STATE => StateName::NoState,
            _ => StateName::State { number: state as u32, name: bindings.name(state).cloned() },
        };
        SavedState {
            current: name(self.current.get()),
            previous: name(self.previous.get()),
            pending: name(self.pending.get()),
            timer: name(self.timer_state.get()),
            timer_due: if self.timer_state.get() == UNSET { 0 } else { self.timer_due.get() },
        }
    }

    /// `outcome` says what becomes of a state that is not found.
    fn match_state(self, saved: &StateName, outcome: &str, report: &mut Report) -> Option<State> {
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
        found.map(|state| state as State)
    }

    /// Its clock is set already. It runs no enter and no exit.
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
