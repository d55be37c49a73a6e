//! Parses JSON into a document. Comments and trailing commas are allowed, as editors write them.
//!
//! Only the library's scanner is used: its parser stops at the first fault and nests 512 deep.

use super::document::{Data, DocumentBuilder, Key, MAX_DEPTH, NodeId, ROOT};
use super::fault::quoted;
use jsonc_parser::errors::ParseErrorKind;
use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};

const STRICT: ScannerOptions = ScannerOptions {
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub(super) fn parse(document: &mut DocumentBuilder) -> Option<()> {
    let scanner = Scanner::new(&document.lines.text, &STRICT);
    let mut parser = Parser { document, scanner, token: None };
    parser.advance()?;
    if parser.token != Some(Token::OpenBrace) {
        return parser.expected("`{`, which begins a JSON file");
    }
    let root = parser.value(0)?;
    debug_assert_eq!(root, ROOT);
    if parser.token.is_some() { parser.expected("the end of the file") } else { Some(()) }
}

struct Parser<'a, 'd> {
    document: &'d mut DocumentBuilder<'a>,
    scanner: Scanner<'a>,
    token: Option<Token<'a>>,
}

impl Parser<'_, '_> {
    fn advance(&mut self) -> Option<()> {
        loop {
            match self.scanner.scan() {
                Ok(Some(Token::CommentLine(_) | Token::CommentBlock(_))) => {}
                Ok(token) => {
                    self.token = token;
                    return Some(());
                }
                Err(error) => {
                    let mut message = error.kind().to_string();
                    message.get_mut(..1).map(str::make_ascii_lowercase);
                    if matches!(error.kind(), ParseErrorKind::UnexpectedToken) {
                        message += "; expected text in double quotes, a number, true or false";
                    }
                    self.document.error(error.range().start, "syntax", message);
                    return None;
                }
            }
        }
    }

    fn offset(&self) -> usize {
        if self.token.is_some() {
            self.scanner.token_start()
        } else {
            self.document.lines.text.len()
        }
    }

    fn expected<T>(&self, what: &str) -> Option<T> {
        let found = self.token.as_ref().map_or("the end".into(), |token| quoted(token.as_str()));
        self.document.error(self.offset(), "syntax", format!("expected {what}, found {found}"));
        None
    }

    fn value(&mut self, depth: usize) -> Option<NodeId> {
        let offset = self.offset();
        let data = match &self.token {
            Some(Token::OpenBrace | Token::OpenBracket) => return self.container(depth),
            Some(Token::Null) => Data::Null,
            Some(Token::Boolean(value)) => Data::Bool(*value),
            Some(Token::String(text)) => Data::Text(text.as_ref().into()),
            Some(Token::Number(written)) => {
                written.parse().map_or_else(|_| self.document.float(offset, written), Data::Int)
            }
            _ => return self.expected("a value"),
        };
        self.advance()?;
        Some(self.document.add(offset, data))
    }

    fn container(&mut self, depth: usize) -> Option<NodeId> {
        if depth > MAX_DEPTH {
            self.document.too_deep(self.offset());
            return None;
        }
        let is_table = self.token == Some(Token::OpenBrace);
        let (data, close, follows) = match is_table {
            true => (Data::Table(Vec::new()), Some(Token::CloseBrace), "`,` or `}`"),
            false => (Data::List(Vec::new()), Some(Token::CloseBracket), "`,` or `]`"),
        };
        let container = self.document.add(self.offset(), data);
        self.advance()?;
        while self.token != close {
            let key = if is_table { Some(self.key()?) } else { None };
            let value = self.value(depth + 1)?;
            match key {
                Some(key) => self.document.insert(container, key, value),
                None => self.document.append(container, value),
            }
            match &self.token {
                Some(Token::Comma) => self.advance()?,
                token if *token == close => {}
                // A forgotten comma leaves the meaning clear, so the rest is still checked.
                Some(Token::String(_) | Token::OpenBrace) => _ = self.expected::<()>(follows),
                _ => return self.expected(follows),
            }
        }
        self.advance()?;
        Some(container)
    }

    fn key(&mut self) -> Option<Key> {
        let Some(Token::String(text)) = &self.token else {
            return self.expected("a key in double quotes");
        };
        let key = Key { text: text.as_ref().into(), offset: self.offset() };
        self.advance()?;
        if self.token != Some(Token::Colon) {
            return self.expected("`:`");
        }
        self.advance()?;
        Some(key)
    }
}
