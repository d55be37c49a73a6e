//! The calls that a host can make on a binder. Only `reset` runs a callback.

use super::bindings::Bindings;
use super::{Binder, Callbacks, MAX_STATES, NO_STATE, StateNumber, UNSET};
use crate::base::error::{Error, Outcome, Result};
use crate::base::lists::entry;
use crate::base::name::{Name, NameId};
use crate::base::time::{Flicks, flicks};
use crate::runtime::{Instance, Pool, User};
use std::rc::Rc;

fn state_count(count: i32) -> Result<StateNumber> {
    StateNumber::try_from(count.max(0)).map_err(|_| {
        Error::argument(format!("{count} states are too many; a binder has at most {MAX_STATES}"))
    })
}

/// Refuses a number that cannot be a state of any binder. A thread that posts a request cannot look
/// at the binder, so this is all that it can check.
pub fn check_state_number(state: i32) -> Result<()> {
    if !(0..MAX_STATES).contains(&state) {
        return Err(Error::argument(format!("state {state} is out of range for any binder")));
    }
    Ok(())
}

impl Pool<Binder> {
    /// Returns `None` if the world is being destroyed.
    pub fn create_binder(&self, states: i32, user: User) -> Result<Option<Instance<'_, Binder>>> {
        let mut bindings = Bindings::default();
        bindings.count = state_count(states)?;
        self.create_sharing(Rc::new(bindings), user)
    }

    fn create_sharing(
        &self,
        shared: Rc<Bindings>,
        user: User,
    ) -> Result<Option<Instance<'_, Binder>>> {
        Ok(self.create(user)?.inspect(|binder| {
            binder.bindings.replace(Some(shared));
            binder.begin_afresh();
        }))
    }
}

impl<'w> Instance<'w, Binder> {
    /// Creates a fresh binder with the same bindings. Returns `None` if this binder is leaving.
    pub fn clone_binder(self, user: User) -> Result<Option<Self>> {
        if self.is_leaving() {
            return Ok(None);
        }
        self.pool().create_sharing(self.bindings(), user)
    }

    pub(super) fn begin_afresh(self) {
        self.current.set(NO_STATE);
        self.previous.set(UNSET);
        self.timer_state.set(UNSET);
        self.pending.set(self.standing_request());
    }

    /// Returns the request that is pending by default: a new binder enters state 0.
    fn standing_request(self) -> StateNumber {
        if self.previous.get() == UNSET && self.state_count() > 0 { 0 } else { UNSET }
    }

    #[inline]
    fn checked(self, state: i32) -> Result<StateNumber> {
        #[cold]
        fn out_of_range(state: i32, count: i32) -> Error {
            Error::argument(match count {
                0 => format!("state {state} is out of range: the binder has no states"),
                _ => format!("state {state} is out of range: the states are 0 to {}", count - 1),
            })
        }
        if !self.is_valid_state(state) {
            return Err(out_of_range(state, self.state_count()));
        }
        Ok(state as StateNumber)
    }

    /// Exits the current state, and starts again with this many states. The bindings of the states
    /// that remain are kept.
    pub fn reset(self, states: i32) -> Result {
        let count = state_count(states)?;
        if !self.is_leaving() {
            self.cold().set(count);
        }
        Ok(self.stop())
    }

    pub fn bind(self, state: i32, edit: impl FnOnce(&mut Callbacks)) -> Result {
        let state = self.checked(state)?;
        Ok(self.unless_leaving(|| {
            self.edit_bindings(|it| edit(entry(&mut it.callbacks, state as usize)))
        }))
    }

    /// An empty name removes the state's name.
    pub fn set_state_name(self, state: i32, name: &str) -> Result {
        let state = self.checked(state)?;
        let namesake = self.bindings().state_named(NameId::of(name));
        if let Some(other) = namesake.filter(|&other| other != state) {
            return Err(Error::argument(format!("state {other} is already called \"{name}\"")));
        }
        Ok(self.unless_leaving(|| self.edit_bindings(|it| it.set_name(state, name))))
    }

    /// Lets a load find the state under a name that it had before. A state that was saved with no
    /// name had its number as its name.
    pub fn add_former_state_name(self, state: i32, name: &str) -> Result {
        let (state, id) = (self.checked(state)?, NameId::of(name));
        if name.is_empty() {
            return Err(Error::argument("a former name cannot be empty"));
        }
        if let Some(other) = self.bindings().state_formerly_named(id).filter(|&it| it != state) {
            return Err(Error::argument(format!("state {other} was already called \"{name}\"")));
        }
        Ok(self.unless_leaving(|| self.edit_bindings(|it| it.add_former_name(state, id))))
    }

    pub fn state_name(self, state: i32) -> Result<Option<Rc<Name>>> {
        Ok(self.bindings().name(self.checked(state)?).cloned())
    }

    fn ask_for(self, request: StateNumber) -> Outcome {
        self.unless_leaving(|| {
            self.pending.set(request);
            self.wake();
        })
    }

    pub fn request(self, state: i32) -> Result {
        let state = self.checked(state)?;
        Ok(if state == self.current.get() { Outcome::Ignored } else { self.ask_for(state) })
    }

    pub fn request_after(self, state: i32, seconds: f64) -> Result {
        let (state, age) = (self.checked(state)?, flicks(seconds, "seconds")?);
        if self.current.get() == NO_STATE {
            return Ok(Outcome::Ignored);
        }
        Ok(self.unless_leaving(|| {
            self.timer_state.set(state);
            self.timer_due.set(age);
            self.wake();
        }))
    }

    pub fn cancel_request(self) -> Outcome {
        self.ask_for(self.standing_request())
    }

    pub fn restart(self) -> Outcome {
        match self.current.get() {
            NO_STATE => Outcome::Ignored,
            current => self.ask_for(current),
        }
    }

    pub fn exit(self) -> Outcome {
        self.ask_for(NO_STATE)
    }

    /// Returns −1 if the binder is in no state.
    #[inline]
    pub fn state(self) -> i32 {
        self.current.get().into()
    }

    /// Returns −1 if there is no previous state.
    pub fn previous_state(self) -> i32 {
        self.previous.get().max(NO_STATE).into()
    }

    /// Returns the state that the next update changes to. −1 means that the current state exits.
    pub fn pending_state(self) -> Option<i32> {
        Some(self.pending.get()).filter(|&pending| pending != UNSET).map(i32::from)
    }

    #[inline]
    pub fn state_count(self) -> i32 {
        self.bindings().count.into()
    }

    #[inline]
    pub fn is_valid_state(self, state: i32) -> bool {
        (0..self.state_count()).contains(&state)
    }

    pub fn is_current_state(self, state: i32) -> bool {
        state >= 0 && state == self.state()
    }

    #[inline]
    pub fn time_in_state(self) -> Flicks {
        if self.current.get() == NO_STATE { 0 } else { self.clock() }
    }
}
