//! The bytes of a message. `docs/abilities.md` gives the layout.

use super::ActivationId;
use crate::ability::Refusal;
use crate::ability::target::vector::is_point;
use crate::base::error::{Error, Result};
use crate::base::name::NameId;
use crate::runtime::State;
use crate::serialize::{self, Blob, Saved};
use crate::value::{Object, Recyclers, Target, TargetData, TargetKind, Value, Vec3};

pub const MESSAGE_VERSION: u8 = 1;
pub const MAX_MESSAGE_BYTES: usize = 4096;

const FROM_AUTHORITY: u8 = 1;
const BY_AUTHORITY: u8 = 2;
const COMMITTED: u8 = 4;
const BEYOND: u8 = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq, State)]
#[repr(u8)]
pub enum Kind {
    Activate = 1,
    Commit,
    /// From a client this is an answer, which says that the ability ended before the task did.
    End,
    Cancel,
    Reject,
    Data,
    Confirm,
    CancelTask,
    EndTask,
}

impl Kind {
    const ALL: [Self; 9] = {
        use Kind::*;
        [Activate, Commit, End, Cancel, Reject, Data, Confirm, CancelTask, EndTask]
    };
}

#[derive(Debug, Clone, State)]
pub struct Message {
    pub kind: Kind,
    pub is_from_authority: bool,
    pub id: ActivationId,
    pub ability: NameId,
    pub is_committed: bool,
    pub is_beyond: bool,
    pub refusal: Option<Refusal>,
    /// The number of the wait that the message answers, from 1, or 0 if the message is no answer.
    pub wait_number: u32,
    /// How many answers to that wait came before.
    pub answer: u32,
    #[state(hash = Value::Targets(self.data.clone()))]
    pub data: TargetData,
}

/// 32-bit FNV-1a, which detects damage but not forgery.
fn checksum(bytes: &[u8]) -> [u8; 4] {
    let step = |hash: u32, &byte: &u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    bytes.iter().fold(0x811c_9dc5, step).to_le_bytes()
}

impl Message {
    /// Whether the message is addressed to one task.
    pub fn is_answer(&self) -> bool {
        self.kind as u8 >= Kind::Data as u8 || (self.kind == Kind::End && !self.is_from_authority)
    }

    /// Whether the fields form a combination that some side can send.
    fn makes_sense(&self) -> bool {
        let is_allowed = self.is_from_authority
            || match self.kind {
                Kind::Activate | Kind::Cancel => !self.id.is_by_authority,
                Kind::Commit | Kind::Reject => false,
                _ => true,
            };
        let has_data = !self.data.is_empty();
        is_allowed
            && self.id.serial != 0
            && self.is_answer() == (self.wait_number != 0)
            && (self.is_answer() || self.answer == 0)
            && (self.kind == Kind::Reject) == self.refusal.is_some()
            && (has_data == (self.kind == Kind::Data)
                || (self.is_from_authority && !self.is_answer()))
    }

    /// The result may be longer than a message can be.
    pub fn write(&self, out: &mut Vec<u8>, to_wire: impl Fn(Object) -> u64) {
        let flags = [
            (self.is_from_authority, FROM_AUTHORITY),
            (self.id.is_by_authority, BY_AUTHORITY),
            (self.is_committed, COMMITTED),
            (self.is_beyond, BEYOND),
        ];
        let flags = flags.iter().filter(|flag| flag.0).map(|flag| flag.1).sum();
        out.clear();
        out.extend([
            MESSAGE_VERSION,
            self.kind as u8,
            flags,
            self.refusal.map_or(0, |it| it as u8),
        ]);
        out.extend(self.id.serial.to_le_bytes());
        out.extend(self.ability.0.to_le_bytes());
        out.extend(self.wait_number.to_le_bytes());
        out.extend(self.answer.to_le_bytes());
        let wire = |it: Object| if it == Object::NONE { 0 } else { to_wire(it) }.to_le_bytes();
        let bytes = |point: Vec3| point.into_iter().flat_map(f64::to_le_bytes);
        for target in self.data.iter() {
            let head = |code: u8| [code].into_iter().chain(bytes(target.origin));
            match target.kind {
                TargetKind::Hit { object, point, normal } => {
                    out.extend(
                        head(1).chain(wire(object)).chain(bytes(point)).chain(bytes(normal)),
                    );
                }
                TargetKind::Location { point, direction } => {
                    out.extend(head(2).chain(bytes(point)).chain(bytes(direction)));
                }
                TargetKind::Objects(ref objects) => {
                    out.extend(head(3).chain((objects.len() as u16).to_le_bytes()));
                    objects.iter().for_each(|object| out.extend(wire(*object)));
                }
            }
        }
        out.extend(checksum(out));
    }

    /// The objects in the result still have their network ids.
    pub fn read(bytes: &[u8], lists: &Recyclers) -> Result<Self> {
        let refuse = |why: String| Err(Error::argument(format!("the message {why}")));
        if bytes.len() > MAX_MESSAGE_BYTES {
            return refuse(format!("has {} bytes; the most is {MAX_MESSAGE_BYTES}", bytes.len()));
        }
        if let Some(version) = bytes.first().filter(|version| **version != MESSAGE_VERSION) {
            return refuse(format!(
                "has version {version}, and this library reads {MESSAGE_VERSION}"
            ));
        }
        match bytes.split_last_chunk() {
            Some((body, sum)) if checksum(body) == *sum => {
                match Reader(body).message(lists).filter(Self::makes_sense) {
                    Some(message) => Ok(message),
                    None => refuse("is malformed".into()),
                }
            }
            _ => refuse("is damaged or cut short".into()),
        }
    }
}

/// A save holds a message in the network's format, but with this side's own objects.
impl Saved for Message {
    fn write(&self, out: &mut serialize::Writer) {
        let mut bytes = Blob::default();
        self.write(&mut bytes.0, |object| object.0);
        out.put(&bytes);
    }

    fn read(from: &mut serialize::Reader) -> Result<Self> {
        let bytes: Blob = from.get()?;
        Self::read(&bytes.0, &Recyclers::default()).map_err(|error| from.fault(&error.to_string()))
    }
}

struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    fn take<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (first, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(*first)
    }

    fn point(&mut self) -> Option<Vec3> {
        let mut number = || self.take().map(f64::from_le_bytes);
        Some([number()?, number()?, number()?]).filter(|point| is_point(*point))
    }

    fn object(&mut self) -> Option<Object> {
        self.take().map(u64::from_le_bytes).map(Object)
    }

    fn target(&mut self, lists: &Recyclers) -> Option<Target> {
        let ([code], origin) = (self.take()?, self.point()?);
        let kind = match code {
            1 => TargetKind::Hit {
                object: self.object()?,
                point: self.point()?,
                normal: self.point()?,
            },
            2 => TargetKind::Location { point: self.point()?, direction: self.point()? },
            3 => {
                let count = usize::from(u16::from_le_bytes(self.take()?));
                let objects = lists.objects.collect((0..count).map_while(|_| self.object()));
                TargetKind::Objects(Some(objects).filter(|all| all.len() == count)?)
            }
            _ => return None,
        };
        Some(Target { origin, kind })
    }

    fn message(mut self, lists: &Recyclers) -> Option<Message> {
        let [_version, kind, flags, refusal] = self.take()?;
        let kind = Kind::ALL.into_iter().find(|known| *known as u8 == kind)?;
        let refusal = match refusal {
            0 => None,
            code => Some(Refusal::ALL.into_iter().find(|known| *known as u8 == code)?),
        };
        let serial = u32::from_le_bytes(self.take()?);
        let ability = NameId(u64::from_le_bytes(self.take()?));
        let (wait_number, answer) =
            (u32::from_le_bytes(self.take()?), u32::from_le_bytes(self.take()?));
        let (data, whole) = lists.targets.fill(|all| {
            while !self.0.is_empty() {
                all.push(self.target(lists)?);
            }
            Some(())
        });
        whole.filter(|()| flags < BEYOND << 1)?;
        Some(Message {
            kind,
            is_from_authority: flags & FROM_AUTHORITY != 0,
            id: ActivationId { serial, is_by_authority: flags & BY_AUTHORITY != 0 },
            ability,
            is_committed: flags & COMMITTED != 0,
            is_beyond: flags & BEYOND != 0,
            refusal,
            wait_number,
            answer,
            data,
        })
    }
}
