//! What a host can ask of a tree.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use super::memory::{Gate, Successor};
use super::{DUE, Machine, SEED, Setup, Tree, flag};
use crate::base::error::{Error, Outcome, Result};
use crate::base::name::NameId;
use crate::base::time::{Flicks, NEVER};
use crate::runtime::{Instance, Kind, Link, Pool, User};
use crate::task::{Event, NodeType, Request, Status};
use crate::tree::asset::{Action, Supply, TreeAsset};
use crate::tree::overrides::{Reference, unknown};
use crate::value::{Object, Payload, Tag, Value};

/// For `max_moves` and `max_events`.
const LARGEST_LIMIT: u32 = 1 << 16;

impl Setup {
    /// `None` if it is all defaults, which costs an instance nothing.
    pub fn share(self) -> Result<Option<Rc<Self>>> {
        for (name, limit) in [("max_moves", self.max_moves), ("max_events", self.max_events)] {
            if !(1..=LARGEST_LIMIT).contains(&limit) {
                return Err(Error::argument(format!(
                    "{name} is {limit}; it must be 1 to {LARGEST_LIMIT}"
                )));
            }
        }
        let hooks = &self.hooks;
        let has_hooks = hooks.status_changed.is_some()
            || hooks.state_changed.is_some()
            || hooks.before_transition.is_some()
            || hooks.schedule.is_some()
            || hooks.overrides_set.is_some()
            || hooks.describe.is_some();
        let is_plain = !has_hooks
            && !self.is_to_end
            && (self.max_moves, self.max_events) == (Self::MOVES, Self::EVENTS);
        Ok((!is_plain).then(|| Rc::new(self)))
    }
}

impl Pool<Tree> {
    /// A tree that has not started. `None` if the world is closing.
    pub fn create_tree(
        &self,
        reference: Reference,
        setup: Option<&Rc<Setup>>,
        user: User,
    ) -> Result<Option<Instance<'_, Tree>>> {
        Ok(self.create(user)?.inspect(|tree| {
            let (asset, params) = reference.into_parts();
            tree.memory.borrow_mut().reset(asset);
            tree.machine(|it| {
                it.begin_afresh(&params);
                if let Some(setup) = setup {
                    tree.cold().setup.replace(Some(setup.clone()));
                    it.raise(flag::SETUP);
                }
            });
        }))
    }
}

impl Machine<'_> {
    /// Completes memory that was just reset.
    pub(super) fn begin_afresh(&self, params: &Payload) {
        self.set_time(DUE, NEVER);
        if !self.asset.boxed.is_empty() {
            self.extra().borrow_mut().boxed.clone_from(&self.asset.boxed);
        }
        for field in params.iter() {
            if let Some(id) = self.asset.find_variable(true, field.name) {
                self.write(&self.asset.variable(id).slot, field.value.clone());
            }
        }
    }

    /// It is running, or about to start.
    fn runs(&self) -> bool {
        self.status() == Status::Running || self.has(flag::STARTS)
    }

    fn missing_supply(&self) -> Option<&Supply> {
        self.asset.supplies.iter().find(|it| it.required && self.word(it.word).get() == 0)
    }
}

fn lacking(supply: &Supply) -> Error {
    let what = if supply.is_context { "context" } else { "external data" };
    Error::argument(format!("it needs the {what} \"{}\"; set that first", supply.name))
}

impl Instance<'_, Tree> {
    /// Runs no callback, and then delivers what the work has logged or announced.
    fn change(self, work: impl FnOnce(&Machine<'_>) -> Result) -> Result {
        let result = if self.is_leaving() { Ok(Outcome::Ignored) } else { self.machine(work) };
        self.runtime().finish_call();
        result
    }

    /// From one of its own callbacks, the start is made by its next update, in place of a tick.
    pub fn start(self, seed: u64) -> Result {
        if self.is_leaving() || self.status() == Status::Running {
            return Ok(Outcome::Ignored);
        }
        if !self.is_busy() && self.machine(|it| it.has(flag::RESHAPES)) {
            self.reshape();
        }
        self.machine(|it| it.missing_supply().map_or(Ok(()), |supply| Err(lacking(supply))))?;
        let is_busy = self.is_busy();
        self.run(|| {
            self.machine(|it| {
                it.word(SEED).set(seed);
                if is_busy {
                    it.raise(flag::STARTS);
                    it.announce_plan();
                } else {
                    it.start();
                }
            });
        });
        Ok(Outcome::Done)
    }

    /// Now, or once its outermost callback has returned.
    pub fn stop_tree(self) -> Outcome {
        let runs = self.machine(|it| it.runs());
        if runs { self.stop() } else { Outcome::Ignored }
    }

    /// Stops it, gives its variables their first values, and starts it with the same seed.
    pub fn restart(self) -> Result {
        self.machine(|it| it.missing_supply().map_or(Ok(()), |supply| Err(lacking(supply))))?;
        self.succeed(Successor { reference: None, starts: true })
    }

    /// Stops it, and makes it an instance of another asset, which starts if this one was running.
    pub fn swap(self, reference: Reference) -> Result {
        let starts = self.machine(|it| it.runs());
        if starts {
            self.check_supplies_for(&reference.asset)?;
        }
        self.succeed(Successor { reference: Some(reference), starts })
    }

    pub(super) fn check_supplies_for(self, asset: &TreeAsset) -> Result<()> {
        self.machine(|it| {
            let missing =
                asset.supplies.iter().find(|need| need.required && it.supplied(need) == 0);
            missing.map_or(Ok(()), |supply| Err(lacking(supply)))
        })
    }

    fn succeed(self, successor: Successor) -> Result {
        if self.is_leaving() {
            return Ok(Outcome::Ignored);
        }
        self.machine(|it| it.extra().borrow_mut().successor = Some(successor));
        let (is_busy, key) = (self.is_busy(), self.key());
        self.runtime().call(|| {
            self.stop();
            // An exit may have destroyed it.
            if let Some(this) = self.pool().get(key).ok().filter(|it| !is_busy && !it.is_leaving())
            {
                this.run(|| this.machine(|it| it.has(flag::STARTS).then(|| it.start())));
            }
        });
        Ok(Outcome::Done)
    }

    /// Has the links with this tag, or one below it, lead to `reference`, or with `None` where their
    /// file says. In a running tree the next update applies it: a link that is active starts anew.
    pub fn set_override(self, tag: Tag, reference: Option<Reference>) -> Result {
        if self.is_leaving() {
            return Ok(Outcome::Ignored);
        }
        let before = self.next_asset();
        let after = before.overridden(tag, reference)?;
        if Arc::ptr_eq(&before, &after) {
            return Ok(Outcome::Ignored);
        }
        let is_running = self.machine(|it| it.runs());
        if is_running {
            self.check_supplies_for(&after)?;
        }
        self.reshape_later(after);
        self.wake();
        if !is_running && !self.is_busy() {
            self.reshape();
        }
        let setup = self.cold().setup.get();
        self.run(|| {
            setup.as_ref().and_then(|it| it.hooks.overrides_set.as_ref()).map(|hook| hook(self))
        });
        Ok(Outcome::Done)
    }

    pub(super) fn reshape_later(self, asset: Arc<TreeAsset>) {
        self.machine(|it| {
            it.extra().borrow_mut().reshaped = Some(asset);
            it.raise(flag::RESHAPES);
            it.wake();
        });
    }

    /// Has the step that `update` makes stop after the tasks.
    pub(crate) fn tasks_only(self, update: impl FnOnce() -> Result) -> Result {
        let tasks_only = &self.pool().common.tasks_only;
        tasks_only.set(Some(self.id()));
        let result = update();
        tasks_only.set(None);
        result
    }

    /// The second half of a split tick. If the first found nothing to do and the tree has been woken
    /// since, this is the whole tick.
    pub fn update_transitions(self) -> Result {
        if !self.accepts_update(0)? || self.is_paused() {
            return Ok(Outcome::Ignored);
        }
        Ok(self.run(|| {
            self.machine(|it| {
                let is_whole = it.has(flag::SKIPPED) && !it.has(flag::RESHAPES) && it.is_due();
                let outcome = if it.has(flag::TICKING | flag::SKIPPED) {
                    Outcome::Done
                } else {
                    Outcome::Ignored
                };
                it.lower(flag::SKIPPED);
                if is_whole {
                    it.tick()
                } else {
                    it.finish_split_tick()
                }
                self.wake();
                outcome
            })
        }))
    }

    pub fn send(self, event: Event, keep: Flicks) -> Result {
        self.change(|it| it.send(event, keep))
    }

    /// Whether [`Self::send`] would find room.
    pub fn expect_room(self, event: &Event) -> Result<()> {
        self.machine(|it| it.expect_room(event))
    }

    pub fn request(self, request: Request<'_>) -> Result {
        self.change(|it| it.request(None, request))
    }

    /// Finishes the run that a token names, if it still goes on.
    pub fn finish_run(self, serial: u64, success: bool) -> Result {
        self.change(|_| Ok(self.deliver_finish(serial, success)))
    }

    /// As [`Self::send`], from mail or another part. This and the next four run nothing of the host's.
    pub fn deliver(self, event: Event, keep: Flicks) {
        self.machine(|it| it.send_or_warn(event, keep));
    }

    pub fn deliver_request(self, request: Request<'_>) {
        if let Err(error) = self.machine(|it| it.request(None, request)) {
            let message = format_args!("{self}: a posted request was dropped: {error}");
            self.runtime().log.warn("posted transition", NameId::of(request.target).0, message);
        }
    }

    pub fn deliver_finish(self, serial: u64, success: bool) -> Outcome {
        self.finish_tasks(|it, task| {
            (it.run_of(task).serial() == serial).then_some(Status::of(success))
        })
    }

    /// Writes an output of the run that has this serial, if it still goes on.
    pub fn deliver_output(self, serial: u64, index: usize, value: &Value) {
        self.finish_tasks(|it, task| {
            if it.run_of(task).serial() == serial {
                it.write(&task.outputs[index], value.clone());
                it.wake_unless_seen();
            }
            None
        });
    }

    /// Finishes each running task for which `result` gives a status, by its type and its data.
    pub fn deliver_results(
        self,
        mut result: impl FnMut(&NodeType, &[Cell<u64>]) -> Option<Status>,
    ) {
        self.finish_tasks(|it, task| result(&task.node, it.data(&task.data)));
    }

    fn finish_tasks(
        self,
        mut result: impl FnMut(&Machine<'_>, &crate::tree::asset::Task) -> Option<Status>,
    ) -> Outcome {
        self.machine(|it| {
            let mut outcome = Outcome::Ignored;
            let states = it.running_regions().flat_map(|region| region.path());
            for id in states.flat_map(|&state| it.state(state).tasks.clone()) {
                let task = it.asset.task(id);
                if matches!(task.action, Action::Call)
                    && it.run_of(task).is_running()
                    && let Some(status) = result(it, task)
                {
                    outcome = it.finish_task(id, status);
                    it.wake_unless_seen();
                }
            }
            outcome
        })
    }

    /// `delegate` is written `node.delegate`.
    pub fn broadcast(self, delegate: &str) -> Result {
        self.run(|| {
            self.machine(|it| {
                let mut known = it.asset.delegates.iter().map(|name| name.as_str());
                if !known.clone().any(|name| name == delegate) {
                    return Err(unknown("delegate", delegate, &mut known));
                }
                it.broadcast(NameId::of(delegate))
            })
        })
    }

    pub fn set_variable(self, is_parameter: bool, name: &str, value: Value) -> Result {
        self.change(|it| {
            let id = it.asset.variable_called(is_parameter, name)?;
            it.assign(id, it.asset.variable(id).admit(value)?);
            Ok(Outcome::Done)
        })
    }

    pub fn set_context(self, name: &str, object: Object) -> Result {
        self.change(|it| it.supply(true, name, object.0))
    }

    pub fn set_external(self, name: &str, address: usize) -> Result {
        self.change(|it| it.supply(false, name, address as u64))
    }

    /// Forces a state's enter condition, or that of its transition at this place in the file.
    pub fn force_condition(self, path: &str, transition: Option<u32>, to: Option<bool>) -> Result {
        self.change(|it| {
            let id = it.asset.state_called(path)?;
            let own = (id..it.state(id).end).take_while(|&at| it.state(at).face == id);
            let gate = own.map(|at| (at, it.state(at))).find_map(|(at, state)| match transition {
                None => state.enter_if.is_some().then_some(Gate::Enter(at)),
                Some(position) => state.transitions.clone().find_map(|at| {
                    let found = it.asset.transition(at);
                    (found.position == position && found.condition.is_some())
                        .then_some(Gate::Transition(at))
                }),
            });
            let gate =
                gate.ok_or_else(|| Error::argument(format!("{path:?} has no such condition")))?;
            let forced = &mut it.extra().borrow_mut().forced;
            forced.retain(|other| other.0 != gate);
            forced.extend(to.map(|to| (gate, to)));
            self.pool().common.has_forced.set(true);
            it.wake();
            Ok(Outcome::Done)
        })
    }

    /// Gives its tasks an instance of another part to drive, or with `None` takes it away.
    pub fn attach(self, kind: Kind, name: NameId, link: Option<Link>) -> Outcome {
        self.unless_leaving(|| {
            self.machine(|it| {
                let attached = &mut it.extra().borrow_mut().attached;
                attached.retain(|other| (other.0, other.1) != (kind, name));
                attached.extend(link.map(|link| (kind, name, link)));
            });
            self.trace_current_state();
        })
    }
}

impl Machine<'_> {
    fn supply(&self, is_context: bool, name: &str, word: u64) -> Result {
        let supplies = || self.asset.supplies.iter().filter(|it| it.is_context == is_context);
        let Some(supply) = supplies().find(|it| it.name.as_str() == name) else {
            let what = if is_context { "context" } else { "external data" };
            return Err(unknown(what, name, supplies().map(|it| it.name.as_str())));
        };
        if word == 0 && supply.required && self.runs() {
            return Err(Error::argument(format!("a running tree cannot do without \"{name}\"")));
        }
        self.word(supply.word).set(word);
        self.wake();
        Ok(Outcome::Done)
    }

    /// What this instance has been given for a supply of any asset, or 0.
    pub(super) fn supplied(&self, need: &Supply) -> u64 {
        let mut own = self.asset.supplies.iter();
        let found = own.find(|it| it.is_context == need.is_context && it.name == need.name);
        found.map_or(0, |supply| self.word(supply.word).get())
    }
}
