//! Takes a tree's portrait.

use super::super::completion::{AWAITED, HANDLED, STATUS};
use super::super::evaluate::Scope;
use super::super::{Machine, RANDOM, SEED, Tree, flag, region_flag};
use super::*;
use crate::runtime::Instance;
use crate::serialize::text;
use crate::task::{Port, Run};
use crate::tree::asset::{Slot, StateId, TaskId};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// Nodes may write their own data.
    Save,
    /// Data is copied as it is, and tokens go on working.
    Reload,
}

impl Instance<'_, Tree> {
    /// For a save. It may call the host, and so belongs inside [`Instance::run`].
    pub fn saved_state(self) -> SavedState {
        self.machine(|it| it.saved_state(Purpose::Save))
    }

    /// Whether one of its tasks has this serial.
    pub fn has_run(self, serial: u64) -> bool {
        self.machine(|it| {
            let states = it.running_regions().flat_map(|region| region.path());
            let mut tasks = states.flat_map(|&state| it.state(state).tasks.clone());
            tasks.any(|id| it.run_of(it.asset.task(id)).serial() == serial)
        })
    }
}

impl Machine<'_> {
    pub(super) fn saved_state(&self, purpose: Purpose) -> SavedState {
        let (asset, all_states) = (self.asset, 0..self.asset.states.len() as StateId);
        let cooldown = |id| {
            let over = self.time(self.state(id).cooldown?.word);
            (over > self.now).then(|| (asset.name_of(id), Due(over)))
        };
        let remembered = |id| (self.word(self.state(id).history?).get() as StateId).checked_sub(1);
        let (events, requests, forced) = self.save_mail();
        SavedState {
            asset: NameId(asset.index().digests.whole),
            status: self.status(),
            seed: self.word(SEED).get(),
            random: Random(self.word(RANDOM).get()),
            is_woken: self.has(flag::WOKEN),
            is_about_to_start: self.has(flag::STARTS),
            has_ticked_tasks: self.has(flag::TICKING),
            has_skipped_tasks: self.has(flag::SKIPPED),
            parameters: self.save_variables(true),
            variables: self.save_variables(false),
            paths: self.running_regions().map(|region| region.save_path(purpose)).collect(),
            cooldowns: all_states.clone().filter_map(cooldown).collect(),
            history: all_states.filter_map(remembered).map(|id| asset.name_of(id)).collect(),
            conditions: self.save_conditions(purpose),
            events,
            requests,
            forced: Unsaved(forced),
        }
    }

    /// A parameter that has its file's value follows the file, so that tuning reaches running trees
    /// and saved games. So does such a variable, until the tree first starts.
    fn save_variables(&self, of_parameters: bool) -> Vec<(SavedText, Option<Value>)> {
        let may_follow = of_parameters || self.status() == Status::Unset;
        let all = self.asset.variables.iter().filter(|it| it.is_parameter == of_parameters);
        all.map(|variable| {
            let value = Some(self.read(&variable.slot));
            (
                text(variable.name.as_str()),
                value.filter(|it| !may_follow || *it != variable.initial),
            )
        })
        .collect()
    }

    fn save_path(&self, purpose: Purpose) -> Path {
        Path {
            root: self.asset.name_of(self.layout().root),
            last_tick: self.time(self.layout().word + 1),
            may_have_completed: self.region_has(region_flag::COMPLETING),
            is_watching: self.region_has(region_flag::WATCHING),
            has_had_its_turn: self.region_has(region_flag::SPENT),
            stays: self.path().iter().map(|&id| self.save_active_state(id, purpose)).collect(),
        }
    }

    fn save_active_state(&self, id: StateId, purpose: Purpose) -> Stay {
        let (asset, state) = (self.asset, self.state(id));
        let completion = state.completion.map_or(0, |at| self.word(at).get());
        let timers = self.timers().filter(|&(timer, _)| asset.transition(timer).owner == id);
        let timers = timers.map(|(timer, delay)| Timer {
            transition: asset.name_of_transition(timer),
            delay: delay.length,
            due: Due(self.time(delay.word)),
            completion: match asset.transition(timer).trigger.is_completion() {
                true => Status::ALL[self.word(delay.word + 1).get() as usize],
                false => Status::Unset,
            },
            event: self.timer_event(timer),
        });
        let caching = state.caching.iter().map(|&call| &asset.calls[call as usize].node.name);
        let entered = state.tasks.clone().filter(|&id| self.run_of(asset.task(id)) != Run::NONE);
        Stay {
            state: asset.name_of(id),
            entered: self.time(state.entered),
            event: self.with_event(&Scope::of(id), |event| event.cloned()),
            completion: Status::ALL[(completion & STATUS) as usize],
            is_handled: completion & HANDLED != 0,
            awaited: ((completion >> AWAITED) as u32)
                .checked_sub(1)
                .map(|id| asset.name_of_transition(id)),
            caching: caching.map(|name| text(name.as_str())).collect(),
            tasks: entered.map(|id| self.save_task(id, purpose)).collect(),
            timers: timers.collect(),
        }
    }

    fn save_task(&self, id: TaskId, purpose: Purpose) -> SavedTask {
        let task = self.asset.task(id);
        let named = |(port, slot): (&Port, &Slot)| (text(port.name.as_str()), self.read(slot));
        let data = match purpose {
            Purpose::Save if !self.tree.is_leaving() => {
                self.call_task(id, task, None, |_, invocation| Data::written(invocation))
            }
            _ => Data::plain(&task.node, self.data(&task.data)),
        };
        let extra = self.extra_if_any().map(|extra| extra.borrow());
        let listeners = extra.iter().flat_map(|extra| &extra.listeners);
        SavedTask {
            name: text(task.name.as_str()),
            node: text(task.node.name.as_str()),
            digest: NameId(self.asset.index().digests.tasks[id as usize]),
            status: self.run_of(task).status(),
            serial: Unsaved(Some(self.run_of(task).serial())),
            next_tick: Due(self.time(task.word + 1)),
            last_tick: if task.keeps_last_tick() { self.time(task.word + 2) } else { 0 },
            inputs: task.bound_inputs().map(named).collect(),
            outputs: task.node.outputs.iter().zip(&task.outputs).map(named).collect(),
            delegates_heard: listeners.filter(|it| it.0 == id).map(|it| it.1).collect(),
            data,
        }
    }

    fn save_conditions(&self, purpose: Purpose) -> Vec<Condition> {
        let portrayed = self.asset.numbered_calls().filter_map(|(call, nth)| {
            let data = match purpose {
                Purpose::Save if !self.tree.is_leaving() => {
                    let given = (&[][..], &Scope::of(call.state));
                    self.call_node(call, given, (true, None), |_, invocation| {
                        Data::written(invocation)
                    })
                }
                _ => Data::plain(&call.node, self.data(&call.data)),
            };
            let (state, node) = (self.asset.name_of(call.state), text(call.node.name.as_str()));
            (!data.is_blank()).then_some(Condition { state, node, nth, data })
        });
        portrayed.collect()
    }
}
