//! `karakuri view`: a trace as one HTML page that needs nothing else.
//!
//! All that follows from the trace is worked out here. The page's script only draws it.

mod lanes;

use crate::Exit;
use crate::console::{Out, printable, tell};
use crate::trace::{History, Record, Trace, Weight, lineage, plain};
use anyhow::{Context, Result, ensure};
use serde_json::{Value as Json, json};
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

/// Write a trace as a page with a timeline, which opens in any browser
#[derive(clap::Args)]
#[command(after_help = "Examples:
  karakuri view fight.jsonl
  karakuri run guard.tree.toml --frames 600 --json | karakuri view - -o guard.html")]
pub struct View {
    /// A trace file, or - for standard input
    trace: PathBuf,
    /// The page, or - for standard output [default: the trace's name, ending in .html]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl View {
    pub fn execute(&self, out: &mut Out) -> Result<Exit> {
        let is_standard = |path: &Path| path == Path::new("-");
        let source = if is_standard(&self.trace) { Path::new("trace") } else { &self.trace };
        let title = source.file_name().unwrap_or_default().to_string_lossy();
        let page = page(&title, &Trace::open(&self.trace)?);
        let target = self.output.clone().unwrap_or_else(|| source.with_extension("html"));
        if is_standard(&target) {
            out.line(page);
            return Ok(Exit::Well);
        }
        let [from, to] = [&self.trace, &target].map(|path| path.canonicalize().ok());
        ensure!(
            to.is_none() || from != to,
            "the page would replace the trace; name another with -o"
        );
        std::fs::write(&target, page)
            .with_context(|| format!("cannot write {}", target.display()))?;
        tell(format_args!("wrote {}", printable(&target.to_string_lossy())));
        Ok(Exit::Well)
    }
}

fn page(title: &str, trace: &Trace) -> String {
    // With no `<` in it, the data can neither end its element nor open a comment.
    let data = data(title, trace).to_string().replace('<', "\\u003c");
    let script =
        [include_str!("timeline.js"), include_str!("panels.js"), include_str!("controls.js")];
    let page = include_str!("page.html").replacen("/*style*/", include_str!("page.css"), 1);
    page.replacen("/*script*/", &script.concat(), 1).replacen("/*data*/", &data, 1)
}

/// Each text stands in the page once, and is named by its number.
#[derive(Default)]
struct Texts(HashMap<String, usize>);

impl Texts {
    fn number(&mut self, text: &str) -> usize {
        let next = self.0.len();
        self.0.get(text).copied().unwrap_or_else(|| *self.0.entry(text.into()).or_insert(next))
    }

    fn into_list(self) -> Vec<String> {
        let by_number: BTreeMap<_, _> = self.0.into_iter().map(|(text, at)| (at, text)).collect();
        by_number.into_values().collect()
    }
}

fn data(title: &str, trace: &Trace) -> Json {
    let (mut groups, mut places) = (Vec::<Vec<&History>>::new(), HashMap::new());
    for instance in &trace.instances {
        let at = *places.entry(&instance.character).or_insert(groups.len());
        groups.resize(groups.len().max(at + 1), Vec::new());
        groups[at].push(instance);
    }
    let mut texts = Texts::default();
    let characters: Vec<_> = groups.iter().map(|group| character(group, &mut texts)).collect();
    let all = trace.instances.iter().flat_map(|instance| &instance.records);
    let times: BTreeMap<_, _> = all.map(|record| (record.frame, record.time)).collect();
    let mut data = json!({
        "title": title, "dropped": trace.dropped,
        "first": trace.frames.start(), "last": trace.frames.end(),
        "times": times.into_iter().collect::<Vec<_>>(), "texts": texts.into_list(),
    });
    data["characters"] = characters.into();
    data
}

fn character(instances: &[&History], texts: &mut Texts) -> Json {
    let all = instances.iter().flat_map(|instance| &instance.records);
    let mut records: Vec<_> = all.filter(|record| record.weight() != Weight::Setting).collect();
    records.sort_by_key(|record| record.frame);
    let mut moves: Vec<_> = records.iter().filter(|it| is_move(it)).map(|it| it.frame).collect();
    moves.dedup();

    let (mut states, mut variables) = (Vec::new(), Vec::new());
    for instance in instances.iter().filter(|it| matches!(&*it.part, "tree" | "binder")) {
        for path in in_tree_order(instance.paths()) {
            let stays = instance.stays.get(path).into_iter().flatten();
            let stays: Json = stays.map(|stay| json!([stay.from, stay.to])).collect();
            states.push(json!({ "path": texts.number(path), "stays": stays }));
        }
        for (name, values) in &instance.variables {
            let values: Json =
                values.iter().map(|it| json!([it.0, texts.number(&plain(&it.1))])).collect();
            variables.push(json!({ "name": name, "values": values }));
        }
    }
    let lanes = lanes::of(instances, texts);
    let records: Json = records.iter().map(|record| row(record, texts)).collect();
    Json::from_iter([
        ("name", instances[0].character.as_str().into()),
        ("lanes", lanes),
        ("states", states.into()),
        ("variables", variables.into()),
        ("moves", moves.into()),
        ("records", records),
    ])
}

fn is_move(record: &Record) -> bool {
    matches!(&*record.kind, "transition" | "enter" | "exit")
}

/// Each state before those below it, and siblings in the order given, which has parents first.
fn in_tree_order(paths: Vec<&str>) -> Vec<&str> {
    let places: HashMap<_, _> = paths.iter().copied().zip(0..).collect();
    let mut sorted = paths;
    sorted.sort_by_cached_key(|path| {
        lineage(path).map(|it| places.get(it).copied()).collect::<Vec<Option<usize>>>()
    });
    sorted
}

/// Its frame, tone and sentence, and for the tree panel a state with a note on it.
fn row(record: &Record, texts: &mut Texts) -> Json {
    let tone = match (&*record.kind, record.weight()) {
        ("transition", _) => "move",
        ("rejected" | "passed" | "lost" | "blocking", _) => "refusal",
        ("unhandled" | "refused", _) => "missed",
        ("event" | "completed" | "request", _) | (_, Weight::Reason) => "cause",
        _ => "action",
    };
    let note = match &*record.kind {
        "rejected" => Some(record.refusal()),
        "score" => Some(format!("score {}", plain(record.get("score")))),
        _ => None,
    };
    let mut row = vec![record.frame as usize, texts.number(tone), texts.number(&record.sentence())];
    row.extend(
        note.iter().flat_map(|note| [record.text("state"), note]).map(|it| texts.number(it)),
    );
    row.into()
}
