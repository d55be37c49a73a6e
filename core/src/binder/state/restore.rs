//! Makes a binder what a save says, as far as the binder's present states allow.

use super::Binder;
use super::saved::{SavedState, StateName};
use crate::base::name::NameId;
use crate::binder::{NO_STATE, StateNumber, UNSET};
use crate::runtime::Instance;
use crate::serialize::Report;

impl Instance<'_, Binder> {
    /// Finds the state that a saved one has become. If there is none, `outcome` ends the sentence
    /// in the report; an empty `outcome` reports nothing.
    pub fn match_state(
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
        let bindings = self.bindings();
        let label = name.map_or_else(|| number.to_string(), ToString::to_string);
        let renamed = bindings.state_formerly_named(NameId::of(&label));
        let found = match name {
            Some(name) if bindings.has_names() => bindings.state_named(name.id()).or(renamed),
            _ => renamed.or(number.try_into().ok().filter(|&it| it < bindings.count)),
        };
        match found {
            _ if outcome.is_empty() => {}
            None => report.dropped("state", &label, &format!("does not exist any more, {outcome}")),
            Some(state) if found == renamed => {
                let now =
                    bindings.name(state).map_or_else(|| state.to_string(), ToString::to_string);
                report.renamed("state", &label, &now);
            }
            Some(_) => {}
        }
        found
    }

    /// A state that is found only by its number may be another state now, if the count has changed.
    fn report_changed_count(self, saved: &SavedState, report: &mut Report) {
        let (bindings, count) = (self.bindings(), self.state_count() as u32);
        let Some(saved_count) = saved.state_count.filter(|&it| it != count) else { return };
        let found_by_number = |state: &StateName| match state {
            StateName::State { number, name } if name.is_none() || !bindings.has_names() => {
                let label = name.as_ref().map_or_else(|| number.to_string(), ToString::to_string);
                let is_renamed = bindings.state_formerly_named(NameId::of(&label)).is_some();
                (*number < count && !is_renamed).then_some(label)
            }
            _ => None,
        };
        let states = [&saved.current, &saved.pending, &saved.timer];
        let Some(label) = states.into_iter().find_map(found_by_number) else { return };
        let outcome = format!(
            "was found by its number, and the binder has {count} states where it had {saved_count}; \
             name the states, so that a load finds them by name"
        );
        if count > saved_count {
            report.added("state", &label, &outcome);
        } else {
            report.dropped("state", &label, &outcome);
        }
    }

    /// The caller has already set the binder's clock. This runs no enter and no exit.
    pub fn restore(self, saved: &SavedState, report: &mut Report) {
        self.report_changed_count(saved, report);
        let current = self.match_state(&saved.current, "so the binder begins again", report);
        let pending = self.match_state(&saved.pending, "so its request is dropped", report);
        let timer = self.match_state(&saved.timer, "so its timer is dropped", report);
        let previous = self.match_state(&saved.previous, "", report);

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
            self.timer_due.set(saved.timer_due);
        }
        self.wake();
    }
}
