//! Reads a scenario file, and checks every name in it against its tree.

use super::keys;
use crate::files::Files;
use anyhow::Result;
use karakuri_core::host::task::Status;
use karakuri_core::host::text::{Item, Loader, Place, Severity, Shape, Table};
use karakuri_core::host::tree::TreeAsset;
use karakuri_core::host::tree::file::keys::{Key, names};
use karakuri_core::host::value::Value;
use karakuri_explore::play::{Assets, Input, check_rate, values, variable};
use karakuri_explore::{FindingKind, Options};
use serde_json::Value as Json;
use std::path::{Path, PathBuf};

/// Two days at 60 Hz. A slip of the finger must not hang a game's CI.
const MAX_FRAME: i64 = 10_000_000;

pub struct Suite {
    pub assets: Assets,
    pub hz: f64,
    pub scenarios: Vec<Scenario>,
}

pub struct Scenario {
    pub name: String,
    pub seed: u64,
    pub steps: Vec<Step>,
}

pub struct Step {
    pub frame: u64,
    pub place: Place,
    pub inputs: Vec<Input>,
    pub expectations: Vec<(Place, Expectation)>,
}

pub enum Expectation {
    Active(String, bool),
    Status(Status),
    Value {
        name: String,
        wanted: Value,
        written: Json,
    },
    /// A search of the tree does not find this.
    NoFinding {
        kind: FindingKind,
        state: Option<String>,
        options: Options,
    },
    /// Every record of a kind since the last expectation, by one of its fields.
    Records {
        of: Listed,
        wanted: Vec<String>,
    },
}

#[derive(Clone, Copy)]
pub struct Listed {
    pub key: &'static str,
    pub kind: &'static str,
    pub field: &'static str,
}

const LISTS: [Listed; 4] = [
    Listed { key: "entered", kind: "enter", field: "state" },
    Listed { key: "events", kind: "event", field: "event" },
    Listed { key: "unhandled", kind: "unhandled", field: "event" },
    Listed { key: "logs", kind: "log", field: "text" },
];

/// `None` if it or a file that it names has errors, which `files` has noted.
pub fn load(files: &Files, path: &Path) -> Result<Option<Suite>> {
    let loaded = files.load(path, |bytes, options| {
        let loader = Loader::new(options);
        let suite = loader.read(bytes, |top| Some(suite(&top, &loader, files)));
        loader.finish(suite)
    });
    Ok(loaded?.flatten())
}

fn fields<'a>(item: Item<'a>, keys: &[Key]) -> Option<Table<'a>> {
    item.fields(&names(keys).collect::<Vec<_>>())
}

/// Makes an error a fault at the item.
fn at<T, E: std::fmt::Display>(item: Item, code: &'static str, result: Result<T, E>) -> Option<T> {
    result.map_or_else(|why| item.error(code, format!("{why:#}")), Some)
}

fn suite(top: &Table, loader: &Loader, files: &Files) -> Option<Suite> {
    top.format(keys::NEWEST_FORMAT)?;
    top.allow(&names(keys::FILE).collect::<Vec<_>>());
    let path = |item: Item| {
        let path = PathBuf::from(loader.path_of(&item.place(), item.name()?));
        at(item, "missing-file", files.kind(&path)).map(|_| path)
    };
    let tree = top.need("tree").and_then(path);
    let [schema, animset] =
        ["schema", "animset"].map(|key| top.get(key).map_or(Some(None), |it| path(it).map(Some)));
    let hz = top.get("hz").and_then(|item| at(item, "out-of-range", check_rate(item.float()?)));
    let listed = top.need("scenario");
    let mocks_puppet = top.get("stand_in_puppet").and_then(Item::bool).unwrap_or(false);
    let assets = files.assets(&tree?, schema?.as_deref(), animset?.as_deref(), mocks_puppet);
    let assets = at(top.get("tree")?, "missing-file", assets)??;
    let scenarios: Vec<_> =
        listed?.list().filter_map(|item| scenario(item, &assets.tree)).collect();
    if scenarios.is_empty() && !top.faults().has_errors() {
        listed?.error::<()>("out-of-range", "there is no scenario in this list");
    }
    Some(Suite { assets, hz: hz.unwrap_or(60.0), scenarios })
}

fn scenario(item: Item, tree: &TreeAsset) -> Option<Scenario> {
    let table = fields(item, keys::SCENARIO)?;
    let name = table.need("name").and_then(Item::name);
    let seed = table.get("seed").and_then(|seed| seed.int_in(0..=i64::MAX)).unwrap_or(0);
    let steps: Vec<_> = table.need("steps")?.list().filter_map(|item| step(item, tree)).collect();
    let faults = table.faults();
    for pair in steps.windows(2).filter(|pair| pair[1].frame < pair[0].frame) {
        let message = format!("frame {} stands after frame {}", pair[1].frame, pair[0].frame);
        faults.error(&pair[1].place, "out-of-order", message);
    }
    if steps.iter().all(|step| step.expectations.is_empty()) && !faults.has_errors() {
        faults.warning(&table.place(), "no-expectation", "this scenario expects nothing");
    }
    Some(Scenario { name: name?.into(), seed: seed as u64, steps })
}

fn step(item: Item, tree: &TreeAsset) -> Option<Step> {
    let table = fields(item, keys::STEP)?;
    let frame = table.need("frame").and_then(|frame| frame.int_in(0..=MAX_FRAME));
    let mut inputs = Vec::new();
    for entry in table.entries() {
        let item = entry.value;
        match &*entry.key.to_lowercase() {
            "set" => inputs.extend(assignments(item, "").into_iter().filter_map(|(name, item)| {
                at(item, "bad-input", Input::set(tree, &name, &json(item)?))
            })),
            "send" => inputs.extend(event(item, &table)),
            "request" => inputs
                .extend(item.str().and_then(|it| at(item, "bad-input", Input::request(tree, it)))),
            "broadcast" => inputs.extend(
                item.str().and_then(|it| at(item, "bad-input", Input::broadcast(tree, it))),
            ),
            "payload" | "keep" => _ = table.need("send"),
            _ => {}
        }
    }
    let expected = table.get("expect").and_then(|item| fields(item, keys::EXPECT));
    let expectations = expected.map(|table| expectations(&table, tree)).unwrap_or_default();
    Some(Step { frame: frame? as u64, place: table.place(), inputs, expectations })
}

fn event(tag: Item, step: &Table) -> Option<Input> {
    let payload = step.get("payload").map_or(Some(Json::Null), json);
    let keep = step.get("keep").map_or(Some(0), Item::seconds);
    at(tag, "bad-input", Input::send(tag.str()?, &payload?, keep?))
}

fn expectations(table: &Table, tree: &TreeAsset) -> Vec<(Place, Expectation)> {
    let state = |item: Item| {
        let path = item.name()?;
        if tree.find_state(path).is_none() {
            let known = tree.states.iter().map(|state| state.path.as_str());
            item.faults().unknown(&item.place(), "unknown-state", "state", path, known);
        }
        Some(path.to_owned())
    };
    let mut all = Vec::new();
    for (key, is_active) in [("active", true), ("inactive", false)] {
        let items = table.get(key).into_iter().flat_map(one_or_more);
        all.extend(
            items.filter_map(|it| Some((it.place(), Expectation::Active(state(it)?, is_active)))),
        );
    }
    if let Some(item) = table.get("status") {
        let status = item.keyword(&Status::ALL.map(|status| (status.as_str(), status)));
        all.extend(status.map(|status| (item.place(), Expectation::Status(status))));
    }
    for (name, item) in table.get("values").into_iter().flat_map(|it| assignments(it, "")) {
        all.extend(value(name, item, tree).map(|value| (item.place(), value)));
    }
    for (of, item) in LISTS.into_iter().filter_map(|of| Some((of, table.get(of.key)?))) {
        let text =
            |it: Item| if of.field == "state" { state(it) } else { it.str().map(String::from) };
        let wanted = one_or_more(item).into_iter().filter_map(text).collect();
        all.push((item.place(), Expectation::Records { of, wanted }));
    }
    if let Some(item) = table.get("no_finding") {
        all.extend(no_finding(item, tree).map(|expectation| (item.place(), expectation)));
    }
    all
}

/// The state need not exist, because deleting a state is one way to mend a finding about it.
fn no_finding(item: Item, tree: &TreeAsset) -> Option<Expectation> {
    let table = fields(item, keys::NO_FINDING)?;
    let kind = table.need("kind")?.keyword(&FindingKind::ALL.map(|kind| (kind.as_str(), kind)))?;
    let mut options = Options::default();
    if let Some(steps) = table.get("steps") {
        options.max_steps = steps.int_in(1..=i64::MAX)? as u64;
    }
    if kind == FindingKind::Never {
        let condition = table.need("expression")?.text()?;
        options.never.push(condition.as_str().into());
        for fault in
            tree.with_probes(&[condition]).1.iter().filter(|it| it.severity == Severity::Error)
        {
            let (message, nearest) = (fault.message.clone(), fault.suggestion.as_deref());
            item.faults().add(fault.severity, &fault.place, fault.code, message, nearest);
        }
    }
    let state = table.get("state").and_then(Item::str).map(String::from);
    Some(Expectation::NoFinding { kind, state, options })
}

fn value(name: String, item: Item, tree: &TreeAsset) -> Option<Expectation> {
    let Some(variable) = variable(tree, &name) else {
        let known = tree.variables.iter().map(|it| it.name.as_str());
        item.faults().unknown(&item.place(), "unknown-variable", "variable", &name, known);
        return None;
    };
    let written = json(item)?;
    let wanted = at(item, "wrong-type", values::typed(&name, &written, &variable.slot.ty))?;
    Some(Expectation::Value { name, wanted, written })
}

fn one_or_more(item: Item) -> Vec<Item> {
    if item.shape() == Shape::List { item.list().collect() } else { vec![item] }
}

/// TOML makes tables of `actor.speed = 2`, and this makes the dotted name of them again.
fn assignments<'a>(item: Item<'a>, prefix: &str) -> Vec<(String, Item<'a>)> {
    let entries = item.table().into_iter().flat_map(|table| table.entries());
    let flat = entries.flat_map(|entry| match entry.value.shape() {
        Shape::Table if !is_object(entry.value) => {
            assignments(entry.value, &format!("{prefix}{}.", entry.key))
        }
        _ => vec![(format!("{prefix}{}", entry.key), entry.value)],
    });
    flat.collect()
}

/// Whether a table is an object, which is written `{ object = 7 }`.
fn is_object(item: Item) -> bool {
    item.table().is_some_and(|table| table.entries().map(|entry| entry.key).eq(["object"]))
}

fn json(item: Item) -> Option<Json> {
    Some(match item.shape() {
        Shape::Nothing => return item.expected("a value"),
        Shape::Bool(value) => value.into(),
        Shape::Int(value) => value.into(),
        Shape::Float(_) => item.float()?.into(),
        Shape::Text(text) => text.into(),
        Shape::List => item.list().map(json).collect::<Option<_>>()?,
        Shape::Table => {
            let entries =
                item.table()?.entries().map(|it| Some((it.key.to_owned(), json(it.value)?)));
            Json::Object(entries.collect::<Option<_>>()?)
        }
    })
}
