//! A puppet's advance: catching up after sleep, moving time on, and reporting the events.

use super::calls::wait;
use super::crowd::Common;
use super::event::{Event, EventKind};
use super::playback::Playback;
use super::pose_cache::PoseCache;
use super::state::HashContext;
use super::{Cold, Puppet, PuppetState, animset_of};
use crate::base::time::Flicks;
use crate::runtime::{FrameTime, HashState, Instance, Kind, Part, Plan, StateHasher};
use std::borrow::Cow;
use std::collections::BTreeMap;

/// The time of the world updates that a puppet has slept through. No event happened in them.
#[derive(Debug, Clone, Copy)]
pub(super) struct Sleep {
    pub earlier: Flicks,
    pub last_dt: Flicks,
}

impl Sleep {
    pub fn settle(self, playback: &mut Playback) {
        playback.advance_quietly(self.earlier);
        playback.advance_quietly(self.last_dt);
    }
}

impl Playback {
    /// Returns the playback as it would be if the puppet had been awake.
    pub(super) fn after(&self, sleep: Option<Sleep>) -> Cow<'_, Self> {
        let mut playback = Cow::Borrowed(self);
        sleep.inspect(|sleep| sleep.settle(playback.to_mut()));
        playback
    }
}

impl Part for Puppet {
    const KIND: Kind = Kind::new(&(3, "puppet"));
    type Cold = Cold;
    type Common = Common;

    fn shrink_common(common: &mut Common) {
        common.shrink();
    }

    fn copy_common(common: &Common, _: &Common) {
        common.clear_frame();
    }

    fn begin_update(common: &Common) {
        common.clear_frame();
    }

    #[inline]
    fn step(this: Instance<'_, Self>, dt: Flicks) {
        let slept = this.mark_settled() - dt;
        {
            let PuppetState { animset, playback, events, waiting, .. } =
                &mut *this.cold().0.borrow_mut();
            events.clear();
            if !waiting.is_empty() {
                events.extend(waiting.drain(..));
            }
            if slept > 0 {
                playback.advance_quietly(slept);
            }
            playback.advance(animset_of(animset), dt, &mut |event| events.push(event));
            this.pose_cache.set(PoseCache::of(playback, animset_of(animset)).unwrap_or_default());
            if events.is_empty() {
                return;
            }
        }
        this.announce();
    }

    #[inline(always)]
    fn step_sleeper_fast(this: Instance<'_, Self>, now: FrameTime) -> Option<Flicks> {
        this.pass_one_mark(now)
    }

    #[inline]
    fn plan(this: Instance<'_, Self>) -> Plan {
        let state = this.cold().0.borrow();
        match state.playback.time_to_next_event(animset_of(&state.animset)) {
            Some(due) if state.waiting.is_empty() => Plan { every_frame: false, due },
            _ => Plan::NEXT_UPDATE,
        }
    }

    #[inline]
    fn settle(this: Instance<'_, Self>) {
        this.clear_pose_cache();
        if let Some(sleep) = this.sleep() {
            let mut state = this.cold().0.borrow_mut();
            sleep.settle(&mut state.playback);
            state.events.clear();
        }
        this.mark_settled();
    }

    fn skip(this: Instance<'_, Self>) {
        Self::settle(this);
        let mut state = this.cold().0.borrow_mut();
        state.playback.advance_quietly(0);
        state.events.clear();
    }

    fn finish(this: Instance<'_, Self>) {
        Self::settle(this);
        {
            let PuppetState { animset, playback, events, waiting, .. } =
                &mut *this.cold().0.borrow_mut();
            playback.stop_shot(animset_of(animset), &mut wait(waiting));
            playback.close_windows(animset_of(animset), &mut wait(waiting));
            events.clear();
            events.extend(waiting.drain(..));
        }
        this.announce();
        let watchers = std::mem::take(&mut this.cold().0.borrow_mut().watchers);
        for watcher in watchers {
            (watcher.relay)(this, watcher.link, &Event::new(EventKind::Interrupted, None, 0));
        }
    }

    fn hash_state(this: Instance<'_, Self>, out: &mut StateHasher) {
        let context = HashContext { animset: &this.animset(), sleep: this.sleep() };
        this.part().hash_state(&context, out);
        this.cold().hash_state(&context, out);
    }

    #[inline]
    fn appearance(this: Instance<'_, Self>) -> u64 {
        let status = this.status();
        status.clip.map_or(u64::MAX, |clip| u64::from(clip.0) << 48 | status.time as u64)
    }
}

impl Instance<'_, Puppet> {
    #[inline]
    pub(super) fn sleep(self) -> Option<Sleep> {
        if self.is_out_of_updates() || self.settled_frame.get() == self.frame() as u32 {
            return None;
        }
        let last_dt = self.latest_dt();
        Some(Sleep { earlier: self.clock() - last_dt, last_dt })
    }

    /// Sets the instance's clock to 0, and returns its former reading.
    #[inline(always)]
    fn mark_settled(self) -> Flicks {
        let (clock, frame) = (self.clock(), self.frame());
        self.set_clock(0);
        self.settled_frame.set(frame as u32);
        clock
    }

    #[inline(always)]
    fn announce(self) {
        let (is_watched, has_listener) = {
            let PuppetState { animset, events, totals, watchers, listener, .. } =
                &mut *self.cold().0.borrow_mut();
            totals.add(events);
            if self.runtime().world_clock.is_updating() {
                self.pool().common.record(self, animset_of(animset), events);
            }
            (!watchers.is_empty(), listener.is_some())
        };
        if self.is_traced() {
            self.trace_events();
        }
        if is_watched {
            self.notify_watchers();
        }
        if has_listener {
            self.notify_listener();
        }
    }

    /// Events are read by index, because a listener that swaps the animset rewrites the list in
    /// place.
    fn event_at(self, at: usize) -> Option<Event> {
        self.cold().0.borrow().events.get(at).copied()
    }

    #[cold]
    fn trace_events(self) {
        let animset = self.animset();
        for event in self.events().iter() {
            let Some(mut record) = self.trace(event.kind.name()) else { return };
            record.text("clip", event.clip_name(&animset));
            if matches!(event.kind, EventKind::Cue | EventKind::Closed) {
                record.text("cue", event.cue_name(&animset)).integer("flag", event.flag);
            }
            record.integer("count", event.count).integer("shot", event.shot);
        }
    }

    #[inline(never)]
    fn notify_watchers(self) {
        for event in (0..).map_while(|at| self.event_at(at)).flat_map(Event::singly) {
            let mut at = 0;
            loop {
                let Some(watcher) = self.cold().0.borrow().watchers.get(at).copied() else { break };
                if (watcher.relay)(self, watcher.link, &event) {
                    at += 1;
                } else {
                    self.unwatch(watcher.kind, watcher.link);
                }
            }
        }
    }

    #[inline(never)]
    fn notify_listener(self) {
        let mut is_cut_short = false;
        for at in 0.. {
            if self.is_leaving() && !std::mem::replace(&mut is_cut_short, true) {
                self.cold().0.borrow_mut().keep_only_ends_from(at);
            }
            let Some(event) = self.event_at(at) else { return };
            let animset = self.animset().clone();
            for event in event.singly() {
                let Some(listener) = self.cold().0.borrow().listener.clone() else { return };
                listener(self, &event, &animset);
            }
        }
    }
}

impl PuppetState {
    /// Drops the unreported events of a puppet that is leaving. It keeps the ends of one-shots, and
    /// the closings of windows whose opening the host has seen.
    #[cold]
    fn keep_only_ends_from(&mut self, first_unreported: usize) {
        self.playback.close_windows(animset_of(&self.animset), &mut wait(&mut self.waiting));
        let mut unreported_events: Vec<Event> = self.events.drain(first_unreported..).collect();
        let mut unreported_openings = BTreeMap::<_, u32>::new();
        let window = |event: &Event| (event.cue.map(|cue| cue.0), event.flag);
        for opening in unreported_events.iter().filter(|it| it.kind == EventKind::Cue) {
            let count = unreported_openings.entry(window(opening)).or_default();
            *count = count.saturating_add(opening.count);
        }
        for closing in unreported_events.iter_mut().chain(&mut self.waiting).rev() {
            if closing.kind == EventKind::Closed
                && let Some(openings) = unreported_openings.get_mut(&window(closing))
            {
                let unreported = closing.count.min(*openings);
                (closing.count, *openings) = (closing.count - unreported, *openings - unreported);
            }
        }
        let ends = [EventKind::Closed, EventKind::Finished, EventKind::Interrupted];
        self.events.extend(
            unreported_events.into_iter().filter(|it| ends.contains(&it.kind) && it.count > 0),
        );
        self.waiting.retain(|it| it.count > 0);
    }
}
