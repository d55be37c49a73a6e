//! Shows a puppet's pose after an advance, if the puppet is on screen.

use super::LivePuppet;
use crate::animation::Sample;
use crate::nodes::puppet::Puppets;
use crate::runtime::{Addon, LiveNode, UpdateMode, address};
use karakuri_core::host::puppet::{MAX_POSE_ENTRIES, PoseEntry, Puppet};
use karakuri_core::host::{Instance, seconds};
use smallvec::SmallVec;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// The inline capacity holds a fade between two blends.
pub type Pose = SmallVec<[PoseEntry; 4]>;

pub fn pose_of(puppet: Instance<Puppet>) -> Pose {
    let mut pose = Pose::new();
    puppet.pose(|entry, _| pose.push(entry));
    pose
}

#[derive(Default)]
pub struct PoseState {
    is_on_screen: Cell<bool>,
    /// A notifier knows nothing until a frame is drawn, and that frame must not show a rest pose.
    needs_first_pose: Cell<bool>,
    /// The pose that the model was last given, or `None` before the first pose.
    shown: RefCell<Option<Pose>>,
    /// The setter of an animated property may advance the puppet, and a mixer is not re-entrant.
    is_posing: Cell<bool>,
}

impl PoseState {
    pub fn new(is_on_screen: bool) -> Self {
        Self { is_on_screen: Cell::new(is_on_screen), ..Self::default() }
    }

    pub fn is_on_screen(&self) -> bool {
        self.is_on_screen.get()
    }

    pub fn follow_notifier(&self, is_on_screen: bool) {
        self.is_on_screen.set(is_on_screen);
        self.needs_first_pose.set(self.shown.borrow().is_none());
    }

    pub fn forget_pose(&self) {
        self.shown.borrow_mut().iter_mut().for_each(Pose::clear);
    }

    fn wants_pose(&self) -> bool {
        self.is_on_screen.get() || self.needs_first_pose.get()
    }
}

impl LivePuppet {
    /// An off-screen puppet with no root motion is in no update list, and costs only its advance.
    pub(super) fn sync_update_lists(self: &Rc<Self>, addon: &Addon) {
        let has_work = self.attachment().is_some_and(|attachment| {
            attachment.root_motion.is_some()
                || (attachment.model.is_some() && self.pose_state.wants_pose())
        });
        if let (true, Some(attachment), Ok(puppet)) =
            (has_work, self.attachment(), self.instance(addon))
        {
            let all = [
                address(&**self),
                address(&*attachment),
                address(&*puppet),
                address(puppet.cold()),
            ];
            Puppets::of(addon).prefetcher.note(self.binding.key.id as usize, all);
        }
        for mode in [UpdateMode::Physics, UpdateMode::Idle] {
            let is_in = has_work && self.binding.mode() == mode;
            Puppets::of(addon).visible[mode as usize].set(self.binding.key.id, self, is_in);
        }
    }

    pub(super) fn set_on_screen(self: &Rc<Self>, addon: &Addon, is_on_screen: bool) {
        self.pose_state.is_on_screen.set(is_on_screen);
        self.pose_state.needs_first_pose.set(false);
        self.sync_update_lists(addon);
        // The pose is shown now, because a paused game has no next advance.
        self.show(addon);
    }

    pub(super) fn after_advance(self: &Rc<Self>, addon: &Addon) {
        if let Ok(instance) = self.instance(addon) {
            self.measure_root_motion(instance);
            self.motion_state.begin();
            self.show(addon);
        }
    }

    pub(super) fn show(self: &Rc<Self>, addon: &Addon) {
        let pose_state = &self.pose_state;
        if !pose_state.wants_pose() || pose_state.is_posing.get() {
            return;
        }
        self.refresh(addon);
        let (Ok(instance), Some(attachment)) = (self.instance(addon), self.attachment()) else {
            return;
        };
        let (Some(model), mut pose) = (&attachment.model, pose_of(instance)) else { return };
        pose.iter_mut().for_each(|entry| entry.previous = 0);
        if pose_state.shown.borrow().as_ref().map_or(pose.is_empty(), |shown| *shown == pose) {
            return;
        }
        let library = self.library();
        let samples = pose.iter().filter_map(|it| {
            Some(Sample { clip: library.clip(it.clip)?, time: seconds(it.time), weight: it.weight })
        });
        let samples: SmallVec<[_; MAX_POSE_ENTRIES]> = samples.collect();
        pose_state.is_posing.set(true);
        let is_shown = model.show(&samples);
        pose_state.is_posing.set(false);
        if is_shown {
            pose_state.shown.replace(Some(pose));
            if pose_state.needs_first_pose.take() && self.instance(addon).is_ok() {
                self.sync_update_lists(addon);
            }
        }
    }
}
