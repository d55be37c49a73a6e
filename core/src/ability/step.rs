//! A caster's update, its sleep, and its end.

use super::task::Job;
use super::{Activation, Caster, Cold, Common, Ending, Report, Targeter};
use crate::base::time::Flicks;
use crate::runtime::{Instance, Kind, Part, Plan, Pool, StateHasher};
use smallvec::SmallVec;
use std::rc::Rc;

impl Part for Caster {
    const KIND: Kind = Kind::new(&(2, "caster"));
    type Cold = Cold;
    type Common = Common;

    fn after_copy(pool: &Pool<Self>, source: &Pool<Self>) {
        let (ours, theirs) = (&pool.common, &source.common);
        if !Rc::ptr_eq(&ours.catalog.borrow(), &theirs.catalog.borrow()) {
            ours.catalog.replace(source.catalog());
        }
        ours.activations.copy_from(&theirs.activations, pool.runtime());
        ours.tasks.copy_from(&theirs.tasks, pool.runtime());
        ours.targeters.copy_from(&theirs.targeters, pool.runtime());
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
                Job::CasterHost(job) => task.step_host(job, events),
                Job::Target(_) if task.follows_aim() => task.hold(|| task.refresh_aim()),
                _ => {}
            }
        }
        this.state().events.drain(..events);
    }

    fn after_time_scale_change(this: Instance<'_, Self>) {
        this.activations().for_each(|it| it.ability().body.follow_time_scale(it));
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
                Job::CasterHost(job) => task.plan_host(job),
                _ => Plan { every_frame: task.follows_aim(), ..Plan::ASLEEP },
            };
            Plan { every_frame: all.every_frame || own.every_frame, due: all.due.min(own.due) }
        })
    }

    fn finish(this: Instance<'_, Self>) {
        Activation::all(this).rev().for_each(|activation| _ = activation.close(Ending::Cancelled));
        Targeter::all(this).rev().for_each(Targeter::dispose);
    }

    fn hash_state(this: Instance<'_, Self>, out: &mut StateHasher) {
        this.hash_all(out);
    }

    #[inline]
    fn appearance(this: Instance<'_, Self>) -> u64 {
        this.digest_appearance()
    }
}
