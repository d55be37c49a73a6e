//! The rows of one character's timeline. What stands in one row never overlaps.

use super::Texts;
use crate::trace::{History, Record, lineage};
use serde_json::{Value as Json, json};
use std::collections::HashMap;

/// Of one kind. Only a trace with lines missing needs more.
const MAX_ROWS: usize = 96;

struct Span<'t> {
    from: u64,
    /// `None` goes on past the end of the trace.
    to: Option<u64>,
    label: &'t str,
    /// The first row that it may stand in.
    row: usize,
}

pub fn of(instances: &[&History], texts: &mut Texts) -> Json {
    let of_part = |part: &'static str| instances.iter().filter(move |it| it.part == part);
    let records = |part| of_part(part).flat_map(|instance| &instance.records);
    let events = records("tree").filter(|it| matches!(&*it.kind, "event" | "unhandled"));
    let cues = records("puppet").filter(|record| record.kind == "cue");
    let refusals = records("caster").filter(|record| record.kind == "refused");
    let lanes = [
        rows("states", instances.iter().flat_map(|it| stays(it)).collect(), texts),
        marks("events", events.map(|it| (it, it.text("event").into())), texts),
        rows("clips", of_part("puppet").flat_map(|it| clips(it)).collect(), texts),
        marks("cues", cues.map(|it| (it, it.cue())), texts),
        rows("abilities", of_part("caster").flat_map(|it| abilities(it)).collect(), texts),
        marks("refused", refusals.map(|it| (it, it.text("ability").into())), texts),
    ];
    lanes.into_iter().flatten().collect()
}

fn stays(instance: &History) -> impl Iterator<Item = Span<'_>> {
    instance.stays.iter().flat_map(|(path, stays)| {
        let (row, label) = (lineage(path).count() - 1, path.rsplit('/').next().unwrap_or(path));
        stays.iter().map(move |stay| Span { from: stay.from, to: stay.to, label, row })
    })
}

/// Loops, and one-shots below them. Each lasts until the next of its kind, or its own end.
fn clips(puppet: &History) -> Vec<Span<'_>> {
    let (mut spans, mut open) = (Vec::<Span>::new(), [None::<(usize, u64)>; 2]);
    for record in &puppet.records {
        let shot = record.get("shot").as_u64().unwrap_or(0);
        let (row, label) = (usize::from(shot != 0), record.text("clip"));
        let count = record.get("count").as_u64().unwrap_or(1);
        let is_open = open[row].is_some_and(|(_, own)| own.wrapping_sub(shot) < count);
        let (ends, begins) = match &*record.kind {
            "started" => (row..row + 1, true),
            // It began before the trace did.
            "present" | "looped" | "cue" if open[row].is_none() && !is_in(&spans, row) => {
                (0..0, true)
            }
            "finished" | "interrupted" if is_open => (row..row + 1, false),
            "destroy" => (0..2, false),
            _ => continue,
        };
        for (at, _) in open[ends].iter_mut().filter_map(Option::take) {
            spans[at].to = Some(record.frame);
        }
        if begins && !label.is_empty() {
            open[row] = Some((spans.len(), shot));
            spans.push(Span { from: record.frame, to: None, label, row });
        }
    }
    spans
}

fn is_in(spans: &[Span], row: usize) -> bool {
    spans.iter().any(|span| span.row == row)
}

fn abilities(caster: &History) -> Vec<Span<'_>> {
    let (mut spans, mut open) = (Vec::<Span>::new(), HashMap::<_, Vec<usize>>::new());
    for record in &caster.records {
        let (label, frame) = (record.text("ability"), record.frame);
        match (&*record.kind, open.entry(label).or_default()) {
            ("activated", open) => {
                open.push(spans.len());
                spans.push(Span { from: frame, to: None, label, row: 0 });
            }
            ("ended", open) if open.is_empty() => {
                spans.push(Span { from: caster.records[0].frame, to: Some(frame), label, row: 0 });
            }
            ("ended", open) => spans[open.remove(0)].to = Some(frame),
            _ => {}
        }
    }
    spans
}

/// Puts each span into the first row that it may stand in and that has room.
fn rows(name: &str, mut spans: Vec<Span>, texts: &mut Texts) -> Vec<Json> {
    spans.sort_by_key(|span| (span.from, span.row, span.to.unwrap_or(u64::MAX)));
    let mut rows = vec![(0, Vec::new()); MAX_ROWS];
    for Span { from, to, label, row } in spans {
        if let Some((end, items)) = rows.iter_mut().skip(row).find(|(end, _)| *end <= from) {
            *end = to.unwrap_or(u64::MAX);
            items.push(json!([from, to, texts.number(label)]));
        }
    }
    let used = rows.into_iter().filter(|(_, items)| !items.is_empty());
    used.map(|(_, items)| Json::from_iter([("name", Json::from(name)), ("spans", items.into())]))
        .collect()
}

/// Each mark is its frame, its label, and whether it came to nothing.
fn marks<'t>(
    name: &str,
    all: impl Iterator<Item = (&'t Record, String)>,
    texts: &mut Texts,
) -> Vec<Json> {
    let mut marks: Vec<(u64, usize, bool)> = Vec::new();
    for (record, label) in all {
        let label = texts.number(&label);
        let sent = marks.iter_mut().rev().take(64).find(|mark| mark.1 == label && !mark.2);
        match sent.filter(|_| record.kind == "unhandled") {
            Some(sent) => sent.2 = true,
            None => {
                marks.push((record.frame, label, matches!(&*record.kind, "unhandled" | "refused")))
            }
        }
    }
    marks.sort_by_key(|mark| mark.0);
    (!marks.is_empty()).then(|| json!({ "name": name, "marks": marks })).into_iter().collect()
}
