//! `karakuri why`: what a trace says about one state, event or ability.

mod ability;
pub mod event;
pub mod state;

use crate::Exit;
use crate::console::{FAINT, Out, STRONG, printable, tell, with_hint};
use crate::trace::{History, Record, Trace, is_within, items};
use anyhow::{Result, bail, ensure};
use std::path::PathBuf;

/// Of the answers for one instance, and of the instances. `--json` gives them all.
const MAX_SHOWN: usize = 20;
const MAX_DETAILS: usize = 12;

/// Say why a state was selected or not, who took an event, or what held an ability back
#[derive(clap::Args)]
#[command(after_help = "Examples:
  karakuri why fight.jsonl Attack --frame 212
  karakuri why fight.jsonl noise.loud --of Guard
  karakuri run guard.tree.toml --json | karakuri why - Alert")]
pub struct Why {
    /// A trace file, or - for standard input
    trace: PathBuf,
    /// The path of a state or the end of one, the tag of an event, or the name of an ability
    #[arg(value_name = "SUBJECT")]
    subject: String,
    /// Answer for this frame [default: the whole trace]
    #[arg(long, value_name = "N")]
    frame: Option<u64>,
    /// Answer for one character: its name, or the like of "tree 3"
    #[arg(long, value_name = "NAME")]
    of: Option<String>,
    /// Print each answer as one line of JSON
    #[arg(long)]
    json: bool,
}

pub struct Answer {
    /// The last one, if it speaks of several.
    pub frame: u64,
    pub sentence: String,
    pub details: Vec<String>,
}

impl Why {
    pub fn execute(&self, out: &mut Out) -> Result<Exit> {
        let trace = Trace::open(&self.trace)?;
        let (first, last) = (*trace.frames.start(), *trace.frames.end());
        // A sleeping tree writes nothing, so a frame past the last record can still be asked for.
        if let Some(frame) = self.frame {
            ensure!(frame >= first, "the trace begins at frame {first}, after frame {frame}");
            if frame > last {
                tell(format_args!("The trace has no record after frame {last}."));
            }
        }
        let asked = self.instances(&trace)?;
        let mut answered = Vec::new();
        for instance in &asked {
            let mut answers = Vec::new();
            for path in matching(instance, &self.subject) {
                match self.frame {
                    Some(frame) => answers.push(state::at(instance, path, frame)),
                    None => answers.extend(state::throughout(instance, path, last)),
                }
            }
            answers.extend(event::answers(instance, &self.subject, self.frame));
            answers.extend(ability::answers(instance, &self.subject, self.frame));
            if !answers.is_empty() {
                answered.push((*instance, answers));
            }
        }
        if answered.is_empty() {
            let known = asked.iter().flat_map(|it| it.paths().into_iter().chain(event::tags(it)));
            let known = known.flat_map(|path| [path, path.rsplit('/').next().unwrap_or(path)]);
            let known = known.chain(asked.iter().flat_map(|it| ability::names(it)));
            bail!("the trace has no state, event or ability {}", with_hint(&self.subject, known));
        }
        self.print(&answered, out);
        Ok(Exit::Well)
    }

    fn instances<'t>(&self, trace: &'t Trace) -> Result<Vec<&'t History>> {
        let Some(name) = &self.of else { return Ok(trace.instances.iter().collect()) };
        let is_it =
            |it: &&History| it.character == *name || format!("{} {}", it.part, it.id) == *name;
        let found: Vec<_> = trace.instances.iter().filter(is_it).collect();
        let known = trace.instances.iter().map(|it| it.character.as_str());
        ensure!(!found.is_empty(), "the trace has no character {}", with_hint(name, known));
        Ok(found)
    }

    fn print(&self, answered: &[(&History, Vec<Answer>)], out: &mut Out) {
        if self.json {
            for (History { character, part, id, .. }, answers) in answered {
                for Answer { frame, sentence, details } in answers {
                    out.line(serde_json::json!({
                        "character": character, "part": part, "id": id, "frame": frame,
                        "answer": sentence, "details": details,
                    }));
                }
            }
            return;
        }
        for (instance, answers) in answered.iter().take(MAX_SHOWN) {
            if answered.len() > 1 {
                out.line(out.paint(STRONG, &format!("{}:", instance.character)));
            }
            let hidden = answers.len().saturating_sub(MAX_SHOWN);
            if hidden > 0 {
                out.line(
                    out.paint(FAINT, &format!("({hidden} earlier answers; --frame picks one)")),
                );
            }
            for answer in &answers[hidden..] {
                out.line(printable(&answer.sentence));
                for detail in &answer.details {
                    out.line(format_args!("  {}", out.paint(FAINT, detail)));
                }
            }
        }
        if let Some(hidden @ 1..) = answered.len().checked_sub(MAX_SHOWN) {
            out.line(out.paint(FAINT, &format!("({hidden} more characters; --of picks one)")));
        }
    }
}

/// The state with this path, or else those whose paths end with it.
fn matching<'h>(instance: &'h History, subject: &str) -> Vec<&'h str> {
    let (mut paths, end) = (instance.paths(), format!("/{subject}"));
    let is_whole = paths.contains(&subject);
    paths.retain(|path| if is_whole { *path == subject } else { path.ends_with(&end) });
    paths
}

/// Such as "the tree was in Patrol/Idle".
fn whereabouts(instance: &History, frame: u64) -> String {
    match &instance.leaves(frame)[..] {
        [] => format!("the {} was in no state", instance.part),
        leaves => format!("the {} was in {}", instance.part, leaves.join(" and ")),
    }
}

/// The transitions of the outlines, each with the path of its state.
fn written_transitions(instance: &History) -> impl Iterator<Item = (&str, Record)> {
    instance.outlined().flat_map(|state| {
        let path = state["path"].as_str().unwrap_or_default();
        items(&state["transitions"]).filter_map(move |transition| {
            let mut fields = transition.as_object()?.clone();
            fields.insert("state".into(), path.into());
            Some((path, Record { frame: 0, time: 0.0, kind: String::new(), fields }))
        })
    })
}

fn is_active(instance: &History, path: &str, frame: u64) -> bool {
    instance.leaves(frame).iter().any(|leaf| is_within(leaf, path))
}

/// The first few that differ.
fn distinct(lines: impl Iterator<Item = String>) -> Vec<String> {
    let mut kept = Vec::new();
    for line in lines {
        if kept.len() == MAX_DETAILS {
            kept.push("and more".into());
            break;
        }
        if !kept.contains(&line) {
            kept.push(line);
        }
    }
    kept
}
