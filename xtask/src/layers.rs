//! Dependencies point one way: the layers of the core and of the Godot binding use each other only
//! as `ARCHITECTURE.md` allows, and hosts name only the core's `host` module.

use crate::shell::{files, root};
use anyhow::{Result, ensure};
use std::collections::BTreeMap;
use std::fs::read_to_string;

const CORE: &str = "core/src";
const GODOT: &str = "bindings/godot/src";

/// Each file's path below its crate's `src`, and its code.
type Sources = Vec<(String, String)>;

pub fn check() -> Result<()> {
    let page = read_to_string(root().join("ARCHITECTURE.md"))?;
    let (core, mut faults) = (sources(CORE)?, Vec::new());
    for (folder, heading) in [(CORE, "| Layer |"), (GODOT, "| Godot layer |")] {
        let found = layer_faults(&rows(&page, heading), &sources(folder)?);
        faults.extend(found.iter().map(|fault| format!("{folder}/{fault}")));
    }
    let macros = macro_layers(&core);
    for folder in ["src", "cli/src", "editor/src", "explore/src", GODOT] {
        for (path, code) in sources(folder)? {
            let names = code.split("karakuri_core::").skip(1).flat_map(first_names);
            let others = names.filter(|name| *name != "host" && !macros.contains_key(name));
            faults.extend(others.map(|name| {
                format!("{folder}/{path}: use `karakuri_core::host`, and not `{name}`")
            }));
        }
    }
    // libFuzzer's entry point is unsafe.
    let unless_fuzzed = "#![cfg_attr(not(feature = \"fuzz\"), forbid(unsafe_code))]";
    let rules =
        [("core/src/lib.rs", "#![forbid(unsafe_code)]"), ("cli/src/main.rs", unless_fuzzed)];
    for (top, rule) in rules {
        if !read_to_string(root().join(top))?.lines().any(|it| it == rule) {
            faults.push(format!("{top} must forbid unsafe code"));
        }
    }
    ensure!(faults.is_empty(), "{}", faults.join("\n"));
    println!("each layer uses only those above it ... ok");
    Ok(())
}

fn sources(folder: &str) -> Result<Sources> {
    let mut sources = Vec::new();
    for file in files(folder, &["rs"])? {
        let path = file.strip_prefix(root().join(folder))?.to_string_lossy().replace('\\', "/");
        sources.push((path, read_to_string(file)?));
    }
    Ok(sources)
}

/// An exported macro stands at the crate's root, and belongs to the layer that defines it.
fn macro_layers(sources: &Sources) -> BTreeMap<&str, &str> {
    let mut layers = BTreeMap::new();
    for (path, code) in sources {
        let names = code.split("macro_rules! ").skip(1).map(first_word);
        layers.extend(names.map(|name| (name, first_word(path))));
    }
    layers
}

fn layer_faults(rows: &BTreeMap<&str, usize>, sources: &Sources) -> Vec<String> {
    let (macros, mut faults) = (macro_layers(sources), Vec::new());
    for (path, code) in sources.iter().filter(|it| it.0 != "lib.rs") {
        let layer = first_word(path);
        let Some(row) = rows.get(layer) else {
            faults.push(format!("{path}: ARCHITECTURE.md lacks `{layer}`"));
            continue;
        };
        for name in names_from_the_root(code, path) {
            let used = macros.get(name).unwrap_or(&name);
            if *used != layer && rows.get(used).is_none_or(|other| other >= row) {
                faults.push(format!("{path}: `{layer}` may not use `{used}`"));
            }
        }
    }
    faults
}

/// Each layer's row in the table that begins with `heading`.
fn rows<'a>(page: &'a str, heading: &str) -> BTreeMap<&'a str, usize> {
    let table = page.lines().skip_while(|line| !line.starts_with(heading));
    let cells = table.map_while(|line| line.split('|').nth(1)).enumerate();
    cells
        .flat_map(|(row, cell)| cell.split('`').skip(1).step_by(2).map(move |it| (it, row)))
        .collect()
}

fn first_word(text: &str) -> &str {
    text.trim_start().split(|it: char| it != '_' && !it.is_alphanumeric()).next().unwrap_or("")
}

/// What the code takes from the crate's root, by `crate::` or by enough `super::`.
fn names_from_the_root<'a>(code: &'a str, path: &str) -> Vec<&'a str> {
    let depth = path.trim_end_matches("/mod.rs").split('/').count();
    let climb = "super::".repeat(depth);
    // In a module of tests, each `super` is one further down.
    let outside_tests = code.split("#[cfg(test)]\nmod tests {").next().unwrap_or(code);
    code.split("crate::")
        .skip(1)
        .chain(outside_tests.split(&climb).skip(1))
        .flat_map(first_names)
        .collect()
}

/// The first segment of each path in the text after a `::`, which is one path or a group in braces.
fn first_names(rest: &str) -> Vec<&str> {
    let (mut open, mut names) = (0, vec![first_word(rest)]);
    for (at, letter) in rest.char_indices() {
        open += i32::from(letter == '{') - i32::from(letter == '}');
        match (open, letter) {
            (..=0, _) => break,
            (1, '{' | ',') => names.push(first_word(&rest[at + 1..])),
            _ => {}
        }
    }
    names.retain(|name| !name.is_empty());
    names
}

#[test]
fn a_use_is_found_however_it_is_spelt() {
    let code = "use crate::a::{x, y};\nuse crate::{b, c::{x, y},\n};\nuse super::z;\n\
                fn f() { super::super::d::g(crate::e::H) }";
    assert_eq!(names_from_the_root(code, "tree/run.rs"), ["a", "b", "c", "e", "d"]);
}

#[test]
fn a_layer_may_use_only_the_rows_above_it() {
    let rows = rows("| L |\n|---|\n| `low` |\n| `left`, `right` |\n", "| L |");
    let files = [
        ("left/mod.rs", "use crate::{low, right};"),
        ("low.rs", "crate::left::f()"),
        ("new.rs", ""),
    ];
    let sources = files.map(|(path, code)| (path.to_owned(), code.to_owned())).to_vec();
    let expected = [
        "left/mod.rs: `left` may not use `right`",
        "low.rs: `low` may not use `left`",
        "new.rs: ARCHITECTURE.md lacks `new`",
    ];
    assert_eq!(layer_faults(&rows, &sources), expected);
}
