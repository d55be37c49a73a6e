//! Everything that decides what a tree does next, for the state hash and the diff.

use std::fmt::Display;

use super::memory::{Extra, Gate};
use super::{DUE, Machine, RANDOM, SEED, Setup, flag, region_flag};
use crate::base::random::{Random, scramble};
use crate::runtime::{HashState, StateHasher};
use crate::task::{Event, Run};
use crate::tree::asset::{Destination, State, Task};
use crate::value::Value;

struct Shown<'a>(&'a Machine<'a>, &'a Value);

impl HashState for Shown<'_> {
    fn hash_state(&self, (): &(), out: &mut StateHasher) {
        out.word(crate::runtime::digest(self.1), || self.0.show(self.1).to_string());
    }
}

impl Machine<'_> {
    pub(super) fn appearance(&self) -> u64 {
        let leaves = self.running_regions().filter_map(|region| region.leaf());
        leaves.fold(self.status() as u64, |sum, leaf| scramble(sum) ^ self.state(leaf).path.id().0)
    }

    pub(super) fn hash_state(&self, out: &mut StateHasher) {
        out.field("asset", self.asset.digest());
        out.field("status", self.status().as_str());
        out.time("clock", self.now);
        for region in (0..self.asset.regions.len() as u32).map(|id| self.in_region(id)) {
            out.field("state", region.leaf().map(|leaf| &self.state(leaf).path));
        }
        for variable in &self.asset.variables {
            let kind = if variable.is_parameter { "params" } else { "vars" };
            out.field(
                format_args!("{kind}.{}", variable.name),
                Shown(self, &self.read(&variable.slot)),
            );
        }
        for supply in &self.asset.supplies {
            // External data is an address, so only its presence is state.
            let word = self.word(supply.word).get();
            out.field(&supply.name, if supply.is_context { word } else { word.min(1) });
        }
        self.running_regions().for_each(|region| region.hash_region(out));
        for at in self.asset.memories.clone() {
            out.field("a cooldown, a history or a condition's data", self.word(at).get());
        }
        match self.extra_if_any() {
            Some(extra) => self.hash_extra(&extra.borrow(), out),
            None => self.hash_extra(&Extra::default(), out),
        }
        out.field("seed", self.word(SEED).get());
        out.field("random state", Random(self.word(RANDOM).get()));
        out.time("next tick", self.time(DUE));
        for (name, flag) in [
            ("woken", flag::WOKEN),
            ("ticks every frame", flag::EVERY_FRAME),
            ("between the halves of a tick", flag::TICKING | flag::SKIPPED),
            ("about to start", flag::STARTS),
        ] {
            out.field(name, self.has(flag));
        }
        let setup = self.setup();
        out.field("max moves", setup.as_ref().map_or(Setup::MOVES, |setup| setup.max_moves));
        out.field("max events", self.capacity());
    }

    fn hash_region(&self, out: &mut StateHasher) {
        self.path().iter().for_each(|&id| self.hash_active_state(self.state(id), out));
        out.time("last tick", self.time(self.layout().word + 1));
        out.field("watches its tick transitions", self.region_has(region_flag::WATCHING));
    }

    fn hash_active_state(&self, state: &State, out: &mut StateHasher) {
        let name = state.label();
        out.time(format_args!("{name}: entered at"), self.time(state.entered));
        out.field(
            format_args!("{name}: completion"),
            state.completion.map(|at| self.word(at).get()),
        );
        state.tasks.clone().for_each(|id| self.hash_task(name, self.asset.task(id), out));
        for transition in state.transitions.clone().map(|id| self.asset.transition(id)) {
            if let Some(delay) = transition.delay {
                let (due, position) = (self.time(delay.word), transition.position);
                out.time(format_args!("{name}: timer of transition {position}"), due);
                if due != 0 && transition.trigger.is_completion() {
                    out.field("the status that it waits with", self.word(delay.word + 1).get());
                }
            }
        }
    }

    fn hash_task(&self, state: &str, task: &Task, out: &mut StateHasher) {
        let (run, name) = (self.run_of(task), &task.name);
        out.field(format_args!("{state}: {name}"), run.status().as_str());
        if run == Run::NONE {
            return;
        }
        out.time(format_args!("{state}: {name}: next tick"), self.time(task.word + 1));
        if task.keeps_last_tick() {
            out.time(format_args!("{state}: {name}: last tick"), self.time(task.word + 2));
        }
        for (port, slot) in task.bound_inputs().chain(task.node.outputs.iter().zip(&task.outputs)) {
            out.field(format_args!("{state}: {name}.{}", port.name), Shown(self, &self.read(slot)));
        }
        for (at, word) in self.data(&task.data).iter().enumerate() {
            out.field(format_args!("{state}: {name}: data at byte {}", 8 * at), word.get());
        }
    }

    fn hash_event(&self, what: impl Display, event: &Event, out: &mut StateHasher) {
        out.field(&what, Shown(self, &Value::Name(event.tag.id())));
        out.field(format_args!("{what}: origin"), event.origin.0);
        out.field(format_args!("{what}: fields"), event.payload.len());
        for field in event.payload.iter() {
            out.field(format_args!("{what}: field"), Shown(self, &Value::Name(field.name)));
            out.field(format_args!("{what}: {}", self.name(field.name)), Shown(self, &field.value));
        }
    }

    fn hash_extra(&self, extra: &Extra, out: &mut StateHasher) {
        out.field("events", extra.events.len());
        for (at, queued) in extra.events.iter().enumerate() {
            self.hash_event(format_args!("event {at}"), &queued.event, out);
            out.field("its parallel tree", queued.region);
            out.field("its delegate", queued.delegate);
            out.field("its phase", queued.phase as u8);
            out.field("its expiry", queued.expires);
            out.field("its takers", queued.takers.len());
            queued.takers.iter().for_each(|&taker| out.field("taker", taker));
        }
        out.field("requests", extra.requests.len());
        for asked in &extra.requests {
            let (kind, state, status) = match asked.to {
                Destination::State(to) => (0u8, to, 0),
                Destination::Again(to) => (1, to, 0),
                Destination::FirstFrom(to) => (2, to, 0),
                Destination::CompleteLink(link, status) => (3, link, status as u8),
                Destination::End(status) => (4, 0, status as u8),
                Destination::Stay | Destination::Missing => (5, 0, 0),
            };
            out.field("request's target", &self.state(state).path);
            out.field("request's kind", kind << 4 | status);
            out.field("request's source", asked.source);
            out.field("request's priority", asked.priority.as_str());
            out.field("request is for this tick", asked.is_for_this_tick);
        }
        out.field("remembered events", extra.remembered.len());
        for remembered in &extra.remembered {
            let what = format_args!("{}: event", self.state(remembered.state).label());
            self.hash_event(what, &remembered.event, out);
            out.field("its state", remembered.state);
            out.field("its transition", remembered.transition);
        }
        out.field("listeners", extra.listeners.len());
        for &(task, delegate) in &extra.listeners {
            out.field("listener", task);
            out.field("its delegate", delegate);
        }
        out.field("forced conditions", extra.forced.len());
        for &(gate, to) in &extra.forced {
            let (Gate::Enter(id) | Gate::Transition(id)) = gate;
            out.field("forced condition", u64::from(id) << 1 | u64::from(gate == Gate::Enter(id)));
            out.field("forced to", to);
        }
        out.field("attachments", extra.attached.len());
        for &(kind, name, link) in &extra.attached {
            out.field("attached as", name);
            out.field(kind.name(), link);
        }
        out.field("asset with new overrides", extra.reshaped.as_ref().map(|asset| asset.digest()));
        for (tag, reference) in &self.asset.derivation.overrides {
            out.field("override", *tag);
            reference
                .params()
                .iter()
                .for_each(|it| out.field("its parameter", Shown(self, &it.value)));
        }
    }
}
