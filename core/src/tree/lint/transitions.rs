//! Warns of transitions that are never taken, that fight each other, or that are missing.

use std::collections::HashMap;

use super::conditions::{are_true_together, is_never_true};
use super::text_of;
use crate::base::name::NameId;
use crate::text::{Faults, quoted};
use crate::tree::TreeAsset;
use crate::tree::asset::{Action, Destination, Role, State, StateId, Transition, Trigger};
use crate::tree::file::Select;
use crate::value::Tag;

/// A tree needs this many leaves with a way out before a leaf with none is suspect.
const MIN_OPEN_LEAVES: usize = 2;

struct Lint<'a> {
    asset: &'a TreeAsset,
    faults: &'a Faults,
    /// Whether each state, or a state below it, can complete.
    can_complete: Vec<bool>,
}

pub(super) fn check(asset: &TreeAsset, faults: &Faults) {
    let mut can_complete: Vec<_> = asset.states.iter().map(|it| it.completion.is_some()).collect();
    for (id, state) in asset.states.iter().enumerate().rev() {
        can_complete[id] |= state.select == Select::Sequence;
        state.parent.inspect(|&parent| can_complete[parent as usize] |= can_complete[id]);
    }
    let lint = Lint { asset, faults, can_complete };
    lint.check_completions();
    lint.check_shadows();
    lint.check_swaps();
    lint.check_final_events();
    lint.check_dead_ends();
}

fn moves(transition: &Transition) -> bool {
    !matches!(transition.destination, Destination::Stay | Destination::Missing)
}

fn trigger_key(trigger: Trigger) -> (&'static str, NameId) {
    match trigger {
        Trigger::Event(name) | Trigger::Delegate(name) => (trigger.as_str(), name),
        _ => (trigger.as_str(), NameId::NONE),
    }
}

impl<'a> Lint<'a> {
    fn transitions(&self, state: &State) -> impl Iterator<Item = &'a Transition> + use<'a> {
        let asset = self.asset;
        state.transitions.clone().map(move |id| asset.transition(id))
    }

    fn is_within(&self, state: StateId, outer: StateId) -> bool {
        (outer..self.asset.state(outer).end).contains(&state)
    }

    fn never_completes(&self, transition: &Transition) -> bool {
        transition.trigger.is_completion() && !self.can_complete[transition.owner as usize]
    }

    fn check_completions(&self) {
        for transition in self.asset.transitions.iter().filter(|it| self.never_completes(it)) {
            let state = self.asset.state(transition.owner);
            let advice = match state.is_final {
                true => "it is final",
                false => "it has no counted task; add one such as `wait`, or use `on = \"tick\"`",
            };
            let message = format!("{} never completes, because {advice}", quoted(state.label()));
            self.faults.warning(&transition.place, "never-completes", message);
        }
    }

    /// Whether a transition wins every time that it is triggered and its condition holds.
    fn always_wins(&self, it: &Transition) -> bool {
        let owner = self.asset.state(it.owner);
        let can_go = match it.destination {
            Destination::State(to) => {
                let target = self.asset.state(to);
                let is_open = |&id: &StateId| {
                    let state = self.asset.state(id);
                    self.is_within(it.owner, id)
                        || !(state.has_tests() || state.select == Select::None)
                };
                // A `tick` transition does nothing while its target is active.
                let may_be_active = self.is_within(to, it.owner) || self.is_within(it.owner, to);
                let may_rest = it.trigger == Trigger::Tick && may_be_active && !it.reenters;
                target.static_leaf.is_some() && target.lineage.iter().all(is_open) && !may_rest
            }
            Destination::End(_) | Destination::CompleteLink(..) | Destination::Stay => true,
            _ => false,
        };
        can_go && it.delay.is_none() && it.consumes && owner.select != Select::Transitions
    }

    fn check_shadows(&self) {
        // The first transition that always wins, by its owner, trigger and condition's text.
        let mut winners = HashMap::new();
        for transition in &self.asset.transitions {
            let own = transition
                .condition
                .as_ref()
                .map(|it| &*it.text)
                .filter(|it| !it.contains("chance"));
            let mut triggers = vec![transition.trigger];
            match transition.trigger {
                Trigger::Succeeded | Trigger::Failed => triggers.push(Trigger::Completed),
                Trigger::Event(tag) => {
                    let tag = Tag::parse(text_of(self.asset, tag)).unwrap_or_default();
                    triggers.extend(
                        tag.0.into_iter().take_while(|id| *id != NameId::NONE).map(Trigger::Event),
                    );
                }
                _ => {}
            }
            let find = |state: StateId, condition| {
                triggers
                    .iter()
                    .find_map(|&it| winners.get(&(state, trigger_key(it), condition)).copied())
            };
            // An ancestor's transition wins only by its priority, and cannot leave a final state.
            let lineage = self.asset.state(transition.owner).lineage.iter().rev();
            let above = lineage.take_while(|&&id| !self.asset.state(id).is_final).skip(1);
            let outranks = |it: &&Transition| {
                it.priority > transition.priority && matches!(it.trigger, Trigger::Event(_))
            };
            let winner = find(transition.owner, None).or(find(transition.owner, own));
            let winner = winner.or_else(|| above.filter_map(|&id| find(id, None)).find(outranks));
            // A delay can start even if its transition is outranked.
            if let Some(winner) = winner.filter(|_| transition.delay.is_none()) {
                let line = winner.place.line;
                let message = format!(
                    "this transition is never taken, because the one to {} on line {line} always \
                     wins; give that one a condition, or this one a higher priority",
                    winner.to
                );
                self.faults.warning(&transition.place, "shadowed-transition", message);
            } else if self.always_wins(transition)
                && own.is_some() == transition.condition.is_some()
            {
                winners
                    .entry((transition.owner, trigger_key(transition.trigger), own))
                    .or_insert(transition);
            }
        }
    }

    fn check_swaps(&self) {
        let writes = |state: &State| {
            let mut tasks = state.tasks.clone().map(|id| self.asset.task(id));
            tasks.any(|task| matches!(task.action, Action::Set(_)) || !task.outputs.is_empty())
        };
        // The first `tick` transition of each leaf, if that takes the tree to another leaf at once.
        let first_tick = |id: StateId| {
            let state = self.asset.state(id);
            let first = self.transitions(state).find(|it| it.trigger == Trigger::Tick)?;
            let Destination::State(to) = first.destination else { return None };
            let is_slow = state.lineage.iter().any(|&it| self.asset.state(it).tick_every > 0);
            let is_plain = state.children.is_empty()
                && first.actions.is_empty()
                && !is_slow
                && self.always_wins(first);
            (is_plain && (first.condition.is_none() || !writes(state))).then_some((first, to))
        };
        for id in 0..self.asset.states.len() as StateId {
            let Some((there, other)) = first_tick(id).filter(|it| it.1 > id) else { continue };
            let Some((back, _)) = first_tick(other).filter(|it| it.1 == id) else { continue };
            let conditions: Vec<_> =
                [there, back].iter().flat_map(|it| it.condition.as_deref()).collect();
            let may_change = [id, other].iter().any(|&it| writes(self.asset.state(it)));
            // One condition alone may be a game's way to repeat something while it holds.
            if conditions.len() != 1
                && (conditions.is_empty() || !may_change)
                && are_true_together(self.asset, &conditions)
            {
                let [one, other] = [id, other].map(|it| quoted(self.asset.state(it).label()));
                let message = format!(
                    "{one} and {other} can swap in every frame; make their conditions exclude each \
                     other, or add a `delay`"
                );
                self.faults.warning(&back.place, "states-swap", message);
            }
        }
    }

    fn check_final_events(&self) {
        let asset = self.asset;
        let is_instant =
            |it: &&Transition| matches!(it.trigger, Trigger::Event(_)) && it.delay.is_none();
        let is_final = |it: &Transition| match it.destination {
            Destination::State(to) => {
                asset.state(to).lineage.iter().any(|&id| asset.state(id).is_final)
            }
            destination => matches!(destination, Destination::End(_)),
        };
        let higher = |a: Option<&'a Transition>, b: Option<&'a Transition>| {
            a.into_iter().chain(b).max_by_key(|it| it.priority)
        };
        // The rival of the highest priority in each state, and in each state or below it.
        let own = asset.states.iter().map(|state| {
            self.transitions(state).filter(is_instant).find(|it| moves(it) && !is_final(it))
        });
        let own: Vec<_> = own.collect();
        let mut below = own.clone();
        for (id, state) in asset.states.iter().enumerate().rev() {
            state.parent.inspect(|&it| below[it as usize] = higher(below[it as usize], below[id]));
        }
        for transition in asset.transitions.iter().filter(is_instant) {
            let (Trigger::Event(tag), Destination::State(_)) =
                (transition.trigger, transition.destination)
            else {
                continue;
            };
            let above = asset.state(transition.owner).lineage.iter().map(|&id| own[id as usize]);
            let rival = above.fold(below[transition.owner as usize], higher);
            let outranks = |it: &&Transition| {
                it.priority > transition.priority && it.trigger != transition.trigger
            };
            if let Some(rival) = rival.filter(outranks).filter(|_| is_final(transition)) {
                let [tag, other] =
                    [tag, trigger_key(rival.trigger).1].map(|it| quoted(text_of(asset, it)));
                let message = format!(
                    "{tag} leads to a final state, but is dropped if {other} comes in the same \
                     frame; give this transition at least the priority \"{}\"",
                    rival.priority.as_str()
                );
                self.faults.warning(&transition.place, "final-event-outranked", message);
            }
        }
    }

    fn check_dead_ends(&self) {
        let asset = self.asset;
        let can_fire = |it: &Transition| {
            let is_ruled_out = it.condition.as_ref().is_some_and(|it| is_never_true(asset, it));
            moves(it) && !is_ruled_out && !self.never_completes(it)
        };
        let mut is_open: Vec<_> = asset
            .states
            .iter()
            .map(|it| it.is_final || self.transitions(it).any(can_fire))
            .collect();
        for task in asset.tasks.iter().filter(|task| task.enabled) {
            let flags = task.flags;
            is_open[task.state as usize] |=
                flags.counts_for_completion || flags.triggers_transitions.is_some();
        }
        let is_leaf = |it: &&State| {
            it.region == 0
                && it.role == Role::Written
                && it.children.is_empty()
                && !matches!(it.select, Select::None | Select::Transitions)
        };
        let has_way_out = |state: &&State| state.lineage.iter().any(|&id| is_open[id as usize]);
        let (open, closed): (Vec<_>, Vec<_>) =
            asset.states.iter().filter(is_leaf).partition(has_way_out);
        // A tree with few ways out, or many states with none, is steered by the game's requests.
        if open.len() < MIN_OPEN_LEAVES * closed.len() {
            return;
        }
        for state in closed {
            let message = format!(
                "nothing can leave {}; give it a transition or a counted task, or write \
                 `final = true`",
                quoted(state.label())
            );
            self.faults.warning(&state.place, "dead-end", message);
        }
    }
}
