//! Turns the bytes of a file into text. Every host uses this one decoder.

/// The largest file that a load accepts.
pub const MAX_FILE_BYTES: usize = 16 << 20;

/// The bytes are neither UTF-8, nor UTF-16 with a byte order mark.
#[derive(Debug, thiserror::Error)]
#[error("the text is not valid from here; save the file as UTF-8")]
pub struct DecodeError {
    /// The line of the first invalid character, counted from 1.
    pub line: u32,
    /// The column of the first invalid character, counted from 1.
    pub column: u32,
}

/// Decodes UTF-8, or the encoding that a byte order mark names. The result has no byte order mark
/// and no NUL, and its lines end in LF alone.
pub fn decode(bytes: &[u8]) -> Result<String, DecodeError> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    // A C caller may count the terminator, and DOS tools end a file with Ctrl-Z.
    let text = text.trim_start_matches('\u{feff}').trim_end_matches(['\0', '\u{1a}']);
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    // UTF-32, and UTF-16 with no byte order mark, decode without an error but are full of NULs.
    let is_invalid = |found| found == '\0' || (is_malformed && found == '\u{fffd}');
    let Some(offset) = text.find(is_invalid) else { return Ok(text) };
    let lines = text[..offset].split('\n');
    let column = lines.clone().next_back().map_or(0, |line| line.chars().count()) + 1;
    Err(DecodeError { line: lines.count() as u32, column: column as u32 })
}
