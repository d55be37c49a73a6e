//! Who took an event, or why nobody did.

use super::{Answer, distinct, is_active, whereabouts, written_transitions};
use crate::trace::{History, Record, items};
use std::collections::BTreeSet;

/// One event, by the places of its records.
struct EventOutcome {
    sent: usize,
    takers: Vec<usize>,
    /// Where it was consumed, dropped or replaced.
    end: Option<usize>,
}

/// A listener for `noise` hears `noise.loud`.
pub fn hears(listener: &str, tag: &str) -> bool {
    tag.strip_prefix(listener).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// Those that were sent, and those that something listens for.
pub fn tags(instance: &History) -> BTreeSet<&str> {
    let sent = instance.records.iter().map(|record| record.text("event"));
    let transitions = instance.outlined().flat_map(|it| items(&it["transitions"]));
    let awaited =
        transitions.filter(|it| it["on"] == "event").filter_map(|it| it["trigger"].as_str());
    sent.chain(awaited).filter(|tag| !tag.is_empty()).collect()
}

/// None if the instance knows no such tag.
pub fn answers(instance: &History, tag: &str, frame: Option<u64>) -> Vec<Answer> {
    if !tags(instance).iter().any(|known| hears(tag, known)) {
        return Vec::new();
    }
    let frame_of = |at: usize| instance.records[at].frame;
    let fates = fates(instance, tag);
    let is_asked = |fate: &&EventOutcome| {
        let last = fate.end.or(fate.takers.last().copied()).map_or(u64::MAX, frame_of);
        frame.is_none_or(|frame| (frame_of(fate.sent)..=last).contains(&frame))
    };
    let answers: Vec<_> = fates.iter().filter(is_asked).map(|fate| tell(instance, fate)).collect();
    if !answers.is_empty() {
        return answers;
    }
    let Some(frame) = frame else {
        let last = instance.records.last().map_or(0, |record| record.frame);
        return vec![Answer {
            frame: last,
            sentence: format!("No event {tag} was sent"),
            details: Vec::new(),
        }];
    };
    let nearest = fates.iter().map(|fate| frame_of(fate.sent)).min_by_key(|it| it.abs_diff(frame));
    let details = nearest.iter().map(|it| format!("the nearest was sent at frame {it}")).collect();
    vec![Answer { frame, sentence: format!("There was no event {tag} at frame {frame}"), details }]
}

fn fates(instance: &History, tag: &str) -> Vec<EventOutcome> {
    let records = &instance.records;
    let (mut all, mut open) = (Vec::<EventOutcome>::new(), Vec::<usize>::new());
    for (at, record) in records.iter().enumerate().filter(|it| hears(tag, it.1.text("event"))) {
        let is_kept = |fate: &EventOutcome| records[fate.sent].get("keep").as_f64() > Some(0.0);
        let has_tag =
            |fate: &EventOutcome| records[fate.sent].text("event") == record.text("event");
        // One that was taken, but not consumed, ends with that tick and no record.
        let is_over = |fate: &EventOutcome| {
            fate.takers.last().is_some_and(|&it| records[it].frame < record.frame)
        };
        open.retain(|&it| all[it].end.is_none() && (is_kept(&all[it]) || !is_over(&all[it])));
        match &*record.kind {
            "event" => {
                for &older in &open {
                    if is_kept(&all[older]) && has_tag(&all[older]) {
                        all[older].end = Some(at);
                    }
                }
                open.push(all.len());
                all.push(EventOutcome { sent: at, takers: Vec::new(), end: None });
            }
            "taken" | "unhandled" => {
                let is_it = |fate: &EventOutcome| {
                    has_tag(fate) && records[fate.sent].get("payload") == record.get("payload")
                };
                let found = open.iter().copied().find(|&it| is_it(&all[it]));
                // Each parallel tree has a copy of its own, and tells of it.
                let copy = || all.iter().rposition(is_it);
                let Some(found) = found.or_else(copy) else { continue };
                let fate = &mut all[found];
                fate.takers.extend((record.kind == "taken").then_some(at));
                if record.kind == "unhandled" || record.get("consumed") == true {
                    fate.end.get_or_insert(at);
                }
            }
            _ => {}
        }
    }
    all
}

fn tell(instance: &History, fate: &EventOutcome) -> Answer {
    let (records, event) = (&instance.records, instance.records[fate.sent].event());
    if let [first, others @ ..] = &fate.takers[..] {
        let (frame, taker) = (records[*first].frame, records[*first].taker());
        let details = others.iter().map(|&at| format!("also by {}", records[at].taker())).collect();
        let sentence = format!("The event {event} was taken at frame {frame} by {taker}");
        return Answer { frame, sentence, details };
    }
    let Some(end) = fate.end else {
        let frame = records[fate.sent].frame;
        let sentence = format!(
            "The event {event} of frame {frame} still waited when the tree or the trace ended"
        );
        return Answer { frame, sentence, details: Vec::new() };
    };
    let frame = records[end].frame;
    let (cause, mut details) =
        neglect(instance, records[fate.sent].text("event"), &records[fate.sent..end], frame);
    if records[end].kind == "event" {
        details.insert(0, "it was kept, until a newer one replaced it".into());
    }
    Answer {
        frame,
        sentence: format!("Nobody took the event {event} at frame {frame}: {cause}"),
        details,
    }
}

/// `during` has the records from its sending to its end.
fn neglect(instance: &History, tag: &str, during: &[Record], frame: u64) -> (String, Vec<String>) {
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
    if let Some((_, listener)) = listeners.iter().find(|it| is_active(instance, it.0, frame)) {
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
    (format!("no active state listens for it; {}", whereabouts(instance, frame)), distinct(idle))
}
