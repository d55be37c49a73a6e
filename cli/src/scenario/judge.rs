//! Plays one scenario, and finds the first frame in which the tree is not as expected.

use super::read::{Expectation, Scenario, Suite};
use crate::play::{Play, values, variable};
use crate::trace::{Record, Trace};
use crate::why;
use anyhow::Result;
use karakuri_core::host::NameId;
use karakuri_core::host::text::Place;
use karakuri_core::host::value::Value;

/// The part of a float by which it may differ from what is expected, so that 0.1 + 0.2 is 0.3.
const TOLERANCE: f64 = 1e-9;

pub struct Failure {
    pub place: Place,
    pub frame: u64,
    pub message: String,
    pub reasons: Vec<String>,
}

#[derive(Default)]
pub struct Verdict {
    pub failures: Vec<Failure>,
    pub warnings: Vec<String>,
    /// Of its trace.
    pub lines: Vec<String>,
}

pub fn play(suite: &Suite, scenario: &Scenario) -> Result<Verdict> {
    let mut play = Play::new(&suite.assets, suite.hz, scenario.seed)?;
    let (mut verdict, mut recent, mut next) = (Verdict::default(), Vec::new(), 0);
    for steps in scenario.steps.chunk_by(|a, b| a.frame == b.frame) {
        let frame = steps[0].frame;
        for now in std::mem::replace(&mut next, frame + 1)..=frame {
            let due = if now == frame { steps } else { &[] };
            let brought = play.step(due.iter().flat_map(|step| &step.inputs))?;
            for (at, line) in brought.lines.iter().enumerate() {
                // The events that the scenario itself sends are no news.
                recent.extend(
                    (!brought.echoes.contains(&at)).then(|| Record::parse(line)).transpose()?,
                );
            }
            verdict.lines.extend(brought.lines);
            verdict.warnings.extend(brought.warnings.iter().map(|it| format!("frame {now}: {it}")));
        }
        let expectations: Vec<_> = steps.iter().flat_map(|step| &step.expectations).collect();
        for (place, expectation) in &expectations {
            if let Some(message) = disappointment(expectation, &play, &recent)? {
                let reasons = reasons(expectation, &verdict.lines, frame)?;
                verdict.failures.push(Failure { place: place.clone(), frame, message, reasons });
            }
        }
        if !verdict.failures.is_empty() {
            break;
        }
        if !expectations.is_empty() {
            recent.clear();
        }
    }
    Ok(verdict)
}

fn disappointment(
    expected: &Expectation,
    play: &Play,
    recent: &[Record],
) -> Result<Option<String>> {
    let tree = play.tree();
    Ok(match expected {
        Expectation::Active(path, wanted) => (tree.is_active(path)? != *wanted).then(|| {
            let leaf = tree.with_leaf(|leaf| leaf.map_or("no state".into(), ToString::to_string));
            let not = if *wanted { "" } else { " not" };
            format!("expected {path}{not} to be active, but the tree is in {leaf}")
        }),
        Expectation::Status(wanted) => (tree.status() != *wanted).then(|| {
            format!("expected the status {}, not {}", wanted.as_str(), tree.status().as_str())
        }),
        Expectation::Value { name, wanted, written } => {
            let asset = tree.asset();
            let own = variable(&asset, name).expect("the reader has found it");
            let found = tree.variable(own.is_parameter, own.name.as_str())?;
            let text_of = |id| {
                let given = values::texts(written).into_iter().find(|it| NameId::of(it) == id);
                asset.text(id).map(ToString::to_string).or(given)
            };
            (!is_same(&found, wanted)).then(|| {
                format!(
                    "expected {name} to be {}, not {}",
                    wanted.display(&text_of),
                    found.display(&text_of)
                )
            })
        }
        Expectation::Records { of, wanted } => {
            let own = recent.iter().filter(|it| it.kind == of.kind && it.text("part") == "tree");
            let found: Vec<_> = own.map(|record| record.text(of.field)).collect();
            (found != *wanted)
                .then(|| format!("expected {} to be {wanted:?}, not {found:?}", of.key))
        }
    })
}

/// As `==` in an expression: tags are a set, 1 is 1.0, and a choice of an enum is its name.
fn is_same(found: &Value, wanted: &Value) -> bool {
    let is_near = |a: f64, b: f64| (a - b).abs() <= TOLERANCE * b.abs().max(1.0);
    match (found, wanted) {
        (Value::Int(a), Value::Int(b)) => a == b,
        _ if let (Some(a), Some(b)) = (found.as_float(), wanted.as_float()) => is_near(a, b),
        _ if let (Some(a), Some(b)) = (found.as_name(), wanted.as_name()) => a == b,
        (Value::Tags(a), Value::Tags(b)) => {
            a.iter().all(|tag| b.contains(tag)) && b.iter().all(|tag| a.contains(tag))
        }
        (Value::List(a), Value::List(b)) => {
            a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| is_same(a, b))
        }
        _ => match found.as_point().zip(wanted.as_point()) {
            Some((a, b)) => a.into_iter().zip(b).all(|(a, b)| is_near(a, b)),
            None => found == wanted,
        },
    }
}

/// What `karakuri why` would say.
fn reasons(expected: &Expectation, lines: &[String], frame: u64) -> Result<Vec<String>> {
    let Expectation::Active(path, _) = expected else { return Ok(Vec::new()) };
    let trace = Trace::parse("the scenario's trace", lines.iter().map(String::as_str))?;
    let trees = trace.instances.iter().filter(|instance| instance.part == "tree");
    let answers = trees.map(|tree| why::state::at(tree, path, frame));
    Ok(answers.flat_map(|answer| [answer.sentence].into_iter().chain(answer.details)).collect())
}
