//! Moves an instance onto another asset: after a swap, or when its overrides have changed.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::memory::{Memory, Successor};
use super::moves::Cause;
use super::select::Move;
use super::{Machine, Tree, flag};
use crate::runtime::Instance;
use crate::task::Status;
use crate::tree::Reference;
use crate::tree::asset::{Action, Destination, HEADER_WORDS, StateId, TreeAsset};

/// For each state of `old`, the one that it has become. An override's states are new ones, even
/// where their paths are not.
fn survivors(old: &TreeAsset, new: &TreeAsset) -> Vec<Option<StateId>> {
    let ids: BTreeMap<_, _> = new.states.iter().map(|state| state.origin).zip(0..).collect();
    old.states.iter().map(|it| ids.get(&it.origin).copied()).collect()
}

impl Instance<'_, Tree> {
    /// Gives it fresh memory for `reference`, with its header and the host's data carried over.
    pub(super) fn replace_memory(self, reference: &Reference, carry: impl FnOnce(&Machine)) {
        let mut fresh = Memory::default();
        fresh.reset(reference.asset.clone());
        let memory = self.memory.replace(fresh);
        self.machine(|new| {
            let (asset, words) = (&**memory.asset(), memory.words());
            let machine = Machine { asset, words, head: &words[HEADER_WORDS as usize], ..*new };
            machine.extra().borrow_mut().boxed.clear();
            new.begin_afresh(reference.params());
            (0..HEADER_WORDS).for_each(|at| new.word(at).set(machine.word(at).get()));
            new.asset.supplies.iter().for_each(|it| new.word(it.word).set(machine.supplied(it)));
            carry(new);
            new.trace_current_state();
        });
    }

    /// Carries out a restart or a swap, once the tree has stopped.
    pub(super) fn take_successor(self) {
        let successor =
            self.cold().extra.get().and_then(|extra| extra.borrow_mut().successor.take());
        let Some(Successor { reference, starts }) = successor else { return };
        match &reference {
            Some(reference) => self.replace_memory(reference, |new| {
                let extra = &mut *new.extra().borrow_mut();
                (extra.reshaped, extra.forced) = (None, Vec::new());
                new.lower(flag::RESHAPES);
            }),
            None => self.reshape(),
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

    /// Applies new overrides. What they replace is exited, and what takes its place is selected.
    pub(super) fn reshape(self) {
        let reshaped = self.machine(|it| {
            it.lower(flag::RESHAPES);
            it.extra_if_any()?.borrow_mut().reshaped.take()
        });
        let Some(new) = reshaped else { return };
        let old: Arc<TreeAsset> = self.asset();
        let survivors = survivors(&old, &new);
        let cut: Vec<StateId> = self.machine(|it| it.exit_replaced(&survivors));
        self.carry_over(&new, |state| survivors[state as usize].is_some());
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
        cut
    }

    /// Starts what an active state runs in place of what was cut off.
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
            state.children.first().filter(|&&child| self.state(child).face == state.face);
        let Some(&contents) = contents.filter(|_| self.leaf() == Some(id)) else { return };
        let to = self.select(Destination::State(contents), None);
        let failure = self.can_complete(id).then_some(Move::CompleteLink(id, Status::Failed));
        if let Some(to) = to.or(failure) {
            self.explain_default_move("override", &to);
            self.make_move(&to, Cause::default(), None);
        }
    }
}
