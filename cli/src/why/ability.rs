//! When an ability ran, and what held it back.

use super::Answer;
use crate::trace::{History, Record, items};

/// The abilities that a record speaks of, as a caster's action or as the reason of a condition.
fn subjects(record: &Record) -> impl Iterator<Item = &str> {
    let is_deed = matches!(&*record.kind, "activated" | "refused" | "committed" | "ended");
    let reasons = items(record.get("because")).filter_map(|it| it.as_str()?.rsplit_once(": "));
    is_deed.then(|| record.text("ability")).into_iter().chain(reasons.map(|it| it.0))
}

pub fn names(instance: &History) -> impl Iterator<Item = &str> {
    instance.records.iter().flat_map(subjects)
}

/// None if the instance knows no such ability.
pub fn answers(instance: &History, ability: &str, frame: Option<u64>) -> Vec<Answer> {
    // Each run of equal sentences, with its first and last frame.
    let mut runs: Vec<(String, u64, u64)> = Vec::new();
    for record in instance.records.iter().filter(|it| subjects(it).any(|name| name == ability)) {
        let sentence = record.sentence();
        match runs.last_mut() {
            Some((same, _, last)) if *same == sentence => *last = record.frame,
            _ => runs.push((sentence, record.frame, record.frame)),
        }
    }
    let answer = |(sentence, first, last): &(String, u64, u64)| {
        let when = if first == last {
            format!("At frame {first}")
        } else {
            format!("From frame {first} to {last}")
        };
        Answer { frame: *last, sentence: format!("{when}, {sentence}"), details: Vec::new() }
    };
    let is_asked = |it: &&(_, u64, u64)| frame.is_none_or(|frame| (it.1..=it.2).contains(&frame));
    let answers: Vec<_> = runs.iter().filter(is_asked).map(answer).collect();
    match frame {
        Some(frame) if answers.is_empty() && !runs.is_empty() => {
            let before = runs.iter().rfind(|it| it.2 < frame).map(|it| answer(it).sentence);
            let sentence = format!("Nothing asked for the ability {ability} at frame {frame}");
            vec![Answer { frame, sentence, details: before.into_iter().collect() }]
        }
        _ => answers,
    }
}
