//! Reads traces, whose format `docs/traces.md` gives, into the history of each instance.

mod history;
mod record;
mod wording;

pub use history::{History, is_within, lineage};
pub use record::{Record, items, plain};
pub use wording::Weight;

use crate::console::warn;
use anyhow::{Context, Result, anyhow, bail, ensure};
use karakuri_core::host::{TRACE_VERSION, text::decode};
use std::collections::HashMap;
use std::io::Read;
use std::ops::RangeInclusive;
use std::path::Path;
use std::rc::Rc;

pub struct Trace {
    /// How many lines its buffer had no room for.
    pub dropped: u64,
    pub frames: RangeInclusive<u64>,
    /// In the order of their first records.
    pub instances: Vec<History>,
}

impl Trace {
    /// `-` is standard input.
    pub fn open(path: &Path) -> Result<Self> {
        let mut bytes = Vec::new();
        let read = match path == Path::new("-") {
            true => std::io::stdin().read_to_end(&mut bytes),
            false => std::fs::File::open(path).and_then(|mut file| file.read_to_end(&mut bytes)),
        };
        read.with_context(|| format!("cannot read {}", path.display()))?;
        let name = path.display().to_string();
        // A game that crashes can stop within a character, which only its last line can suffer.
        let whole_lines = bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |at| at + 1);
        let text = decode(&bytes).or_else(|error| {
            let text = decode(&bytes[..whole_lines]).ok().filter(|text| !text.is_empty());
            text.inspect(|_| warn_of_cut_line(&name, error.line))
                .ok_or_else(|| anyhow!("{name}:{}:{}: {error}", error.line, error.column))
        })?;
        Self::parse(&name, text.lines())
    }

    pub fn parse<'t>(name: &str, lines: impl Iterator<Item = &'t str>) -> Result<Self> {
        let mut lines = (1..).zip(lines).filter(|(_, line)| !line.trim().is_empty()).peekable();
        let (mut records, mut outlines, mut dropped) = (Vec::<Record>::new(), HashMap::new(), 0);
        while let Some((number, line)) = lines.next() {
            let record = match Record::parse(line) {
                Ok(record) => record,
                Err(_) if lines.peek().is_none() && !records.is_empty() => {
                    warn_of_cut_line(name, number);
                    break;
                }
                Err(_) => bail!(
                    "{name}:{number}: this is not a line of a trace, which is a JSON object with a \
                     \"kind\"; `karakuri run --json` and kkr_world_trace write traces"
                ),
            };
            record.check_numbers().with_context(|| format!("{name}:{number}"))?;
            match &*record.kind {
                "trace" => {
                    let format = record.get("format").as_u64().unwrap_or(1);
                    ensure!(
                        format <= TRACE_VERSION.into(),
                        "{name} is a trace of format {format}, and {TRACE_VERSION} is the newest \
                         known; update karakuri"
                    );
                    dropped = record.get("dropped").as_u64().unwrap_or(0);
                }
                "outline" => _ = outlines.insert(record.text("asset").to_owned(), Rc::new(record)),
                _ => {
                    // Time has gone back: what a restore undoes did not happen.
                    records.truncate(records.partition_point(|it| it.frame <= record.frame));
                    records.push(record);
                }
            }
        }
        let [Some(first), Some(last)] = [records.first(), records.last()].map(|it| Some(it?.frame))
        else {
            bail!("{name} has no records");
        };
        let mut instances = split(records);
        for instance in &mut instances {
            instance.settle(&outlines, (dropped > 0).then_some(first));
        }
        name_attached(&mut instances);
        Ok(Self { dropped, frames: first..=last, instances })
    }
}

fn warn_of_cut_line(name: &str, line: u32) {
    warn(format_args!("{name}:{line}: the last line is cut short, and left out"));
}

/// A local id that is used again is another instance.
fn split(records: Vec<Record>) -> Vec<History> {
    let (mut instances, mut living) = (Vec::<History>::new(), HashMap::new());
    let mut links = Vec::new();
    for record in records.into_iter().filter(|record| record.has("part")) {
        let key = (record.text("part").to_owned(), record.get("id").as_u64().unwrap_or(0));
        if record.kind == "create" || !living.contains_key(&key) {
            living.insert(key.clone(), instances.len());
            instances.push(History::new(&key.0, key.1));
        }
        let at = living[&key];
        for other in items(record.get("attached")) {
            let part = other["part"].as_str().unwrap_or_default().to_owned();
            let other = (part, other["id"].as_u64().unwrap_or(0));
            links.push((at, living.get(&other).copied(), other));
        }
        instances[at].records.push(record);
    }
    // What is attached may have its first record after the one that names it.
    let mut firsts = HashMap::new();
    for (at, instance) in instances.iter().enumerate() {
        firsts.entry((instance.part.clone(), instance.id)).or_insert(at);
    }
    for (at, known, key) in links {
        instances[at].attached.extend(known.or(firsts.get(&key).copied()));
    }
    instances
}

/// A tree and what it drives are one character, under the first name that any of them was given.
fn name_attached(instances: &mut [History]) {
    fn head(heads: &mut [usize], mut at: usize) -> usize {
        while heads[at] != at {
            heads[at] = heads[heads[at]];
            at = heads[at];
        }
        at
    }
    let mut heads: Vec<_> = (0..instances.len()).collect();
    let rank = |&at: &usize| (!instances[at].is_named, instances[at].part != "tree", at);
    for (at, instance) in instances.iter().enumerate() {
        for &other in &instance.attached {
            let mut pair = [at, other].map(|it| head(&mut heads, it));
            pair.sort_by_key(rank);
            heads[pair[1]] = pair[0];
        }
    }
    for at in 0..instances.len() {
        if !instances[at].is_named {
            instances[at].character = instances[head(&mut heads, at)].character.clone();
        }
    }
}
