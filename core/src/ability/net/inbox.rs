//! Puts the packets of one stream in order, and joins the parts of long messages.

use super::packet::{Payload, Place};
use crate::base::time::Flicks;
use crate::serialize::Saved;
use std::rc::Rc;

/// How many packets, and how many of their bytes, may wait in one inbox.
pub const MAX_WAITING: usize = 1024;
const MAX_WAITING_BYTES: usize = 256 << 10;
/// The size of the longest message from the authority.
pub const MAX_JOINED_BYTES: usize = 4 << 20;

/// A packet or a whole message that has not been applied.
#[derive(Clone, Saved)]
pub struct Entry {
    pub number: u64,
    /// When the packet arrived. For a whole message, when the last gap before it was filled.
    pub since: Flicks,
    /// The client's clock when it sent the message.
    pub sent_at: Flicks,
    pub place: Place,
    pub payload: Rc<Payload>,
}

#[derive(Clone, Default, Saved)]
pub struct Inbox {
    /// The number of the last packet before the first gap.
    pub last: u64,
    /// Whether the stream is known to be followed from its start, or from an entry point.
    pub has_begun: bool,
    /// Whether packets were skipped, and no whole state has come since.
    pub has_missed: bool,
    /// The packets after the first gap, by rising number.
    early: Vec<Entry>,
    /// The first parts of a long message.
    parts: Payload,
    /// The whole messages, in order.
    pub ready: Vec<Entry>,
}

impl Inbox {
    pub fn needs_state(&self) -> bool {
        self.has_missed || !self.has_begun
    }

    pub fn has_seen(&self, number: u64) -> bool {
        number <= self.last || self.early.binary_search_by_key(&number, |it| it.number).is_ok()
    }

    /// The packet that fills the first gap has room unless whole messages take up the room.
    pub fn has_room_for(&self, number: u64, payload: &Payload) -> bool {
        let early = if number - 1 == self.last { &[] } else { &self.early[..] };
        let bytes: usize = early.iter().chain(&self.ready).map(|it| it.payload.size()).sum();
        early.len() + self.ready.len() < MAX_WAITING
            && (bytes + payload.size() <= MAX_WAITING_BYTES || early.len() + self.ready.len() == 0)
    }

    /// The packet must not have been seen.
    pub fn add(&mut self, packet: Entry) {
        let now = packet.since;
        self.early.insert(self.early.partition_point(|it| it.number < packet.number), packet);
        self.join_packets(now);
    }

    fn join_packets(&mut self, now: Flicks) {
        let offsets = self.early.iter().zip(1..);
        let count = offsets.take_while(|(it, at)| it.number.wrapping_sub(self.last) == *at).count();
        for mut entry in self.early.drain(..count) {
            (self.last, entry.since) = (entry.number, now);
            if entry.place.has_more || self.parts.size() > 0 {
                if self.parts.size() < MAX_JOINED_BYTES {
                    self.parts.append(&entry.payload);
                }
                if entry.place.has_more {
                    continue;
                }
                entry.payload = Rc::new(std::mem::take(&mut self.parts));
            }
            self.ready.push(entry);
        }
    }

    /// Returns the packets that wait for a missing packet.
    pub fn after_gap(&self) -> &[Entry] {
        &self.early
    }

    /// Gives up on the packets before this one, and drops the messages that have not been applied.
    pub fn skip_to(&mut self, number: u64, now: Flicks) {
        self.early.retain(|it| it.number >= number);
        (self.last, self.has_begun) = (number.saturating_sub(1), false);
        (self.has_missed, self.parts, self.ready) = (true, Payload::default(), Vec::new());
        self.join_packets(now);
    }

    /// Gives back the memory of a burst.
    pub fn shrink(&mut self) {
        if self.early.is_empty() && self.ready.is_empty() {
            self.early.shrink_to(4);
            self.ready.shrink_to(4);
        }
    }

    pub fn shift_times(&mut self, by: Flicks) {
        self.early.iter_mut().chain(&mut self.ready).for_each(|it| it.since += by);
    }
}
