//! What follows a puppet's advance: on screen, its pose is shown.

use super::LivePuppet;
use crate::lookahead::address;
use crate::model::Sample;
use crate::world::{Host, Member, UpdateMode};
use karakuri_core::host::Instance;
use karakuri_core::host::puppet::{MAX_POSE_ENTRIES, PoseEntry, Puppet};
use karakuri_core::host::seconds;
use smallvec::SmallVec;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// It has room for a fade between two blends.
pub type Pose = SmallVec<[PoseEntry; 4]>;

pub fn pose_of(puppet: Instance<Puppet>) -> Pose {
    let mut pose = Pose::new();
    puppet.pose(|entry, _| pose.push(entry));
    pose
}

#[derive(Default)]
pub struct Showing {
    is_on_screen: Cell<bool>,
    /// A notifier knows nothing until a frame is drawn, and that frame must not show a rest pose.
    owes_first_pose: Cell<bool>,
    /// `None` if the model has been given none yet.
    shown: RefCell<Option<Pose>>,
    /// The setter of an animated property may advance the puppet, and a mixer is not re-entrant.
    is_posing: Cell<bool>,
}

impl Showing {
    pub fn new(is_on_screen: bool) -> Self {
        Self { is_on_screen: Cell::new(is_on_screen), ..Self::default() }
    }

    pub fn is_on_screen(&self) -> bool {
        self.is_on_screen.get()
    }

    pub fn follow_notifier(&self, is_on_screen: bool) {
        self.is_on_screen.set(is_on_screen);
        self.owes_first_pose.set(self.shown.borrow().is_none());
    }

    pub fn forget_pose(&self) {
        self.shown.borrow_mut().iter_mut().for_each(Pose::clear);
    }

    fn wants_pose(&self) -> bool {
        self.is_on_screen.get() || self.owes_first_pose.get()
    }
}

impl LivePuppet {
    /// Off screen and with no root motion it is in no lineup, and the core alone moves it.
    pub(super) fn line_up(self: &Rc<Self>, host: &Host) {
        let has_work = self.rig().is_some_and(|rig| {
            rig.root_motion.is_some() || (rig.model.is_some() && self.showing.wants_pose())
        });
        if let (true, Some(rig), Ok(puppet)) = (has_work, self.rig(), self.instance(host)) {
            let all = [address(&**self), address(&*rig), address(&*puppet), address(puppet.cold())];
            host.puppets.lookahead.note(self.seat.key.id as usize, all);
        }
        for mode in [UpdateMode::Physics, UpdateMode::Idle] {
            let is_in = has_work && self.seat.mode() == mode;
            host.puppets.showing[mode as usize].set(self.seat.key.id, self, is_in);
        }
    }

    pub(super) fn set_on_screen(self: &Rc<Self>, host: &Host, is_on_screen: bool) {
        self.showing.is_on_screen.set(is_on_screen);
        self.showing.owes_first_pose.set(false);
        self.line_up(host);
        // The game may be paused.
        self.show(host);
    }

    pub(super) fn after_advance(self: &Rc<Self>, host: &Host) {
        if let Ok(instance) = self.instance(host) {
            self.measure_root_motion(instance);
            self.stride.begin();
            self.show(host);
        }
    }

    pub(super) fn show(self: &Rc<Self>, host: &Host) {
        let showing = &self.showing;
        if !showing.wants_pose() || showing.is_posing.get() {
            return;
        }
        self.refresh(host);
        let (Ok(instance), Some(rig)) = (self.instance(host), self.rig()) else { return };
        let (Some(model), mut pose) = (&rig.model, pose_of(instance)) else { return };
        pose.iter_mut().for_each(|entry| entry.previous = 0);
        if showing.shown.borrow().as_ref().map_or(pose.is_empty(), |shown| *shown == pose) {
            return;
        }
        let repertoire = self.repertoire();
        let samples = pose.iter().filter_map(|it| {
            Some(Sample {
                clip: repertoire.clip(it.clip)?,
                time: seconds(it.time),
                weight: it.weight,
            })
        });
        let samples: SmallVec<[_; MAX_POSE_ENTRIES]> = samples.collect();
        showing.is_posing.set(true);
        let is_shown = model.show(&samples);
        showing.is_posing.set(false);
        if is_shown {
            showing.shown.replace(Some(pose));
            if showing.owes_first_pose.take() && self.instance(host).is_ok() {
                self.line_up(host);
            }
        }
    }
}
