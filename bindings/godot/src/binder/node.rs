//! `KarakuriBinder`, as scripts and the editor see it.

use super::{LiveBinder, OptionalCallable, Role, listen};
use crate::world::{Member, UpdateMode, narrow, node_class};
use godot::prelude::*;
use karakuri_core::host::Instance;
use karakuri_core::host::binder::Binder;
use karakuri_core::host::seconds;
use karakuri_core::host::{Error, Outcome, Result};

/// A small state machine: each state of your enum has an enter, an update and an exit callback.
///
/// Give it your enum with `set_states`, `bind` the callbacks, and call `update` every frame or
/// choose an automatic `update_mode`. It begins in state 0.
///
/// Every enter gets exactly one exit, also when the node is freed. Moving it to another parent
/// keeps its state. A callback may call anything.
#[derive(GodotClass)]
#[class(base = Node, init, tool)]
pub struct KarakuriBinder {
    /// Who updates it. The automatic modes follow the scene tree's pause and `Engine.time_scale`.
    #[export(enum = (Physics = 0, Idle = 1, Manual = 2))]
    #[var(set)]
    #[init(val = UpdateMode::Manual as i64)]
    update_mode: i64,
    /// Scales the time that it gets, for slow motion and hit stop.
    #[export(range = (0.0, 4.0, 0.01, or_greater))]
    #[var(set)]
    #[init(val = 1.0)]
    time_scale: f64,
    base: Base<Node>,
}

node_class!(KarakuriBinder, LiveBinder);

#[godot_api]
impl KarakuriBinder {
    /// Stands for the state when there is none.
    #[constant]
    const NO_STATE: i64 = -1;

    /// Follows the state's enter callback.
    #[signal]
    fn state_entered(state: i64);

    /// Follows the state's exit callback.
    #[signal]
    fn state_exited(state: i64);

    /// A snapshot or a save has set its state, with no exit and no enter. Make the scene follow.
    #[signal]
    fn restored();

    /// As `reset`, with the states of an enum and their names: `binder.set_states(State)`.
    #[func(gd_self)]
    fn set_states(this: Gd<Self>, states: AnyDictionary) {
        LiveBinder::call(&this, "set_states", |host, it| it.set_states(host, &names_of(&states)?));
    }

    /// Exits the current state, and begins again with the states 0 to `count` - 1. Their bindings
    /// are kept, and state 0 is pending.
    #[func(gd_self)]
    fn reset(this: Gd<Self>, count: i64) {
        LiveBinder::call(&this, "reset", |host, it| it.reset(host, narrow(count, "count")?));
    }

    /// Sets all three callbacks of a state: `on_enter()`, `on_update(delta: float)` and
    /// `on_exit()`. `Callable()` stands for none.
    #[func(gd_self)]
    fn bind(
        this: Gd<Self>,
        state: i64,
        on_enter: Callable,
        #[opt(default = &OptionalCallable(Callable::invalid()))] on_update: OptionalCallable,
        #[opt(default = &OptionalCallable(Callable::invalid()))] on_exit: OptionalCallable,
    ) {
        let all =
            [(Role::Enter, &on_enter), (Role::Update, &on_update.0), (Role::Exit, &on_exit.0)];
        bind(&this, "bind", state, &all);
    }

    /// Sets a state's enter callback, and leaves its others.
    #[func(gd_self)]
    fn bind_enter(this: Gd<Self>, state: i64, on_enter: Callable) {
        bind(&this, "bind_enter", state, &[(Role::Enter, &on_enter)]);
    }

    /// Sets a state's update callback, and leaves its others.
    #[func(gd_self)]
    fn bind_update(this: Gd<Self>, state: i64, on_update: Callable) {
        bind(&this, "bind_update", state, &[(Role::Update, &on_update)]);
    }

    /// Sets a state's exit callback, and leaves its others.
    #[func(gd_self)]
    fn bind_exit(this: Gd<Self>, state: i64, on_exit: Callable) {
        bind(&this, "bind_exit", state, &[(Role::Exit, &on_exit)]);
    }

    /// Makes the pending change, if there is one, and then runs the current state's update.
    #[func(gd_self)]
    fn update(this: Gd<Self>, delta: f64) {
        LiveBinder::call(&this, "update", |host, it| {
            host.world.update_one(it.instance(host)?, delta)
        });
    }

    /// Asks for a change at the next update. The last request wins. Returns `false`, and changes
    /// nothing, if that state is the current one.
    #[func(gd_self)]
    fn request(this: Gd<Self>, state: i64) -> bool {
        ask(&this, "request", state, |binder, state| binder.request(state))
    }

    /// Becomes a request once the current state is `seconds` old. A new call replaces it, and
    /// leaving the state cancels it. Returns `false` if there is no current state.
    #[func(gd_self)]
    fn request_after(this: Gd<Self>, state: i64, seconds: f64) -> bool {
        ask(&this, "request_after", state, |binder, state| binder.request_after(state, seconds))
    }

    /// Drops the pending request.
    #[func(gd_self)]
    fn cancel_request(this: Gd<Self>) {
        with(&this, "cancel_request", |binder| binder.cancel_request());
    }

    /// Asks the next update to exit the current state and enter it again.
    #[func(gd_self)]
    fn restart(this: Gd<Self>) {
        with(&this, "restart", |binder| binder.restart());
    }

    /// Asks the next update to exit the current state and enter no other.
    #[func(gd_self)]
    fn exit(this: Gd<Self>) {
        with(&this, "exit", |binder| binder.exit());
    }

    /// The current state, or `NO_STATE`.
    #[func(gd_self)]
    fn get_state(this: Gd<Self>) -> i32 {
        with(&this, "get_state", |binder| binder.state()).unwrap_or(-1)
    }

    /// The state before the current one, or `NO_STATE`.
    #[func(gd_self)]
    fn get_previous_state(this: Gd<Self>) -> i32 {
        with(&this, "get_previous_state", |binder| binder.previous_state()).unwrap_or(-1)
    }

    /// Whether the next update changes the state, or exits it.
    #[func(gd_self)]
    fn has_request(this: Gd<Self>) -> bool {
        with(&this, "has_request", |binder| binder.pending_state()).flatten().is_some()
    }

    /// The state that the next update enters, or `NO_STATE`.
    #[func(gd_self)]
    fn get_pending_state(this: Gd<Self>) -> i32 {
        with(&this, "get_pending_state", |binder| binder.pending_state()).flatten().unwrap_or(-1)
    }

    /// The states are 0 to one less than this.
    #[func(gd_self)]
    fn get_state_count(this: Gd<Self>) -> i32 {
        with(&this, "get_state_count", |binder| binder.state_count()).unwrap_or(0)
    }

    /// The name that the state has in the enum given to `set_states`.
    #[func(gd_self)]
    fn get_state_name(this: Gd<Self>, state: i64) -> GString {
        let name = LiveBinder::call(&this, "get_state_name", |host, it| {
            it.instance(host)?.state_name(narrow(state, "state")?)
        });
        name.flatten().map_or_else(GString::new, |name| name.as_str().into())
    }

    /// In seconds. It is 0 inside enter, and inside update it includes that update's `delta`.
    #[func(gd_self)]
    fn get_time_in_state(this: Gd<Self>) -> f64 {
        with(&this, "get_time_in_state", |binder| seconds(binder.time_in_state())).unwrap_or(0.0)
    }

    #[func]
    fn set_update_mode(&mut self, mode: i64) {
        self.change_mode(mode);
    }

    #[func]
    fn set_time_scale(&mut self, scale: f64) {
        self.change_time_scale(scale);
    }

    fn problems(&self) -> Vec<String> {
        Vec::new()
    }
}

#[inline]
fn with<R>(
    node: &Gd<KarakuriBinder>,
    method: &str,
    work: impl FnOnce(Instance<Binder>) -> R,
) -> Option<R> {
    LiveBinder::call(node, method, |host, it| it.instance(host).map(work))
}

fn bind(node: &Gd<KarakuriBinder>, method: &str, state: i64, changes: &[(Role, &Callable)]) {
    LiveBinder::call(node, method, |host, it| it.bind(host, narrow(state, "state")?, changes));
}

fn ask(
    node: &Gd<KarakuriBinder>,
    method: &str,
    state: i64,
    request: impl FnOnce(Instance<Binder>, i32) -> Result,
) -> bool {
    let outcome = LiveBinder::call(node, method, |host, it| {
        let (binder, state) = (it.instance(host)?, narrow(state, "state")?);
        listen(binder, state)?;
        request(binder, state)
    });
    outcome == Some(Outcome::Done)
}

/// An enum's names, in the order of their values.
fn names_of(states: &AnyDictionary) -> Result<Vec<String>> {
    let mut names = vec![None; states.len()];
    for (name, value) in states.iter_shared() {
        let slot = value.try_to::<u32>().ok().and_then(|at| names.get_mut(at as usize));
        match slot {
            Some(slot @ None) => *slot = Some(name.to_string()),
            _ => {
                let last = states.len() - 1;
                return Err(Error::argument(format!(
                    "{name} is {value}; the states must be the numbers 0 to {last}, each once"
                )));
            }
        }
    }
    Ok(names.into_iter().flatten().collect())
}
