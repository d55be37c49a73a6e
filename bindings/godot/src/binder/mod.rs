//! The binder node, and the way from the core's callbacks to a script's.

mod callback;
mod node;

pub use callback::OptionalCallable;

use crate::report;
use crate::world::{Host, Member, Roster, Seat};
use callback::Callback;
use godot::prelude::*;
use karakuri_core::host::binder::{Binder, Callbacks, UpdateFn};
use karakuri_core::host::{Error, ErrorKind, Result};
use karakuri_core::host::{Handle, Instance, User};
use node::KarakuriBinder;
use std::cell::RefCell;
use std::rc::Rc;

#[derive(Clone, Copy)]
enum Role {
    Enter,
    Update,
    Exit,
}

impl Role {
    fn name(self) -> &'static str {
        ["on_enter", "on_update", "on_exit"][self as usize]
    }

    fn check(self, callable: &Callable) -> Result<Option<Rc<Callback>>> {
        let parameters: &[&str] = if matches!(self, Self::Update) { &["delta"] } else { &[] };
        Ok(Callback::new(callable, self.name(), parameters)?.map(Rc::new))
    }
}

pub struct LiveBinder {
    seat: Seat,
    /// By state, then by [`Role`]. It reaches only as far as the last state that is bound.
    callbacks: RefCell<Vec<[Option<Rc<Callback>>; 3]>>,
    entered: StringName,
    exited: StringName,
}

impl Member for LiveBinder {
    type Node = KarakuriBinder;
    type Part = Binder;

    fn roster(host: &Host) -> &Roster<Self> {
        &host.binders
    }

    fn seat(&self) -> &Seat {
        &self.seat
    }

    fn create(host: &Host, node: &Gd<KarakuriBinder>) -> Result<Rc<Self>> {
        let instance = host.world.binders.create_binder(0, User::NULL)?;
        Self::enrol(host, node, instance, |seat| Self {
            seat,
            callbacks: RefCell::default(),
            entered: "state_entered".into(),
            exited: "state_exited".into(),
        })
    }

    fn after_restore(self: &Rc<Self>, host: &Host) {
        let Ok(binder) = self.instance(host) else { return };
        // A save may put it in a state that nothing has asked for in this process.
        for state in [Some(binder.state()), binder.pending_state()].into_iter().flatten() {
            _ = listen(binder, state);
        }
    }

    fn silence(&self) {
        drop(self.callbacks.take());
    }
}

impl LiveBinder {
    fn reset(&self, host: &Host, count: i32) -> Result<()> {
        let binder = self.instance(host)?;
        // The last reset left these, because the exit that it owed might have needed them.
        self.callbacks.borrow_mut().truncate(binder.state_count() as usize);
        if binder.is_busy() && binder.state_count() > 0 {
            listen(binder, 0)?;
        }
        binder.reset(count)?;
        // Its exit may have freed it.
        match self.instance(host) {
            Ok(binder) if binder.state_count() > 0 => listen(binder, 0),
            _ => Ok(()),
        }
    }

    fn set_states(&self, host: &Host, names: &[String]) -> Result<()> {
        if self.instance(host)?.is_busy() {
            let message = "it cannot be called from the binder's own callback; use reset there";
            return Err(Error::new(ErrorKind::Reentrant, message));
        }
        self.reset(host, crate::world::narrow(names.len() as i64, "the number of states")?)?;
        let Ok(binder) = self.instance(host) else { return Ok(()) };
        // Old names go first: one may be about to move to another state.
        (0..binder.state_count()).try_for_each(|at| binder.set_state_name(at, "").map(drop))?;
        (0..).zip(names).try_for_each(|(at, name)| binder.set_state_name(at, name).map(drop))
    }

    fn bind(&self, host: &Host, state: i32, changes: &[(Role, &Callable)]) -> Result<()> {
        let binder = self.instance(host)?;
        let checked = changes.iter().map(|&(role, callable)| Ok((role, role.check(callable)?)));
        let checked = checked.collect::<Result<Vec<_>>>()?;
        listen(binder, state)?;
        if !binder.is_leaving() {
            checked.into_iter().for_each(|(role, new)| self.store(binder, state, role, new));
        }
        Ok(())
    }

    fn store(&self, binder: Instance<Binder>, state: i32, role: Role, new: Option<Rc<Callback>>) {
        if matches!(role, Role::Update) {
            // A state without one sleeps.
            let update = new.is_some().then_some(on_update as UpdateFn);
            _ = binder.bind(state, |callbacks| callbacks.update = update);
        }
        let mut callbacks = self.callbacks.borrow_mut();
        if callbacks.len() <= state as usize {
            callbacks.resize_with(state as usize + 1, Default::default);
        }
        let old = std::mem::replace(&mut callbacks[state as usize][role as usize], new);
        // Dropping a lambda can free objects, and so run script.
        drop(callbacks);
        drop(old);
    }

    #[inline]
    fn run(&self, host: &Host, state: i32, role: Role, arguments: &[Variant]) {
        let bound = self.callbacks.borrow().get(state as usize).map(|it| it[role as usize].clone());
        if let Some(Err(why)) = bound.flatten().map(|callback| callback.call(arguments)) {
            self.give_up(host, state, role, why);
        }
    }

    /// Unbinding makes it one error, and not one in every frame.
    #[cold]
    fn give_up(&self, host: &Host, state: i32, role: Role, why: Error) {
        let Ok(binder) = self.instance(host) else { return };
        self.store(binder, state, role, None);
        // A scene is freed in no order that its author chose.
        if !binder.is_being_destroyed() {
            let name = binder.state_name(state).ok().flatten();
            let state = name.map_or(state.to_string(), |name| name.to_string());
            let subject = format!("{} of state {state}", role.name());
            report::refusal::<()>(self.seat.node, &subject, Err(why));
        }
    }
}

/// A state gets these two before it can be entered, bound or not, for the node's signals.
fn listen(binder: Instance<Binder>, state: i32) -> Result<()> {
    let both = |callbacks: &mut Callbacks| {
        callbacks.enter = Some(on_enter);
        callbacks.exit = Some(on_exit);
    };
    binder.bind(state, both).map(drop)
}

#[inline]
fn with_binder(user: User, work: impl FnOnce(&Host, &LiveBinder)) {
    Host::serve(|host| host.binders.of_user(user).map(|binder| work(host, &binder)));
}

extern "C" fn on_enter(user: User, _: Handle, state: i32) {
    with_binder(user, |host, binder| {
        binder.run(host, state, Role::Enter, &[]);
        binder.seat.emit(&binder.entered, &[state.to_variant()]);
    });
}

extern "C" fn on_update(user: User, _: Handle, state: i32, delta: f64) {
    with_binder(user, |host, binder| binder.run(host, state, Role::Update, &[delta.to_variant()]));
}

extern "C" fn on_exit(user: User, _: Handle, state: i32) {
    with_binder(user, |host, binder| {
        binder.run(host, state, Role::Exit, &[]);
        binder.seat.emit(&binder.exited, &[state.to_variant()]);
    });
}
