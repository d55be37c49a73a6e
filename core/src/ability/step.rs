//! A caster's update, its sleep, and its end.

use super::task::Job;
use super::{Activation, Caster, Cold, Common, Ending, Report, Targeter};
use crate::base::time::Flicks;
use crate::stage::{Inspector, Instance, Kind, Part, Plan, Pool};
use smallvec::SmallVec;
use std::rc::Rc;

impl Part for Caster {
    const KIND: Kind = Kind::Caster;
    type Cold = Cold;
    type Common = Common;

    fn after_mirror(pool: &Pool<Self>, source: &Pool<Self>) {
        let (ours, theirs) = (&pool.common, &source.common);
        if !Rc::ptr_eq(&ours.catalog.borrow(), &theirs.catalog.borrow()) {
            ours.catalog.replace(source.catalog());
        }
        ours.activations.mirror(&theirs.activations, pool.stage());
        ours.tasks.mirror(&theirs.tasks, pool.stage());
        ours.targeters.mirror(&theirs.targeters, pool.stage());
    }

    /// What its puppet did comes first, then the waits that are over, then whatever ticks. A task
    /// that is activated in a step gets its first in the next.
    fn step(this: Instance<'_, Self>, _dt: Flicks) {
        let (tasks, events, now) = (this.live_tasks(), this.state().events.len(), this.clock());
        let mut over: SmallVec<[_; 8]> = this
            .live_tasks()
            .enumerate()
            .filter_map(|(age, task)| match task.record().job {
                Job::Wait(due) if due <= now => Some((due, age, task)),
                _ => None,
            })
            .collect();
        over.sort_unstable_by_key(|&(due, age, _)| (due, age));

        this.deliver_heard();
        for (.., task) in over.into_iter().filter(|(.., task)| task.is_live()) {
            task.close(Some(Report::Succeeded));
        }
        for task in tasks {
            match task.record().job {
                Job::Host(job) => task.step_host(job, events),
                Job::Target(_) if task.follows_aim() => task.hold(|| task.refresh_aim()),
                _ => {}
            }
        }
        this.state().events.drain(..events);
    }

    fn after_set_pace(this: Instance<'_, Self>) {
        this.activations().for_each(|it| it.ability().body.follow_pace(it));
    }

    fn before_own_update(this: Instance<'_, Self>, dt: Flicks) {
        for it in this.activations().filter(|it| it.is_under_way()) {
            it.hold(|| it.ability().body.own_update(it, dt));
        }
    }

    fn plan(this: Instance<'_, Self>) -> Plan {
        let has_news = {
            let state = this.state();
            !state.heard.is_empty() || !state.events.is_empty()
        };
        let first = if has_news { Plan::NEXT_UPDATE } else { Plan::ASLEEP };
        this.live_tasks().fold(first, |all, task| {
            let own = match task.record().job {
                Job::Wait(due) => Plan { due, ..Plan::ASLEEP },
                Job::Host(job) => task.plan_host(job),
                _ => Plan { every_frame: task.follows_aim(), ..Plan::ASLEEP },
            };
            Plan { every_frame: all.every_frame || own.every_frame, due: all.due.min(own.due) }
        })
    }

    fn finish(this: Instance<'_, Self>) {
        Activation::all(this).rev().for_each(|activation| _ = activation.close(Ending::Cancelled));
        Targeter::all(this).rev().for_each(Targeter::dispose);
    }

    fn inspect(this: Instance<'_, Self>, out: &mut Inspector) {
        this.inspect_state(out);
    }

    #[inline]
    fn appearance(this: Instance<'_, Self>) -> u64 {
        this.digest_appearance()
    }
}
