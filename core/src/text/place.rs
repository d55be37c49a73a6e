//! Positions in files.

use std::sync::Arc;

/// Where something was written. Lines and columns count from 1, and a column is one character.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Place {
    pub file: Arc<str>,
    /// The line is 0 for anything that was not read from text.
    pub line: u32,
    pub column: u32,
}

impl Place {
    /// The place of something that was made by calls. `what` stands for the file's name.
    pub fn outside_text(what: &str) -> Self {
        Self { file: what.into(), line: 0, column: 0 }
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.line {
            0 => out.write_str(&self.file),
            line => write!(out, "{}:{line}:{}", self.file, self.column),
        }
    }
}

/// A string value that knows where each of its characters was written. It outlives the load.
#[derive(Debug, Clone)]
pub struct Text {
    pub(super) value: Box<str>,
    pub(super) place: Place,
    /// An offset, line and column for the string's start, and for after each escape and line break.
    pub(super) anchors: Vec<(usize, u32, u32)>,
}

impl Text {
    /// Text that was given on one line outside any file. `what` stands for the file's name.
    pub fn outside_text(what: &str, value: &str) -> Self {
        let place = Place { file: what.into(), line: 1, column: 1 };
        Self { value: value.into(), place, anchors: vec![(0, 1, 1)] }
    }

    pub fn as_str(&self) -> &str {
        &self.value
    }

    /// The place of the opening quote.
    pub fn place(&self) -> &Place {
        &self.place
    }

    /// The place of the character at this byte offset of [`Self::as_str`].
    #[inline(never)]
    pub fn place_at(&self, offset: usize) -> Place {
        let offset = offset.min(self.value.len());
        let after = self.anchors.partition_point(|&(start, ..)| start <= offset);
        let (start, line, column) = self.anchors[after - 1];
        let column = column + characters(&self.value.as_bytes()[start..offset]);
        Place { file: self.place.file.clone(), line, column }
    }
}

/// A file's text, indexed so that finding a place costs the same however long its line is.
pub(super) struct Lines {
    pub file: Arc<str>,
    pub text: String,
    starts: Vec<u32>,
    /// How many characters stand before each block.
    before_block: Vec<u32>,
}

const BLOCK: usize = 64;

#[inline(never)]
fn characters(utf8: &[u8]) -> u32 {
    utf8.iter().filter(|&&byte| byte & 0xc0 != 0x80).count() as u32
}

impl Lines {
    pub fn new(file: Arc<str>, text: String) -> Self {
        let mut starts = vec![0];
        starts.extend(text.match_indices('\n').map(|(at, _)| at as u32 + 1));
        let mut before_block = vec![0];
        let mut count = 0;
        for block in text.as_bytes().chunks(BLOCK) {
            count += characters(block);
            before_block.push(count);
        }
        Self { file, text, starts, before_block }
    }

    #[inline(never)]
    pub fn place(&self, offset: usize) -> Place {
        let (line, column) = self.line_and_column(offset);
        Place { file: self.file.clone(), line, column }
    }

    pub fn line_and_column(&self, offset: usize) -> (u32, u32) {
        let offset = offset.min(self.text.len());
        let line = self.starts.partition_point(|&start| start as usize <= offset);
        let start = self.starts[line - 1] as usize;
        (line as u32, self.characters_before(offset) - self.characters_before(start) + 1)
    }

    fn characters_before(&self, offset: usize) -> u32 {
        let block = offset / BLOCK;
        self.before_block[block] + characters(&self.text.as_bytes()[block * BLOCK..offset])
    }

    /// Pairs the string written at `offset` with `value`, which the parser decoded from it.
    pub fn trace_string(&self, offset: usize, value: &str) -> Text {
        let written = &self.text[offset..];
        let has_escapes = written.starts_with('"');
        let mut rest = match written.get(..3) {
            Some("\"\"\"" | "'''") => written[3..].strip_prefix('\n').unwrap_or(&written[3..]),
            _ => written.strip_prefix(['"', '\'']).unwrap_or(written),
        };
        let mut anchors = Vec::new();
        let mut moved = true;
        for (at, character) in value.char_indices().chain([(value.len(), '"')]) {
            while has_escapes && let Some(next_line) = after_line_continuation(rest) {
                (rest, moved) = (next_line, true);
            }
            if moved {
                let (line, column) = self.line_and_column(self.text.len() - rest.len());
                anchors.push((at, line, column));
            }
            let width = match rest.as_bytes() {
                [b'\\', b'u', ..] if has_escapes => 6 * character.len_utf16(),
                [b'\\', b'U', ..] if has_escapes => 10,
                [b'\\', b'x', ..] if has_escapes => 4,
                [b'\\', ..] if has_escapes => 2,
                _ => character.len_utf8(),
            };
            moved = rest.starts_with(['\\', '\n']);
            rest = rest.get(width..).unwrap_or("");
        }
        Text { value: value.into(), place: self.place(offset), anchors }
    }
}

/// TOML drops a backslash that ends a line, and the white space after it.
fn after_line_continuation(written: &str) -> Option<&str> {
    let after = written.strip_prefix('\\')?.trim_start_matches([' ', '\t']).strip_prefix('\n')?;
    Some(after.trim_start_matches([' ', '\t', '\n']))
}
