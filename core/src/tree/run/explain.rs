//! What a tree tells the trace and the log: what the tree did, and why it did not do something
//! else.
//!
//! Nothing here evaluates a condition, so tracing never changes what a tree does.

use std::fmt::{Display, from_fn};
use std::ops::Range;

use super::evaluate::Notes;
use super::select::Move;
use super::state::{ConditionId, QueuedEvent, QueuedRequest};
use super::{Machine, Tree, Wanted, flag};
use crate::base::name::NameId;
use crate::base::random::scramble;
use crate::base::time::{Flicks, seconds};
use crate::expression::Expression;
use crate::runtime::{BreakOn, Instance, Quoted, TraceRecord};
use crate::task::{Event, Priority};
use crate::text::Place;
use crate::tree::asset::{Destination, Role, StateId, TransitionId, Trigger};
use crate::value::Value;

/// The most reasons that are kept for one condition. A score writes no record that would clear its
/// reasons.
const MAX_REASONS: usize = 8;

impl Instance<'_, Tree> {
    /// Lets a condition's node in a traced tree say why the condition is false.
    pub fn give_reason(self, reason: impl Display) {
        let mut reasons = self.pool().common.reasons.borrow_mut();
        if reasons.len() < MAX_REASONS {
            reasons.push(reason.to_string());
        }
    }
}

impl<'a> Machine<'a> {
    fn text_of(&self, name: NameId) -> Option<String> {
        let known = self.asset.text(name).map(ToString::to_string);
        known.or_else(|| self.tree.pool().common.text(name))
    }

    pub(super) fn name(&self, name: NameId) -> impl Display {
        from_fn(move |out| write!(out, "{}", self.show(&Value::Name(name))))
    }

    pub fn show(&self, value: &Value) -> impl Display {
        from_fn(move |out| write!(out, "{}", value.display(&|name| self.text_of(name))))
    }

    /// Formats a value as JSON. Bools and numbers keep their types, and every other value becomes
    /// text.
    pub(super) fn as_json(&self, value: &Value) -> impl Display {
        from_fn(move |out| match value {
            Value::Bool(_) | Value::Int(_) => write!(out, "{}", self.show(value)),
            Value::Float(number) if number.is_finite() => write!(out, "{number:?}"),
            _ => write!(out, "{}", Quoted(self.show(value))),
        })
    }

    /// Formats the fields as a JSON object.
    pub(super) fn object<'v, K: Display>(
        &self,
        fields: impl Iterator<Item = (K, &'v Value)>,
    ) -> String {
        let field = |(key, value)| format!("{}:{}", Quoted(key), self.as_json(value));
        format!("{{{}}}", fields.map(field).collect::<Vec<_>>().join(","))
    }

    #[inline(always)]
    pub(super) fn report_state(&self, id: StateId, on: BreakOn) {
        if self.tree.is_watched() || self.has(flag::SETUP) {
            self.report_state_in_full(id, on);
        }
    }

    #[inline(never)]
    fn report_state_in_full(&self, id: StateId, on: BreakOn) {
        if self.tree.is_watched() {
            self.report_state_to_debugger(id, on);
        }
        if let Some(setup) = self.setup()
            && let Some(state_changed) = &setup.hooks.state_changed
            && self.state(id).role == Role::Written
        {
            state_changed(self.tree, &self.state(id).path, matches!(on, BreakOn::Enter));
        }
    }

    #[cold]
    fn report_state_to_debugger(&self, id: StateId, on: BreakOn) {
        let state = self.state(id);
        if state.role == Role::Written {
            if let Some(mut record) = self.tree.trace(on.as_str()) {
                record.text("state", &state.path);
            }
            self.tree.reach_breakpoints(state.label(), None, on);
        }
    }

    /// Begins a record about one of the file's transitions.
    #[inline]
    pub(super) fn trace_transition(&self, kind: &str, id: TransitionId) -> Option<TraceRecord<'a>> {
        self.tree.trace(kind).map(|record| self.name_transition(record, id))
    }

    #[cold]
    fn name_transition(&self, mut record: TraceRecord<'a>, id: TransitionId) -> TraceRecord<'a> {
        let transition = self.asset.transition(id);
        record.text("state", self.state(transition.owner).label());
        record.integer("transition", transition.position);
        self.transition_fields(transition).for_each(|(key, text)| _ = record.text(key, text));
        record
    }

    #[inline]
    pub(super) fn explain_move(&self, id: TransitionId, to: &Move) {
        if self.tree.is_watched() {
            self.report_move_to_debugger(id, to);
        }
    }

    #[cold]
    fn report_move_to_debugger(&self, id: TransitionId, to: &Move) {
        if let Some(record) = self.trace_transition("transition", id) {
            self.name_move(record, to);
        }
        let transition = self.asset.transition(id);
        let on = BreakOn::Transition(Some(transition.position));
        self.tree.reach_breakpoints(self.state(transition.owner).label(), None, on);
    }

    /// Traces a move that no transition of the file makes.
    #[inline]
    pub(super) fn explain_default_move(&self, on: &str, to: &Move) {
        if let Some(mut record) = self.tree.trace("transition") {
            record.text("on", on);
            self.name_move(record, to);
        }
    }

    #[cold]
    fn name_move(&self, mut record: TraceRecord<'a>, to: &Move) {
        self.leaf().inspect(|&leaf| _ = record.text("from", self.state(leaf).label()));
        match *to {
            Move::Enter(route) => record.text("selected", self.state(route.leaf).label()),
            Move::End(status, _) | Move::CompleteLink(_, status, _) => {
                record.text("status", status.as_str())
            }
        };
    }

    /// Traces why a triggered transition is not taken. The result is always `None`.
    #[inline]
    pub(super) fn explain_pass(&self, id: TransitionId, reason: &str) -> Option<Move> {
        self.trace_transition("passed", id)?.text("reason", reason);
        None
    }

    #[inline]
    pub(super) fn explain_block(&self, id: TransitionId) {
        self.trace_transition("blocking", id);
    }

    /// Traces the triggered transitions that rank below the winner, or that a request has beaten.
    #[inline]
    pub(super) fn explain_losers(&self, winner: Option<TransitionId>, looks_at_ticks: bool) {
        if !self.tree.is_traced() {
            return;
        }
        let mut ranked =
            Priority::ALL.into_iter().rev().flat_map(|priority| self.ranked_at(priority));
        winner.inspect(|&winner| _ = ranked.find(|(id, _)| *id == winner));
        for (id, transition) in ranked {
            let timer = transition.delay.map(|delay| self.time(delay.word));
            let is_triggered = timer.is_some_and(|due| (1..=self.now).contains(&due))
                || match transition.trigger {
                    Trigger::Tick => {
                        looks_at_ticks
                            && timer.is_none()
                            && transition.destination != Destination::Stay
                    }
                    Trigger::Event(tag) => self.find_queued(Wanted::Event(tag)).is_some(),
                    Trigger::Delegate(delegate) => {
                        self.find_queued(Wanted::Broadcast(delegate, id)).is_some()
                    }
                    _ => false,
                };
            if is_triggered && let Some(mut record) = self.trace_transition("lost", id) {
                match winner.map(|winner| self.asset.transition(winner)) {
                    Some(winner) => record.text("winner", &winner.place),
                    None => record.text("winner", "request"),
                };
            }
        }
    }

    #[inline]
    pub(super) fn explain_rejection(&self, id: StateId, reason: &str) {
        if let Some(mut record) = self.tree.trace("rejected") {
            record.text("state", self.state(id).label()).text("reason", reason);
        }
    }

    #[cold]
    pub(super) fn explain_condition(
        &self,
        condition_id: ConditionId,
        reason: &str,
        condition: &Expression,
        deciding: &Range<u32>,
        notes: &Notes,
    ) {
        let notes = notes.iter().enumerate().filter(|(at, (span, _))| {
            notes[..*at]
                .iter()
                .rev()
                .take(16)
                .all(|it| condition.text_of(&it.0) != condition.text_of(span))
        });
        let values = self.object(notes.map(|(_, (span, value))| (condition.text_of(span), value)));
        let record = match condition_id {
            ConditionId::Transition(id) => self.trace_transition("passed", id),
            ConditionId::Enter(id) => self.tree.trace("rejected").map(|mut record| {
                record.text("state", self.state(id).label()).text("place", &condition.place);
                record
            }),
        };
        if let Some(mut record) = record {
            let text =
                if deciding.is_empty() { &condition.text } else { condition.text_of(deciding) };
            record.text("reason", reason).text("condition", text).json("values", values);
            let reasons = self.tree.pool().common.reasons.take();
            if !reasons.is_empty() {
                record.list("because", reasons.iter().map(Quoted));
            }
        }
    }

    #[cold]
    pub(super) fn name_event(&self, record: &mut TraceRecord, event: &Event) {
        let fields = event.payload.iter().map(|field| (self.name(field.name), &field.value));
        record.text("event", self.name(event.tag.id())).json("payload", self.object(fields));
    }

    pub(super) fn explain_event(&self, event: &Event, keep: Flicks) {
        if let Some(mut record) = self.tree.trace("event") {
            self.name_event(&mut record, event);
            record.integer("origin", event.origin.0).number("keep", seconds(keep));
        }
    }

    /// Traces an event that nobody took.
    pub(super) fn explain_lost_event(&self, queued: &QueuedEvent) {
        if let Some(mut record) = self.tree.trace("unhandled") {
            self.name_event(&mut record, &queued.event);
            let leaf = queued.ignored_in.or(self.in_region(0).leaf());
            leaf.inspect(|&leaf| _ = record.text("state", self.state(leaf).label()));
        }
    }

    pub(super) fn explain_lost_request(&self, request: &QueuedRequest, reason: &str) {
        if let Some(mut record) = self.tree.trace("passed") {
            record.text("on", "request").text("priority", request.priority.as_str());
            if let Destination::State(to) | Destination::Again(to) | Destination::FirstFrom(to) =
                request.to
            {
                record.text("to", self.state(to).label());
            }
            record.text("reason", reason);
        }
    }

    /// Warns once for each cause, detail and place.
    #[cold]
    pub(super) fn warn_at(
        &self,
        cause: &'static str,
        detail: u64,
        place: &Place,
        message: impl Display,
    ) {
        let position = u64::from(place.line) << 32 | u64::from(place.column);
        let detail =
            scramble(self.asset.digest() ^ detail) ^ scramble(NameId::of(&place.file).0 ^ position);
        self.tree.runtime().log.warn(
            cause,
            detail,
            format_args!("{place}: {}: {message}", self.tree),
        );
    }

    #[cold]
    pub(super) fn warn_of_empty_selection(&self) {
        let root = self.state(self.layout().root);
        let refusals = root.children.iter().take(8).map(|&id| self.state(id)).map(|child| {
            from_fn(move |out| match &child.enter_if {
                Some(condition) => write!(out, "; {} needs {:?}", child.label(), condition.text),
                None => Ok(()),
            })
        });
        let message = from_fn(|out| {
            write!(out, "no state can be selected, so the tree fails")?;
            root.enter_if
                .iter()
                .try_for_each(|it| write!(out, "; the root needs {:?}", it.text))?;
            refusals.clone().try_for_each(|refusal| write!(out, "{refusal}"))?;
            write!(out, "; a trace shows what rejected each state")
        });
        if !self.tree.is_leaving() {
            self.warn_at("empty selection", 0, &root.place, message);
        }
    }

    #[cold]
    pub(super) fn warn_of_endless_selection(&self) {
        let message = "a selection was given up: its \"transitions\" states lead back too often";
        self.warn_at("endless selection", 0, &self.state(self.layout().root).place, message);
    }

    /// `next` is the completion that is left unhandled.
    #[cold]
    pub(super) fn warn_of_too_many_moves(
        &self,
        moves: u32,
        completed: &[StateId],
        next: Option<StateId>,
    ) {
        let start = completed.iter().rposition(|id| Some(*id) == next);
        let cycle = start.map_or(&[][..], |start| &completed[start..]);
        // A cycle is named by its lowest state, so that it warns once wherever a tick joins the
        // cycle.
        let Some(first) = cycle.iter().min() else {
            let message =
                format_args!("the tick ended after {moves} moves; the rest waits for the next");
            return self.warn_at(
                "too many moves",
                0,
                &self.state(self.layout().root).place,
                message,
            );
        };
        let message = from_fn(|out| {
            write!(out, "the tick ended after {moves} moves, in a cycle of completions: ")?;
            let mut round = cycle.iter().cycle().skip_while(|id| *id != first).take(cycle.len());
            round.try_for_each(|&id| write!(out, "{} -> ", self.state(id).label()))?;
            write!(out, "{}", self.state(*first).label())
        });
        self.warn_at("cycle of completions", u64::from(*first), &self.state(*first).place, message);
    }
}
