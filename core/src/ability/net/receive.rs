//! What each side does with a message. Nothing in a message is trusted.

use super::{Audience, Kind, Message, Role};
use crate::ability::state::Job;
use crate::ability::{
    Activation, Caster, Ending, Notice, NoticeKind, Refusal, Report, Source, Task, Verdict,
};
use crate::base::error::{Error, ErrorKind, Outcome, Result};
use crate::runtime::Instance;
use crate::value::{Object, Target, TargetData, TargetKind};

/// How many messages one caster keeps for tasks and activations that do not exist yet.
pub const MAX_EARLY_MESSAGES: usize = 32;

impl<'w> Instance<'w, Caster> {
    /// A message that is malformed or not for this side is an error, and a repeated or stale
    /// message is ignored. In both cases nothing changes.
    pub fn receive(self, bytes: &[u8]) -> Result {
        let mut message = Message::read(bytes, &self.runtime().lists)?;
        let is_for_this_side = match self.role() {
            Role::Both => false,
            Role::Authority => !message.is_from_authority,
            Role::Observer => message.is_from_authority,
            Role::Client => {
                message.is_from_authority
                    && (message.id.is_by_authority || self.has_begun(&message))
            }
        };
        if !is_for_this_side {
            return Err(Error::argument("the message is not for this side; check its role"));
        }
        self.expect_depth()?;
        self.nested(|| {
            message.data = self.objects_from_wire(&message.data);
            if self.is_leaving() {
                return Ok(Outcome::Ignored);
            }
            if self.running(&message).is_some_and(|it| it.ability().name.id() != message.ability) {
                return Err(Error::argument(
                    "the message names another ability than its activation",
                ));
            }
            match message.kind {
                _ if message.is_answer() => self.keep(message),
                _ if message.is_from_authority => self.follow_authority(&message),
                Kind::Activate => self.judge_activation(&message),
                _ => match self.running(&message) {
                    Some(activation) => Ok(activation.cancel()),
                    None => self.keep(message),
                },
            }
        })
    }

    fn has_begun(self, message: &Message) -> bool {
        self.state().properties.peer.begun.has(message.id)
    }

    fn running(self, message: &Message) -> Option<Activation<'w>> {
        self.activations().find(|it| it.record().id == message.id)
    }

    fn objects_from_wire(self, data: &TargetData) -> TargetData {
        let lists = &self.runtime().lists;
        let known = |id: Object| match id {
            Object::NONE => id,
            _ => self.host().object_from_wire(self, id.0),
        };
        lists.targets.collect(data.iter().map(|target| {
            let mut kind = target.kind.clone();
            match &mut kind {
                TargetKind::Hit { object, .. } => *object = known(*object),
                TargetKind::Location { .. } => {}
                TargetKind::Objects(all) => {
                    let found = all.iter().copied().map(known).filter(|it| *it != Object::NONE);
                    *all = lists.objects.collect(found);
                }
            }
            Target { origin: target.origin, kind }
        }))
    }

    /// Keeps a message for its task or activation. A task takes its next answer at once.
    fn keep(self, message: Message) -> Result {
        let activation = self.running(&message);
        let is_asked =
            |task: &Task<'_>| task.record().wait_number == message.wait_number && task.is_live();
        let task = activation.and_then(|it| it.tasks().find(is_asked));
        let is_stale = match (activation, task) {
            (_, Some(task)) => !task.is_next(&message) && message.answer < task.record().answers,
            (Some(activation), None) => message.wait_number <= activation.record().numbered_waits,
            (None, _) => {
                self.has_begun(&message)
                    || (message.id.is_by_authority && !message.is_from_authority)
            }
        };
        let place = |it: &Message| (it.id, it.wait_number, it.answer);
        if is_stale || self.state().early_messages.iter().any(|it| place(it) == place(&message)) {
            return Ok(Outcome::Ignored);
        }
        let is_next = task.is_some_and(|task| task.is_next(&message));
        if self.state().early_messages.len() >= MAX_EARLY_MESSAGES && !is_next {
            // A message whose activation never came makes way, so that the queue cannot stay full.
            let begun = self.state().properties.peer.begun;
            let early_messages = &mut self.state().early_messages;
            let Some(at) =
                early_messages.iter().position(|it| it.id != message.id && !begun.has(it.id))
            else {
                let text = format!("it keeps {MAX_EARLY_MESSAGES} early messages already");
                return Err(Error::new(ErrorKind::Full, text));
            };
            early_messages.remove(at);
        }
        self.state().early_messages.push(message);
        task.inspect(|task| task.hold(|| {}));
        Ok(Outcome::Done)
    }

    /// Marks the message's activation as begun, and drops the early messages that can never be
    /// used.
    fn mark_begun(self, message: &Message) {
        self.state().properties.peer.begun.add(message.id);
        let begun = self.state().properties.peer.begun;
        let mut early_messages = std::mem::take(&mut self.state().early_messages);
        early_messages.retain(|it| match it.id == message.id {
            true => it.ability == message.ability,
            false => !begun.has(it.id) || self.running(it).is_some(),
        });
        self.state().early_messages = early_messages;
    }

    fn forget(self, message: &Message) {
        self.state().early_messages.retain(|it| it.id != message.id);
    }

    /// On the authority, accepts or rejects an activation that a client has started.
    fn judge_activation(self, message: &Message) -> Result {
        if self.has_begun(message) {
            return Ok(Outcome::Ignored);
        }
        let refusal = self.refusal(message.ability, Source::Client)?;
        if self.has_begun(message) {
            return Ok(Outcome::Ignored); // The host's hook has delivered the message again.
        }
        self.mark_begun(message);
        if let Some(refusal) = refusal {
            self.forget(message);
            self.trace_refusal(message.ability, refusal, &[]);
            let reject = self.message(Kind::Reject, message.id, message.ability);
            self.post(Audience::CLIENT, &Message { refusal: Some(refusal), ..reject });
            return Ok(Outcome::Done);
        }
        _ = self.begin(message.ability, message.id, Source::Client, None, &[])?;
        if self
            .state()
            .early_messages
            .iter()
            .any(|it| (it.id, it.kind) == (message.id, Kind::Cancel))
        {
            self.running(message).map(Activation::cancel);
        }
        Ok(Outcome::Done)
    }

    /// Handles the authority's message on a client or an observer. Each message implies the earlier
    /// messages of its activation, which may arrive later.
    fn follow_authority(self, message: &Message) -> Result {
        if self.running(message).is_none() && self.state().properties.peer.closed.has(message.id) {
            return Ok(Outcome::Ignored);
        }
        if self.grant_of(message.ability).is_none() {
            return Err(Error::argument("the message is about an ability that it was not granted"));
        }
        let ending = match (message.kind, message.refusal) {
            (_, Some(refusal)) => Some(Ending::Rejected(refusal)),
            (Kind::End, _) => Some(Ending::Ended),
            (Kind::Cancel, _) => Some(Ending::Cancelled),
            _ => None,
        };
        if ending.is_some() {
            self.state().properties.peer.closed.add(message.id);
        }
        let is_new = !self.has_begun(message);
        if is_new {
            self.mark_begun(message);
            if !self.begin_replica(message)? {
                self.forget(message);
                return Ok(Outcome::Done);
            }
        }
        let has_committed =
            message.is_committed && message.refusal.is_none() && self.follow_commit(message);
        if let Some(ending) = ending {
            self.follow_end(message, ending);
        }
        Ok(if is_new || has_committed || ending.is_some() {
            Outcome::Done
        } else {
            Outcome::Ignored
        })
    }

    /// Starts a copy of the authority's activation, unless that activation was rejected or a later
    /// run of the ability has overtaken it. Returns whether the copy has started.
    fn begin_replica(self, message: &Message) -> Result<bool> {
        let is_overtaken = self.grant_of(message.ability).is_some_and(|grant| {
            grant.latest.is_by_authority == message.id.is_by_authority
                && grant.latest.serial > message.id.serial
        });
        let earlier = self.activation_of(message.ability);
        if message.refusal.is_some() || (is_overtaken && earlier.is_some()) {
            return Ok(false);
        }
        if let Some(earlier) = earlier {
            earlier.edit(|it| it.is_ended_by_peer = true);
            earlier.close(Ending::Ended);
        }
        if self.is_leaving() {
            return Ok(false);
        }
        Ok(self.begin(message.ability, message.id, Source::Code, None, &[])?.is_ok())
    }

    /// Returns whether this side had not committed yet.
    fn follow_commit(self, message: &Message) -> bool {
        if let Some(activation) = self.running(message) {
            let is_news = !activation.is_committed();
            if is_news && !message.data.is_empty() {
                activation.store(message.data.clone());
            }
            activation.hold(|| activation.mark_committed());
            return is_news;
        }
        let grant = self.grant_of(message.ability);
        let grant = grant.filter(|it| it.latest == message.id && !it.is_latest_committed);
        grant
            .inspect(|grant| {
                self.start_cooldown(grant.ability, &[]);
                self.notify_late(message, NoticeKind::Committed, false);
            })
            .is_some()
    }

    fn follow_end(self, message: &Message, ending: Ending) {
        // A cancel may overtake the data that this side has paid for.
        let is_unpaid = message.refusal.is_some() || !message.is_committed;
        let Some(activation) = self.running(message) else {
            let is_refunded = is_unpaid && self.refund(message.ability, message.id);
            if is_refunded || message.refusal.is_some() {
                self.notify_late(message, NoticeKind::TakenBack(ending), is_refunded);
            }
            return;
        };
        activation.hold(|| {
            activation.edit(|it| it.is_ended_by_peer = true);
            if ending == Ending::Ended && self.role() == Role::Observer {
                activation.take_overtaken_data(message);
            }
            if is_unpaid {
                activation.refund();
            }
            activation.close(ending);
        });
    }

    /// Tells the game of news about an activation that is already over on this side.
    fn notify_late(self, message: &Message, kind: NoticeKind, is_refunded: bool) {
        let (ability, data) = (&self.catalog().text(message.ability), &message.data);
        if !self.is_leaving() {
            self.notify(&Notice { kind, ability, activation: None, data, is_refunded });
        }
    }
}

impl Activation<'_> {
    /// Delivers the data in an end message that has arrived before the data message.
    fn take_overtaken_data(self, message: &Message) {
        if message.data.is_empty() {
            return;
        }
        self.store(message.data.clone());
        let waiting = self.tasks().filter(|task| task.is_live() && task.record().answers == 0);
        let mut aims = waiting.filter_map(|task| match task.record().job {
            Job::Target(job) => Some((task, job)),
            _ => None,
        });
        if let Some((task, job)) = aims.next() {
            task.hold(|| task.deliver_data(job, &message.data, Verdict::Valid));
        }
    }
}

impl Task<'_> {
    fn is_next(self, message: &Message) -> bool {
        // A client is ahead of the authority, so the authority's cancel counts whenever it comes.
        let is_in_turn = match self.caster.role() {
            Role::Client => message.kind == Kind::CancelTask,
            _ => message.answer == self.record().answers,
        };
        is_in_turn
            && message.wait_number == self.record().wait_number
            && message.id == self.activation().record().id
    }

    /// Acts on the next answer, and returns whether that answer had arrived. The task must be held.
    pub(in crate::ability) fn take_early_answer(self) -> bool {
        if self.record().wait_number == 0 || self.caster.state().early_messages.is_empty() {
            return false;
        }
        let mut early_messages = std::mem::take(&mut self.caster.state().early_messages);
        let message = early_messages
            .iter()
            .position(|it| self.is_next(it))
            .map(|at| early_messages.remove(at));
        self.caster.state().early_messages = early_messages;
        message.inspect(|message| self.take_answer(message)).is_some()
    }

    fn take_answer(self, message: &Message) {
        let taken = match (message.kind, self.record().job) {
            (Kind::CancelTask, _) => return self.cancel_now(),
            (Kind::EndTask, _) => return self.close(None),
            (Kind::End, _) => {
                self.activation().end();
                return;
            }
            (Kind::Confirm, Job::Input | Job::Release) => {
                self.answer(Kind::Confirm, &TargetData::EMPTY);
                return self.close(Some(Report::Succeeded));
            }
            (Kind::Data, Job::Target(job)) if message.is_from_authority => {
                let verdict = if message.is_beyond { Verdict::Beyond } else { Verdict::Valid };
                return self.deliver_data(job, &message.data, verdict);
            }
            (Kind::Confirm, Job::Target(job)) if self.takes_confirms() => {
                self.confirm_aim(job).then_some(()).ok_or("the targeter refuses the confirm")
            }
            (Kind::Data, Job::Target(job)) if !self.takes_confirms() => self
                .validate_client_data(&message.data)
                .map(|(data, verdict)| self.deliver_data(job, &data, verdict)),
            _ => Err("it is not what the task waits for"),
        };
        if let Err(fault) = taken
            && self.is_live()
        {
            if let Some(mut record) = self.caster.trace("targeting") {
                record.text("what", "reject").text("reason", fault);
            }
            self.activation().reject(Refusal::Target);
        }
    }
}
