//! The set of instances that are awake, and the sweep of a world update over that set.

use std::cell::RefCell;

use super::pool::{Row, flag};
use super::prefetcher::Prefetcher;
use super::{Instance, Part, Plan, Pool, Runtime};
use crate::base::bits::{BitSet, DENSE, ones};
use crate::base::time::{Flicks, NEVER, seconds};

/// What all steps of one sweep have in common.
#[derive(Clone, Copy)]
struct Pass {
    /// The flags that an instance must have to take the fast path.
    fast_path_flags: u16,
    dt: f64,
}

impl<T: Part> Pool<T> {
    pub(super) fn sweep_awake(&self) {
        let runtime = &*self.runtime;
        self.ring_alarms();
        // With sleep turned off, no instance has these flags, so none takes the fast path.
        let (to_visit, fast_path_flags) =
            if runtime.sleep.get() { (&self.awake, flag::ALIVE) } else { (&self.alive, u16::MAX) };
        if self.changes.is_kept() {
            self.each_in(&to_visit.borrow(), |instance| _ = instance.note_change());
        }
        let pass = Pass { fast_path_flags, dt: seconds(runtime.world_clock.latest_dt()) };

        let (mut first, mut latest_row) = (0, None);
        while !runtime.is_closing() {
            let Some((base, bits)) = to_visit.borrow().word_from(first) else { break };
            let Some(page) = self.page_of(base) else { break };
            if bits.count_ones() < DENSE && latest_row != Some(base) {
                first = self.sweep_scattered(to_visit, first, pass);
                continue;
            }
            let row = page.row(self, base);
            (first, latest_row) = (base + 64, Some(base));
            if let Some(instance) = sweep_row(&row, bits, pass).map(|place| row.instance(place)) {
                instance.handle_interrupt();
                // The callback may have woken an instance further on in this word.
                first = instance.id() + 1;
            }
        }
    }

    /// Steps a batch of instances that lie far apart, from `first` on. Returns the id at which to
    /// continue.
    #[inline(never)]
    fn sweep_scattered(&self, to_visit: &RefCell<BitSet>, mut first: u32, pass: Pass) -> u32 {
        let (runtime, mut ids) = (&*self.runtime, [0; _]);
        let (count, end) = to_visit.borrow().gather(first, &mut ids);
        let (mut prefetcher, mut is_outdated) = (Prefetcher::new(self, &ids[..count]), false);
        loop {
            let mut next = prefetcher.next();
            if is_outdated {
                next = to_visit.borrow().first_from(first).filter(|&id| id < end);
            }
            let Some(instance) = next.and_then(|id| self.slot(id)) else { return end };
            first = instance.id() + 1;
            prefetcher.advance_to(first);
            runtime.world_clock.cursor.set(instance.place());
            if instance.take_turn(runtime, pass) {
                instance.handle_interrupt();
                is_outdated = true;
                if runtime.is_closing() {
                    return end;
                }
            }
        }
    }

    fn ring_alarms(&self) {
        let mut awake = self.awake.borrow_mut();
        self.alarms.borrow_mut().ring(self.runtime.world_clock.now(), |first, bits| {
            // A sleeping instance needs no flag, so its memory is not touched until the sweep
            // visits it.
            for id in ones(awake.insert_bits(first, bits)).map(|bit| first + bit) {
                self.slot(id).into_iter().for_each(|instance| instance.raise(flag::DUE));
            }
        });
    }
}

/// Steps the chosen instances of a row until a callback interrupts the sweep, and returns the
/// position of that callback's instance. This is a separate function so that its values stay in
/// registers while callbacks run.
#[inline(never)]
fn sweep_row<T: Part>(row: &Row<'_, T>, chosen: u64, pass: Pass) -> Option<u32> {
    let first = row.instance(0);
    let (runtime, start) = (first.runtime(), first.place());
    for place in ones(chosen) {
        let instance = row.instance(place);
        instance.prefetch_later_slot();
        T::prefetch(row.later_instance(place));
        runtime.world_clock.cursor.set(start.plus(place));
        if instance.take_turn(runtime, pass) {
            return Some(place);
        }
    }
    None
}

impl<T: Part> Instance<'_, T> {
    /// Steps the instance, and returns whether a callback has interrupted the sweep.
    #[inline(always)]
    fn take_turn(self, runtime: &Runtime, Pass { fast_path_flags, dt }: Pass) -> bool {
        let flags = self.head().flags.get();
        if flags == fast_path_flags {
            T::step_fast(self, dt);
            if runtime.interrupt.get() {
                T::after_fast_step(self);
                return true;
            }
            false
        } else if flags == fast_path_flags | flag::ASLEEP
            && let Some(due) = T::step_sleeper_fast(self, runtime.world_clock.reached())
        {
            self.sleep_until(self.world_time_of(due));
            false
        } else {
            std::hint::cold_path();
            self.visit();
            runtime.interrupt.get()
        }
    }

    #[inline]
    fn handle_interrupt(self) {
        self.runtime().interrupt.set(false);
        self.leave_if_asked();
    }

    /// Makes the next world update that reaches the instance step it and ask for a new plan.
    #[inline]
    pub fn wake(self) {
        if !self.has(flag::DUE) {
            self.raise(flag::DUE);
            self.pool().awake.borrow_mut().insert(self.id());
            self.runtime().interrupt.set(true);
        }
    }

    /// Does everything that a world update does for one instance, with no fast path.
    #[inline(always)]
    pub fn visit(self) {
        self.out_of_line(
            #[inline(always)]
            |this| this.step_and_plan(),
        );
    }

    #[inline(always)]
    fn step_and_plan(self) {
        // An instance is busy here only if another fiber is suspended in one of its callbacks.
        if self.head().flags.get() & (flag::ALIVE | flag::BUSY) != flag::ALIVE {
            return;
        }
        if !self.has(flag::DETACHED) {
            if !self.has_turn() {
                return;
            }
            // The plan below covers whatever the instance's own callbacks do, so those need not
            // wake the instance.
            self.raise(flag::DUE);
            T::step(self, self.latest_dt());
        }
        if self.has(flag::DETACHED) {
            // The instance keeps the flag, so that waking it costs nothing until it is automatic
            // again.
            self.follow(Plan::ASLEEP);
            self.raise(flag::DUE);
        } else {
            self.drop_unused_scaling();
            self.follow(T::plan(self));
        }
    }

    #[inline(always)]
    fn follow(self, plan: Plan) {
        let (pool, due) = (self.pool(), self.world_time_of(plan.due));
        if due <= self.runtime().world_clock.now() {
            self.raise(flag::DUE);
            pool.awake.borrow_mut().insert(self.id());
            pool.alarms.borrow_mut().set(self.id(), NEVER);
            return;
        }
        self.lower(flag::DUE | flag::ASLEEP);
        if plan.every_frame {
            pool.alarms.borrow_mut().set(self.id(), due);
            pool.awake.borrow_mut().insert(self.id());
        } else {
            self.raise(flag::ASLEEP);
            self.sleep_until(due);
        }
    }

    #[inline(always)]
    fn sleep_until(self, world_time: Flicks) {
        self.pool().alarms.borrow_mut().set(self.id(), world_time);
        self.pool().awake.borrow_mut().remove(self.id());
    }
}
