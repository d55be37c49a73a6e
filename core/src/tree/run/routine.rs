//! The tick that most awake trees have in most frames: a task runs on, and a few conditions stay
//! false. As soon as anything else happens, the whole tick takes over where this one is.

use super::evaluate::Scope;
use super::rounds::Tested;
use super::{Machine, flag, region_flag};
use crate::base::time::Flicks;
use crate::task::{Run, Status};
use crate::tree::asset::{TaskId, TransitionId};

impl Machine<'_> {
    /// The same as [`Self::tick`], for the region of the tree itself, which is not leaving.
    #[inline(always)]
    pub(super) fn tick_routinely(&self) {
        const UNUSUAL: u64 = flag::WOKEN | flag::MAIL | flag::REPLAN | flag::TICKING;
        let Some([flags, due, _, _, head, last_tick]) = self.words.first_chunk() else { return };
        let (before, region) = (flags.get(), head.get());
        // Any flag of the region but WATCHING puts this out of range.
        let leaf = (region & !region_flag::WATCHING).wrapping_sub(1);
        if before & (flag::EVERY_FRAME | UNUSUAL) == flag::EVERY_FRAME
            && self.now < due.get() as Flicks
            && let Some(state) = usize::try_from(leaf).ok().and_then(|it| self.asset.states.get(it))
            && let Some(routine) = &state.routine
            && Run(self.word(routine.word).get()).is_running()
        {
            let ticking = before | flag::TICKING;
            flags.set(ticking);
            let dt = self.now - last_tick.replace(self.now as u64) as Flicks;
            let status = self.tick_routine_task(routine, dt);
            let has_news = status != Status::Running || flags.get() != ticking;
            if has_news || head.get() != region || !routine.is_alone || self.tree.is_leaving() {
                return self.go_on_after(routine.task, status, dt);
            }
            match &state.watches {
                Some(watches) if watches.is_empty() => flags.set(before),
                _ => self.finish_routine(),
            }
        } else {
            self.tick_in_full();
        }
    }

    #[inline(never)]
    fn tick_in_full(&self) {
        self.tick();
    }

    #[inline(never)]
    fn go_on_after(&self, id: TaskId, status: Status, dt: Flicks) {
        if status.is_finished() {
            self.finish_task(id, status);
        }
        if self.has(flag::MAIL) {
            self.tick_whoever_is_due_after(Some(id), dt);
        } else {
            self.tick_steady_tasks_after(Some(id), dt);
        }
        self.finish_routine();
    }

    #[inline(never)]
    fn finish_routine(&self) {
        self.second_half();
    }

    /// The rounds of a quiet tick. They begin in earnest only if a condition holds.
    #[inline(always)]
    pub(super) fn watch(&self, watches: &[TransitionId]) {
        let was_watching = self.stop_watching();
        for (at, &id) in watches.iter().enumerate() {
            let holds = self.condition_holds(id, Scope::of(self.asset.transition(id).owner));
            let is_last = at + 1 == watches.len();
            if holds
                || (is_last && (self.has(flag::MAIL) || self.region_has(region_flag::COMPLETING)))
            {
                self.take_rounds(Some(Tested { last: id, holds }));
                break;
            }
        }
        self.note_watching(was_watching);
    }
}
