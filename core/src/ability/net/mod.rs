//! Abilities across a network: roles, and what each side sends.
//!
//! Every side runs the same body. An activation has one id on all of them. Its tasks that wait for
//! the player are *questions*, numbered as they are activated, and their results are *answers*,
//! numbered too. So each message says where it belongs, and may come early, late or twice.

mod message;
mod receive;
mod saved_state;

pub use message::MAX_MESSAGE_BYTES;
pub(super) use message::{Kind, Message};
pub use receive::MAX_KEPT_MESSAGES;

use super::activation::Phase;
use super::{Activation, Caster, Ending, Refusal, Report, Task, Verdict};
use crate::base::error::{Error, Result};
use crate::base::name::NameId;
use crate::runtime::{Instance, StateHasher};
use crate::value::TargetData;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Role {
    /// Locally controlled, and the authority.
    #[default]
    Both,
    /// Locally controlled.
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
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct ActivationId {
    serial: u32,
    is_by_authority: bool,
}

impl ActivationId {
    pub fn bits(self) -> u64 {
        u64::from(self.is_by_authority) << 32 | u64::from(self.serial)
    }
}

/// A set of activation ids in fixed memory. One that is far behind the latest counts as in it.
#[derive(Clone, Copy, Default)]
struct Window {
    /// For each side, the highest serial, and a bit for it and each of those before it.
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

#[derive(Clone, Copy, Default)]
pub struct Peer {
    pub role: Role,
    begun: Window,
    /// Those whose end the authority has told.
    closed: Window,
}

impl Peer {
    pub fn hash_state(&self, out: &mut StateHasher) {
        out.field("role", self.role as u8);
        for (name, window) in [("begun", self.begun), ("closed", self.closed)] {
            for side in 0..2 {
                out.field(format_args!("latest activation {name}"), window.tops[side]);
                out.field(format_args!("activations {name}"), window.bits[side]);
            }
        }
    }
}

impl Instance<'_, Caster> {
    pub fn role(self) -> Role {
        self.state().plain.peer.role
    }

    /// Also forgets what its peers have sent, so a new client can take over. It goes on counting
    /// the authority's activations, which observers remember.
    pub fn set_role(self, role: Role) -> Result {
        if !self.state().activations.is_empty() {
            return Err(Error::argument("an ability is active; cancel its abilities first"));
        }
        Ok(self.unless_leaving(|| {
            let mut state = self.state();
            let mut peer = Peer { role, ..Peer::default() };
            if role.has_authority() {
                (peer.begun.tops[1], peer.begun.bits[1]) =
                    (state.plain.peer.begun.tops[1], u64::MAX);
            }
            state.plain.peer = peer;
            state.kept.clear();
        }))
    }

    pub(super) fn next_activation_id(self) -> ActivationId {
        let peer = &mut self.state().plain.peer;
        let is_by_authority = peer.role.has_authority();
        let serial = peer.begun.tops[usize::from(is_by_authority)].saturating_add(1);
        let id = ActivationId { serial, is_by_authority };
        peer.begun.add(id);
        id
    }

    fn message(self, kind: Kind, id: ActivationId, ability: NameId) -> Message {
        let (is_committed, is_beyond, refusal, question, answer, data) = Default::default();
        let is_from_authority = self.role().has_authority();
        Message {
            kind,
            is_from_authority,
            id,
            ability,
            is_committed,
            is_beyond,
            refusal,
            question,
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
    /// It follows the authority's, so it neither pays nor commits by itself.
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

    /// Of its start, its commit or its end.
    pub(super) fn tell_peers(self, kind: Kind) {
        let (caster, record) = (self.caster, self.record());
        if caster.role().has_authority() {
            let mut message = self.message(kind);
            (message.is_committed, message.data) = (record.is_committed, self.data());
            if let (Kind::Reject, Phase::Over(Ending::Rejected(refusal))) = (kind, record.phase) {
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
                // The authority ends by itself, unless it comes to a question that was never asked.
                Kind::End | Kind::Cancel | Kind::Reject => Message {
                    question: record.questions.saturating_add(1),
                    ..self.message(Kind::End)
                },
                _ => return,
            };
            caster.post(Audience::AUTHORITY, &message);
        }
    }
}

impl Task<'_> {
    pub(super) fn number_question(self) {
        let activation = self.activation();
        activation.edit(|it| it.questions = it.questions.saturating_add(1));
        let question = activation.record().questions;
        self.edit(|it| it.question = question);
    }

    /// Counts an answer, and passes it on: from the client to the authority, and from there to
    /// the observers.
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
            question: record.question,
            answer: record.answers,
            is_beyond: kind == Kind::Data && record.verdict == Verdict::Beyond,
            data: data.clone(),
            ..activation.message(kind)
        };
        if !self.caster.post(to, &message) && to == Audience::AUTHORITY {
            activation.reject(Refusal::Target);
        }
    }

    /// A question that ends without its answer must not leave the other sides waiting.
    pub(super) fn tell_of_end(self, result: Option<Report>) {
        let (question, activation) = (self.record().question, self.activation());
        let super::activation::Record { id, phase, is_ended_by_peer, .. } = activation.record();
        if question == 0 {
            return;
        }
        self.caster.state().kept.retain(|it| (it.id, it.question) != (id, question));
        let kind = match (result, phase) {
            (Some(Report::Succeeded), _) => return,
            (Some(_), _) => Kind::CancelTask,
            (None, Phase::Running) => Kind::EndTask,
            _ if self.caster.role() != Role::Client || is_ended_by_peer => return,
            (None, Phase::Over(Ending::Ended)) => Kind::End,
            // A client cannot cancel what the authority has started, only decline to answer.
            _ if activation.is_replica() => Kind::CancelTask,
            _ => return,
        };
        self.answer(kind, &TargetData::EMPTY);
    }
}
