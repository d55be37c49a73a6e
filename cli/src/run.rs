//! `karakuri run`: a tree's first frames, with inputs from the command line.

use crate::Exit;
use crate::console::{FAINT, GOOD, Out, STRONG, warn};
use crate::faults::show_noted;
use crate::files::{Files, Kind};
use crate::trace::{Record, Weight};
use anyhow::{Context, Result, ensure};
use clap::ArgMatches;
use karakuri_explore::play::{Assets, Input, Play, check_rate, values};
use serde_json::Value as Json;
use std::collections::BTreeMap;
use std::path::PathBuf;

/// Run a tree with no engine, and show what it does
///
/// Frame 0 is the start, and frames 1 to N are ticks. The events and writes for a frame are made in
/// the order given, just before its tick.
#[derive(clap::Args)]
#[command(after_help = r#"Examples:
  karakuri run guard.tree.toml --frames 300 --event '10:noise:{"volume": 0.9}'
  karakuri run guard.tree.toml --set 0:rest=0.5 --set 20:alarm=3 --reasons
  karakuri run scout.tree.toml --schema game.schema.toml --set 5:sees_foe=true --set 30:move_to=succeeded
  karakuri run guard.tree.toml --json > guard.jsonl"#)]
pub struct Run {
    /// The tree file
    tree: PathBuf,
    /// How many ticks follow the start
    #[arg(long, value_name = "N", default_value_t = 60)]
    frames: u64,
    /// Ticks in a second
    #[arg(long, default_value_t = 60.0, value_parser = |text: &str| check_rate(text.parse()?))]
    hz: f64,
    /// Seeds the tree's random choices
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// Send an event, with the fields of a JSON object as its payload
    #[arg(long, value_name = "FRAME:TAG[:JSON]")]
    event: Vec<String>,
    /// Write a variable or parameter, or script a node, output or property of the game
    #[arg(long, value_name = "FRAME:VAR=VALUE")]
    set: Vec<String>,
    /// The game's own node types
    #[arg(long, value_name = "FILE")]
    schema: Option<PathBuf>,
    /// Give the tree a puppet with this animset
    #[arg(long, value_name = "FILE")]
    animset: Option<PathBuf>,
    /// Also show what was rejected or passed over, and why
    #[arg(long)]
    reasons: bool,
    /// Print the whole trace, one JSON object a line
    #[arg(long)]
    json: bool,
}

impl Run {
    /// `matches` has the order in which events and writes were given.
    pub fn execute(&self, matches: &ArgMatches, out: &mut Out) -> Result<Exit> {
        let files = Files::default();
        let kind = files.kind(&self.tree)?;
        ensure!(kind == Kind::Tree, "{} is not a tree file", self.tree.display());
        let assets =
            files.assets(&self.tree, self.schema.as_deref(), self.animset.as_deref(), false);
        let Some(assets) = show_noted(&files, assets)? else { return Ok(Exit::Faults) };
        let inputs = self.inputs(matches, &assets)?;

        let mut play = Play::new(&assets, self.hz, self.seed)?;
        for frame in 0..=self.frames {
            let brought = play.step(inputs.get(&frame).into_iter().flatten())?;
            if self.json {
                brought.lines.iter().for_each(|line| out.line(line));
            } else {
                self.narrate(frame, &brought.lines, out)?;
            }
            for warning in &brought.warnings {
                out.flush();
                warn(format_args!("frame {frame}: {warning}"));
            }
            if out.is_closed() {
                break;
            }
        }
        if self.json {
            play.end_trace().iter().for_each(|line| out.line(line));
        } else {
            let state = play.tree().with_leaf(|leaf| leaf.map(|it| it.to_string()));
            let place = state.filter(|it| !it.is_empty()).map(|it| format!(" in {it}"));
            let status = play.tree().status().as_str();
            let summary =
                format!("after frame {}: {status}{}", self.frames, place.unwrap_or_default());
            out.line(out.paint(STRONG, &summary));
        }
        Ok(Exit::Well)
    }

    fn inputs(&self, matches: &ArgMatches, assets: &Assets) -> Result<BTreeMap<u64, Vec<Input>>> {
        let mut given = Vec::new();
        for (flag, texts) in [("event", &self.event), ("set", &self.set)] {
            let places = matches.indices_of(flag).into_iter().flatten();
            given.extend(places.zip(texts).map(|(place, text)| (place, flag, text)));
        }
        given.sort();
        let mut inputs = BTreeMap::<_, Vec<_>>::new();
        for (_, flag, text) in given {
            let read = if flag == "event" { read_event(text) } else { read_write(text, assets) };
            let (frame, input) = read.with_context(|| format!("--{flag} {text}"))?;
            if frame > self.frames {
                warn(format_args!("--{flag} {text} comes after the last frame, {}", self.frames));
            }
            inputs.entry(frame).or_default().push(input);
        }
        Ok(inputs)
    }

    fn narrate(&self, frame: u64, lines: &[String], out: &mut Out) -> Result<()> {
        let mut margin = format!("frame {frame}");
        let width = format!("frame {}", self.frames).len();
        for line in lines {
            let record = Record::parse(line)?;
            let style = match record.weight() {
                Weight::Setting => continue,
                Weight::Reason if !self.reasons => continue,
                Weight::Reason => FAINT,
                Weight::Action if record.kind == "enter" => GOOD,
                Weight::Action => anstyle::Style::new(),
            };
            let margin = format!("{:width$}", std::mem::take(&mut margin));
            out.line(format_args!(
                "{}  {}",
                out.paint(FAINT, &margin),
                out.paint(style, &record.sentence())
            ));
        }
        Ok(())
    }
}

fn split_frame<'t>(text: &'t str, form: &str) -> Result<(u64, &'t str)> {
    let split =
        text.split_once(':').and_then(|(frame, rest)| Some((frame.trim().parse().ok()?, rest)));
    split.with_context(|| format!("write it as {form}, with the number of a frame first"))
}

fn read_event(text: &str) -> Result<(u64, Input)> {
    let (frame, rest) = split_frame(text, "FRAME:TAG or FRAME:TAG:JSON")?;
    let (tag, payload) = rest.split_once(':').unwrap_or((rest, "null"));
    let payload = serde_json::from_str(payload)
        .context("the payload is not JSON (has the shell taken its quotes?)")?;
    Ok((frame, Input::send(tag.trim(), &payload, 0)?))
}

fn read_write(text: &str, assets: &Assets) -> Result<(u64, Input)> {
    let (frame, rest) = split_frame(text, "FRAME:VAR=VALUE")?;
    let (name, value) = rest.split_once('=').context("write it as FRAME:VAR=VALUE")?;
    let set = |given: &Json| Input::set(&assets.tree, name.trim(), given);
    let input = match values::from_argument(value.trim()) {
        given @ (Json::String(_) | Json::Array(_) | Json::Object(_)) => set(&given),
        // Only the type can tell the name `007` from a number.
        given => set(&given).or_else(|why| set(&value.trim().into()).map_err(|_| why)),
    };
    Ok((frame, input?))
}
