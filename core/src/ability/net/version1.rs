//! The network's state in a save, and what becomes of that state in a save of version 1.
//!
//! Version 1 kept the messages that had come before their task, in the bytes of its own protocol.
//! The answers among them go into the inbox, so that the player need not answer again.

use super::connection::Connection;
use super::inbox::Entry;
use super::message::{Message, Reply};
use super::packet::{Payload, Place};
use super::{ActivationId, Answer, ConnectionSlot, Peer};
use crate::base::error::Result;
use crate::base::time::{Flicks, SECOND};
use crate::serialize::{Blob, Reader, Saved, Writer};
use crate::value::{Object, Target, TargetKind, Vec3};
use std::rc::Rc;

/// How much longer than other messages a kept answer waits for its task.
const EXTRA_WAIT: Flicks = 10 * SECOND;

impl Saved for Peer {
    fn write(&self, out: &mut Writer) {
        out.put(&(self.role, self.serials));
    }

    fn read(from: &mut Reader) -> Result<Self> {
        let (role, serials) = from.get()?;
        if from.version() == 1 {
            // Two sets of recent activations, by which version 1 told repeated messages apart.
            let _: ([u64; 2], ([u32; 2], [u64; 2])) = from.get()?;
        }
        Ok(Self { role, serials })
    }
}

#[derive(Default)]
pub struct SavedConnection {
    connection: Option<Connection>,
    kept_answers: Vec<Payload>,
}

impl SavedConnection {
    pub fn of(slot: &ConnectionSlot) -> Self {
        Self { connection: slot.0.as_deref().cloned(), kept_answers: Vec::new() }
    }

    pub(super) fn restore(&self, now: Flicks) -> Option<Box<Connection>> {
        let mut connection = self.connection.clone().map(Box::new);
        for answer in &self.kept_answers {
            let (since, payload) = (now + EXTRA_WAIT, Rc::new(answer.clone()));
            let entry = Entry { number: 0, since, sent_at: 0, place: Place::default(), payload };
            connection.get_or_insert_default().inbox.ready.push(entry);
        }
        connection
    }
}

impl Saved for SavedConnection {
    fn write(&self, out: &mut Writer) {
        out.put(&self.connection);
    }

    fn read(from: &mut Reader) -> Result<Self> {
        if from.version() > 1 {
            return Ok(Self { connection: from.get()?, kept_answers: Vec::new() });
        }
        let kept: Vec<Blob> = from.get()?;
        let mut answers: Vec<_> = kept.iter().filter_map(|it| Fields(&it.0).answer()).collect();
        answers.sort_by_key(|it| (it.id.bits(), it.wait_number, it.index));
        let kept_answers =
            answers.into_iter().map(|it| Payload::of(&Message::Answer(it))).collect();
        Ok(Self { connection: None, kept_answers })
    }
}

/// The unread bytes of a kept message.
struct Fields<'a>(&'a [u8]);

impl Fields<'_> {
    fn take<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (first, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(*first)
    }

    fn number(&mut self) -> Option<u32> {
        self.take().map(u32::from_le_bytes)
    }

    fn point(&mut self) -> Option<Vec3> {
        let mut number = || self.take().map(f64::from_le_bytes);
        Some([number()?, number()?, number()?])
    }

    fn object(&mut self) -> Option<Object> {
        self.take().map(u64::from_le_bytes).map(Object)
    }

    fn target(&mut self) -> Option<Target> {
        let ([code], origin) = (self.take()?, self.point()?);
        let kind = match code {
            1 => TargetKind::Hit {
                object: self.object()?,
                point: self.point()?,
                normal: self.point()?,
            },
            2 => TargetKind::Location { point: self.point()?, direction: self.point()? },
            _ => {
                let count = u16::from_le_bytes(self.take()?);
                TargetKind::Objects((0..count).map(|_| self.object()).collect::<Option<_>>()?)
            }
        };
        Some(Target { origin, kind })
    }

    /// Returns `None` for a cancel of an activation that had not begun.
    fn answer(mut self) -> Option<Reply> {
        const BY_AUTHORITY: u8 = 2;
        const BEYOND: u8 = 8;
        const CHECKSUM_BYTES: usize = 4;
        let [_version, kind, flags, _refusal] = self.take()?;
        let id =
            ActivationId { serial: self.number()?, is_by_authority: flags & BY_AUTHORITY != 0 };
        let (_ability, wait_number, index) = (self.take::<8>()?, self.number()?, self.number()?);
        let mut targets = Vec::new();
        while self.0.len() > CHECKSUM_BYTES {
            targets.push(self.target()?);
        }
        let answer = match kind {
            6 => {
                Answer::Data { data: targets.into_iter().collect(), is_beyond: flags & BEYOND != 0 }
            }
            7 => Answer::Confirm,
            // The kind 3 said that the client's copy had ended before this task.
            3 | 8 => Answer::Cancel,
            9 => Answer::End,
            _ => return None,
        };
        Some(Reply { id, wait_number, index, answer })
    }
}
