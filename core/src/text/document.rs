//! The one model that TOML and JSON are both read into.

use super::fault::{Faults, quoted};
use super::place::Lines;
use std::collections::HashMap;

/// How deep tables and lists may nest. The parsers recurse, and a host's thread may have a small
/// stack.
pub(super) const MAX_DEPTH: usize = 32;

const UNINDEXED_KEYS: usize = 16;

pub(super) type NodeId = usize;
pub(super) const ROOT: NodeId = 0;

pub(super) struct Document {
    pub lines: Lines,
    pub nodes: Vec<Node>,
}

pub(super) struct Node {
    pub offset: usize,
    pub data: Data,
}

pub(super) enum Data {
    /// A value whose fault is reported already.
    Broken,
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(Box<str>),
    List(Vec<NodeId>),
    Table(Vec<(Key, NodeId)>),
}

#[derive(Clone)]
pub(super) struct Key {
    pub text: Box<str>,
    pub offset: usize,
}

/// A document that a parser is filling in.
pub(super) struct DocumentBuilder<'a> {
    pub lines: &'a Lines,
    pub nodes: Vec<Node>,
    faults: &'a Faults,
    /// The index of each entry past the first [`UNINDEXED_KEYS`] of a table. Indexing every key
    /// would scatter a large file all over memory, and make its load slower than linear.
    index: HashMap<(NodeId, Box<str>), usize>,
}

impl Document {
    /// Returns `None` if the syntax is too broken to tell what the file means.
    pub fn parse(lines: Lines, faults: &Faults) -> Option<Self> {
        let mut document =
            DocumentBuilder { lines: &lines, nodes: Vec::new(), faults, index: HashMap::new() };
        let start = lines.text.trim_start();
        let is_json_list =
            start.strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with(['{', ']']));
        if is_json_list || start.starts_with(['{', '/']) {
            super::json::parse(&mut document)?;
        } else {
            super::toml::parse(&mut document)?;
        }
        let nodes = document.nodes;
        Some(Self { lines, nodes })
    }
}

impl DocumentBuilder<'_> {
    pub fn add(&mut self, offset: usize, data: Data) -> NodeId {
        self.nodes.push(Node { offset, data });
        self.nodes.len() - 1
    }

    fn entry(&self, table: NodeId, key: &Key) -> Option<&(Key, NodeId)> {
        let Data::Table(entries) = &self.nodes[table].data else { return None };
        let (searched, indexed) = entries.split_at(entries.len().min(UNINDEXED_KEYS));
        match searched.iter().find(|entry| entry.0.text == key.text) {
            None if !indexed.is_empty() => {
                entries.get(*self.index.get(&(table, key.text.clone()))?)
            }
            found => found,
        }
    }

    pub fn find(&self, table: NodeId, key: &Key) -> Option<NodeId> {
        self.entry(table, key).map(|&(_, value)| value)
    }

    /// Adds an entry. A duplicate key is a fault, and keeps its first value.
    pub fn insert(&mut self, table: NodeId, key: Key, value: NodeId) {
        if let Some((first, _)) = self.entry(table, &key) {
            let line = self.lines.line_and_column(first.offset).0;
            let message = format!("{} is already defined on line {line}", quoted(&key.text));
            self.error(key.offset, "duplicate-key", message);
        } else if let Data::Table(entries) = &mut self.nodes[table].data {
            if entries.len() >= UNINDEXED_KEYS {
                self.index.insert((table, key.text.clone()), entries.len());
            }
            entries.push((key, value));
        }
    }

    pub fn append(&mut self, list: NodeId, value: NodeId) {
        if let Data::List(items) = &mut self.nodes[list].data {
            items.push(value);
        }
    }

    /// Parses a float, and reports a number that is too large.
    pub fn float(&self, offset: usize, written: &str) -> Data {
        match written.parse::<f64>() {
            Ok(value) if !value.is_infinite() || written.ends_with("inf") => Data::Float(value),
            _ => self.broken(offset, "out-of-range", "this number is too large"),
        }
    }

    pub fn broken(&self, offset: usize, code: &'static str, message: impl Into<String>) -> Data {
        self.error(offset, code, message);
        Data::Broken
    }

    pub fn too_deep(&self, offset: usize) {
        self.error(offset, "too-deep", format!("tables and lists may nest {MAX_DEPTH} deep"));
    }

    pub fn error(&self, offset: usize, code: &'static str, message: impl Into<String>) {
        let mut message = message.into();
        if code == "syntax"
            && let Some(cause) = pasted_near(&self.lines.text, offset)
        {
            message = format!("{message} (this line has {cause})");
        }
        self.faults.error(&self.lines.place(offset), code, message);
    }
}

/// Finds a character near a fault that is hard to see, and that pasting from a web page can leave.
fn pasted_near(text: &str, offset: usize) -> Option<&'static str> {
    const REACH: usize = 40;
    let (before, after) = text.split_at(text.floor_char_boundary(offset));
    let in_line = |character: &char| *character != '\n';
    let before = before.chars().rev().take_while(in_line).take(REACH);
    after.chars().take_while(in_line).take(REACH).chain(before).find_map(|found| match found {
        '`' => Some("a backtick, as of a Markdown fence"),
        '\u{2018}'..='\u{201f}' => Some("a curly quote; use straight ones"),
        '\u{2013}' | '\u{2212}' => Some("a dash that is not a plain minus"),
        '\u{200b}' | '\u{feff}' => Some("an invisible character"),
        _ if found.is_whitespace() && !found.is_ascii() => Some("a no-break or wide space"),
        _ => None,
    })
}
