//! What the puppets of one world share: the events of the last update, and the text of intents.

use super::Puppet;
use super::event::Event;
use super::pose::PoseEntry;
use crate::animset::Animset;
use crate::base::name::NameId;
use crate::stage::{Instance, Key, Pool};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::c_char;
use std::rc::Rc;
use std::sync::Arc;

#[derive(Debug, Clone, Copy)]
pub struct FrameEvent {
    /// It may have been destroyed since.
    pub puppet: Key,
    pub event: Event,
    animset: u32,
}

#[derive(Default)]
pub struct Common {
    frame: RefCell<Frame>,
    /// A puppet keeps only an intent's id, which is plain data. Another animset needs the path.
    intents: RefCell<BTreeMap<NameId, Rc<str>>>,
}

#[derive(Default)]
struct Frame {
    events: Vec<FrameEvent>,
    /// Kept so that the events' names outlive a swap or a destroy.
    animsets: Vec<Arc<Animset>>,
}

impl Common {
    pub(super) fn clear_frame(&self) {
        let mut frame = self.frame.borrow_mut();
        frame.events.clear();
        frame.animsets.clear();
    }

    #[inline]
    pub(super) fn record(
        &self,
        puppet: Instance<'_, Puppet>,
        animset: &Arc<Animset>,
        events: &[Event],
    ) {
        let frame = &mut *self.frame.borrow_mut();
        // Looking no further back keeps this quick when every puppet has an animset of its own.
        let known = frame
            .animsets
            .iter()
            .enumerate()
            .rev()
            .take(16)
            .find(|(_, it)| Arc::ptr_eq(it, animset));
        let at = known.map(|(at, _)| at).unwrap_or_else(|| {
            frame.animsets.push(animset.clone());
            frame.animsets.len() - 1
        });
        for &event in events {
            frame.events.push(FrameEvent { puppet: puppet.key(), event, animset: at as u32 });
        }
    }

    pub(super) fn remember_intent(&self, path: &str) -> NameId {
        // The empty path is the root, but its id means "no intent". This one resolves the same.
        let path = if path.is_empty() { "/" } else { path };
        let id = NameId::of(path);
        self.intents.borrow_mut().entry(id).or_insert_with(|| path.into());
        id
    }

    pub(super) fn intent(&self, id: NameId) -> Option<Rc<str>> {
        self.intents.borrow().get(&id).cloned()
    }
}

impl Pool<Puppet> {
    /// The poses of all puppets by rising id, with each clip's name. `visit` runs no callback.
    #[inline(always)]
    pub fn each_pose(&self, mut visit: impl FnMut(Instance<'_, Puppet>, PoseEntry, *const c_char)) {
        let rest = self.stage().calendar.rest();
        self.each(
            #[inline(always)]
            |puppet| match rest.and_then(|rest| puppet.glance(rest)) {
                Some((entry, name)) => visit(puppet, entry, name),
                None => puppet.pose(
                    #[inline(always)]
                    |entry, clip| visit(puppet, entry, clip.as_ptr()),
                ),
            },
        );
    }

    /// The events raised during the latest world update, in order. `visit` runs no callback.
    #[inline]
    pub fn each_frame_event(&self, mut visit: impl FnMut(&FrameEvent, &Animset)) {
        let frame = self.common.frame.borrow();
        frame.events.iter().for_each(|it| visit(it, &frame.animsets[it.animset as usize]));
    }
}
