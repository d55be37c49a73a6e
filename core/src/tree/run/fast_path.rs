//! The fast path for the tick that most awake trees have in most frames: tasks go on running, and a
//! few conditions stay false. As soon as anything else happens, the full tick takes over from that
//! point.

use std::cell::Cell;
use std::ffi::c_void;
use std::num::NonZero;

use super::evaluate::EventScope;
use super::rounds::KnownResults;
use super::{Machine, Tree, flag, region_flag};
use crate::base::time::{Flicks, seconds};
use crate::runtime::{Instance, Pool};
use crate::task::{DirectCallId, Invocation, Run, Status};
use crate::tree::asset::{
    FastCondition, FastPath, FastTask, Input, Refresh, TaskId, TransitionId, Word,
};
use crate::value::Value;

const RUNNING: i32 = Status::Running as i32;
/// This bit marks the callee of a direct call as a `CallId`. Any other callee is a `TaskId`.
const IS_CONDITION: u32 = 1 << 31;

/// Any of these flags ends the fast path.
const INTERRUPTIONS: u64 = flag::WOKEN | flag::QUEUED | flag::REPLAN;

/// A tick on the fast path. The struct is small, so that it stays in registers while callbacks run.
#[derive(Clone, Copy)]
struct FastTick<'a> {
    tree: Instance<'a, Tree>,
    /// The four header words of the instance, followed by the two words of region 0.
    header: &'a [Cell<u64>; 6],
}

impl Instance<'_, Tree> {
    /// Does the same as [`Machine::tick`], for a tree that a world update has found awake and not
    /// leaving.
    #[inline(always)]
    pub(super) fn tick_fast(self) {
        let (memory, now) = (self.memory.borrow(), self.fast_path_clock());
        let words = memory.words();
        let Some(header @ [flags, due, _, _, head, last_tick]) = words.first_chunk() else {
            return;
        };
        // Any flag of the region other than `POLLING` puts this index out of range.
        let leaf = usize::try_from((head.get() & !region_flag::POLLING).wrapping_sub(1));
        let is_uneventful = flags.get() & (flag::EVERY_FRAME | flag::TICKING | INTERRUPTIONS)
            == flag::EVERY_FRAME
            && now < due.get() as Flicks;
        let state =
            leaf.ok().filter(|_| is_uneventful).and_then(|it| memory.asset().states.get(it));
        let Some(fast_path) = state.and_then(|state| state.fast_path.as_ref()) else {
            return self.pool().slow_path(|it| it.tick());
        };
        flags.update(|flags| flags | flag::TICKING);
        let dt = now - last_tick.replace(now as u64) as Flicks;
        let fast = FastTick { tree: self, header };
        match fast_path {
            FastPath::Short { task, condition } => {
                if let Some(task) = task
                    && !fast.tick_task(task, words, dt)
                {
                    return;
                }
                if let Some(condition) = condition
                    && !(fast.begin_conditions() && fast.test_condition(condition, 0))
                {
                    return;
                }
                fast.end();
            }
            FastPath::Long { .. } => self.out_of_line(
                #[inline(always)]
                move |tree| tree.machine_at(now, |it| it.follow_long_fast_path(dt)),
            ),
        }
    }

    /// Whether conditions can be tested with no look for forced results and no explanation in the
    /// trace.
    #[inline(always)]
    pub(super) fn has_plain_conditions(self) -> bool {
        !self.is_traced() && !self.pool().common.has_forced.get()
    }
}

/// Each step returns whether the fast path goes on. If not, the full tick has already finished the
/// work.
impl FastTick<'_> {
    #[inline(always)]
    fn tick_task(self, task: &FastTask, words: &[Cell<u64>], dt: Flicks) -> bool {
        let pool = self.tree.pool();
        let returned = match task.tick {
            _ if !Run(words[task.run as usize].get()).is_running() => return true,
            Some(tick) => pool.common.direct_calls.call(task.task, |call_id| {
                tick(self.tree.user(), call_id, self.address(task.data), seconds(dt))
            }),
            None => {
                let id = task.task;
                pool.slow_path(move |it| it.tick_refreshed_task(id, it.asset.task(id), dt));
                RUNNING
            }
        };
        let goes_on = returned == RUNNING && !self.is_interrupted();
        if !goes_on {
            std::hint::cold_path();
            let id = task.task;
            pool.slow_path(move |it| it.finish_after_task(id, returned, dt));
        }
        goes_on
    }

    #[inline(always)]
    fn begin_conditions(self) -> bool {
        let [flags, .., head, _] = self.header;
        let goes_on = head.get() & region_flag::POLLING != 0 && self.tree.has_plain_conditions();
        if goes_on {
            flags.update(|flags| flags | flag::SECOND_HALF);
        } else {
            std::hint::cold_path();
            self.tree.pool().slow_path(|it| it.second_half());
        }
        goes_on
    }

    /// `at` is the condition's index among the leaf's `tick_transitions`.
    #[inline(always)]
    fn test_condition(self, condition: &FastCondition, at: usize) -> bool {
        let pool = self.tree.pool();
        let answer = pool.common.direct_calls.call(condition.call | IS_CONDITION, |call_id| {
            (condition.test)(self.tree.user(), call_id, self.address(condition.data))
        });
        let goes_on = answer == 0 && !self.is_interrupted();
        if !goes_on {
            std::hint::cold_path();
            pool.slow_path(move |it| it.finish_after_condition(at, answer != 0));
        }
        goes_on
    }

    #[inline(always)]
    fn end(self) {
        self.header[0].update(|flags| flags & !(flag::TICKING | flag::SECOND_HALF));
    }

    #[inline(always)]
    fn is_interrupted(self) -> bool {
        self.header[0].get() & INTERRUPTIONS != 0 || self.tree.runtime().is_interrupted()
    }

    /// The words are cells, so the host may write through this pointer.
    #[inline(always)]
    fn address(self, data: Option<NonZero<Word>>) -> *mut c_void {
        let Some(first) = data else { return std::ptr::null_mut() };
        self.tree.memory.borrow().words()[first.get() as usize..].as_ptr().cast_mut().cast()
    }
}

impl Pool<Tree> {
    /// Continues on the tree that the update is visiting, so that the fast path need not keep that
    /// tree in registers.
    #[inline(never)]
    fn slow_path(&self, work: impl FnOnce(&Machine<'_>)) {
        if let Some(tree) = self.visited() {
            tree.machine(work);
        }
    }

    /// Lets a binding choose the ids of this world's direct calls.
    pub fn start_direct_calls_at(&self, first: DirectCallId) {
        self.common.direct_calls.start_at(first);
    }

    /// Returns the direct call that the fast path is making.
    pub fn direct_call(&self) -> Option<DirectCallId> {
        self.common.direct_calls.current().map(|(call_id, _)| call_id)
    }

    /// Reads a literal or bound input of the task that `call_id` is calling, with no invocation.
    /// Returns `None` for any other call or input, and for a value that has no fixed size.
    #[inline(always)]
    pub fn direct_input(&self, call_id: DirectCallId, index: usize) -> Option<Value> {
        let (_, callee) = self.common.direct_calls.current().filter(|it| it.0 == call_id)?;
        let memory = self.visited()?.part().memory.borrow();
        match memory.asset().tasks.get(callee as usize)?.inputs.get(index)? {
            Input::Literal(value) => Some(value.clone()),
            Input::Bound(_, Some(slot)) if slot.ty.words().is_some() => {
                Some(slot.ty.unpack(&memory.words()[slot.at as usize..]))
            }
            _ => None,
        }
    }

    /// Builds the invocation of the direct call in progress, and passes the invocation to `work`.
    pub fn with_direct_invocation(&self, work: &mut dyn FnMut(&Invocation<'_>)) {
        let (Some((_, callee)), Some(tree)) = (self.common.direct_calls.current(), self.visited())
        else {
            return;
        };
        tree.machine(|it| {
            if callee & IS_CONDITION == 0 {
                return it.call_task(callee, it.asset.task(callee), None, |_, it| work(it));
            }
            let call = &it.asset.calls[(callee ^ IS_CONDITION) as usize];
            it.inspect_call(call, |_, it| work(it));
        });
    }
}

impl Machine<'_> {
    #[inline(always)]
    fn follow_long_fast_path(&self, dt: Flicks) {
        let Some(leaf) = self.leaf().map(|leaf| self.state(leaf)) else { return };
        let (Some(FastPath::Long { tasks, conditions }), Some(header)) =
            (&leaf.fast_path, self.words.first_chunk())
        else {
            return;
        };
        let (fast, was_written) =
            (FastTick { tree: self.tree, header }, !self.has(flag::NOTHING_WRITTEN));
        self.raise(flag::NOTHING_WRITTEN);
        for task in tasks {
            let is_written = was_written || !self.has(flag::NOTHING_WRITTEN);
            if (task.refresh == Refresh::Always || task.refresh != Refresh::Never && is_written)
                && Run(self.word(task.run).get()).is_running()
                && !self.refresh_some_inputs(self.asset.task(task.task), is_written)
            {
                return self.finish_after_task(task.task, RUNNING, dt);
            }
            if !fast.tick_task(task, self.words, dt) {
                return;
            }
        }
        let Some(conditions) = conditions else {
            let polled = leaf.tick_transitions.as_ref().filter(|it| !it.is_empty());
            let Some(polled) = polled.filter(|_| !self.has_timer(leaf)) else {
                return self.second_half();
            };
            self.raise(flag::SECOND_HALF);
            self.poll_tick_transitions(polled);
            return self.end_tick();
        };
        let test_all = || conditions.iter().enumerate().all(|(at, it)| fast.test_condition(it, at));
        if conditions.is_empty() || (fast.begin_conditions() && test_all()) {
            fast.end();
        }
    }

    /// Runs the rest of a tick, after the direct call of a task has given the number `returned`.
    #[inline(never)]
    fn finish_after_task(&self, id: TaskId, returned: i32, dt: Flicks) {
        if returned != RUNNING {
            let status = self.call_task(id, self.asset.task(id), None, |node, invocation| {
                node.direct().map_or(Status::Running, |it| (it.status_of)(returned, invocation))
            });
            if status.is_finished() {
                self.finish_task(id, status);
            }
        }
        if self.has(flag::QUEUED) {
            self.tick_due_tasks_after(Some(id), dt);
        } else {
            self.tick_regular_tasks_after(Some(id), dt);
        }
        self.second_half();
    }

    /// Runs the rest of a tick, after the condition of one of the leaf's `tick_transitions` has
    /// been tested.
    fn finish_after_condition(&self, at: usize, holds: bool) {
        if let Some(tick_transitions) =
            self.leaf().and_then(|leaf| self.state(leaf).tick_transitions.as_ref())
        {
            self.test_tick_transitions(&tick_transitions[at..], Some(holds));
        }
        self.replan_if_polling_changed(true);
        self.end_tick();
    }

    /// Tests the `tick` transitions in an uneventful tick. The full rounds begin only if a
    /// condition holds.
    #[inline(always)]
    pub(super) fn poll_tick_transitions(&self, tick_transitions: &[TransitionId]) {
        let was_polling = self.stop_polling();
        self.test_tick_transitions(tick_transitions, None);
        self.replan_if_polling_changed(was_polling);
    }

    #[inline(always)]
    fn test_tick_transitions(
        &self,
        tick_transitions: &[TransitionId],
        mut first_answer: Option<bool>,
    ) {
        for (at, &id) in tick_transitions.iter().enumerate() {
            let scope = EventScope::of(self.asset.transition(id).owner);
            let holds = first_answer.take().unwrap_or_else(|| self.condition_holds(id, scope));
            let is_last = at + 1 == tick_transitions.len();
            if holds
                || (is_last && (self.has(flag::QUEUED) || self.region_has(region_flag::COMPLETING)))
            {
                return self.take_rounds(Some(KnownResults { last: id, holds }));
            }
        }
    }
}
