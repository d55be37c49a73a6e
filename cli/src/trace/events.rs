//! Follows each event from the record that sends it to the records that take or drop it.

use super::{Moment, Record};
use std::collections::{HashSet, VecDeque};

/// These limits keep memory bounded in a trace whose events never end.
const MAX_OPEN_EVENTS: usize = 4096;
const MAX_TAKERS: usize = 12;
const MAX_REASONS: usize = 512;

/// What has become of one event.
pub struct EventOutcome {
    pub sent: Record,
    pub takers: Vec<Record>,
    /// The frame in which the event was consumed, dropped or replaced.
    pub end: Option<u64>,
    pub is_replaced: bool,
    /// How many reasons the tracker had seen when the event was sent.
    first_reason: u64,
}

impl EventOutcome {
    fn is_kept(&self) -> bool {
        self.sent.get("keep").as_f64() > Some(0.0)
    }

    /// Whether the event has ended with nobody taking it.
    pub fn is_missed(&self) -> bool {
        self.takers.is_empty() && self.end.is_some()
    }
}

/// Whether a listener hears a tag: a listener for `noise` hears `noise.loud`.
pub fn hears(listener: &str, tag: &str) -> bool {
    tag.strip_prefix(listener).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// The open events of one instance.
#[derive(Default)]
pub struct EventTracker {
    open: VecDeque<EventOutcome>,
    sent_tags: HashSet<String>,
    /// The latest records that can explain why nobody took an open event.
    reasons: VecDeque<Record>,
    reason_count: u64,
}

impl EventTracker {
    /// Follows the events that `is_wanted` accepts by their tags, and reports each one that has
    /// ended in this frame, with the records that may explain its end.
    pub fn observe(
        &mut self,
        moment: &Moment,
        is_wanted: impl Fn(&str) -> bool,
        mut report: impl FnMut(&EventOutcome, &[Record]),
    ) {
        for record in &moment.records {
            match &*record.kind {
                "event" if is_wanted(record.text("event")) => self.send(record),
                "taken" | "unhandled" if is_wanted(record.text("event")) => self.resolve(record),
                "passed" | "rejected" | "lost" | "blocking" | "transition"
                    if !self.open.is_empty() =>
                {
                    self.reasons.push_back(record.clone());
                    self.reason_count += 1;
                }
                _ => {}
            }
        }
        let mut excess = self.open.len().saturating_sub(MAX_OPEN_EVENTS);
        let reasons = self.reasons.make_contiguous();
        self.open.retain(|event| {
            // An event that was taken, but not consumed, ends with that tick and has no record.
            let is_over = event.end.is_some() || !(event.takers.is_empty() || event.is_kept());
            if !is_over && excess == 0 {
                return true;
            }
            excess = excess.saturating_sub(1);
            let count = (self.reason_count - event.first_reason) as usize;
            report(event, &reasons[reasons.len().saturating_sub(count)..]);
            false
        });
        let kept = if self.open.is_empty() { 0 } else { MAX_REASONS };
        self.reasons.drain(..self.reasons.len().saturating_sub(kept));
    }

    /// The events that are still open when the trace ends.
    pub fn remaining(&self) -> impl Iterator<Item = &EventOutcome> {
        self.open.iter()
    }

    fn send(&mut self, record: &Record) {
        let tag = record.text("event");
        for older in self.open.iter_mut().filter(|it| it.is_kept() && it.end.is_none()) {
            if older.sent.text("event") == tag {
                (older.end, older.is_replaced) = (Some(record.frame), true);
            }
        }
        self.sent_tags.insert(tag.into());
        self.open.push_back(EventOutcome {
            sent: record.clone(),
            takers: Vec::new(),
            end: None,
            is_replaced: false,
            first_reason: self.reason_count,
        });
    }

    fn resolve(&mut self, record: &Record) {
        // The buffer may have dropped the record that sent the event.
        if !self.sent_tags.contains(record.text("event")) {
            self.send(record);
        }
        let matches = |event: &EventOutcome| {
            ["event", "payload"].iter().all(|key| event.sent.get(key) == record.get(key))
        };
        let found = self.open.iter().position(|event| event.end.is_none() && matches(event));
        // Each parallel tree has its own copy of an event, and may report it after the end.
        let Some(found) = found.or_else(|| self.open.iter().rposition(matches)) else { return };
        let event = &mut self.open[found];
        if record.kind == "taken" && event.takers.len() < MAX_TAKERS {
            event.takers.push(record.clone());
        }
        if record.kind == "unhandled" || record.get("consumed") == true {
            event.end.get_or_insert(record.frame);
        }
    }
}
