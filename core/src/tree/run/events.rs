//! The queue of events and broadcasts, and the events that states and timers remember.
//!
//! Nothing is removed from the queue during a tick, so an index stays good across callbacks.

use smallvec::SmallVec;

use super::select::Route;
use super::state::{Phase, QueuedEvent, RememberedEvent};
use super::{Machine, Setup, flag, region_flag};
use crate::base::error::{Error, ErrorKind, Outcome, Result};
use crate::base::name::{Name, NameId};
use crate::base::time::Flicks;
use crate::task::{Event, Run, Status, Visit};
use crate::tree::asset::{RegionId, StateId, TaskId, TransitionId};

/// The queue, counting what this tick has consumed, may hold this many times its capacity. The
/// limit ends a tick in which every event that is taken causes another event.
const MAX_TURNOVER: usize = 4;

impl QueuedEvent {
    fn is_replaced_by(&self, event: &Event) -> bool {
        self.expires.is_some() && self.event.tag == event.tag
    }

    fn is_open_to_transitions(&self, region: RegionId) -> bool {
        self.region == region && matches!(self.phase, Phase::ThisTick | Phase::ForTransitions)
    }

    fn is_event_for(&self, region: RegionId, tag: NameId) -> bool {
        self.is_open_to_transitions(region) && self.event.tag.matches(tag)
    }

    fn is_open_to_tasks(&self, region: RegionId) -> bool {
        self.region == region && self.phase == Phase::ThisTick && self.delegate.is_none()
    }
}

impl Machine<'_> {
    pub(super) fn capacity(&self) -> usize {
        self.setup().map_or(Setup::EVENTS, |setup| setup.max_events) as usize
    }

    pub(super) fn full(&self, what: &str) -> Error {
        let (count, advice) = (self.capacity(), "update the tree, or raise max_events");
        Error::new(ErrorKind::Full, format!("{count} {what} are waiting already; {advice}"))
    }

    pub(super) fn expect_room(&self, event: &Event) -> Result<()> {
        if !self.has(flag::QUEUED) {
            return Ok(());
        }
        let (events, capacity) = (&self.extra().borrow().events, self.capacity());
        let own = || events.iter().filter(|it| it.region == 0 && it.delegate.is_none());
        let waiting = own().filter(|it| it.phase != Phase::Gone && !it.is_replaced_by(event));
        if events.len() >= capacity
            && (waiting.count() >= capacity || own().count() >= MAX_TURNOVER * capacity)
        {
            return Err(self.full("events"));
        }
        Ok(())
    }

    pub(super) fn send(&self, event: Event, keep: Flicks) -> Result {
        if self.status() != Status::Running || self.tree.is_leaving() {
            return Ok(Outcome::Ignored);
        }
        self.expect_room(&event)?;
        {
            let events = &mut self.extra().borrow_mut().events;
            let replaced = events.iter_mut().filter(|queued| queued.is_replaced_by(&event));
            replaced.for_each(|queued| queued.phase = Phase::Gone);
            if !self.has(flag::TICKING | flag::MOVING) {
                events.retain(|queued| queued.phase != Phase::Gone);
            }
        }
        self.explain_event(&event, keep);
        self.enqueue(&event, None, (keep > 0).then(|| self.now.saturating_add(keep)));
        Ok(Outcome::Done)
    }

    /// Sends an event for a sender that cannot receive an error.
    pub fn send_or_warn(&self, event: Event, keep: Flicks) {
        let tag = event.tag.id();
        if let Err(error) = self.send(event, keep) {
            let message =
                format_args!("{}: the event {} was dropped: {error}", self.tree, self.name(tag));
            self.tree.runtime().log.warn("full queue", self.asset.digest() ^ tag.0, message);
        }
    }

    /// Gives each running region its copy of an event. Region 0 counts as running even before its
    /// first enter.
    fn enqueue(&self, event: &Event, delegate: Option<NameId>, expires: Option<Flicks>) {
        let is_open = self.has(flag::TICKING) && !self.has(flag::MOVING);
        let parallel = self.running_regions().filter(|it| it.region != 0);
        for region in [self.in_region(0)].into_iter().chain(parallel) {
            let is_seen = is_open && !region.region_has(region_flag::TICKED);
            let events = &mut self.extra().borrow_mut().events;
            // Most trees never have two events at once, and a first push would make room for four.
            events.reserve_exact(usize::from(events.capacity() == 0));
            events.push(QueuedEvent {
                region: region.region,
                event: event.clone(),
                delegate,
                phase: if is_seen { Phase::ThisTick } else { Phase::NextTick },
                expires,
                takers: SmallVec::new(),
                is_used: false,
            });
        }
        self.note_queued();
    }

    pub(super) fn note_queued(&self) {
        self.raise(flag::QUEUED | flag::REPLAN);
        if !self.has(flag::TICKING) {
            self.wake();
        }
    }

    /// Gives a parallel tree that starts its copies of the events that wait for the next tick.
    pub fn copy_waiting_events_to(&self, region: RegionId) {
        let Some(extra) = self.extra_if_any() else { return };
        let events = &mut extra.borrow_mut().events;
        for at in 0..events.len() {
            if events[at].region == self.region && events[at].phase == Phase::NextTick {
                events.push(QueuedEvent { region, ..events[at].clone() });
            }
        }
    }

    /// Makes the events and requests that waited for this tick visible.
    #[inline]
    pub(super) fn open_queues(&self) {
        for region in self.running_regions().skip(1) {
            region.mark_region(region_flag::TICKED, false);
        }
        if !self.has(flag::QUEUED) {
            return;
        }
        self.open_requests();
        self.advance_events(|queued| match queued.phase {
            Phase::NextTick => Phase::ThisTick,
            Phase::Gone => Phase::Gone,
            _ if queued.expires.is_some_and(|expires| self.now <= expires) => Phase::ThisTick,
            Phase::Carried => Phase::ForTransitions,
            _ if queued.expires.is_some() => Phase::Gone,
            phase => phase,
        });
    }

    /// Drops the events and requests that this tick has seen, except events that are kept.
    #[inline(never)]
    pub(super) fn close_queues(&self) {
        self.close_requests();
        self.advance_events(|queued| match queued.phase {
            Phase::ThisTick | Phase::ForTransitions => match queued.expires {
                Some(expires) if self.now < expires => Phase::ThisTick,
                _ => Phase::Gone,
            },
            phase => phase,
        });
        self.raise(flag::REPLAN);
        self.note_if_queues_are_empty();
    }

    fn note_if_queues_are_empty(&self) {
        let extra = self.extra().borrow();
        if extra.events.is_empty() && extra.requests.is_empty() {
            self.lower(flag::QUEUED);
        }
    }

    fn advance_events(&self, next_phase: impl Fn(&QueuedEvent) -> Phase) {
        self.extra().borrow_mut().events.retain_mut(|queued| {
            let phase = next_phase(queued);
            let is_lost = phase == Phase::Gone && queued.phase != Phase::Gone;
            if is_lost && queued.takers.is_empty() && !queued.is_used && queued.delegate.is_none() {
                self.explain_lost_event(queued);
            }
            queued.phase = phase;
            phase != Phase::Gone
        });
    }

    /// Drops the events and requests of a region that has ended.
    pub(super) fn discard_queues(&self) {
        if !self.has(flag::QUEUED) {
            return;
        }
        let mut extra = self.extra().borrow_mut();
        extra.requests.retain(|request| request.region != self.region && self.region != 0);
        let own = extra.events.iter_mut().filter(|queued| queued.region == self.region);
        own.for_each(|queued| queued.phase = Phase::Gone);
        if self.region == 0 {
            extra.events.clear();
            self.lower(flag::QUEUED);
        }
    }

    /// Carries the events that are newer than the oldest taken event to the next tick. Returns
    /// whether there are any.
    pub(super) fn carry_events(&self, oldest_taken: Option<usize>) -> bool {
        let events = &mut self.extra().borrow_mut().events;
        let newer = events.iter_mut().skip(oldest_taken.map_or(usize::MAX, |at| at + 1));
        let left = newer.filter(|queued| queued.is_open_to_transitions(self.region));
        left.map(|queued| queued.phase = Phase::Carried).count() > 0
    }

    pub(super) fn queue_length(&self) -> usize {
        self.extra().borrow().events.len()
    }

    pub(super) fn queued_event(&self, at: usize) -> Event {
        self.extra().borrow().events.get(at).map(|queued| queued.event.clone()).unwrap_or_default()
    }

    fn find_queued(&self, is_wanted: impl FnMut(&QueuedEvent) -> bool) -> Option<usize> {
        self.has(flag::QUEUED).then(|| self.extra().borrow().events.iter().position(is_wanted))?
    }

    pub(super) fn sees_events(&self) -> bool {
        self.find_queued(|queued| queued.is_open_to_tasks(self.region)).is_some()
    }

    /// Returns the index of the oldest event of this tick that matches `tag`.
    pub(super) fn find_event(&self, tag: NameId) -> Option<usize> {
        self.find_queued(|queued| queued.is_event_for(self.region, tag))
    }

    /// Works like [`Self::find_event`], among the events that tasks see.
    pub fn find_event_for_tasks(&self, tag: NameId) -> Option<usize> {
        self.find_queued(|it| it.is_open_to_tasks(self.region) && it.event.tag.matches(tag))
    }

    pub(super) fn find_broadcast(&self, delegate: NameId, taker: TransitionId) -> Option<usize> {
        self.find_queued(|it| {
            it.is_open_to_transitions(self.region)
                && it.delegate == Some(delegate)
                && !it.takers.contains(&taker)
        })
    }

    /// Returns the event at `at`, if that event triggers the transition and the transition has not
    /// taken it yet.
    pub(super) fn event_for(&self, taker: TransitionId, tag: NameId, at: usize) -> Option<Event> {
        let extra = self.extra().borrow();
        let queued = extra.events.get(at)?;
        (queued.is_event_for(self.region, tag) && !queued.takers.contains(&taker))
            .then(|| queued.event.clone())
    }

    /// Marks a queued entry as taken, and returns its event. A broadcast has no event, and is never
    /// consumed.
    pub(super) fn take_queued(&self, at: usize, taker: TransitionId) -> Option<Event> {
        let mut extra = self.extra().borrow_mut();
        let queued = extra.events.get_mut(at)?;
        queued.takers.push(taker);
        queued.delegate.is_none().then_some(())?;
        let consumes = self.asset.transition(taker).consumes;
        if consumes {
            queued.phase = Phase::Gone;
        }
        if let Some(mut record) = self.trace_transition("taken", taker) {
            self.name_event(record.json("consumed", consumes), &queued.event);
        }
        Some(queued.event.clone())
    }

    /// Consumes the queued events that the selection of `entering` has required, and returns each
    /// event with the first state that requires it. This runs before exits and enters, which can
    /// change the queue.
    #[inline]
    pub(super) fn take_required_events(
        &self,
        route: &Route,
        entering: &[StateId],
        selecting: Option<&Event>,
    ) -> SmallVec<[(StateId, Event); 2]> {
        if !self.has(flag::QUEUED) {
            return SmallVec::new();
        }
        let queued = |id, at| (id, Some(at), self.queued_event(at));
        let mut found = SmallVec::<[_; 2]>::new();
        found.extend(entering.first().zip(route.required).map(|(&id, at)| queued(id, at as usize)));
        for &id in entering {
            let Some(tag) = self.state(id).required_event else { continue };
            if !found.last().is_some_and(|(_, _, event)| event.tag.matches(tag)) {
                found.extend(match selecting.filter(|event| event.tag.matches(tag)) {
                    Some(event) => Some((id, None, event.clone())),
                    None => self.find_event(tag).map(|at| queued(id, at)),
                });
            }
        }
        let take = |(id, at, event): (StateId, Option<usize>, Event)| {
            at.inspect(|&at| self.use_event(at, id, None, true));
            (id, event)
        };
        found.into_iter().map(take).collect()
    }

    pub fn use_event(&self, at: usize, state: StateId, node: Option<&Name>, consumes: bool) {
        let mut extra = self.extra().borrow_mut();
        let Some(queued) = extra.events.get_mut(at) else { return };
        queued.is_used = true;
        if consumes {
            queued.phase = Phase::Gone;
        }
        if let Some(mut record) = self.tree.trace("taken") {
            record.text("state", self.state(state).label());
            node.inspect(|node| _ = record.text("task", node));
            self.name_event(record.json("consumed", consumes), &queued.event);
        }
    }

    pub(super) fn walk_events(
        &self,
        state: StateId,
        node: &Name,
        visit: &mut dyn FnMut(&Event) -> Visit,
    ) {
        for at in 0..if self.has(flag::QUEUED) { self.queue_length() } else { 0 } {
            if self
                .extra()
                .borrow()
                .events
                .get(at)
                .is_some_and(|it| it.is_open_to_tasks(self.region))
            {
                match visit(&self.queued_event(at)) {
                    Visit::Next => {}
                    Visit::Break => return,
                    Visit::Consume => self.use_event(at, state, Some(node), true),
                }
            }
        }
    }

    pub(super) fn remember(&self, state: StateId, transition: Option<TransitionId>, event: Event) {
        self.extra().borrow_mut().remembered.push(RememberedEvent { state, transition, event });
    }

    pub(super) fn timer_event(&self, id: TransitionId) -> Option<Event> {
        let extra = self.extra_if_any()?.borrow();
        extra.remembered.iter().find(|it| it.transition == Some(id)).map(|it| it.event.clone())
    }

    pub(super) fn listen(&self, task: TaskId, delegate: NameId, listens: bool) -> Outcome {
        let listeners = &mut self.extra().borrow_mut().listeners;
        match listeners.binary_search(&(task, delegate)) {
            Err(at) if listens && delegate != NameId::NONE => {
                listeners.insert(at, (task, delegate))
            }
            Ok(at) if !listens => _ = listeners.remove(at),
            _ => return Outcome::Ignored,
        }
        Outcome::Done
    }

    /// Calls the listeners at once, in the order of their tasks, and queues the broadcast for
    /// transitions.
    pub(super) fn broadcast(&self, delegate: NameId) -> Result {
        if self.status() != Status::Running || self.tree.is_leaving() {
            return Ok(Outcome::Ignored);
        }
        if self.extra().borrow().broadcasting.contains(&delegate) {
            let message = format!("{} is being broadcast already", self.name(delegate));
            return Err(Error::new(ErrorKind::Reentrant, message));
        }
        let is_same = |it: &&QueuedEvent| it.region == 0 && it.delegate == Some(delegate);
        if self.extra().borrow().events.iter().filter(is_same).count() >= self.capacity() {
            return Err(self.full("broadcasts of this delegate"));
        }
        if let Some(mut record) = self.tree.trace("broadcast") {
            record.text("delegate", self.name(delegate));
        }
        self.enqueue(&Event::default(), Some(delegate), None);
        self.extra().borrow_mut().broadcasting.push(delegate);
        let mut last = None;
        while let Some(id) = self.next_listener(delegate, last).filter(|_| !self.tree.is_leaving())
        {
            let task = self.asset.task(id);
            if self.run_of(task) != Run::NONE {
                let region = self.in_region(self.state(task.state).region);
                region
                    .call_task(id, task, None, |node, invocation| node.hear(invocation, delegate));
            }
            last = Some(id);
        }
        self.extra().borrow_mut().broadcasting.pop();
        Ok(Outcome::Done)
    }

    fn next_listener(&self, delegate: NameId, after: Option<TaskId>) -> Option<TaskId> {
        let listeners = &self.extra().borrow().listeners;
        listeners.iter().find(|it| Some(it.0) > after && it.1 == delegate).map(|it| it.0)
    }
}
