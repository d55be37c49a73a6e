//! What the host carries: a message, or a part of a long message, with its place in the stream.

use crate::base::error::{Error, Result};
use crate::base::time::Flicks;
use crate::serialize::{Blob, Reader, Saved, Writer, decode, encode};
use crate::value::Object;
use std::rc::Rc;

pub const MESSAGE_VERSION: u8 = 2;
pub const MAX_MESSAGE_BYTES: usize = 4096;

/// The most objects, and the most other bytes, in one part of a long message. An object takes at
/// most 10 bytes, so a part always fits in a packet.
const PART_OBJECTS: usize = 100;
const PART_BYTES: usize = 3000;

/// The bytes of a message. They name each object by its position in `objects`, from 1.
#[derive(Clone, Default, Saved)]
pub struct Payload {
    pub objects: Vec<Object>,
    pub bytes: Blob,
}

impl Saved for Rc<Payload> {
    fn write(&self, out: &mut Writer) {
        out.put(&**self);
    }

    fn read(from: &mut Reader) -> Result<Self> {
        from.get().map(Rc::new)
    }
}

impl Payload {
    pub fn of(value: &impl Saved) -> Self {
        let mut payload = Self::default();
        payload.fill(value);
        payload
    }

    fn clear(&mut self) {
        self.objects.clear();
        self.bytes.0.clear();
    }

    /// Replaces the contents, and keeps their memory.
    pub fn fill(&mut self, value: &impl Saved) {
        self.clear();
        encode(value, &mut self.bytes.0, Some(&mut self.objects));
    }

    pub fn object(&self, position: Object) -> Object {
        let at = usize::try_from(position.0).ok().and_then(|it| it.checked_sub(1));
        at.and_then(|at| self.objects.get(at).copied()).unwrap_or(Object::NONE)
    }

    pub fn read<T: Saved>(&self) -> Option<T> {
        decode(&self.bytes.0, &|position| self.object(position)).ok()
    }

    /// Returns how many bytes of memory the contents take.
    pub fn size(&self) -> usize {
        size_of_val(&self.objects[..]) + self.bytes.0.len()
    }

    pub fn append(&mut self, part: &Self) {
        self.objects.extend(&part.objects);
        self.bytes.0.extend(&part.bytes.0);
    }

    /// Returns how many parts the payload has, of which each fits in a packet.
    pub fn part_count(&self) -> usize {
        self.objects.len().div_ceil(PART_OBJECTS).max(self.bytes.0.len().div_ceil(PART_BYTES))
    }

    pub fn copy_part(&self, at: usize, part: &mut Self) {
        part.clear();
        part.objects.extend(self.objects.chunks(PART_OBJECTS).nth(at).unwrap_or_default());
        part.bytes.0.extend(self.bytes.0.chunks(PART_BYTES).nth(at).unwrap_or_default());
    }
}

/// The buffers that all casters of a world send with, so that sending seldom allocates.
#[derive(Default)]
pub struct Scratch {
    pub(super) message: Payload,
    pub(super) part: Payload,
    pub(super) bytes: Vec<u8>,
}

#[derive(Clone, Copy, PartialEq, Eq, Saved)]
#[saved(variants(Client, Authority))]
pub enum Header {
    /// `time` is the client's clock when it sent the message.
    Client { session: u32, number: u64, time: Flicks },
    /// The client and the observers each have their own stream. The number 0 stands for a stream
    /// that the packet is not in.
    Authority { session: u32, client_number: u64, observer_number: u64, place: Place },
}

/// Where a packet stands in its message.
#[derive(Clone, Copy, Default, PartialEq, Eq, Saved)]
pub struct Place {
    /// The packet begins the state for a newcomer, so an observer needs no earlier packet.
    pub is_entry: bool,
    /// The message goes on in the next packet.
    pub has_more: bool,
}

#[derive(Saved)]
pub struct Packet {
    pub header: Header,
    /// The objects have their network ids.
    pub payload: Payload,
}

/// 32-bit FNV-1a, which detects damage but not forgery.
fn checksum(bytes: &[u8]) -> [u8; 4] {
    let step = |hash: u32, &byte: &u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    bytes.iter().fold(0x811c_9dc5, step).to_le_bytes()
}

pub fn bad_message(why: impl std::fmt::Display) -> Error {
    Error::argument(format!("the message {why}"))
}

impl Packet {
    /// The result may be longer than a message can be.
    pub fn write(header: Header, payload: &Payload, bytes: &mut Vec<u8>) {
        bytes.clear();
        bytes.push(MESSAGE_VERSION);
        encode(&header, bytes, None);
        encode(payload, bytes, None);
        bytes.extend(checksum(bytes));
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        if bytes.len() > MAX_MESSAGE_BYTES {
            let size = bytes.len();
            return Err(bad_message(format!("has {size} bytes; the most is {MAX_MESSAGE_BYTES}")));
        }
        if let Some(version) = bytes.first().filter(|version| **version != MESSAGE_VERSION) {
            return Err(bad_message(format!(
                "has version {version}, and this library reads version {MESSAGE_VERSION}; \
                 all peers must run one build"
            )));
        }
        match bytes.split_last_chunk() {
            Some((sealed @ [_, fields @ ..], sum)) if checksum(sealed) == *sum => {
                decode(fields, &|same| same).map_err(|_| bad_message("is malformed"))
            }
            _ => Err(bad_message("is damaged or cut short")),
        }
    }
}
