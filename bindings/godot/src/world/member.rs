//! What every node of the addon does alike: it gets an instance, follows the scene tree's pause,
//! and ends the instance when it is freed.

use super::{Host, Roster};
use crate::report;
use godot::classes::Engine;
use godot::classes::notify::NodeNotification;
use godot::prelude::*;
use karakuri_core::base::error::{Error, ErrorKind, Result};
use karakuri_core::stage::{Instance, Key, Part, User};
use karakuri_core::world::Resident;
use std::cell::Cell;
use std::rc::Rc;

/// The values of every node's `update_mode`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum UpdateMode {
    Physics = 0,
    Idle = 1,
    Manual = 2,
}

impl UpdateMode {
    pub fn new(number: i64) -> Result<Self> {
        let known = [Self::Physics, Self::Idle, Self::Manual];
        known.into_iter().find(|&mode| mode as i64 == number).ok_or_else(|| {
            Error::argument(format!("{number} is not UPDATE_PHYSICS, UPDATE_IDLE or UPDATE_MANUAL"))
        })
    }
}

/// During some of the other notifications the node is half built, and godot-rust cannot reach it.
pub fn is_heeded(what: NodeNotification) -> bool {
    use NodeNotification as Of;
    let of_life = [Of::ENTER_TREE, Of::READY, Of::EXIT_TREE, Of::PREDELETE];
    of_life.contains(&what) || PAUSING.contains(&what)
}

const PAUSING: [NodeNotification; 4] = [
    NodeNotification::PAUSED,
    NodeNotification::UNPAUSED,
    NodeNotification::DISABLED,
    NodeNotification::ENABLED,
];

/// A node's place in the world.
pub struct Seat {
    /// An id, because the node may be freed while its instance is still owed a callback.
    pub node: InstanceId,
    pub key: Key,
    /// What the node asks for.
    wanted: Cell<UpdateMode>,
    /// What it gets: manual while it is paused or outside the tree.
    mode: Cell<UpdateMode>,
    is_released: Cell<bool>,
    is_emitting: Cell<bool>,
}

impl Seat {
    pub fn mode(&self) -> UpdateMode {
        self.mode.get()
    }

    /// `None` once it is freed.
    pub fn node(&self) -> Option<Gd<Node>> {
        Gd::try_from_instance_id(self.node).ok()
    }

    pub fn emit(&self, signal: &StringName, arguments: &[Variant]) {
        if let Some(mut node) = self.node() {
            let was_emitting = self.is_emitting.replace(true);
            node.emit_signal(signal, arguments);
            self.is_emitting.set(was_emitting);
        }
    }
}

/// The main thread's half of a node. It is made when the node first needs it, so that a scene can
/// be instantiated on any thread.
pub trait Member: Sized + 'static {
    type Node: Inherits<Node>;
    type Part: Resident;

    fn roster(host: &Host) -> &Roster<Self>;

    fn seat(&self) -> &Seat;

    /// Creates the instance, from the node's settings, and calls [`Member::enrol`].
    fn create(host: &Host, node: &Gd<Self::Node>) -> Result<Rc<Self>>;

    /// The seat's mode may have changed.
    fn after_pacing(self: &Rc<Self>, _host: &Host) {}

    /// The node is being freed.
    fn after_release(self: &Rc<Self>, _host: &Host) {}

    /// A snapshot or a save has replaced its instance's state. The node's properties still hold.
    fn after_restore(self: &Rc<Self>, _host: &Host) {}

    /// A restore has brought back the instance of a node that is freed, whose exits have run.
    fn silence(&self) {}

    /// A restore has taken its node's last instance away, and this is a new one.
    fn begin_anew(self: &Rc<Self>, _host: &Host) -> Result<()> {
        Ok(())
    }

    fn resume(self: &Rc<Self>, host: &Host) {
        self.pace(host, true);
        self.after_restore(host);
    }

    /// Follows a restore, given the members from before it. Returns the nodes that were made since.
    fn reconcile(host: &Host, before: Vec<Rc<Self>>) -> Vec<InstanceId> {
        let roster = Self::roster(host);
        let lost: Vec<_> = before.iter().filter(|it| it.instance(host).is_err()).collect();
        for member in &lost {
            member.seat().mode.set(UpdateMode::Manual);
            roster.idle.set(member.seat().key.id, member, false);
            member.after_loss(host);
            roster.seat(member.seat().node, None);
        }
        for member in roster.held() {
            let Ok(instance) = member.instance(host) else { continue };
            if member.seat().is_released.get() || member.seat().node().is_none() {
                member.silence();
                instance.destroy();
            } else {
                roster.seat(member.seat().node, Some(member.clone()));
                member.resume(host);
            }
        }
        let mut newer: Vec<_> = lost.iter().map(|it| it.seat().node).collect();
        newer.retain(|&node| roster.of_node(node).is_none());
        for node in newer.iter().flat_map(|&node| Gd::<Self::Node>::try_from_instance_id(node)) {
            Self::call(&node, "restore", |host, member| {
                member.pace(host, true);
                member.begin_anew(host)
            });
        }
        newer
    }

    /// A restore has taken its instance away.
    fn after_loss(self: &Rc<Self>, _host: &Host) {}

    fn enrol(
        host: &Host,
        node: InstanceId,
        instance: Option<Instance<'_, Self::Part>>,
        wanted: UpdateMode,
        build: impl FnOnce(Seat) -> Self,
    ) -> Result<Rc<Self>> {
        extern "C" fn forget<T: Member>(user: User) {
            drop(Host::get().and_then(|host| T::roster(&host).forget_user(user)));
        }
        let instance = instance.ok_or_else(|| Error::new(ErrorKind::Handle, "the game is over"))?;
        let (wanted, mode) = (Cell::new(wanted), Cell::new(UpdateMode::Manual));
        let (is_released, is_emitting) = Default::default();
        let member = Rc::new(build(Seat {
            node,
            key: instance.key(),
            wanted,
            mode,
            is_released,
            is_emitting,
        }));
        instance.set_manual(true);
        let user = Self::roster(host).add(node, Self::Part::KIND, member.clone());
        instance.set_user(user, Some(forget::<Self>));
        Ok(member)
    }

    #[inline]
    fn instance<'w>(&self, host: &'w Host) -> Result<Instance<'w, Self::Part>> {
        Self::Part::pool(&host.world).get(self.seat().key)
    }

    /// The way in for every method of the node. A refusal is logged, and gives `None`.
    #[inline]
    fn call<R>(
        node: &Gd<Self::Node>,
        method: &str,
        work: impl FnOnce(&Host, &Rc<Self>) -> Result<R>,
    ) -> Option<R> {
        let id = node.instance_id_unchecked();
        let result = Host::expect().and_then(|host| {
            let member = match Self::roster(&host).of_node(id) {
                Some(member) => member,
                None if Self::roster(&host).is_departing(id) => return Ok(None),
                None => Self::create(&host, node)?,
            };
            work(&host, &member).map(Some)
        });
        report::refusal(id, method, result).flatten()
    }

    /// The way in for a setter. A node that has no instance yet only keeps the value.
    fn forward(node: InstanceId, work: impl FnOnce(&Host, &Rc<Self>)) {
        if let Some(host) = Host::get()
            && let Some(member) = Self::roster(&host).of_node(node)
        {
            work(&host, &member);
        }
    }

    /// Checks and applies a new `update_mode`. Returns whether it is accepted.
    fn change_mode(node: InstanceId, number: i64) -> bool {
        let mode = report::refusal(node, "update_mode", UpdateMode::new(number));
        mode.inspect(|&mode| {
            Self::forward(node, |host, member| {
                member.seat().wanted.set(mode);
                member.pace(host, true);
            });
        })
        .is_some()
    }

    /// The node must not be borrowed: this may run its exit.
    fn notify(id: InstanceId, what: NodeNotification) {
        use NodeNotification as Of;
        match what {
            Of::ENTER_TREE if !Engine::singleton().is_editor_hint() => {
                Self::call(&Gd::from_instance_id(id), "add_child", |host, member| {
                    member.pace(host, true);
                    Ok(())
                });
            }
            _ if what == Of::EXIT_TREE || PAUSING.contains(&what) => {
                Self::forward(id, |host, member| member.pace(host, what != Of::EXIT_TREE));
            }
            Of::PREDELETE if Host::get().is_some() => Self::release(id),
            Of::PREDELETE => {
                let release = move |_: &[&Variant]| Self::release(id);
                Callable::from_sync_fn("release", release).call_deferred(&[]);
            }
            _ => {}
        }
    }

    fn pace(self: &Rc<Self>, host: &Host, may_run: bool) {
        let seat = self.seat();
        let runs = may_run
            && !seat.is_released.get()
            && !Engine::singleton().is_editor_hint()
            && seat.node().is_some_and(|node| node.is_inside_tree() && node.can_process());
        let mode = if runs { seat.wanted.get() } else { UpdateMode::Manual };
        let Ok(instance) = self.instance(host) else { return };
        seat.mode.set(mode);
        instance.set_manual(mode != UpdateMode::Physics);
        Self::roster(host).idle.set(seat.key.id, self, mode == UpdateMode::Idle);
        if mode != UpdateMode::Manual {
            host.driver.start();
        }
        self.after_pacing(host);
    }

    fn release(node: InstanceId) {
        Self::forward(node, |host, member| {
            let seat = member.seat();
            let is_second_time = seat.is_released.replace(true);
            // The engine goes on using a node that is emitting, or is being freed already. It
            // still leaves its parent now, but its memory stays until the end of the frame.
            if let Some(mut node) = seat.node().filter(|_| is_second_time || seat.is_emitting.get())
            {
                node.cancel_free();
                node.queue_free();
            }
            if is_second_time {
                return;
            }
            member.pace(host, false);
            member.after_release(host);
            if let Ok(instance) = member.instance(host) {
                instance.destroy();
            }
            Self::roster(host).forget_node(node);
        });
    }

    fn update_idle(host: &Host, delta: f64) {
        Self::roster(host).idle.each(|member| {
            if let (UpdateMode::Idle, Ok(instance)) = (member.seat().mode(), member.instance(host))
            {
                let result = host.world.update_one(instance, delta);
                report::refusal(member.seat().node, "update", result);
            }
        });
    }
}
