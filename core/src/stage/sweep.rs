//! Sleep: who is awake, and the pass of an update over them.

use super::calendar::Place;
use super::pool::flag;
use super::scout::Scout;
use super::{Instance, Part, Plan, Pool};
use crate::base::bits::ones;
use crate::base::time::{NEVER, seconds};

impl<T: Part> Pool<T> {
    pub(super) fn sweep_awake(&self) {
        let (stage, calendar) = (&*self.stage, &self.stage.calendar);
        self.ring_alarms();
        let dt = seconds(calendar.latest_dt());
        // With sleep off, no flags match, and so nothing takes the short path.
        let (to_visit, steady) =
            if stage.sleep.get() { (&self.awake, flag::ALIVE) } else { (&self.alive, u16::MAX) };

        let (mut first, mut scout) = (0, Scout::default());
        while !stage.is_closing() {
            let Some((base, bits)) = to_visit.borrow().word_from(first) else { break };
            let Some(page) = self.page_of(base) else { break };
            scout.look_ahead(self, base, bits);
            first = base + 64;
            for id in ones(bits).map(|bit| base + bit) {
                let instance = page.instance(self, id);

                calendar.cursor.set(Place::of(T::KIND, id));
                if instance.head().flags.get() == steady {
                    T::step_steadily(instance, dt);
                    if !stage.attention.get() {
                        continue;
                    }
                    T::after_steady_step(instance);
                } else {
                    instance.visit();
                    if !stage.attention.get() {
                        continue;
                    }
                }
                stage.attention.set(false);
                if instance.has(flag::LEAVING) {
                    instance.leave();
                }
                // The callback may have woken one that lies ahead in this word.
                first = id + 1;
                break;
            }
        }
    }

    fn ring_alarms(&self) {
        let mut awake = self.awake.borrow_mut();
        self.alarms.borrow_mut().ring(self.stage.calendar.now(), |first, bits| {
            // A sleeper needs no flag, and so its memory is not touched until it is visited.
            for id in ones(awake.insert_bits(first, bits)).map(|bit| first + bit) {
                self.slot(id).into_iter().for_each(|instance| instance.raise(flag::DUE));
            }
        });
    }
}

impl<T: Part> Instance<'_, T> {
    /// Has the next world update to reach it give it a step, and ask for its plan.
    #[inline]
    pub fn wake(self) {
        if !self.has(flag::DUE) {
            self.raise(flag::DUE);
            self.pool().awake.borrow_mut().insert(self.id());
            self.stage().attention.set(true);
        }
    }

    /// The whole of what a world update does for one instance.
    #[inline(never)]
    pub fn visit(self) {
        if !self.has(flag::ALIVE) {
            return;
        }
        if !self.has(flag::STILL) {
            if !self.has_turn() {
                return;
            }
            // The plan below takes in whatever its own callbacks do, so they need not wake it.
            self.raise(flag::DUE);
            T::step(self, self.latest_dt());
        }
        if self.has(flag::STILL) {
            // It stays due, so that waking it costs nothing until it is automatic again.
            self.follow(Plan::ASLEEP);
            self.raise(flag::DUE);
        } else {
            self.shed_idle_pace();
            self.follow(T::plan(self));
        }
    }

    #[inline(always)]
    fn follow(self, plan: Plan) {
        let (pool, due) = (self.pool(), self.world_time_of(plan.due));
        if due <= self.stage().calendar.now() {
            self.raise(flag::DUE);
            pool.awake.borrow_mut().insert(self.id());
            pool.alarms.borrow_mut().set(self.id(), NEVER);
            return;
        }
        self.lower(flag::DUE | flag::ASLEEP);
        pool.alarms.borrow_mut().set(self.id(), due);
        if plan.every_frame {
            pool.awake.borrow_mut().insert(self.id());
        } else {
            self.raise(flag::ASLEEP);
            pool.awake.borrow_mut().remove(self.id());
        }
    }
}
