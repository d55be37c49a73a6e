//! Turns edited text back into the bytes of its file.

use karakuri_core::host::text::decode;

/// Encodes `text`, whose lines end in LF, as `original` is encoded: with the same byte order mark
/// and line endings.
pub fn encode_like(original: &[u8], text: &str) -> Vec<u8> {
    if decode(original).is_ok_and(|decoded| decoded == text) {
        return original.to_vec();
    }
    let utf16 = |read: fn([u8; 2]) -> u16, write: fn(u16) -> [u8; 2]| {
        let units: Vec<_> = original.as_chunks().0.iter().map(|&pair| read(pair)).collect();
        written_like(&String::from_utf16_lossy(&units), text)
            .encode_utf16()
            .flat_map(write)
            .collect()
    };
    match original {
        [0xff, 0xfe, ..] => utf16(u16::from_le_bytes, u16::to_le_bytes),
        [0xfe, 0xff, ..] => utf16(u16::from_be_bytes, u16::to_be_bytes),
        _ => written_like(&String::from_utf8_lossy(original), text).into_bytes(),
    }
}

/// The lines before the first change and after the last keep their own endings. The lines between
/// end as the file's first line does.
fn written_like(original: &str, text: &str) -> String {
    let body = original.trim_start_matches('\u{feff}');
    let separator = if body.contains('\r') && !body.contains('\n') { '\r' } else { '\n' };
    let old: Vec<_> = body.split_inclusive(separator).collect();
    let new: Vec<_> = text.split_inclusive('\n').collect();
    let first = old.first().copied().unwrap_or_default();
    let ending = ["\r\n", "\r"].into_iter().find(|it| first.ends_with(it)).unwrap_or("\n");
    let is_same = |(old, new): &(&&str, &&str)| old.replace("\r\n", "\n") == **new;
    let head = old.iter().zip(&new).take_while(is_same).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(is_same).count();
    let changed = new[head..new.len() - tail].concat().replace('\n', ending);
    let mark = &original[..original.len() - body.len()];
    [mark, &old[..head].concat(), &changed, &old[old.len() - tail..].concat()].concat()
}
