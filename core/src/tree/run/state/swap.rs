//! Moves an instance onto another asset, after a swap or when the instance's overrides have
//! changed.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::names::{ConditionName, TransitionName};
use super::saved::{Purpose, SavedState};
use super::{AfterLoad, Memory, PendingRestart, Tree};
use crate::runtime::Instance;
use crate::serialize::Report;
use crate::task::Status;
use crate::tree::asset::{Action, Destination, HEADER_WORDS, StateId, TreeAsset};
use crate::tree::matching::StateName;
use crate::tree::overrides::{Overridden, Overrides, Reference};
use crate::tree::run::moves::Cause;
use crate::tree::run::select::Move;
use crate::tree::run::{Machine, flag, region_flag};

/// Returns, for each state of `old`, the same state in `new`. The states of a changed override have
/// no counterpart, even where their paths stay the same.
fn survivors(old: &TreeAsset, new: &TreeAsset, stale: &[bool]) -> Vec<Option<StateId>> {
    let ids: BTreeMap<_, _> = new.states.iter().map(|state| state.identity).zip(0..).collect();
    let states = old.states.iter().zip(stale);
    states.map(|(it, is_stale)| ids.get(&it.identity).copied().filter(|_| !is_stale)).collect()
}

impl Instance<'_, Tree> {
    /// Gives the tree fresh memory for `reference`, keeps the header and the host's data, and then
    /// calls `fill`.
    pub(super) fn replace_memory(self, reference: &Reference, fill: impl FnOnce(&Machine)) {
        let mut fresh = Memory::default();
        fresh.reset(reference.asset.clone());
        let memory = self.memory.replace(fresh);
        self.machine(|new| {
            let (asset, words) = (&**memory.asset(), memory.words());
            let machine = Machine { asset, words, head: &words[HEADER_WORDS as usize], ..*new };
            machine.extra().borrow_mut().boxed.clear();
            new.initialize(reference.params());
            (0..HEADER_WORDS).for_each(|at| new.word(at).set(machine.word(at).get()));
            new.asset
                .supplies
                .iter()
                .for_each(|it| new.word(it.word).set(machine.host_data_for(it)));
            fill(new);
            new.trace_current_state();
        });
    }

    /// Carries out a restart or a swap, once the tree has stopped.
    pub(in crate::tree::run) fn finish_restart(self) {
        let restart = self.cold().extra.get().and_then(|extra| extra.borrow_mut().restart.take());
        let Some(PendingRestart { reference, starts }) = restart else { return };
        match &reference {
            Some(reference) => self.replace_memory(reference, |new| {
                let extra = &mut *new.extra().borrow_mut();
                (extra.overrides, extra.pending, extra.forced) = Default::default();
                new.lower(flag::OVERRIDES_PENDING);
            }),
            None => self.apply_overrides(),
        }
        self.machine(|it| {
            let variables = it.asset.variables.iter().filter(|variable| !variable.is_parameter);
            variables.for_each(|variable| it.write(&variable.slot, variable.initial.clone()));
            if starts {
                it.raise(flag::STARTS);
                it.announce_plan();
            }
        });
    }

    /// Applies new overrides. The replaced states are exited, and their replacements are selected.
    pub(in crate::tree::run) fn apply_overrides(self) {
        let pending = self.machine(|it| {
            it.lower(flag::OVERRIDES_PENDING);
            it.extra_if_any()?.borrow_mut().pending.take()
        });
        let Some(Overridden { asset: new, overrides }) = pending else { return };
        let old: Arc<TreeAsset> = self.asset();
        let stale = self.machine(|it| it.states_with_other_values(&overrides));
        let survivors = survivors(&old, &new, &stale);
        let cut: Vec<StateId> = self.machine(|it| it.exit_replaced(&survivors));
        let mut saved_state = self.machine(|it| SavedState::capture(it, Purpose::Reload));
        saved_state.retain(|name| {
            old.match_state(name).is_some_and(|id| survivors[id as usize].is_some())
        });
        self.replace_memory(&Reference::to(new), |it| {
            it.extra().borrow_mut().overrides = overrides;
            it.restore_contents(&saved_state, &mut AfterLoad::default(), &mut Report::default());
            it.running_regions().for_each(|region| region.mark_region(region_flag::POLLING, true));
        });
        self.machine(|it| {
            for state in cut.into_iter().filter_map(|state| survivors[state as usize]) {
                if it.is_active(state) && !self.is_leaving() {
                    it.in_region(it.state(state).region).resume(state);
                }
            }
            it.replan();
        });
    }
}

impl Machine<'_> {
    /// Returns, for each state, whether `next` gives other values to an override above the state.
    pub(super) fn states_with_other_values(&self, next: &Overrides) -> Vec<bool> {
        let applied =
            self.extra_if_any().map(|it| it.borrow().overrides.clone()).unwrap_or_default();
        self.asset.states_under(|tag| applied.values_differ(next, tag))
    }

    /// Returns the states whose links or parallel trees were cut off.
    fn exit_replaced(&self, survivors: &[Option<StateId>]) -> Vec<StateId> {
        let mut cut = Vec::new();
        for region in self.running_regions() {
            let (leaf, path, cause) = (region.leaf(), region.path(), Cause::ending(&region));
            match path.iter().position(|&id| survivors[id as usize].is_none()) {
                Some(0) => {
                    region.end(Status::Stopped, &cause);
                    cut.extend(region.layout().task.map(|task| self.asset.task(task).state));
                }
                Some(kept) => {
                    region.while_moving(|| region.exit_down_to(kept, &cause));
                    region.note_change(leaf, region.leaf());
                    cut.push(path[kept - 1]);
                }
                None => {}
            }
        }
        cut.dedup();
        cut
    }

    /// Starts the parallel trees and the link of an active state, after an override has ended the
    /// old ones.
    fn resume(&self, id: StateId) {
        let state = self.state(id);
        for task in state.tasks.clone().map(|id| self.asset.task(id)) {
            if let Action::Parallel(region) = task.action
                && self.run_of(task).is_running()
                && self.in_region(region).leaf().is_none()
            {
                self.in_region(region).start_region();
            }
        }
        let contents =
            state.children.first().filter(|&&child| self.state(child).canonical == state.canonical);
        let Some(&contents) = contents.filter(|_| self.leaf() == Some(id)) else { return };
        let to = self.select(Destination::State(contents), None);
        let failure = self.can_complete(id).then_some(Move::CompleteLink(
            id,
            Status::Failed,
            Default::default(),
        ));
        if let Some(to) = to.or(failure) {
            self.explain_default_move("override", &to);
            self.make_move(&to, None, Cause::default(), None);
        }
    }
}

impl SavedState {
    /// Forgets all other states, so that new states with the same paths inherit nothing.
    fn retain(&mut self, keeps: impl Fn(&StateName) -> bool) {
        self.cooldowns.retain(|it| keeps(&it.0));
        self.history.retain(&keeps);
        self.conditions.retain(|it| keeps(&it.state));
        self.events.retain(|it| keeps(&it.root));
        self.events.iter_mut().for_each(|event| event.takers.retain(|it| keeps(&it.owner)));
        self.requests
            .retain(|it| [&it.root].into_iter().chain(&it.source).chain(it.to.state()).all(&keeps));
        self.forced.retain(|(condition_id, _)| match condition_id {
            ConditionName::Enter(owner)
            | ConditionName::Transition(TransitionName { owner, .. }) => keeps(owner),
        });
    }
}
