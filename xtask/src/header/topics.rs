//! The header's topics, and which topic each declaration belongs to.

use crate::shell::{files, root};
use anyhow::{Context, Result};
use regex_lite::Regex;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// The header's sections in order, each with its files and folders in `src`. A file belongs to the
/// first entry that holds it.
pub const TOPICS: &[(&str, &[&str])] = &[
    ("Results, errors and the library", &["library.rs", "allocator.rs"]),
    ("Values, tags and events", &["value"]),
    ("Worlds", &["world.rs"]),
    ("Any instance", &["instance.rs"]),
    ("Binders", &["binder.rs"]),
    ("Loading files", &["load.rs"]),
    ("Animsets", &["animset"]),
    ("Puppets", &["puppet"]),
    ("Node types", &["node"]),
    ("Schemas", &["schema.rs"]),
    ("Trees", &["tree/mod.rs", "tree/run.rs", "tree/data.rs"]),
    ("Motion", &["motion.rs"]),
    ("Crowds", &["crowd.rs", "tree/crowd.rs"]),
    ("Casters", &["caster.rs"]),
    ("Abilities and their tasks", &["ability/mod.rs", "ability/activation.rs", "ability/task.rs"]),
    ("Targeting", &["target"]),
    ("Ability sets, attributes and effects", &["effects"]),
    ("Ability hooks", &["ability/hooks.rs"]),
    ("Abilities across a network", &["net.rs"]),
    ("Snapshots and the state hash", &["snapshot.rs", "compare.rs"]),
    ("Saves", &["save.rs"]),
    ("Hot reload", &["reload.rs"]),
    ("Traces and breakpoints", &["trace.rs", "breakpoint.rs"]),
];

/// How many of the first topics use no handle, and so come before the section of handles.
pub const BASIC_TOPICS: usize = 2;

/// Where a name is declared. Origins sort in the order of the header.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Origin {
    /// An index into `TOPICS`.
    pub topic: usize,
    entry: usize,
    /// A folder's `mod.rs` comes before its other files.
    is_submodule: bool,
    file: PathBuf,
    offset: usize,
    /// For a constant, its C type, such as `kkr_result`.
    pub constant_of: Option<String>,
}

pub type Origins = BTreeMap<String, Origin>;

/// The origin of each public C name in `src`.
pub fn read() -> Result<Origins> {
    let mut origins = Origins::new();
    for path in files("src", &["rs"])? {
        let file = path.strip_prefix(root().join("src"))?;
        origins.extend(declared_in(file, &std::fs::read_to_string(&path)?)?);
    }
    Ok(origins)
}

/// `file` is a path within `src`.
pub fn declared_in(file: &Path, source: &str) -> Result<Origins> {
    let declaration = Regex::new(
        r#"(?m)^pub (?:unsafe )?(?:extern "C" )?\w+ ((?:kkr|KKR)_\w+)(?:: (kkr_\w+) =)?"#,
    )?;
    let place = TOPICS.iter().enumerate().find_map(|(topic, (_, entries))| {
        Some((topic, entries.iter().position(|entry| file.starts_with(entry))?))
    });
    let read = |found: regex_lite::Captures<'_>| {
        let (topic, entry) = place.with_context(|| {
            let (file, name) = (file.display(), &found[1]);
            format!("src/{file} declares {name} and is in no topic: add the file to {}", file!())
        })?;
        let origin = Origin {
            topic,
            entry,
            is_submodule: !file.ends_with("mod.rs"),
            file: file.into(),
            offset: found.get(0).map_or(0, |it| it.start()),
            constant_of: found.get(2).map(|it| it.as_str().into()),
        };
        Ok((found[1].into(), origin))
    };
    declaration.captures_iter(source).map(read).collect()
}
