//! Abilities across a network: roles, and what each side sends.
//!
//! Every side runs the same body, and an activation has the same id on every side. The tasks that
//! wait for the player are numbered as they start, and the answers to each task are numbered too.
//! So each message says where it belongs, and may come early, late or twice.

mod message;
mod receive;

pub use message::MAX_MESSAGE_BYTES;
pub(super) use message::{Kind, Message};
pub use receive::MAX_EARLY_MESSAGES;

use super::state::{ActivationPhase, ActivationRecord};
use super::{Activation, Caster, Ending, Refusal, Report, Task, Verdict};
use crate::base::error::{Error, Result};
use crate::base::name::NameId;
use crate::runtime::{Instance, State};
use crate::serialize::Saved;
use crate::value::TargetData;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, State, Saved)]
#[saved(variants(Both, Client, Authority, Observer))]
pub enum Role {
    /// The caster is controlled locally, and is the authority.
    #[default]
    Both,
    /// The caster is controlled locally, and another side is the authority.
    Client,
    Authority,
    Observer,
}

impl Role {
    pub fn is_local(self) -> bool {
        matches!(self, Self::Both | Self::Client)
    }

    pub fn has_authority(self) -> bool {
        matches!(self, Self::Both | Self::Authority)
    }
}

/// Which copies of a caster a message is for, as bits.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Audience(pub u32);

impl Audience {
    pub const AUTHORITY: Self = Self(1);
    pub const CLIENT: Self = Self(2);
    pub const OBSERVERS: Self = Self(4);
    const CLIENT_AND_OBSERVERS: Self = Self(Self::CLIENT.0 | Self::OBSERVERS.0);
}

/// The client and the authority each count the activations that they start, from 1.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, State, Saved)]
pub struct ActivationId {
    serial: u32,
    is_by_authority: bool,
}

impl ActivationId {
    pub fn bits(self) -> u64 {
        u64::from(self.is_by_authority) << 32 | u64::from(self.serial)
    }
}

/// A set of activation ids in fixed memory. An id far behind the latest counts as a member.
#[derive(Clone, Copy, Default, State, Saved)]
struct Window {
    /// For each side, the highest serial, and one bit for that serial and for each of the 63 before
    /// it.
    tops: [u32; 2],
    bits: [u64; 2],
}

impl Window {
    fn has(&self, id: ActivationId) -> bool {
        let side = usize::from(id.is_by_authority);
        let age = self.tops[side].checked_sub(id.serial);
        age.is_some_and(|age| self.bits[side].checked_shr(age).is_none_or(|bits| bits & 1 != 0))
    }

    fn add(&mut self, id: ActivationId) {
        let side = usize::from(id.is_by_authority);
        let (top, bits) = (&mut self.tops[side], &mut self.bits[side]);
        if id.serial > *top {
            (*bits, *top) = (bits.unbounded_shl(id.serial - *top), id.serial);
        }
        *bits |= 1u64.unbounded_shl(*top - id.serial);
    }
}

#[derive(Clone, Copy, Default, State, Saved)]
pub struct Peer {
    pub role: Role,
    begun: Window,
    /// The activations whose end the authority has reported.
    closed: Window,
}

impl Instance<'_, Caster> {
    pub fn role(self) -> Role {
        self.state().properties.peer.role
    }

    /// Also forgets what the peers have sent, so that a new client can take over. The count of the
    /// authority's activations continues, because observers remember those ids.
    pub fn set_role(self, role: Role) -> Result {
        if !self.state().activations.is_empty() {
            return Err(Error::argument("an ability is active; cancel its abilities first"));
        }
        Ok(self.unless_leaving(|| {
            let mut state = self.state();
            let mut peer = Peer { role, ..Peer::default() };
            if role.has_authority() {
                (peer.begun.tops[1], peer.begun.bits[1]) =
                    (state.properties.peer.begun.tops[1], u64::MAX);
            }
            state.properties.peer = peer;
            state.early_messages.clear();
        }))
    }

    pub(super) fn next_activation_id(self) -> ActivationId {
        let peer = &mut self.state().properties.peer;
        let is_by_authority = peer.role.has_authority();
        let serial = peer.begun.tops[usize::from(is_by_authority)].saturating_add(1);
        let id = ActivationId { serial, is_by_authority };
        peer.begun.add(id);
        id
    }

    fn message(self, kind: Kind, id: ActivationId, ability: NameId) -> Message {
        let (is_committed, is_beyond, refusal, wait_number, answer, data) = Default::default();
        let is_from_authority = self.role().has_authority();
        Message {
            kind,
            is_from_authority,
            id,
            ability,
            is_committed,
            is_beyond,
            refusal,
            wait_number,
            answer,
            data,
        }
    }

    /// Returns `false` if the message is too long to be sent.
    fn post(self, mut to: Audience, message: &Message) -> bool {
        if self.role() == Role::Both {
            to.0 &= Audience::OBSERVERS.0;
        }
        let host = self.host_for_exits();
        if to.0 == 0 || !host.sends() {
            return true;
        }
        let mut bytes = self.pool().common.bytes.take();
        message.write(&mut bytes, |object| host.object_to_wire(self, object));
        let fits = bytes.len() <= MAX_MESSAGE_BYTES;
        if fits {
            host.send(self, to, &bytes);
        } else {
            let advice = "give its targeter a count";
            let text = format_args!("{self}: target data does not fit in a message; {advice}");
            self.runtime().log.warn("message too long", message.ability.0, text);
        }
        self.pool().common.bytes.set(bytes);
        fits
    }
}

impl Activation<'_> {
    /// Whether the activation follows the authority's copy, and so neither pays nor commits by
    /// itself.
    pub(super) fn is_replica(self) -> bool {
        match self.caster.role() {
            Role::Observer => true,
            Role::Client => self.record().id.is_by_authority,
            Role::Both | Role::Authority => false,
        }
    }

    fn message(self, kind: Kind) -> Message {
        self.caster.message(kind, self.record().id, self.ability().name.id())
    }

    /// Sends the message about the activation's start, commit or end.
    pub(super) fn tell_peers(self, kind: Kind) {
        let (caster, record) = (self.caster, self.record());
        if caster.role().has_authority() {
            let mut message = self.message(kind);
            (message.is_committed, message.data) = (record.is_committed, self.data());
            if let (Kind::Reject, ActivationPhase::Over(Ending::Rejected(refusal))) =
                (kind, record.phase)
            {
                message.refusal = Some(refusal);
            }
            if !caster.post(Audience::CLIENT_AND_OBSERVERS, &message) {
                message.data = TargetData::EMPTY;
                caster.post(Audience::CLIENT_AND_OBSERVERS, &message);
            }
        } else if caster.role() == Role::Client && !record.is_ended_by_peer {
            let message = match kind {
                Kind::Activate if !self.is_replica() => self.message(kind),
                Kind::Cancel | Kind::Reject if !self.is_replica() => self.message(Kind::Cancel),
                // The authority ends by itself, unless it reaches a wait that the client never had.
                Kind::End | Kind::Cancel | Kind::Reject => Message {
                    wait_number: record.numbered_waits.saturating_add(1),
                    ..self.message(Kind::End)
                },
                _ => return,
            };
            caster.post(Audience::AUTHORITY, &message);
        }
    }
}

impl Task<'_> {
    pub(super) fn number_wait(self) {
        let activation = self.activation();
        activation.edit(|it| it.numbered_waits = it.numbered_waits.saturating_add(1));
        let wait_number = activation.record().numbered_waits;
        self.edit(|it| it.wait_number = wait_number);
    }

    /// Counts an answer and sends it: a client to the authority, and the authority to the
    /// observers.
    pub(super) fn answer(self, kind: Kind, data: &TargetData) {
        let (record, activation) = (self.record(), self.activation());
        self.edit(|it| it.answers = it.answers.saturating_add(1));
        let to = match self.caster.role() {
            Role::Observer => return,
            Role::Client => Audience::AUTHORITY,
            _ if kind == Kind::CancelTask => Audience::CLIENT_AND_OBSERVERS,
            _ => Audience::OBSERVERS,
        };
        let message = Message {
            wait_number: record.wait_number,
            answer: record.answers,
            is_beyond: kind == Kind::Data && record.verdict == Verdict::Beyond,
            data: data.clone(),
            ..activation.message(kind)
        };
        if !self.caster.post(to, &message) && to == Audience::AUTHORITY {
            activation.reject(Refusal::Target);
        }
    }

    /// Tells the other sides of a wait that ends without an answer, so that they stop waiting.
    pub(super) fn tell_of_end(self, result: Option<Report>) {
        let (wait_number, activation) = (self.record().wait_number, self.activation());
        let ActivationRecord { id, phase, is_ended_by_peer, .. } = activation.record();
        if wait_number == 0 {
            return;
        }
        self.caster
            .state()
            .early_messages
            .retain(|it| (it.id, it.wait_number) != (id, wait_number));
        let kind = match (result, phase) {
            (Some(Report::Succeeded), _) => return,
            (Some(_), _) => Kind::CancelTask,
            (None, ActivationPhase::Running) => Kind::EndTask,
            _ if self.caster.role() != Role::Client || is_ended_by_peer => return,
            (None, ActivationPhase::Over(Ending::Ended)) => Kind::End,
            // A client cannot cancel what the authority has started. It can only decline to answer.
            _ if activation.is_replica() => Kind::CancelTask,
            _ => return,
        };
        self.answer(kind, &TargetData::EMPTY);
    }
}
