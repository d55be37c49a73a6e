//! Start, tick and end, and a tree's part in the world's update.

use super::crowd::Common;
use super::memory::Cold;
use super::moves::Cause;
use super::select::Move;
use super::{DUE, FLAGS, Machine, RANDOM, SEED, Tree, flag, region_flag};
use crate::base::prefetch::prefetch_lines;
use crate::base::time::Flicks;
use crate::runtime::{Instance, Kind, Part, Plan, StateHasher};
use crate::task::Status;
use crate::tree::asset::Destination;

/// What the next update must see to before it ticks.
const LEFT_OVER: u64 = flag::TICKING | flag::RESHAPES | flag::STARTS | flag::SKIPPED;

impl Part for Tree {
    const KIND: Kind = Kind::new(&(1, "tree"));
    type Cold = Cold;
    type Common = Common;

    fn copy_common(common: &Common, _: &Common) {
        common.forget_changes();
    }

    fn begin_update(common: &Common) {
        common.tickets.stock_up();
        common.forget_changes();
    }

    #[inline(always)]
    fn prefetch(this: Instance<'_, Self>) {
        let words = this.memory.borrow().words().as_ptr();
        prefetch_lines(words, 3);
    }

    fn step(this: Instance<'_, Self>, _: Flicks) {
        let tasks_only = this.pool().common.tasks_only.take() == Some(this.id());
        if this.machine(|it| it.has(LEFT_OVER)) && !this.catch_up() {
            return;
        }
        this.machine(|it| match (it.is_due(), tasks_only) {
            (true, false) => it.tick(),
            (true, true) => it.first_half(),
            (false, true) => it.raise(flag::SKIPPED),
            (false, false) => {}
        });
    }

    #[inline(always)]
    fn step_fast(this: Instance<'_, Self>, _: f64) {
        this.tick_fast();
    }

    #[inline]
    fn plan(this: Instance<'_, Self>) -> Plan {
        let memory = this.memory.borrow();
        let [flags, due] = [FLAGS, DUE].map(|at| memory.words()[at as usize].get());
        if flags & (flag::WOKEN | LEFT_OVER) != 0 {
            return Plan::NEXT_UPDATE;
        }
        Plan { every_frame: flags & flag::EVERY_FRAME != 0, due: due as Flicks }
    }

    fn stop(this: Instance<'_, Self>) {
        Self::finish(this);
        this.take_successor();
    }

    fn finish(this: Instance<'_, Self>) {
        this.machine(|it| {
            it.lower(flag::STARTS);
            if it.status() == Status::Running {
                it.end(Status::Stopped, &Cause::ending(it));
            }
        });
    }

    fn hash_state(this: Instance<'_, Self>, out: &mut StateHasher) {
        this.machine(|it| it.hash_state(out));
    }

    fn appearance(this: Instance<'_, Self>) -> u64 {
        this.machine(|it| it.appearance())
    }
}

impl Instance<'_, Tree> {
    /// Does what has waited for this update. Returns whether a tick may follow.
    #[cold]
    fn catch_up(self) -> bool {
        self.machine(|it| it.finish_split_tick());
        if !self.is_leaving() && self.machine(|it| it.has(flag::RESHAPES)) {
            self.reshape();
        }
        self.machine(|it| {
            let starts = it.has(flag::STARTS) && !self.is_leaving();
            it.lower(flag::SKIPPED);
            if starts {
                it.start();
            }
            !starts && !self.is_leaving()
        })
    }
}

impl Machine<'_> {
    #[inline]
    pub(super) fn is_due(&self) -> bool {
        self.has(flag::WOKEN | flag::EVERY_FRAME) || self.now >= self.time(DUE)
    }

    pub(super) fn tick(&self) {
        self.first_half();
        self.second_half();
    }

    fn first_half(&self) {
        let flags = self.word(FLAGS).get();
        // Only a tick that was expected, and in which nothing happens, leaves the plan as it is.
        let is_steady = flags & (flag::EVERY_FRAME | flag::WOKEN | flag::MAIL) == flag::EVERY_FRAME
            && self.now < self.time(DUE);
        self.word(FLAGS).set(flags & !flag::WOKEN | flag::TICKING);
        if !is_steady {
            self.raise(flag::REPLAN);
            self.open_mail();
        }
        self.tick_tasks();
    }

    pub(super) fn second_half(&self) {
        self.raise(flag::SECOND_HALF);
        self.take_transitions();
        self.end_tick();
    }

    /// The transitions of a tick whose tasks have run, at the time of those.
    pub(super) fn finish_split_tick(&self) {
        if self.has(flag::TICKING) {
            Machine { now: self.time(self.layout().word + 1), ..*self }.second_half();
        }
    }

    #[inline(always)]
    pub(super) fn end_tick(&self) {
        if self.has(flag::MAIL) {
            self.close_mail();
        }
        self.lower(flag::TICKING | flag::SECOND_HALF);
        if self.has(flag::REPLAN) {
            self.replan();
        }
    }

    /// A parallel tree's whole tick, within that of the task that runs it.
    pub(super) fn tick_in_parallel(&self) {
        self.mark_region(region_flag::SPENT, false);
        self.tick_tasks();
        self.take_transitions();
        self.mark_region(region_flag::SPENT, true);
    }

    pub(super) fn start(&self) {
        self.lower(flag::STARTS);
        self.word(RANDOM).set(self.word(SEED).get());
        self.asset.memories.clone().for_each(|at| self.word(at).set(0));
        self.trace_current_state();
        self.set_status(Status::Running);
        self.start_region();
        self.replan();
    }

    /// Evaluators and global tasks enter, the root is selected, and states enter root to leaf.
    pub(super) fn start_region(&self) {
        let (top, root, word) = (self.layout().top, self.layout().root, self.layout().word);
        self.head.set(if self.region == 0 { 0 } else { region_flag::SPENT });
        self.set_time(word + 1, self.now);
        let cause = Cause { target: Some(root), ..Cause::default() };
        if top != root {
            self.while_moving(|| self.enter_state(top, &cause, None));
        }
        match self.select(Destination::State(root), None) {
            _ if self.tree.is_leaving() => {}
            Some(Move::Enter(route)) => {
                self.follow(&route, cause);
                self.latch_completions();
            }
            Some(Move::End(status)) => self.end(status, &cause),
            Some(Move::CompleteLink(..)) | None => {
                self.warn_of_empty_selection();
                self.end(Status::Failed, &cause);
            }
        }
    }

    /// Exits everything in the region. Its status changes after that.
    pub(super) fn end(&self, status: Status, cause: &Cause) {
        let leaf = self.leaf();
        self.while_moving(|| self.exit_down_to(0, cause));
        self.note_change(leaf, None);
        self.head.set(0);
        self.discard_mail();
        match self.layout().task {
            Some(task) if status.is_finished() => _ = self.finish_task(task, status),
            Some(_) => {}
            None => {
                self.lower(flag::TICKING | flag::SECOND_HALF | flag::WOKEN | flag::SKIPPED);
                self.set_status(status);
                self.replan();
            }
        }
    }

    fn set_status(&self, status: Status) {
        self.word(FLAGS).update(|flags| flags & !flag::STATUS | status as u64);
        if let Some(mut record) = self.tree.trace("status") {
            record.text("status", status.as_str());
        }
        if let Some(setup) = self.setup()
            && let Some(status_changed) = &setup.hooks.status_changed
        {
            status_changed(self.tree, status);
        }
    }
}
