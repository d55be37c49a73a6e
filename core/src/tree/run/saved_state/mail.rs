//! Events, requests and forced conditions in a portrait, and the names of what they refer to.

use std::collections::BTreeMap;

use super::super::events::Queued;
use super::super::memory::Gate;
use super::super::requests::Asked;
use super::super::{Machine, flag};
use super::*;
use crate::serialize::{Report, text};
use crate::tree::asset::{Call, Destination, RegionId, StateId, TransitionId, TreeAsset};

/// Per event that may wait. A running tree stays below this, even between the halves of a tick.
const MAX_COPIES: usize = 4;

impl TreeAsset {
    pub(super) fn name_of_transition(&self, id: TransitionId) -> TransitionName {
        let own = self.transition(id);
        let earlier = (self.state(own.owner).transitions.start..id).map(|id| self.transition(id));
        TransitionName {
            owner: self.name_of(own.owner),
            trigger: own.trigger,
            to: text(own.to.as_str()),
            target: match own.destination {
                Destination::State(to) if !own.to.as_str().starts_with('@') => {
                    Some(self.name_of(to))
                }
                _ => None,
            },
            nth: earlier.filter(|it| it.trigger == own.trigger && it.to == own.to).count() as u32,
        }
    }

    pub(super) fn match_transition(&self, name: &TransitionName) -> Option<TransitionId> {
        let target = name.target.as_ref().and_then(|target| self.match_state(target));
        let mut alike =
            self.state(self.match_state(&name.owner)?).transitions.clone().filter(|&id| {
                let it = self.transition(id);
                let is_renamed = !it.to.as_str().starts_with('@')
                    && target.is_some_and(|target| it.destination == Destination::State(target));
                it.trigger == name.trigger && (it.to.id() == name.to.id() || is_renamed)
            });
        alike.nth(name.nth as usize)
    }

    /// Each call that has data, with its number among those of its node in its state.
    pub(super) fn numbered_calls(&self) -> impl Iterator<Item = (&Call, u32)> {
        let mut counts = BTreeMap::new();
        self.calls.iter().filter(|call| !call.data.is_empty()).map(move |call| {
            let count = counts.entry((call.state, call.node.name.id())).or_insert(0);
            *count += 1;
            (call, *count - 1)
        })
    }

    pub(super) fn match_region(&self, root: &StateName) -> Option<RegionId> {
        let root = self.match_state(root)?;
        Some(self.state(root).region).filter(|&region| self.regions[region as usize].root == root)
    }

    fn name_of_destination(&self, to: Destination) -> DestinationName {
        match to {
            Destination::State(id) => DestinationName::State(self.name_of(id)),
            Destination::Again(id) => DestinationName::Again(self.name_of(id)),
            Destination::FirstFrom(id) => DestinationName::FirstFrom(self.name_of(id)),
            Destination::End(status) => DestinationName::End(status == Status::Succeeded),
            Destination::CompleteLink(id, status) => {
                DestinationName::CompleteLink(self.name_of(id), status == Status::Succeeded)
            }
            Destination::Stay | Destination::Missing => DestinationName::Missing,
        }
    }

    fn match_destination(&self, region: RegionId, to: &DestinationName) -> Option<Destination> {
        let state = |name| self.match_state(name).filter(|&id| self.state(id).region == region);
        let is_below_globals = |&id: &StateId| id >= self.regions[region as usize].root;
        let target = |name| state(name).filter(is_below_globals);
        Some(match to {
            DestinationName::State(name) => Destination::State(target(name)?),
            DestinationName::Again(name) => Destination::Again(target(name)?),
            DestinationName::FirstFrom(name) => Destination::FirstFrom(target(name)?),
            DestinationName::End(succeeds) => Destination::End(Status::of(*succeeds)),
            DestinationName::CompleteLink(name, succeeds) => {
                Destination::CompleteLink(target(name)?, Status::of(*succeeds))
            }
            DestinationName::Missing => Destination::Missing,
        })
    }
}

impl DestinationName {
    pub(super) fn state(&self) -> Option<&StateName> {
        match self {
            Self::State(it) | Self::Again(it) | Self::FirstFrom(it) | Self::CompleteLink(it, _) => {
                Some(it)
            }
            Self::End(_) | Self::Missing => None,
        }
    }
}

impl Machine<'_> {
    pub(super) fn save_mail(&self) -> (Vec<SavedEvent>, Vec<SavedRequest>, Vec<(GateName, bool)>) {
        let Some(extra) = self.extra_if_any() else { return Default::default() };
        let (asset, extra) = (self.asset, extra.borrow());
        let root = |region: RegionId| asset.name_of(asset.regions[region as usize].root);
        let events = extra.events.iter().map(|queued| SavedEvent {
            root: root(queued.region),
            event: queued.event.clone(),
            delegate: queued.delegate,
            phase: queued.phase,
            expires: queued.expires.map(Due),
            takers: queued.takers.iter().map(|&id| asset.name_of_transition(id)).collect(),
            is_used: queued.is_used,
        });
        let requests = extra.requests.iter().map(|asked| SavedRequest {
            root: root(asked.region),
            source: asked.source.map(|id| asset.name_of(id)),
            to: asset.name_of_destination(asked.to),
            priority: asked.priority,
            is_for_this_tick: asked.is_for_this_tick,
            outlasts_tick: asked.outlasts_tick,
        });
        let forced = extra.forced.iter().map(|&(gate, to)| match gate {
            Gate::Enter(id) => (GateName::Enter(asset.name_of(id)), to),
            Gate::Transition(id) => (GateName::Transition(asset.name_of_transition(id)), to),
        });
        (events.collect(), requests.collect(), forced.collect())
    }

    /// `runs` says of a region whether it goes on.
    pub(super) fn restore_mail(
        &self,
        saved_state: &SavedState,
        runs: impl Fn(RegionId) -> bool,
        report: &mut Report,
    ) {
        let (asset, capacity) = (self.asset, self.capacity());
        let region = |root| asset.match_region(root).filter(|&region| runs(region));
        let most_events = capacity * (MAX_COPIES + asset.delegates.len()) * asset.regions.len();
        if saved_state.events.len() > most_events || saved_state.requests.len() > capacity {
            report.dropped("event", "", "and others have no room in the tree's queue");
        }
        let events = saved_state.events.iter().take(most_events).filter_map(|saved| {
            Some(Queued {
                region: region(&saved.root)?,
                event: saved.event.clone(),
                delegate: saved.delegate,
                phase: saved.phase,
                expires: saved.expires.map(|due| due.0),
                takers: saved.takers.iter().filter_map(|it| asset.match_transition(it)).collect(),
                is_used: saved.is_used,
            })
        });
        let requests = saved_state.requests.iter().take(capacity).filter_map(|saved| {
            let region = region(&saved.root)?;
            let to = asset.match_destination(region, &saved.to);
            if to.is_none() {
                let path = saved.to.state().map_or("", |it| it.path.as_str());
                report.dropped("request", path, "has no target any more");
            }
            let source = match &saved.source {
                Some(source) => Some(asset.match_state(source)?),
                None => None,
            };
            let SavedRequest { priority, is_for_this_tick, outlasts_tick, .. } = *saved;
            Some(Asked { region, source, to: to?, priority, is_for_this_tick, outlasts_tick })
        });
        let forced = saved_state.forced.0.iter().filter_map(|(gate, to)| match gate {
            GateName::Enter(name) => Some((Gate::Enter(asset.match_state(name)?), *to)),
            GateName::Transition(name) => {
                Some((Gate::Transition(asset.match_transition(name)?), *to))
            }
        });
        let (events, requests): (Vec<_>, Vec<_>) = (events.collect(), requests.collect());
        if !events.is_empty() || !requests.is_empty() {
            self.raise(flag::MAIL);
        }
        let extra = &mut *self.extra().borrow_mut();
        (extra.events, extra.requests, extra.forced) = (events, requests, forced.collect());
    }
}
