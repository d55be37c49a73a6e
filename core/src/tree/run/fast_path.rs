//! The tick that most awake trees have in most frames: tasks run on, and a few conditions stay
//! false. As soon as anything else happens, the whole tick takes over where this one is.

use std::cell::Cell;
use std::ffi::c_void;
use std::num::NonZero;

use super::evaluate::Scope;
use super::rounds::Tested;
use super::{Machine, Tree, flag, region_flag};
use crate::base::time::{Flicks, seconds};
use crate::runtime::{Instance, Pool};
use crate::task::{Invocation, Run, Status, Ticket};
use crate::tree::asset::{FastPath, Question, TaskId, TransitionId, Turn, Word};

const RUNNING: i32 = Status::Running as i32;
/// In the callee of a direct call: the rest is a `CallId`, and not a `TaskId`.
const IS_QUESTION: u32 = 1 << 31;

/// Any of these ends a routine.
const NEWS: u64 = flag::WOKEN | flag::MAIL | flag::REPLAN;

/// A quiet tick in progress. It holds little, so that this stays in registers while callbacks run.
#[derive(Clone, Copy)]
struct Quiet<'a> {
    tree: Instance<'a, Tree>,
    /// The flags, the due time, the generator and its seed; the region's head, and its last tick.
    header: &'a [Cell<u64>; 6],
}

impl Instance<'_, Tree> {
    /// The same as [`Machine::tick`], in a world update that has found it awake and not leaving.
    #[inline(always)]
    pub(super) fn tick_fast(self) {
        let (memory, now) = (self.memory.borrow(), self.fast_path_clock());
        let words = memory.words();
        let Some(header @ [flags, due, _, _, head, last_tick]) = words.first_chunk() else {
            return;
        };
        // Any flag of the region but WATCHING puts this out of range.
        let leaf = usize::try_from((head.get() & !region_flag::WATCHING).wrapping_sub(1));
        let is_quiet = flags.get() & (flag::EVERY_FRAME | flag::TICKING | NEWS)
            == flag::EVERY_FRAME
            && now < due.get() as Flicks;
        let state = leaf.ok().filter(|_| is_quiet).and_then(|it| memory.asset().states.get(it));
        let Some(fast_path) = state.and_then(|state| state.fast_path.as_ref()) else {
            return self.pool().hand_over(|it| it.tick());
        };
        flags.update(|flags| flags | flag::TICKING);
        let dt = now - last_tick.replace(now as u64) as Flicks;
        let quiet = Quiet { tree: self, header };
        match fast_path {
            FastPath::Short { turn, question } => {
                if let Some(turn) = turn
                    && !quiet.take_turn(turn, words, dt)
                {
                    return;
                }
                if let Some(question) = question
                    && !(quiet.begin_asking() && quiet.ask(question, 0))
                {
                    return;
                }
                quiet.end();
            }
            FastPath::Long { .. } => self.pool().hand_over(move |it| it.follow_long_fast_path(dt)),
        }
    }

    /// No condition of it is forced, and none is explained.
    #[inline(always)]
    pub(super) fn asks_plainly(self) -> bool {
        !self.is_traced() && !self.pool().common.has_forced.get()
    }
}

/// Each step returns whether the routine goes on. If not, the whole tick has been completed.
impl Quiet<'_> {
    #[inline(always)]
    fn take_turn(self, turn: &Turn, words: &[Cell<u64>], dt: Flicks) -> bool {
        let pool = self.tree.pool();
        let returned = match turn.tick {
            _ if !Run(words[turn.run as usize].get()).is_running() => return true,
            Some(tick) => pool.common.tickets.call(turn.task, |ticket| {
                tick(self.tree.user(), ticket, self.address(turn.data), seconds(dt))
            }),
            None => {
                let id = turn.task;
                pool.hand_over(move |it| it.tick_task(id, it.asset.task(id), dt));
                RUNNING
            }
        };
        let goes_on = returned == RUNNING && !self.has_news();
        if !goes_on {
            std::hint::cold_path();
            let id = turn.task;
            pool.hand_over(move |it| it.go_on_after(id, returned, dt));
        }
        goes_on
    }

    #[inline(always)]
    fn begin_asking(self) -> bool {
        let [flags, .., head, _] = self.header;
        let goes_on = head.get() & region_flag::WATCHING != 0 && self.tree.asks_plainly();
        if goes_on {
            flags.update(|flags| flags | flag::SECOND_HALF);
        } else {
            std::hint::cold_path();
            self.tree.pool().hand_over(|it| it.second_half());
        }
        goes_on
    }

    /// `at` is its place among the leaf's `watches`.
    #[inline(always)]
    fn ask(self, question: &Question, at: usize) -> bool {
        let pool = self.tree.pool();
        let answer = pool.common.tickets.call(question.call | IS_QUESTION, |ticket| {
            (question.test)(self.tree.user(), ticket, self.address(question.data))
        });
        let goes_on = answer == 0 && !self.has_news();
        if !goes_on {
            std::hint::cold_path();
            pool.hand_over(move |it| it.watch_on_after(at, answer != 0));
        }
        goes_on
    }

    #[inline(always)]
    fn end(self) {
        self.header[0].update(|flags| flags & !(flag::TICKING | flag::SECOND_HALF));
    }

    #[inline(always)]
    fn has_news(self) -> bool {
        self.header[0].get() & NEWS != 0 || self.tree.runtime().needs_attention()
    }

    /// The words are cells, so the host may write through this pointer.
    #[inline(always)]
    fn address(self, data: Option<NonZero<Word>>) -> *mut c_void {
        let Some(first) = data else { return std::ptr::null_mut() };
        self.tree.memory.borrow().words()[first.get() as usize..].as_ptr().cast_mut().cast()
    }
}

impl Pool<Tree> {
    /// Goes on with the tree that the update is at, which a routine then need not keep at hand.
    #[inline(never)]
    fn hand_over(&self, work: impl FnOnce(&Machine<'_>)) {
        if let Some(tree) = self.visited() {
            tree.machine(work);
        }
    }

    /// The direct call that a routine is making.
    pub fn direct_call(&self) -> Option<Ticket> {
        self.common.tickets.current().map(|(ticket, _)| ticket)
    }

    /// Makes the invocation of that call.
    pub fn with_direct_invocation(&self, work: &mut dyn FnMut(&Invocation<'_>)) {
        let (Some((_, callee)), Some(tree)) = (self.common.tickets.current(), self.visited())
        else {
            return;
        };
        tree.machine(|it| {
            if callee & IS_QUESTION == 0 {
                return it.call_task(callee, it.asset.task(callee), None, |_, it| work(it));
            }
            let call = &it.asset.calls[(callee ^ IS_QUESTION) as usize];
            it.call_node(call, (&[], &Scope::of(call.state)), (true, None), |_, it| work(it));
        });
    }
}

impl Machine<'_> {
    fn follow_long_fast_path(&self, dt: Flicks) {
        let fast_path = self.leaf().and_then(|leaf| self.state(leaf).fast_path.as_ref());
        let (Some(FastPath::Long { turns, questions }), Some(header)) =
            (fast_path, self.words.first_chunk())
        else {
            return;
        };
        let quiet = Quiet { tree: self.tree, header };
        if !turns.iter().all(|turn| quiet.take_turn(turn, self.words, dt)) {
            return;
        }
        let Some(questions) = questions else { return self.second_half() };
        let ask_all = || questions.iter().enumerate().all(|(at, it)| quiet.ask(it, at));
        if questions.is_empty() || (quiet.begin_asking() && ask_all()) {
            quiet.end();
        }
    }

    /// The rest of a tick, after a task whose direct call has returned this.
    fn go_on_after(&self, id: TaskId, returned: i32, dt: Flicks) {
        if returned != RUNNING {
            let status = self.call_task(id, self.asset.task(id), None, |node, invocation| {
                node.direct().map_or(Status::Running, |it| (it.status_of)(returned, invocation))
            });
            if status.is_finished() {
                self.finish_task(id, status);
            }
        }
        if self.has(flag::MAIL) {
            self.tick_whoever_is_due_after(Some(id), dt);
        } else {
            self.tick_steady_tasks_after(Some(id), dt);
        }
        self.second_half();
    }

    /// The rest of a tick, after one of the leaf's `watches` has had this answer.
    fn watch_on_after(&self, at: usize, holds: bool) {
        if let Some(watches) = self.leaf().and_then(|leaf| self.state(leaf).watches.as_ref()) {
            self.test_watches(&watches[at..], Some(holds));
        }
        self.note_watching(true);
        self.end_tick();
    }

    /// The rounds of a quiet tick. They begin in earnest only if a condition holds.
    #[inline]
    pub(super) fn watch(&self, watches: &[TransitionId]) {
        let was_watching = self.stop_watching();
        self.test_watches(watches, None);
        self.note_watching(was_watching);
    }

    fn test_watches(&self, watches: &[TransitionId], mut first_answer: Option<bool>) {
        for (at, &id) in watches.iter().enumerate() {
            let scope = Scope::of(self.asset.transition(id).owner);
            let holds = first_answer.take().unwrap_or_else(|| self.condition_holds(id, scope));
            let is_last = at + 1 == watches.len();
            if holds
                || (is_last && (self.has(flag::MAIL) || self.region_has(region_flag::COMPLETING)))
            {
                return self.take_rounds(Some(Tested { last: id, holds }));
            }
        }
    }
}
