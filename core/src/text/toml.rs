//! Parses TOML into a document. `toml_parser` knows the grammar, and this file builds the tables.

use super::document::{Data, DocumentBuilder, Key, MAX_DEPTH, NodeId, ROOT};
use super::fault::quoted;
use std::collections::HashMap;
use toml_parser::decoder::{Encoding, ScalarKind};
use toml_parser::lexer::{Token, TokenKind};
use toml_parser::parser::{EventReceiver, parse_document};
use toml_parser::{ErrorSink, Expected, ParseError, Raw, Source, Span};

pub(super) fn parse(document: &mut DocumentBuilder) -> Option<()> {
    let lines = document.lines;
    document.add(0, Data::Table(Vec::new()));
    let mut builder = Builder {
        document,
        origins: HashMap::new(),
        section: Open { node: ROOT, depth: 0 },
        open: Vec::new(),
        path: Vec::new(),
        too_deep: None,
        bad_scalars: Vec::new(),
    };
    // The first fault of a line usually causes the line's other faults.
    let mut errors: Vec<(u32, ParseError)> = Vec::new();
    parse_document(&tokens(&lines.text), &mut builder, &mut |error: ParseError| {
        let line = lines.line_and_column(offset_of(&error)).0;
        if errors.len() <= MAX_SYNTAX_ERRORS && errors.last().is_none_or(|last| last.0 != line) {
            errors.push((line, error));
        }
    });
    if let Some(offset) = builder.too_deep {
        builder.document.too_deep(offset);
        return None;
    }
    for (offset, message) in builder.bad_scalars {
        let line = lines.line_and_column(offset).0;
        if errors.iter().all(|error| error.0 != line) {
            document.error(offset, "syntax", message);
        }
    }
    for (_, error) in &errors {
        document.error(offset_of(error), "syntax", describe(error));
    }
    errors.is_empty().then_some(())
}

/// This is more errors than a list of faults can hold.
const MAX_SYNTAX_ERRORS: usize = 2000;

/// Splits the text into tokens. Stops early in a file of opening brackets, which is refused anyway.
fn tokens(text: &str) -> Vec<Token> {
    let mut depth = 0_usize;
    let within_reason = |token: &Token| {
        match token.kind() {
            TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket => depth += 1,
            TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => {
                depth = depth.saturating_sub(1);
            }
            _ => {}
        }
        depth < MAX_SYNTAX_ERRORS
    };
    Source::new(text).lex().take_while(within_reason).collect()
}

fn offset_of(error: &ParseError) -> usize {
    error.unexpected().or(error.context()).map_or(0, |span| span.start())
}

fn describe(error: &ParseError) -> String {
    let expected = error.expected().unwrap_or_default().iter().filter_map(|what| match what {
        Expected::Literal("\n") => Some("a new line".to_owned()),
        Expected::Literal(text) => Some(format!("`{text}`")),
        Expected::Description(text) => Some((*text).to_owned()),
        _ => None,
    });
    match expected.collect::<Vec<_>>().join(" or ") {
        expected if expected.is_empty() => error.description().to_owned(),
        expected => format!("{}; expected {expected}", error.description()),
    }
}

/// How a table or list came to be, which decides what may add to it. Inline values have no origin.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    /// `a` in `[a.b]`.
    Implied,
    /// `[a]`.
    Header,
    /// `a` in `a.b = 1`.
    Dotted,
    /// `[[a]]`.
    Rows,
}

#[derive(Clone, Copy)]
struct Open {
    node: NodeId,
    depth: usize,
}

struct Builder<'a, 'd> {
    document: &'d mut DocumentBuilder<'a>,
    origins: HashMap<NodeId, Origin>,
    /// The table of the last header.
    section: Open,
    /// Inline tables and lists that are not closed yet.
    open: Vec<Open>,
    /// The parts of the key being read.
    path: Vec<Key>,
    too_deep: Option<usize>,
    /// Faults within one key or value, which leave the rest of the file readable.
    bad_scalars: Vec<(usize, String)>,
}

impl<'a> Builder<'a, '_> {
    fn raw(&self, span: Span, encoding: Option<Encoding>) -> Raw<'a> {
        Raw::new_unchecked(&self.document.lines.text[span.start()..span.end()], encoding, span)
    }

    fn bad_scalar(&mut self, offset: usize, message: String) {
        if self.bad_scalars.len() <= MAX_SYNTAX_ERRORS {
            self.bad_scalars.push((offset, message));
        }
    }

    fn below(&mut self, parent: Open, node: NodeId) -> Open {
        if parent.depth >= MAX_DEPTH {
            self.too_deep.get_or_insert(self.document.nodes[node].offset);
        }
        Open { node, depth: parent.depth + 1 }
    }

    /// Returns the table or list under `key` if its origin is `allowed`, and otherwise adds a new
    /// one. After a duplicate key the new node is detached, so the entries that follow are ignored.
    fn descend(&mut self, from: Open, key: Key, origin: Origin, allowed: &[Origin]) -> Open {
        let may_enter = |node: &_| self.origins.get(node).is_some_and(|was| allowed.contains(was));
        let node = self.document.find(from.node, &key).filter(may_enter).unwrap_or_else(|| {
            let data = match origin {
                Origin::Rows => Data::List(Vec::new()),
                _ => Data::Table(Vec::new()),
            };
            let node = self.document.add(key.offset, data);
            self.document.insert(from.node, key, node);
            node
        });
        let was = self.origins.entry(node).or_insert(origin);
        if *was == Origin::Implied {
            *was = origin;
        }
        self.below(from, node)
    }

    fn header(&mut self, origin: Origin) {
        use Origin::*;
        self.open.clear();
        let mut path = std::mem::take(&mut self.path);
        let Some(last) = path.pop() else { return };
        let mut at = Open { node: ROOT, depth: 0 };
        for key in path {
            at = self.descend(at, key, Implied, &[Implied, Header, Dotted, Rows]);
            if let Data::List(rows) = &self.document.nodes[at.node].data
                && let Some(&row) = rows.last()
            {
                at = self.below(at, row);
            }
        }
        let offset = last.offset;
        at = self.descend(at, last, origin, if origin == Rows { &[Rows] } else { &[Implied] });
        if origin == Rows {
            let row = self.document.add(offset, Data::Table(Vec::new()));
            self.document.append(at.node, row);
            at = self.below(at, row);
        }
        self.section = at;
    }

    /// Adds a value under the key just read, or to the open list. Returns the parent and the value.
    fn value(&mut self, span: Span, data: Data) -> (Open, NodeId) {
        let node = self.document.add(span.start(), data);
        let mut at = self.open.last().copied().unwrap_or(self.section);
        let mut path = std::mem::take(&mut self.path);
        match path.pop() {
            Some(last) => {
                for key in path {
                    at = self.descend(at, key, Origin::Dotted, &[Origin::Implied, Origin::Dotted]);
                }
                self.document.insert(at.node, last, node);
            }
            None => self.document.append(at.node, node),
        }
        (at, node)
    }

    fn open(&mut self, span: Span, data: Data) -> bool {
        let (parent, node) = self.value(span, data);
        let opened = self.below(parent, node);
        self.open.push(opened);
        self.too_deep.is_none()
    }

    fn decode(&mut self, span: Span, encoding: Option<Encoding>) -> Data {
        let (raw, offset) = (self.raw(span, encoding), span.start());
        if encoding.is_none()
            && let Ok(value) = raw.as_str().to_ascii_lowercase().parse()
        {
            return Data::Bool(value);
        }
        let (mut text, mut error) = (String::new(), None::<ParseError>);
        let kind = raw.decode_scalar(&mut text, &mut error);
        if let Some(error) = error {
            if encoding.is_none() && raw.as_str().starts_with(char::is_alphabetic) {
                self.bad_scalar(offset, format!("text needs quotes: {}", quoted(raw.as_str())));
            } else {
                self.bad_scalar(offset_of(&error), describe(&error));
            }
            return Data::Broken;
        }
        match kind {
            ScalarKind::String => Data::Text(text.into()),
            ScalarKind::Boolean(value) => Data::Bool(value),
            ScalarKind::Float => self.document.float(offset, &text),
            ScalarKind::Integer(radix) => match i64::from_str_radix(&text, radix.value()) {
                Ok(value) => Data::Int(value),
                Err(_) if radix.value() == 10 => self.document.float(offset, &text),
                Err(_) => self.document.broken(offset, "out-of-range", "this number is too large"),
            },
            ScalarKind::DateTime => {
                self.document.broken(offset, "wrong-type", "no key takes a date or a time of day")
            }
        }
    }
}

impl EventReceiver for Builder<'_, '_> {
    fn std_table_close(&mut self, _: Span, _: &mut dyn ErrorSink) {
        self.header(Origin::Header);
    }

    fn array_table_close(&mut self, _: Span, _: &mut dyn ErrorSink) {
        self.header(Origin::Rows);
    }

    fn inline_table_open(&mut self, span: Span, _: &mut dyn ErrorSink) -> bool {
        self.open(span, Data::Table(Vec::new()))
    }

    fn inline_table_close(&mut self, _: Span, _: &mut dyn ErrorSink) {
        self.open.pop();
    }

    fn array_open(&mut self, span: Span, _: &mut dyn ErrorSink) -> bool {
        self.open(span, Data::List(Vec::new()))
    }

    fn array_close(&mut self, _: Span, _: &mut dyn ErrorSink) {
        self.open.pop();
    }

    fn simple_key(&mut self, span: Span, encoding: Option<Encoding>, _: &mut dyn ErrorSink) {
        if self.path.len() > MAX_DEPTH {
            self.too_deep.get_or_insert(span.start());
            return;
        }
        let raw = self.raw(span, encoding);
        let (mut text, mut error) = (String::new(), None::<ParseError>);
        raw.decode_key(&mut text, &mut error);
        // TOML's bare keys are ASCII, but a name in any script should load as it is typed.
        let in_word = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
        match error {
            Some(error) if encoding.is_some() || raw.is_empty() => {
                self.bad_scalar(offset_of(&error), describe(&error));
            }
            Some(_) if !raw.as_str().chars().all(in_word) => {
                let message = format!("this key needs quotes: {}", quoted(raw.as_str()));
                self.bad_scalar(span.start(), message);
            }
            _ => {}
        }
        self.path.push(Key { text: text.into(), offset: span.start() });
    }

    fn scalar(&mut self, span: Span, encoding: Option<Encoding>, _: &mut dyn ErrorSink) {
        let data = self.decode(span, encoding);
        self.value(span, data);
    }

    fn newline(&mut self, _: Span, _: &mut dyn ErrorSink) {
        // A line with a key and no value must not lengthen the next line's key.
        if self.open.is_empty() {
            self.path.clear();
        }
    }
}
