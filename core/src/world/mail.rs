//! The messages that other threads post to a world, and their delivery.

use super::World;
use crate::base::error::{Error, ErrorKind, Outcome, Result};
use crate::base::lock::SpinLock;
use crate::base::time::Flicks;
use crate::runtime::{Handle, Key};
use crate::task::{Event, Fallback, Priority, Request};
use std::sync::atomic::{AtomicBool, Ordering};

/// Delivering a message only records it and wakes its instance, and runs no callback.
#[derive(Clone)]
pub enum PostedMessage {
    Request { binder: Key, state: i32 },
    Event { tree: Key, event: Box<Event>, keep: Flicks },
    Transition { tree: Key, target: Box<str>, priority: Priority, fallback: Fallback },
    Finish { tree: Key, serial: u64, success: bool },
    FinishTask { caster: Key, serial: u64, success: bool },
}

impl PostedMessage {
    /// Returns the handle of the instance that the message is for.
    pub(crate) fn recipient(&self) -> Handle {
        let (Self::Request { binder: key, .. }
        | Self::Event { tree: key, .. }
        | Self::Transition { tree: key, .. }
        | Self::Finish { tree: key, .. }
        | Self::FinishTask { caster: key, .. }) = self;
        key.handle
    }
}

pub struct Mailbox {
    messages: SpinLock<Vec<PostedMessage>>,
    has_messages: AtomicBool,
    capacity: usize,
}

impl Mailbox {
    pub(super) fn new(capacity: usize) -> Self {
        Self { messages: SpinLock::default(), has_messages: AtomicBool::new(false), capacity }
    }

    #[inline]
    pub(super) fn has_messages(&self) -> bool {
        self.has_messages.load(Ordering::Acquire)
    }

    /// Returns a copy of the unread messages, oldest first.
    pub(crate) fn unread(&self) -> Vec<PostedMessage> {
        self.messages.lock().clone()
    }

    pub(crate) fn retain(&self, keep: impl FnMut(&PostedMessage) -> bool) {
        self.messages.lock().retain(keep);
    }

    /// Adds a message from a save. The mailbox takes the message even if it is full.
    pub(crate) fn put_back(&self, message: PostedMessage) {
        let mut messages = self.messages.lock();
        messages.push(message);
        self.has_messages.store(true, Ordering::Release);
    }

    pub fn post(&self, message: PostedMessage) -> Result {
        let mut messages = self.messages.lock();
        if messages.len() < self.capacity {
            messages.push(message);
            self.has_messages.store(true, Ordering::Release);
            return Ok(Outcome::Done);
        }
        drop(messages);
        let message = format!(
            "the mailbox is full at {} posts; update the world, or raise mailbox_capacity",
            self.capacity
        );
        Err(Error::new(ErrorKind::Full, message))
    }
}

impl World {
    #[inline]
    pub fn deliver_mail_if_outermost(&self) {
        if self.mailbox.has_messages() && !self.runtime.is_in_callback() {
            self.deliver_mail();
        }
    }

    #[inline(never)]
    pub(super) fn deliver_mail(&self) {
        if !self.mailbox.has_messages() {
            return;
        }
        let mut inbox = self.inbox.borrow_mut();
        {
            let mut messages = self.mailbox.messages.lock();
            std::mem::swap(&mut *messages, &mut inbox);
            self.mailbox.has_messages.store(false, Ordering::Relaxed);
        }
        inbox.drain(..).for_each(|message| self.deliver(message));
    }

    /// A message for an instance that has been destroyed is dropped.
    fn deliver(&self, message: PostedMessage) {
        match message {
            PostedMessage::Request { binder, state } => {
                if let Ok(binder) = self.binders.get(binder)
                    && let Err(error) = binder.request(state)
                {
                    let message = format_args!("{binder}: a posted request was dropped: {error}");
                    self.runtime.log.warn("posted request", state as u64, message);
                }
            }
            PostedMessage::Event { tree, event, keep } => {
                _ = self.trees.get(tree).map(|tree| tree.deliver(*event, keep));
            }
            PostedMessage::Transition { tree, target, priority, fallback } => {
                let request = Request { target: &target, priority, fallback };
                _ = self.trees.get(tree).map(|tree| tree.deliver_request(request));
            }
            PostedMessage::FinishTask { caster, serial, success } => {
                _ = self.casters.get(caster).map(|caster| caster.finish_task(serial, success));
            }
            PostedMessage::Finish { tree, serial, success } => {
                _ = self.trees.get(tree).map(|tree| tree.deliver_finish(serial, success));
            }
        }
    }
}
