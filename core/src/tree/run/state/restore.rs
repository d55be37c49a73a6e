//! Gives a saved state to an instance, as far as the instance's asset allows. No callback runs
//! here.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::after_load::AfterLoad;
use super::saved::{
    SavedActiveState, SavedCondition, SavedRegion, SavedRequest, SavedState, SavedTask, SavedTimer,
};
use super::{QueuedEvent, QueuedRequest, Tree};
use crate::base::error::Result;
use crate::runtime::Instance;
use crate::serialize::{Report, SavedText};
use crate::task::{Port, Run, Status};
use crate::tree::Reference;
use crate::tree::asset::{Action, RegionId, Role, Slot, StateId, Task, TaskId, TreeAsset};
use crate::tree::file::Select;
use crate::tree::matching::StateName;
use crate::tree::run::completion::{AWAITED, HANDLED};
use crate::tree::run::{FLAGS, Machine, RANDOM, SEED, flag, region_flag};
use crate::value::Value;

/// How many entries a queue may hold for each event that may wait. A running tree stays below this.
const MAX_COPIES: usize = 4;

impl Instance<'_, Tree> {
    /// Returns the asset with all the overrides that the host has set, applied or not.
    pub(in crate::tree::run) fn next_asset(self) -> Arc<TreeAsset> {
        let pending = self.machine(|it| it.extra_if_any()?.borrow().pending_asset.clone());
        pending.unwrap_or_else(|| self.asset())
    }

    /// Refuses a saved state if the host has not given the data that a running tree needs. Nothing
    /// else refuses one.
    pub fn expect_supplies(self, saved_state: &SavedState) -> Result<()> {
        if saved_state.status == Status::Running || saved_state.is_about_to_start {
            self.check_host_data_for(&self.next_asset())
        } else {
            Ok(())
        }
    }

    /// The tree's clock must be set already. The tasks that the tree ran before get no exit.
    pub fn restore<'p>(self, saved_state: &'p SavedState, report: &mut Report) -> AfterLoad<'p> {
        self.restore_on(&self.next_asset(), saved_state, AfterLoad::default(), report)
    }

    /// Destroys the tree without running any exit.
    pub fn discard(self) {
        self.machine(|it| {
            it.each_member_key(|key| self.quit_members(key));
            it.running_regions().for_each(|region| region.set_leaf(None));
            it.lower(flag::STATUS);
        });
        self.destroy();
    }

    pub(super) fn restore_on<'p>(
        self,
        asset: &Arc<TreeAsset>,
        saved_state: &'p SavedState,
        mut after_load: AfterLoad<'p>,
        report: &mut Report,
    ) -> AfterLoad<'p> {
        self.machine(|it| it.each_member_key(|key| self.quit_members(key)));
        self.replace_memory(&Reference::to(asset.clone()), |it| {
            it.restore_header(saved_state);
            it.restore_contents(saved_state, &mut after_load, report);
            it.each_member_key(|key| self.join_members(key));
        });
        after_load.is_patched |= saved_state.asset.0 != asset.index().digests.whole;
        after_load
    }
}

impl Machine<'_> {
    fn each_member_key(&self, visit: impl FnMut(u64)) {
        let active = self.running_regions().flat_map(|region| region.path());
        let canonical = active.filter(|&&id| self.state(id).canonical == id);
        canonical.map(|&id| self.state(id).path.id().0).for_each(visit);
    }

    /// Whether a running tree needs this region: the region is the tree's own, or a running task
    /// owns it.
    pub(super) fn is_wanted(&self, region: u32) -> bool {
        let task = self.asset.regions[region as usize].task.map(|id| self.asset.task(id));
        task.map_or(region == 0, |it| self.is_active(it.state) && self.run_of(it).is_running())
    }

    fn restore_header(&self, saved_state: &SavedState) {
        let is_running = saved_state.status == Status::Running;
        let flags = [
            (flag::WOKEN, saved_state.is_woken && is_running),
            (flag::STARTS, saved_state.is_about_to_start && !is_running),
            (flag::TICKING, saved_state.has_ticked_tasks && is_running),
            (flag::SKIPPED, saved_state.has_skipped_tasks),
        ];
        let kept = flag::EXTRA | flag::SETUP | flag::ANNOUNCED;
        self.word(FLAGS).update(|word| word & kept | saved_state.status as u64);
        flags.into_iter().filter(|it| it.1).for_each(|it| self.raise(it.0));
        self.word(SEED).set(saved_state.seed);
        self.word(RANDOM).set(saved_state.random.0);
        self.extra().borrow_mut().pending_asset = None;
    }

    /// Restores everything but the header, into fresh memory.
    pub(super) fn restore_contents<'p>(
        &self,
        saved_state: &'p SavedState,
        after_load: &mut AfterLoad<'p>,
        report: &mut Report,
    ) {
        self.extra().borrow_mut().remembered.clear();
        self.extra().borrow_mut().listeners.clear();
        self.restore_variables(true, &saved_state.parameters, report);
        self.restore_variables(false, &saved_state.variables, report);
        self.restore_persistent_words(saved_state, after_load);
        let is_running = saved_state.status == Status::Running;
        if is_running {
            Restorer { saved_state, after_load, report }.regions(self);
        }
        self.restore_queues(saved_state, |region| is_running && self.is_wanted(region), report);
    }

    /// `runs` says whether a region goes on.
    fn restore_queues(
        &self,
        saved_state: &SavedState,
        runs: impl Fn(RegionId) -> bool,
        report: &mut Report,
    ) {
        let (asset, capacity) = (self.asset, self.capacity());
        let region = |root| asset.match_region(root).filter(|&region| runs(region));
        let max_events = capacity * (MAX_COPIES + asset.delegates.len()) * asset.regions.len();
        if saved_state.events.len() > max_events || saved_state.requests.len() > capacity {
            report.dropped("event", "", "and others have no room in the tree's queue");
        }
        let events = saved_state.events.iter().take(max_events).filter_map(|saved| {
            Some(QueuedEvent {
                region: region(&saved.root)?,
                event: saved.event.clone(),
                delegate: saved.delegate,
                phase: saved.phase,
                expires: saved.expires.map(|due| due.0),
                takers: saved.takers.iter().filter_map(|it| asset.match_transition(it)).collect(),
                is_used: saved.is_used,
            })
        });
        let requests = saved_state.requests.iter().take(capacity).filter_map(|saved| {
            let region = region(&saved.root)?;
            let to = asset.match_destination(region, &saved.to);
            if to.is_none() {
                let path = saved.to.state().map_or("", |it| it.path.as_str());
                report.dropped("request", path, "has no target any more");
            }
            let source = match &saved.source {
                Some(source) => Some(asset.match_state(source)?),
                None => None,
            };
            let SavedRequest { priority, is_for_this_tick, outlasts_tick, .. } = *saved;
            Some(QueuedRequest {
                region,
                source,
                to: to?,
                priority,
                is_for_this_tick,
                outlasts_tick,
            })
        });
        let forced = saved_state
            .forced
            .iter()
            .filter_map(|(name, to)| Some((asset.match_condition(name)?, *to)));
        let (events, requests): (Vec<_>, Vec<_>) = (events.collect(), requests.collect());
        if !events.is_empty() || !requests.is_empty() {
            self.raise(flag::QUEUED);
        }
        let extra = &mut *self.extra().borrow_mut();
        (extra.events, extra.requests, extra.forced) = (events, requests, forced.collect());
    }

    fn restore_variables(
        &self,
        are_parameters: bool,
        saved: &[(SavedText, Option<Value>)],
        report: &mut Report,
    ) {
        let (asset, subject) = (self.asset, if are_parameters { "parameter" } else { "variable" });
        // Values whose names are still in use go first, so that a former name cannot take their
        // variables.
        let is_in_use = |name: &SavedText| asset.find_variable(are_parameters, name.id()).is_some();
        let (in_use, others): (Vec<_>, Vec<_>) = saved.iter().partition(|it| is_in_use(&it.0));
        let mut filled = BTreeSet::new();
        for (name, value) in in_use.into_iter().chain(others) {
            let found =
                asset.match_variable(are_parameters, name.id()).filter(|&id| filled.insert(id));
            let Some(variable) = found.map(|id| asset.variable(id)) else {
                report.dropped(subject, name.as_str(), "does not exist any more");
                continue;
            };
            report.renamed(subject, name.as_str(), variable.name.as_str());
            match value.clone().map(|value| variable.slot.ty.admit(value)) {
                Some(Some(value)) => self.write(&variable.slot, value),
                Some(None) => {
                    let outcome = format!("is now {}, and has its first value", variable.slot.ty);
                    report.dropped(subject, name.as_str(), &outcome);
                }
                None => {}
            }
        }
        for (id, variable) in (0..).zip(&asset.variables) {
            if variable.is_parameter == are_parameters && !filled.contains(&id) {
                report.added(subject, variable.name.as_str(), "is new, and has its first value");
            }
        }
    }

    fn restore_persistent_words<'p>(
        &self,
        saved_state: &'p SavedState,
        after_load: &mut AfterLoad<'p>,
    ) {
        let state = |name| self.asset.match_state(name);
        for (name, over) in &saved_state.cooldowns {
            if let Some(cooldown) = state(name).and_then(|id| self.state(id).cooldown) {
                self.set_time(cooldown.word, over.0.min(self.now.saturating_add(cooldown.length)));
            }
        }
        for child in saved_state.history.iter().filter_map(state) {
            if let Some(history) = self.state(child).parent.and_then(|id| self.state(id).history) {
                self.word(history).set(u64::from(child) + 1);
            }
        }
        let key =
            |it: &SavedCondition| Some((self.asset.match_state(&it.state)?, it.node.id(), it.nth));
        let saved: BTreeMap<_, _> =
            saved_state.conditions.iter().filter_map(|it| Some((key(it)?, &it.data))).collect();
        for (at, (call, nth)) in self.asset.numbered_calls().enumerate() {
            if let Some(&data) = saved.get(&(call.state, call.node.name.id(), nth))
                && !data.copy_to(&call.node, self.data(&call.data))
            {
                after_load.condition_data.insert(at, data);
            }
        }
    }
}

impl TreeAsset {
    /// Returns the state of this name, if that state can be active in `region`.
    pub(super) fn match_active(&self, region: u32, name: &StateName) -> Option<StateId> {
        let is_entered =
            |&id: &StateId| !matches!(self.state(id).select, Select::None | Select::Transitions);
        self.match_state(name).filter(|&id| {
            self.state(id).region == region && self.state(id).lineage.iter().all(is_entered)
        })
    }
}

struct Restorer<'a, 'p> {
    saved_state: &'p SavedState,
    after_load: &'a mut AfterLoad<'p>,
    report: &'a mut Report,
}

impl<'p> Restorer<'_, 'p> {
    /// A parallel tree is numbered after the region that runs it, so its task is restored before it
    /// is.
    fn regions(&mut self, it: &Machine) {
        let all = self.saved_state.regions.iter().rev();
        let paths: BTreeMap<_, _> =
            all.filter_map(|path| Some((it.asset.match_region(&path.root)?, path))).collect();
        for (&region, path) in paths.iter().filter(|(region, _)| it.is_wanted(**region)) {
            self.region(&it.in_region(region), path);
        }
    }

    fn region(&mut self, it: &Machine, path: &'p SavedRegion) {
        let found =
            path.states.iter().map(|active| it.asset.match_active(it.region, &active.state));
        let found: Vec<_> = found.zip(&path.states).collect();
        let leaf = found.iter().rev().find_map(|(id, _)| *id);
        let lineage = leaf.map_or(&[][..], |leaf| &it.state(leaf).lineage);
        for (id, active) in found.iter().filter(|(_, active)| active.state.is_written()) {
            let name = active.state.path.as_str();
            match id.filter(|id| lineage.contains(id)) {
                Some(id) => self.report.renamed("state", name, it.state(id).path.as_str()),
                None => self.report.dropped("state", name, "cannot be active any more"),
            }
        }
        it.set_leaf(leaf);
        it.set_time(it.layout().last_tick_word(), path.last_tick.min(it.now));
        it.mark_region(region_flag::COMPLETING, path.may_have_completed);
        it.mark_region(region_flag::POLLING, path.is_polling);
        it.mark_region(region_flag::TICKED, path.has_ticked && it.region != 0);
        let saved_for = |id| found.iter().find(|it| it.0 == Some(id)).map(|it| it.1);
        for &id in lineage {
            match saved_for(id) {
                Some(active) => self.state(it, id, active),
                None => {
                    it.set_time(it.state(id).entered, it.now);
                    if it.state(id).role == Role::Written {
                        self.report.added(
                            "state",
                            it.state(id).label(),
                            "is new above an active one",
                        );
                    }
                }
            }
        }
        // A completion may wait for the timer of a state above, so the completions are restored
        // last.
        for (id, active) in lineage.iter().filter_map(|&id| Some((id, saved_for(id)?))) {
            it.restore_completion(id, active);
        }
    }

    fn state(&mut self, it: &Machine, id: StateId, active: &'p SavedActiveState) {
        let state = it.state(id);
        it.set_time(state.entered, active.entered.min(it.now));
        active.event.iter().for_each(|event| it.remember(id, None, event.clone()));
        let caching = it.asset.caching_nodes(id).map(|name| name.id());
        if !state.caching.is_empty() && caching.eq(active.caching.iter().map(|name| name.id())) {
            it.word(state.cached).set(state.caching.len() as u64);
        }
        for timer in &active.timers {
            if it.restore_timer(id, timer).is_none() {
                let outcome = "does not exist any more, and its timer is dropped";
                self.report.dropped("transition", timer.transition.to.as_str(), outcome);
            }
        }
        // Tasks that are written the same are matched first, and then tasks of the same name.
        let mut left: Vec<&SavedTask> = active.tasks.iter().collect();
        for by_digest in [true, false] {
            for id in state.tasks.clone() {
                let (task, digest) =
                    (it.asset.task(id), it.asset.index().digests.tasks[id as usize]);
                let is_same = |saved: &&SavedTask| {
                    (saved.name.id(), saved.node.id()) == (task.name.id(), task.node.name.id())
                        && (!by_digest || saved.digest.0 == digest)
                };
                if task.enabled
                    && it.run_of(task) == Run::NONE
                    && let Some(at) = left.iter().position(is_same)
                {
                    let saved = left.remove(at);
                    it.restore_task(id, task, saved);
                    self.after_load.tasks.insert(id, saved);
                }
            }
        }
        for saved in left {
            self.report.dropped("task", saved.name.as_str(), "does not exist any more");
        }
    }
}

impl Machine<'_> {
    fn restore_timer(&self, owner: StateId, timer: &SavedTimer) -> Option<()> {
        let id = self.asset.match_transition(&timer.transition)?;
        let transition = Some(self.asset.transition(id)).filter(|it| it.owner == owner)?;
        let delay = transition.delay.filter(|delay| self.time(delay.word) == 0)?;
        self.set_time(delay.word, timer.due.0.saturating_add(delay.length - timer.delay).max(1));
        if transition.trigger.is_completion() {
            self.word(delay.word + 1).set(Status::of(timer.completion == Status::Succeeded) as u64);
        }
        timer.event.iter().for_each(|event| self.remember(owner, Some(id), event.clone()));
        Some(())
    }

    /// A completion whose timer is gone is looked at again.
    fn restore_completion(&self, id: StateId, active: &SavedActiveState) {
        let Some(at) = self.state(id).completion.filter(|_| active.completion.is_finished()) else {
            return;
        };
        let is_running = |id: &u32| self.timers().any(|(timer, _)| timer == *id);
        let awaited =
            active.awaited.as_ref().map(|it| self.asset.match_transition(it).filter(is_running));
        let handling = match awaited {
            Some(Some(timer)) => HANDLED | (u64::from(timer) + 1) << AWAITED,
            None if active.is_handled => HANDLED,
            _ => 0,
        };
        self.word(at).set(active.completion as u64 | handling);
        if matches!(awaited, Some(None)) {
            self.mark_region(region_flag::COMPLETING, true);
        }
    }

    fn restore_task(&self, id: TaskId, task: &Task, saved: &SavedTask) {
        let serials = &self.tree.pool().common.serials;
        let serial = saved.serial.unwrap_or_else(|| {
            serials.update(|serial| serial + 1);
            serials.get()
        });
        let status = if saved.status.is_finished() { saved.status } else { Status::Running };
        self.word(task.word).set(Run::begin(serial).with(status).0);
        self.set_time(task.next_tick_word(), saved.next_tick.0);
        if task.keeps_last_tick() {
            self.set_time(task.last_tick_word(), saved.last_tick.min(self.now));
        }
        let fill = |saved: &[(SavedText, Value)], (port, slot): (&Port, &Slot)| {
            let value = saved.iter().find(|it| it.0.id() == port.name.id());
            let value = value.and_then(|it| slot.ty.admit(it.1.clone()));
            self.write(slot, value.unwrap_or_else(|| port.initial()));
        };
        task.bound_inputs().for_each(|place| fill(&saved.inputs, place));
        task.node.outputs.iter().zip(&task.outputs).for_each(|place| fill(&saved.outputs, place));
        for delegate in self.asset.delegates.iter().filter(|_| matches!(task.action, Action::Call))
        {
            self.listen(id, delegate.id(), saved.delegates_heard.contains(&delegate.id()));
        }
        saved.data.copy_to(&task.node, self.data(&task.data));
    }
}
