//! Bytes to text, as editors really save it.

use std::borrow::Cow;

pub const LARGEST_FILE: usize = 16 << 20;

/// Bytes that are not text.
pub struct Undecodable {
    /// What could be read, which ends where the fault is.
    pub before: String,
    pub message: &'static str,
}

/// The text has no BOM and no NUL, and its lines end in LF alone.
pub fn decode(bytes: &[u8]) -> Result<String, Undecodable> {
    // Both formats begin with an ASCII character, so a zero byte there gives UTF-16 away.
    let (text, mut problem) = match bytes {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] | [1..=127, 0, 0, 0, 1..=127, ..] => {
            (Cow::from(""), Some("the file is UTF-32; save it as UTF-8"))
        }
        [0xff, 0xfe, ..] | [1..=127, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..=127, ..] => utf16(bytes, u16::from_be_bytes),
        _ => utf8(bytes),
    };
    // A C caller may count the terminator, and DOS tools end a file with Ctrl-Z.
    let mut text = text.trim_start_matches('\u{feff}').trim_end_matches(['\0', '\u{1a}']);
    if let Some(at) = text.find('\0') {
        text = &text[..at];
        problem = Some("a NUL character stands here; this is not a text file");
    }
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    match problem {
        None => Ok(text),
        Some(message) => Err(Undecodable { before: text, message }),
    }
}

fn utf8(bytes: &[u8]) -> (Cow<'_, str>, Option<&'static str>) {
    let valid = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    let problem = "the text is not valid UTF-8 from here; save the file as UTF-8";
    (valid.into(), (valid.len() < bytes.len()).then_some(problem))
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> (Cow<'_, str>, Option<&'static str>) {
    let problem = Some("the text is not valid UTF-16 from here; save the file as UTF-8");
    let (pairs, odd) = bytes.as_chunks();
    let mut text = String::with_capacity(pairs.len());
    for character in char::decode_utf16(pairs.iter().copied().map(unit)) {
        match character {
            Ok(character) => text.push(character),
            Err(_) => return (text.into(), problem),
        }
    }
    (text.into(), problem.filter(|_| !matches!(odd, [] | [0])))
}
