//! Random edits of every tree file in the project.
//!
//! Another parser reads the file before and after each edit. The test makes the same edit on what
//! that parser read, and the two results must be equal.

use super::{edit, file, try_edit};
use fastrand::Rng;
use karakuri_core::host::text::decode;
use karakuri_editor::{Address, Error, Row, RowKind, Step, encode_like};
use serde_json::{Value as Json, json};
use std::collections::BTreeSet;
use std::path::Path;

/// Spellings that the project's own files do not use.
const UNUSUAL: [&str; 3] = [
    "vars.a = 1\nvars.b.value = 2\n[[state]]\npath = 'A'\n  [[state.tasks]] # Why.\n  task = 'wait'\n  \
     seconds.bind = 'vars.a'\n\n  [[state.transitions]]\n  on = 'tick'\n  to = 'B/C'\n[[state]]\n\
     path = 'B/C'\n[[state]]\npath = 'B'\nenter_if = '''\nis_active(\"A\")'''",
    "state = [\n  # First.\n  { path = \"A\", tasks = [{ task = \"log\", text = \"a\" }] }, # Beside.\n  \
     { path = \"B\" }\n]\n",
    "// A tree.\n{\"state\": [{\"path\": \"A\"}, {\"path\": \"B\",\n  // Why.\n  \"tasks\": [\n    \
     {\"task\": \"wait\", \"seconds\": 1}, /* Then. */\n  ]}]}",
];

fn tree_files() -> Vec<String> {
    let walk =
        walkdir::WalkDir::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("..")).sort_by_file_name();
    let is_source = |name: &str| name != "target" && name != ".git";
    let entries = walk.into_iter().filter_entry(|it| is_source(&it.file_name().to_string_lossy()));
    let is_tree = |name: &str| name.ends_with(".tree.toml") || name.ends_with(".tree.json");
    let trees = entries.flatten().filter(|it| is_tree(&it.file_name().to_string_lossy()));
    trees.map(|it| decode(&std::fs::read(it.path()).unwrap()).unwrap()).collect()
}

/// An empty list or table means the same as one that is left out.
fn pruned(mut value: Json) -> Json {
    match &mut value {
        Json::Array(items) => items.iter_mut().for_each(|it| *it = pruned(it.take())),
        Json::Object(entries) => entries.retain(|_, it| {
            *it = pruned(it.take());
            ![json!([]), json!({}), Json::Null].contains(it)
        }),
        _ => {}
    }
    value
}

fn read(text: &str) -> Json {
    pruned(if text.starts_with(['{', '/']) {
        jsonc_parser::parse_to_serde_value(text, &Default::default()).unwrap()
    } else {
        toml::from_str(text).unwrap_or_else(|why| panic!("{why}\n{text}"))
    })
}

/// Siblings have an order, but the place of a child among the other states means nothing.
fn meaning(mut tree: Json) -> Json {
    let parent = |state: &Json| path(state).rsplit_once('/').map(|it| it.0.to_owned());
    list(&mut tree, &super::at("state")).sort_by_key(parent);
    pruned(tree)
}

fn path(state: &Json) -> &str {
    state["path"].as_str().unwrap()
}

fn value<'a>(tree: &'a mut Json, at: &Address) -> &'a mut Json {
    at.0.iter().fold(tree, |value, step| match step {
        Step::Key(key) => &mut value[key],
        Step::Index(index) => &mut value[index],
    })
}

fn list<'a>(tree: &'a mut Json, at: &Address) -> &'a mut Vec<Json> {
    let value = value(tree, at);
    if value.is_null() {
        *value = json!([]);
    }
    value.as_array_mut().unwrap()
}

fn is_within(path: &str, head: &str) -> bool {
    format!("{path}/").starts_with(&format!("{head}/"))
}

fn rename(value: &mut Json, key: &str, old: &str, new: &str) {
    match value {
        Json::Object(entries) => entries.iter_mut().for_each(|(key, it)| rename(it, key, old, new)),
        Json::Array(items) => items.iter_mut().for_each(|it| rename(it, key, old, new)),
        Json::String(text) if ["path", "to", "link"].contains(&key) && is_within(text, old) => {
            *text = text.replacen(old, new, 1);
        }
        Json::String(text) => {
            for call in ["is_active('", "is_active(\"", "time_in_state('"] {
                for end in ["'", "\"", "/"] {
                    *text =
                        text.replace(&format!("{call}{old}{end}"), &format!("{call}{new}{end}"));
                }
            }
        }
        _ => {}
    }
}

/// A state in a subtree also has a path below each state that links to the subtree.
fn rename_state(tree: &mut Json, old: &str, new: &str) {
    let states = list(tree, &super::at("state")).clone();
    for (link, subtree) in states.iter().filter_map(|it| Some((path(it), it["link"].as_str()?))) {
        let alias =
            |path: &str| Some(format!("{link}/{}", path.strip_prefix(&format!("{subtree}/"))?));
        alias(old).zip(alias(new)).inspect(|(old, new)| rename(tree, "", old, new));
    }
    rename(tree, "", old, new);
}

struct Trial {
    edit: Json,
    expected: Json,
    /// The states whose lines may change. `None` stands for any line that spells a renamed path.
    touched: Option<Vec<String>>,
    renamed: String,
}

fn trial(rng: &mut Rng, rows: &[Row], mut tree: Json, serial: usize) -> Option<Trial> {
    let mut pick = |kinds: &[RowKind]| {
        let fits =
            |row: &&Row| kinds.contains(&row.kind) && !row.path.is_empty() && row.at.0.len() <= 4;
        rng.choice(rows.iter().filter(fits).collect::<Vec<_>>())
    };
    let (state, other) = (pick(&[RowKind::State])?, pick(&[RowKind::State])?);
    let item = pick(&[RowKind::Node, RowKind::Transition]);
    let (states, name) = (super::at("state"), format!("New{serial}"));
    let beside = |path: &str, name: &str| {
        path.rsplit_once('/').map_or(name.into(), |it| format!("{}/{name}", it.0))
    };
    let (mut touched, mut renamed) = (vec![state.path.clone()], String::new());
    let edit = match rng.u8(0..10) {
        0 => {
            value(&mut tree, &state.at)["cooldown"] = json!(serial);
            json!({"edit": "set", "at": state.at.key("cooldown"), "text": serial.to_string(), "is_bound": false})
        }
        1 => {
            value(&mut tree, &state.at)["enabled"] =
                if state.enabled { json!(false) } else { Json::Null };
            json!({"edit": "enable", "rows": [state.at], "enabled": !state.enabled})
        }
        2 => {
            list(&mut tree, &state.at.key("tasks")).push(json!({"task": "wait", "seconds": 0}));
            json!({"edit": "add_node", "name": "wait", "to": state.at, "position": "into"})
        }
        3 => {
            let item = item?;
            touched = vec![item.path.clone()];
            list(&mut tree, &item.at.parent()).remove(item.at.last_index()?);
            json!({"edit": "delete", "rows": [item.at]})
        }
        4 => {
            let (item, index) = (item?, item?.at.last_index()?);
            touched = vec![item.path.clone()];
            let items = list(&mut tree, &item.at.parent());
            items.insert(index, items[index].clone());
            json!({"edit": "duplicate", "rows": [item.at]})
        }
        5 => {
            let item = item?;
            touched.push(item.path.clone());
            let moved = list(&mut tree, &item.at.parent()).remove(item.at.last_index()?);
            list(&mut tree, &state.at.key(item.at.parent().last_key()?)).push(moved);
            json!({"edit": "move", "rows": [item.at], "to": state.at, "position": "into"})
        }
        6 => {
            renamed = state.path.clone();
            rename_state(&mut tree, &state.path, &beside(&state.path, &name));
            json!({"edit": "rename", "at": state.at, "name": name})
        }
        7 => {
            let new = beside(&other.path, &state.title);
            let is_taken = new != state.path && rows.iter().any(|row| row.path == new);
            let is_former = tree.to_string().contains(&format!("\"{new}\"")) && new != state.path;
            (!is_within(&other.path, &state.path) && !is_taken && !is_former).then_some(())?;
            let all = list(&mut tree, &states);
            let moved = all.remove(state.at.last_index()?);
            all.insert(all.iter().position(|it| path(it) == other.path)?, moved);
            rename_state(&mut tree, &state.path, &new);
            renamed = state.path.clone();
            json!({"edit": "move", "rows": [state.at], "to": other.at, "position": "before"})
        }
        8 => {
            let new = beside(&state.path, "State");
            rows.iter().all(|row| row.path != new).then_some(())?;
            list(&mut tree, &states).insert(state.at.last_index()? + 1, json!({"path": new}));
            touched.clear();
            json!({"edit": "add_state", "to": state.at, "position": "after"})
        }
        _ => {
            let all = list(&mut tree, &states);
            all.retain(|it| !is_within(path(it), &state.path));
            (all.len() > 1).then_some(())?;
            json!({"edit": "delete", "rows": [state.at]})
        }
    };
    let touched = Some(touched).filter(|_| renamed.is_empty());
    Some(Trial { edit, expected: tree, touched, renamed })
}

/// The lines outside the touched states must still be there, in their order.
fn check_untouched_lines(before: &str, after: &str, rows: &[Row], trial: &Trial) {
    let lines: Vec<_> = before.lines().collect();
    let starts = rows.iter().filter(|it| it.kind == RowKind::State && !it.path.is_empty());
    let starts: BTreeSet<_> = starts.map(|row| (row.line, &*row.path)).collect();
    let heads = trial.touched.clone().unwrap_or_else(|| vec![trial.renamed.clone()]);
    let mut may_change = vec![false; lines.len()];
    for &(start, path) in starts.iter().filter(|it| heads.iter().any(|head| is_within(it.1, head)))
    {
        let comments =
            lines[..start].iter().rev().take_while(|it| it.trim().starts_with('#')).count();
        let end =
            starts.range((start, path)..).find(|it| it.0 > start).map_or(lines.len(), |it| it.0);
        may_change[start - comments..end].fill(true);
    }
    let bare = |line: &str| line.replace(',', "");
    let mut remaining = after.lines();
    for (line, _) in lines.iter().zip(may_change).filter(|(line, may)| !may && !line.is_empty()) {
        let names_it =
            trial.touched.is_none() && line.contains(trial.renamed.rsplit('/').next().unwrap());
        // Several states on one line of JSON share the line, and a comma follows a new neighbour.
        let is_shared = (line.contains("\"path\"") && line.contains('{')) || line.ends_with("}]}");
        let is_kept = names_it || is_shared || remaining.any(|it| bare(it) == bare(line));
        assert!(is_kept, "{} lost the line {line:?}:\n{before}\n---\n{after}", trial.edit);
    }
}

#[test]
fn random_edits_mean_what_they_say_and_touch_nothing_else() {
    let files: Vec<_> = tree_files().into_iter().chain(UNUSUAL.map(String::from)).collect();
    assert!(files.len() > 20);
    let mut made = 0;
    for (seed, original) in
        files.iter().enumerate().flat_map(|(at, it)| (0..4).map(move |run| (at * 4 + run, it)))
    {
        let (mut rng, mut text) = (Rng::with_seed(seed as u64), original.clone());
        for serial in 1..=15 {
            let rows = file(&text).outline();
            let Some(trial) = trial(&mut rng, &rows, read(&text), serial) else { continue };
            let after = match try_edit(&text, &trial.edit) {
                Err(Error::Refused(why)) if why.contains("is a link") => continue,
                edited => edited.unwrap_or_else(|why| panic!("{}: {why}\n{text}", trial.edit)).text,
            };
            check_untouched_lines(&text, &after, &rows, &trial);
            assert_eq!(
                meaning(read(&after)),
                meaning(trial.expected),
                "{}\n{text}\n---\n{after}",
                trial.edit
            );
            (text, made) = (after, made + 1);
        }
        assert!(file(&text).graph().boxes.iter().all(|it| it.size[0] > 0.0));
    }
    assert!(made > 1000, "only {made} edits were made");
}

#[test]
fn the_opposite_edit_gives_back_the_same_bytes() {
    for text in tree_files() {
        for row in file(&text).outline().iter().filter(|it| !it.path.is_empty() && it.enabled) {
            let undo = |first: Json, second: &dyn Fn(&Address) -> Json| {
                let edited = try_edit(&text, &first).unwrap();
                let undone =
                    edit(&edited.text, second(edited.selection.first().unwrap_or(&row.at)));
                assert_eq!(undone, text, "{first}");
            };
            let delete = |at: &Address| json!({"edit": "delete", "rows": [at]});
            if row.kind != RowKind::Declaration {
                let enable =
                    |enabled| json!({"edit": "enable", "rows": [row.at], "enabled": enabled});
                undo(enable(false), &|_| enable(true));
            }
            if row.kind == RowKind::State {
                let rename = |name: &str| json!({"edit": "rename", "at": row.at, "name": name});
                undo(rename("Other"), &|_| rename(&row.title));
                undo(json!({"edit": "duplicate", "rows": [row.at]}), &delete);
                undo(json!({"edit": "add_state", "to": row.at, "position": "before"}), &delete);
            }
        }
    }
}

#[test]
fn a_save_keeps_the_encoding_and_the_line_endings_of_the_file() {
    let encodings: [fn(&str) -> Vec<u8>; 4] = [
        |text| text.replace('\n', "\r\n").into_bytes(),
        |text| text.replace('\n', "\r").into_bytes(),
        |text| format!("\u{feff}{text}").into_bytes(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for (text, encode) in tree_files().iter().flat_map(|text| encodings.map(|it| (text, it))) {
        let edited = edit(text, json!({"edit": "add_state", "to": ["root"], "position": "into"}));
        let saved = encode_like(&encode(text), &edited);
        assert_eq!(saved, encode(&edited));
        assert_eq!(encode_like(&saved, text), encode(text));
    }
}
