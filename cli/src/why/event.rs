//! Who took an event, or why nobody did.

use super::{Answer, Question, distinct, whereabouts, written_transitions};
use crate::trace::{EventOutcome, EventTracker, Instance, Moment, Record, hears, items};
use std::collections::BTreeSet;

/// The tags that were sent to an instance, and the tags that it listens for.
pub fn tags(instance: &Instance) -> BTreeSet<&str> {
    let transitions = instance.outlined().flat_map(|it| items(&it["transitions"]));
    let awaited =
        transitions.filter(|it| it["on"] == "event").filter_map(|it| it["trigger"].as_str());
    instance.tags.iter().map(String::as_str).chain(awaited).filter(|tag| !tag.is_empty()).collect()
}

/// Follows the events of one tag, for one instance, through a trace.
#[derive(Default)]
pub struct EventWatcher {
    tracker: EventTracker,
    search: Search,
}

#[derive(Default)]
struct Search {
    has_answered: bool,
    /// The frame of the event that was sent nearest to the frame that was asked for.
    nearest: Option<u64>,
}

impl Search {
    /// Whether the event was there in the frame that was asked for.
    fn is_asked(&mut self, question: Question, event: &EventOutcome) -> bool {
        let last = event.end.or(event.takers.last().map(|it| it.frame)).unwrap_or(u64::MAX);
        let is_asked = question.frame.is_none_or(|it| (event.sent.frame..=last).contains(&it));
        let frames = self.nearest.into_iter().chain([event.sent.frame]);
        self.nearest = frames.min_by_key(|it| it.abs_diff(question.frame.unwrap_or(0)));
        self.has_answered |= is_asked;
        is_asked
    }
}

impl EventWatcher {
    pub fn observe(&mut self, question: Question, moment: &Moment, emit: &mut dyn FnMut(Answer)) {
        let is_wanted = |tag: &str| hears(question.subject, tag);
        self.tracker.observe(moment, is_wanted, |event, reasons| {
            if self.search.is_asked(question, event) {
                emit(verdict(event, Some((moment, reasons))));
            }
        });
    }

    pub fn finish(mut self, question: Question, emit: &mut dyn FnMut(Answer)) {
        for event in self.tracker.remaining() {
            if self.search.is_asked(question, event) {
                emit(verdict(event, None));
            }
        }
        if self.search.has_answered {
            return;
        }
        let (tag, nearest) = (question.subject, self.search.nearest);
        let sentence = match question.frame {
            Some(frame) => format!("There was no event {tag} at frame {frame}"),
            None => format!("No event {tag} was sent"),
        };
        let details = nearest.iter().map(|it| format!("the nearest was sent at frame {it}"));
        emit(Answer { frame: question.probe(), sentence, details: details.collect() });
    }
}

/// `end` has the frame in which the event ended, and the records since it was sent.
pub fn verdict(outcome: &EventOutcome, end: Option<(&Moment, &[Record])>) -> Answer {
    let event = outcome.sent.event();
    if let [first, others @ ..] = &outcome.takers[..] {
        let (frame, taker) = (first.frame, first.taker());
        let details = others.iter().map(|other| format!("also by {}", other.taker())).collect();
        let sentence = format!("The event {event} was taken at frame {frame} by {taker}");
        return Answer { frame, sentence, details };
    }
    let Some((frame, (moment, during))) = outcome.end.zip(end) else {
        let frame = outcome.sent.frame;
        let sentence = format!(
            "The event {event} of frame {frame} still waited when the tree or the trace ended"
        );
        return Answer { frame, sentence, details: Vec::new() };
    };
    let (cause, mut details) = neglect(moment, outcome.sent.text("event"), during);
    if outcome.is_replaced {
        details.insert(0, "it was kept, until a newer one replaced it".into());
    }
    Answer {
        frame,
        sentence: format!("Nobody took the event {event} at frame {frame}: {cause}"),
        details,
    }
}

/// Says why nobody took an event. `during` has the records from its sending to its end.
fn neglect(moment: &Moment, tag: &str, during: &[Record]) -> (String, Vec<String>) {
    let instance = moment.instance;
    let listens = |it: &Record| it.text("on") == "event" && hears(it.text("trigger"), tag);
    let mut refusals = during.iter().rev().filter(|it| it.kind == "passed" && listens(it));
    if let Some(last) = refusals.next() {
        if last.has("condition") {
            let others =
                refusals.filter(|it| it.get("place") != last.get("place")).map(Record::sentence);
            return (
                last.refusal(),
                distinct([format!("in {}", last.transition())].into_iter().chain(others)),
            );
        }
        let rejections = during.iter().filter(|it| it.kind == "rejected" && it.frame == last.frame);
        return (last.sentence(), distinct(rejections.map(Record::sentence)));
    }
    if let Some(lost) = during.iter().rfind(|it| it.kind == "lost" && listens(it)) {
        let moves = during.iter().filter(|record| record.kind == "transition");
        return (lost.sentence(), distinct(moves.map(Record::sentence)));
    }
    let listeners: Vec<_> = written_transitions(instance).filter(|it| listens(&it.1)).collect();
    if let Some((_, listener)) = listeners.iter().find(|it| moment.is_active(it.0)) {
        let cause = match during.iter().rfind(|it| matches!(&*it.kind, "blocking" | "transition")) {
            Some(block) if block.kind == "blocking" => block.sentence(),
            _ => "a move of higher priority was made in that tick".into(),
        };
        return (cause, vec![format!("{} listens for it", listener.transition())]);
    }
    if listeners.is_empty() && !instance.outlines.is_empty() {
        return ("no transition of the tree listens for it".into(), Vec::new());
    }
    let idle = listeners
        .iter()
        .map(|(owner, it)| format!("{} needs {owner} to be active", it.transition()));
    (format!("no active state listens for it; {}", whereabouts(moment)), distinct(idle))
}
