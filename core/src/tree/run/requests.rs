//! Transitions that the host or a task asks for.

use super::select::Move;
use super::{Machine, flag, region_flag};
use crate::base::error::{Outcome, Result};
use crate::task::{Fallback, Priority, Request, Status};
use crate::tree::asset::{Destination, RegionId, StateId, TARGET_WORDS};
use crate::tree::overrides::unknown;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Asked {
    pub region: RegionId,
    /// The state whose node asked. `None` is the host.
    pub source: Option<StateId>,
    pub to: Destination,
    pub priority: Priority,
    pub is_for_this_tick: bool,
    /// It came too late to compete with this tick's moves, so it is not lost to them.
    pub outlasts_tick: bool,
}

impl Machine<'_> {
    pub(super) fn request(&self, source: Option<StateId>, request: Request<'_>) -> Result {
        let Request { target, priority, fallback } = request;
        // The host's paths and endings are the whole tree's, and its siblings are the leaf's.
        let is_relative = TARGET_WORDS[1..6].iter().any(|word| word.eq_ignore_ascii_case(target));
        let from = source.or(self.leaf().filter(|_| is_relative)).unwrap_or(self.layout().root);
        let to = match (self.asset.destination(from, target), fallback) {
            (Some(Destination::State(to)), Fallback::NextSelectable) => Destination::FirstFrom(to),
            (Some(to), _) => to,
            (None, _) => {
                let own = self.asset.states.iter().filter(|state| state.region == self.region);
                return Err(unknown(
                    "state",
                    target,
                    own.map(|state| state.path.as_str()).chain(TARGET_WORDS),
                ));
            }
        };
        if self.status() != Status::Running || self.tree.is_leaving() || to == Destination::Stay {
            return Ok(Outcome::Ignored);
        }
        if self.extra().borrow().requests.len() >= self.capacity() {
            return Err(self.full("requests"));
        }
        let is_for_this_tick =
            self.has(flag::TICKING) && self.tree.is_busy() && !self.region_has(region_flag::SPENT);
        let (region, outlasts_tick) = (self.region, self.has(flag::MOVING));
        let asked = Asked { region, source, to, priority, is_for_this_tick, outlasts_tick };
        self.extra().borrow_mut().requests.push(asked);
        if let Some(mut record) = self.tree.trace("request") {
            record.text("to", target).text("priority", priority.as_str());
            source.inspect(|source| _ = record.text("state", self.state(*source).label()));
        }
        self.note_mail();
        Ok(Outcome::Done)
    }

    /// The first request of the highest priority, from `least` up, whose target can be selected.
    pub(super) fn take_request(&self, least: Priority) -> Option<(Priority, Move)> {
        let count = self.extra().borrow().requests.len();
        for _ in 0..count {
            let asked = {
                let requests = &mut self.extra().borrow_mut().requests;
                let open = requests.iter().enumerate().rev().filter(|(_, asked)| {
                    asked.region == self.region && asked.is_for_this_tick && asked.priority >= least
                });
                let (at, _) = open.max_by_key(|(_, asked)| asked.priority)?;
                requests.remove(at)
            };
            let is_free = |to: &Move| !asked.source.is_some_and(|it| self.is_held_by_final(it, to));
            match self.select(asked.to, None).filter(is_free) {
                Some(to) => {
                    self.explain_default_move("request", &to);
                    return Some((asked.priority, to));
                }
                None => self.explain_lost_request(&asked, "its target cannot be selected"),
            }
        }
        None
    }

    pub(super) fn open_requests(&self) {
        for asked in &mut self.extra().borrow_mut().requests {
            (asked.is_for_this_tick, asked.outlasts_tick) = (true, false);
        }
    }

    pub(super) fn close_requests(&self) {
        self.extra().borrow_mut().requests.retain_mut(|asked| {
            let stays = asked.outlasts_tick || !std::mem::take(&mut asked.is_for_this_tick);
            asked.is_for_this_tick = false;
            if !stays {
                self.explain_lost_request(asked, "a move of higher priority was made");
            }
            stays
        });
    }

    /// The limit on moves keeps those that were still candidates. Returns whether there are any.
    pub(super) fn carry_requests(&self, floor: Priority) -> bool {
        let requests = &mut self.extra().borrow_mut().requests;
        let left =
            requests.iter_mut().filter(|it| it.region == self.region && it.priority >= floor);
        left.map(|asked| asked.outlasts_tick = true).count() > 0
    }

    /// A request goes with the state whose node made it.
    pub(super) fn drop_requests_of(&self, state: StateId) {
        self.extra().borrow_mut().requests.retain(|asked| {
            if asked.source == Some(state) {
                self.explain_lost_request(asked, "its state was left");
            }
            asked.source != Some(state)
        });
    }
}
