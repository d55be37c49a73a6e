//! What other threads post to a world, and its delivery.

use super::World;
use crate::base::error::{Error, ErrorKind, Outcome, Result};
use crate::base::lock::BriefLock;
use crate::base::time::Flicks;
use crate::stage::Key;
use crate::task::{Event, Fallback, Priority, Request};
use std::sync::atomic::{AtomicBool, Ordering};

/// Delivering one only records and wakes: it runs no callback.
pub enum Letter {
    Request { binder: Key, state: i32 },
    Event { tree: Key, event: Box<Event>, keep: Flicks },
    Transition { tree: Key, target: Box<str>, priority: Priority, fallback: Fallback },
    Finish { tree: Key, serial: u64, success: bool },
    FinishTask { caster: Key, serial: u64, success: bool },
}

pub struct Mailbox {
    letters: BriefLock<Vec<Letter>>,
    has_letters: AtomicBool,
    capacity: usize,
}

impl Mailbox {
    pub(super) fn new(capacity: usize) -> Self {
        Self { letters: BriefLock::default(), has_letters: AtomicBool::new(false), capacity }
    }

    #[inline]
    pub(super) fn has_letters(&self) -> bool {
        self.has_letters.load(Ordering::Acquire)
    }

    pub fn post(&self, letter: Letter) -> Result {
        let mut letters = self.letters.lock();
        if letters.len() < self.capacity {
            letters.push(letter);
            self.has_letters.store(true, Ordering::Release);
            return Ok(Outcome::Done);
        }
        drop(letters);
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
        if self.mailbox.has_letters() && !self.stage.is_in_callback() {
            self.deliver_mail();
        }
    }

    #[inline(never)]
    pub(super) fn deliver_mail(&self) {
        if !self.mailbox.has_letters() {
            return;
        }
        let mut mailbag = self.mailbag.borrow_mut();
        {
            let mut letters = self.mailbox.letters.lock();
            std::mem::swap(&mut *letters, &mut mailbag);
            self.mailbox.has_letters.store(false, Ordering::Relaxed);
        }
        mailbag.drain(..).for_each(|letter| self.deliver(letter));
    }

    /// A letter for an instance that has gone is dropped.
    fn deliver(&self, letter: Letter) {
        match letter {
            Letter::Request { binder, state } => {
                if let Ok(binder) = self.binders.get(binder)
                    && let Err(error) = binder.request(state)
                {
                    let message = format_args!("{binder}: a posted request was dropped: {error}");
                    self.stage.log.warn("posted request", state as u64, message);
                }
            }
            Letter::Event { tree, event, keep } => {
                _ = self.trees.get(tree).map(|tree| tree.deliver(*event, keep));
            }
            Letter::Transition { tree, target, priority, fallback } => {
                let request = Request { target: &target, priority, fallback };
                _ = self.trees.get(tree).map(|tree| tree.deliver_request(request));
            }
            Letter::FinishTask { caster, serial, success } => {
                _ = self.casters.get(caster).map(|caster| caster.finish_task(serial, success));
            }
            Letter::Finish { tree, serial, success } => {
                _ = self.trees.get(tree).map(|tree| tree.deliver_finish(serial, success));
            }
        }
    }
}
