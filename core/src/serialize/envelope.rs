//! What stands around a save's contents: a mark, the version, the size, and a checksum.

use super::{Reader, Saved, Writer};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::name::NameId;
use crate::value::Object;

pub const SAVE_VERSION: u32 = 1;

const MARK: [u8; 4] = *b"KKRS";
const HEADER: usize = 16;
const CHECKSUM: usize = 4;

pub fn seal(contents: &impl Saved) -> Vec<u8> {
    let mut out = Writer::default();
    out.bytes.extend(MARK.into_iter().chain(SAVE_VERSION.to_le_bytes()).chain([0; 8]));
    out.put(contents);
    let mut bytes = out.bytes;
    let size = (bytes.len() + CHECKSUM) as u64;
    bytes[8..HEADER].copy_from_slice(&size.to_le_bytes());
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

pub fn open<T: Saved>(
    bytes: &[u8],
    objects: &dyn Fn(Object) -> Object,
    names: &dyn Fn(NameId),
) -> Result<T> {
    let refuse = |message: String| Err(Error::new(ErrorKind::Load, message));
    if bytes.iter().zip(MARK).any(|(given, wanted)| *given != wanted) {
        return refuse("these bytes are not a save".into());
    }
    let length = bytes.len();
    let parts = bytes.split_last_chunk::<CHECKSUM>().filter(|(sealed, _)| sealed.len() >= HEADER);
    let Some((sealed, checksum)) = parts else {
        return refuse(format!("the save is cut short, at {length} bytes"));
    };
    let mut from = Reader::new(sealed);
    let (version, size) = ((from.word()? >> 32) as u32, from.word()?);
    if size != length as u64 {
        let how = if size > length as u64 { "cut short" } else { "followed by other bytes" };
        return refuse(format!("the save is {how}: it says {size} bytes, and there are {length}"));
    }
    if crc32fast::hash(sealed) != u32::from_le_bytes(*checksum) {
        return refuse("the save is corrupt: its checksum is wrong".into());
    }
    from.version = version;
    if !(1..=SAVE_VERSION).contains(&from.version()) {
        return refuse(format!(
            "the save has version {version}, and this library reads version {SAVE_VERSION}"
        ));
    }
    (from.objects, from.names) = (objects, names);
    let contents = from.get()?;
    from.finish().map(|()| contents)
}
