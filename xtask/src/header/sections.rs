//! Sorts cbindgen's declarations into sections by topic.
//!
//! A section follows the order of its source files, except that C needs each type before its first
//! use. The handles, and the types that an earlier topic uses, go into one early section.

use super::topics::{BASIC_TOPICS, Origin, Origins, TOPICS};
use anyhow::{Context, Result};
use regex_lite::Regex;
use std::collections::BTreeSet;

const SHARED_TITLE: &str = "Handles and shared types";

/// One declaration with its comment. A type's constants are part of the type's item.
struct Item<'a> {
    name: String,
    text: String,
    origin: &'a Origin,
    /// The names that must be declared before this item.
    uses: Vec<String>,
    is_handle: bool,
}

pub struct Section {
    pub title: &'static str,
    pub declarations: Vec<String>,
}

/// In `declarations`, a blank line stands between two declarations.
pub fn sort(declarations: &str, origins: &Origins) -> Result<Vec<Section>> {
    let items = read_items(declarations, origins)?;
    let is_used_early = |item: &Item| {
        let mut earlier = items.iter().filter(|user| user.origin.topic < item.origin.topic);
        earlier.any(|user| user.uses.contains(&item.name))
    };
    let mut written = BTreeSet::new();
    let mut section = |title, belongs: &dyn Fn(&Item) -> bool| {
        let mut declarations = Vec::new();
        for item in items.iter().filter(|item| belongs(item)) {
            write_after_its_types(item, &items, &mut written, &mut declarations);
        }
        Section { title, declarations }
    };
    let mut sections = Vec::new();
    for (topic, (title, _)) in TOPICS.iter().enumerate() {
        if topic == BASIC_TOPICS {
            sections.push(section(SHARED_TITLE, &|item| item.is_handle || is_used_early(item)));
        }
        sections.push(section(title, &|item| item.origin.topic == topic));
    }
    sections.retain(|section| !section.declarations.is_empty());
    Ok(sections)
}

fn write_after_its_types(
    item: &Item,
    items: &[Item],
    written: &mut BTreeSet<String>,
    declarations: &mut Vec<String>,
) {
    if written.insert(item.name.clone()) {
        for used in items.iter().filter(|it| item.uses.contains(&it.name)) {
            write_after_its_types(used, items, written, declarations);
        }
        declarations.push(item.text.clone());
    }
}

/// The items in the order of their origins.
fn read_items<'a>(declarations: &str, origins: &'a Origins) -> Result<Vec<Item<'a>>> {
    let comment = Regex::new(r"(?s)/\*.*?\*/")?;
    // The name of a constant, a struct, a callback type, a number type or a function.
    let declared = Regex::new(
        r"^(?:#define |typedef (?:struct|union) |typedef [^(]*\(\*|typedef \w+ )(\w+)|(\w+)\(",
    )?;
    let mention = Regex::new(r"(struct )?\b((?:kkr|KKR)_\w+)")?;
    let handle = Regex::new(r"\{\s*uint64_t id;\s*\}")?;

    let mut items = Vec::new();
    for text in declarations.trim().split("\n\n").map(str::trim) {
        let code = comment.replace_all(text, "");
        let name = declared.captures(code.trim()).and_then(|it| it.get(1).or(it.get(2)));
        let origin = name.and_then(|name| origins.get_key_value(name.as_str()));
        let (name, origin) = origin.with_context(|| format!("src does not declare:\n{text}"))?;
        // With its keyword, a struct may be named before it is declared.
        let needed = mention.captures_iter(&code).filter(|it| it.get(1).is_none());
        let uses = needed.map(|it| it[2].to_owned()).collect();
        let is_handle = handle.is_match(&code);
        items.push(Item { name: name.clone(), text: text.into(), origin, uses, is_handle });
    }
    items.sort_by_key(|item| item.origin);

    let (constants, mut items): (Vec<_>, Vec<_>) =
        items.into_iter().partition(|item| item.origin.constant_of.is_some());
    for constant in constants {
        let is_its_type =
            |item: &&mut Item| Some(&item.name) == constant.origin.constant_of.as_ref();
        let its_type = items.iter_mut().find(is_its_type);
        let its_type =
            its_type.with_context(|| format!("no function uses the type of {}", constant.name))?;
        its_type.text += &format!("\n{}", constant.text);
    }
    Ok(items)
}

#[cfg(test)]
mod tests {
    use super::super::topics::declared_in;
    use super::*;

    #[test]
    fn each_declaration_goes_to_the_topic_of_its_file_after_the_types_that_it_uses() {
        let world = "pub extern \"C\" fn kkr_world_scope()\npub struct kkr_world {}";
        let save = "pub unsafe extern \"C\" fn kkr_save()\npub struct kkr_key {}\n\
                    pub type kkr_scope = i32;\npub const KKR_ALL: kkr_scope = 0;";
        let mut origins = declared_in("save.rs".as_ref(), save).unwrap();
        origins.extend(declared_in("world.rs".as_ref(), world).unwrap());
        let declarations @ [all, scope, key, handle, save, world_scope] = [
            "#define KKR_ALL 0",
            "typedef int32_t kkr_scope;",
            "typedef struct kkr_key {\n    int key;\n} kkr_key;",
            "typedef struct kkr_world {\n    uint64_t id;\n} kkr_world;",
            "void kkr_save(kkr_world world, kkr_key key);",
            "/** See kkr_key. */\nkkr_scope kkr_world_scope(kkr_world world);",
        ];

        let sections = sort(&declarations.join("\n\n"), &origins).unwrap();
        let sections = sections.iter().map(|it| (it.title, it.declarations.join("\n")));
        let expected = [
            (SHARED_TITLE, [handle, scope, all].join("\n")),
            ("Worlds", world_scope.into()),
            ("Saves", [key, save].join("\n")),
        ];
        assert_eq!(Vec::from_iter(sections), expected);
    }

    #[test]
    fn a_file_that_declares_a_name_must_be_in_a_topic() {
        let error = declared_in("new.rs".as_ref(), "pub extern \"C\" fn kkr_new()").err().unwrap();
        assert!(error.to_string().contains("src/new.rs declares kkr_new and is in no topic"));
    }
}
