//! The puppet node: turns the core's events into signals, and its pose into the model's.

mod node;
mod showing;
mod stride;
mod wiring;

use crate::animset::{Repertoire, Row};
use crate::lookahead::Lookahead;
use crate::model::Poses;
use crate::world::{Host, Lineup, Member, Roster, Seat, UpdateMode};
use godot::prelude::*;
use karakuri_core::host::Result;
use karakuri_core::host::puppet::{Event, EventKind, Listener, Puppet};
use karakuri_core::host::{Instance, User};
pub use node::KarakuriPuppet;
use showing::Showing;
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use stride::Stride;
use wiring::{Rig, Wiring};

pub struct Puppets {
    roster: Roster<LivePuppet>,
    /// Those whose wiring has changed.
    stale: Lineup<LivePuppet>,
    /// Those with a pose to show or root motion to measure, in physics and in idle frames.
    showing: [Lineup<LivePuppet>; 2],
    pub poses: Poses,
    /// By local id.
    lookahead: Lookahead<6>,
    listener: Rc<Listener>,
    /// By [`EventKind`].
    signals: [StringName; 6],
}

impl Default for Puppets {
    fn default() -> Self {
        let ended = "shot_ended";
        Self {
            roster: Roster::default(),
            stale: Lineup::default(),
            showing: Default::default(),
            poses: Poses::default(),
            lookahead: Lookahead::default(),
            listener: Rc::new(Box::new(|instance, event, _| {
                Host::serve(|host| {
                    let puppet = host.puppets.roster.of_user(instance.user());
                    puppet.map(|puppet| hear(host, &puppet, instance, event))
                });
            })),
            signals: ["started", "cue", "window_closed", "looped", ended, ended].map(Into::into),
        }
    }
}

impl Puppets {
    pub fn refresh(&self, host: &Host) {
        self.stale.each(|puppet| puppet.refresh(host));
    }

    pub fn show(&self, host: &Host, mode: UpdateMode) {
        self.showing[mode as usize].each(|puppet| {
            if puppet.seat.mode() == mode {
                self.lookahead.fetch_after(puppet.seat.key.id as usize);
                puppet.after_advance(host);
            }
        });
    }
}

pub struct LivePuppet {
    seat: Seat,
    wiring: RefCell<Wiring>,
    is_stale: Cell<bool>,
    /// What the core's instance has, so its ids are valid here.
    repertoire: RefCell<Rc<Repertoire>>,
    rig: RefCell<Option<Rc<Rig>>>,
    showing: Showing,
    stride: Stride,
}

impl Member for LivePuppet {
    type Node = KarakuriPuppet;
    type Part = Puppet;

    fn roster(host: &Host) -> &Roster<Self> {
        &host.puppets.roster
    }

    fn seat(&self) -> &Seat {
        &self.seat
    }

    fn create(host: &Host, node: &Gd<KarakuriPuppet>) -> Result<Rc<Self>> {
        let (settings, nothing) = (node.bind(), Rc::<Repertoire>::default());
        let instance = host.world.puppets.create_puppet(&nothing.animset, User::NULL)?;
        let puppet = Self::enrol(host, node, instance, |seat| Self {
            seat,
            wiring: RefCell::new(settings.wiring()),
            is_stale: Cell::new(false),
            repertoire: RefCell::new(nothing),
            rig: RefCell::default(),
            stride: Stride::default(),
            showing: Showing::new(settings.on_screen),
        })?;
        let instance = puppet.instance(host)?;
        instance.set_listener(Some(host.puppets.listener.clone()));
        instance.set_speed(settings.speed)?;
        instance.set_paused(settings.paused);
        puppet.mark_stale(host);
        Ok(puppet)
    }

    fn after_ready(self: &Rc<Self>, host: &Host) -> Result<()> {
        let node = Gd::<KarakuriPuppet>::from_instance_id(self.seat.node);
        let autoplay = node.bind().autoplay.to_string();
        self.get_ready(host, &autoplay).map(|()| self.show(host))
    }

    fn after_pacing(self: &Rc<Self>, host: &Host) {
        self.line_up(host);
    }

    fn after_release(self: &Rc<Self>, host: &Host) {
        self.unwire(host);
    }

    fn after_loss(self: &Rc<Self>, host: &Host) {
        self.unwire(host);
        self.line_up(host);
    }

    fn after_restore(self: &Rc<Self>, host: &Host) {
        let node = Gd::<KarakuriPuppet>::try_from_instance_id(self.seat.node);
        let (Ok(node), Ok(puppet)) = (node, self.instance(host)) else { return };
        let (repertoire, is_wired) = (self.repertoire(), self.rig().is_some());
        if !std::sync::Arc::ptr_eq(&puppet.animset(), &repertoire.animset) {
            puppet.set_animset(&repertoire.animset);
        }
        _ = puppet.set_speed(node.bind().speed);
        puppet.set_paused(node.bind().paused);
        if !is_wired {
            self.mark_stale(host);
        }
        self.stride.note_shot(puppet);
        self.show(host);
    }
}

impl LivePuppet {
    fn repertoire(&self) -> Rc<Repertoire> {
        self.repertoire.borrow().clone()
    }

    fn rig(&self) -> Option<Rc<Rig>> {
        self.rig.borrow().clone()
    }
}

fn hear(host: &Host, puppet: &LivePuppet, instance: Instance<Puppet>, event: &Event) {
    // A handler may play something else, and the way that this advance has gone would be lost.
    puppet.measure_root_motion(instance);

    let repertoire = puppet.repertoire();
    let emit = |arguments: &[Variant]| {
        puppet.seat.emit(&host.puppets.signals[event.kind as usize], arguments);
    };
    let clip = || repertoire.clip_name(event.clip).to_variant();
    let (flag, count) = (event.flag.to_variant(), event.count.to_variant());
    match (event.kind, event.cue.map(|cue| repertoire.row(cue))) {
        (EventKind::Started, _) => emit(&[clip()]),
        (EventKind::Looped, _) => emit(&[clip(), count]),
        (EventKind::Finished | EventKind::Interrupted, _) => {
            emit(&[event.shot.to_variant(), (event.kind == EventKind::Finished).to_variant()]);
        }
        (_, Some(Row::Key(key))) => {
            if let Some(mixer) = puppet.rig().as_ref().and_then(|rig| rig.mixer()) {
                key.fire(mixer);
            }
        }
        // A row is gone if the animset was swapped since it was raised.
        (_, None) if event.flag == crate::animset::KEY_FLAG => {}
        (kind, row) => {
            let name = match row {
                Some(Row::Cue { name }) => name.to_variant(),
                _ => StringName::default().to_variant(),
            };
            let arguments = [flag, name, count];
            emit(&arguments[..if kind == EventKind::Cue { 3 } else { 2 }]);
        }
    }
}
