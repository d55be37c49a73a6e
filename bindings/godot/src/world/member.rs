//! What every node of the addon does alike: it gets an instance, follows the scene tree's pause,
//! and ends the instance when it is freed.

use super::{Host, NodeClass, Pacing, Roster, UpdateMode, on_main_thread};
use crate::{direct, report};
use godot::classes::Engine;
use godot::classes::notify::NodeNotification;
use godot::prelude::*;
use karakuri_core::host::Pooled;
use karakuri_core::host::{Error, ErrorKind, Result};
use karakuri_core::host::{Instance, Key, Part, User};
use std::cell::Cell;
use std::rc::Rc;

/// A node's place in the world.
pub struct Seat {
    /// An id, because the node may be freed while its instance is still owed a callback.
    pub node: InstanceId,
    pub key: Key,
    /// What the node asks for.
    wanted: Cell<Pacing>,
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
        let was_emitting = self.is_emitting.replace(true);
        direct::emit(self.node, signal, arguments);
        self.is_emitting.set(was_emitting);
    }
}

/// The main thread's half of a node. It is made when the node first needs it, so that a scene can
/// be instantiated on any thread.
pub trait Member: Sized + 'static {
    type Node: NodeClass;
    type Part: Pooled;

    fn roster(host: &Host) -> &Roster<Self>;

    fn seat(&self) -> &Seat;

    /// Creates the instance, from the node's settings, and calls [`Member::enrol`].
    fn create(host: &Host, node: &Gd<Self::Node>) -> Result<Rc<Self>>;

    /// The node is ready, in a running game, or a restore has given it a new instance.
    fn after_ready(self: &Rc<Self>, _host: &Host) -> Result<()> {
        Ok(())
    }

    /// The seat's mode may have changed.
    fn after_pacing(self: &Rc<Self>, _host: &Host) {}

    /// The node is being freed.
    fn after_release(self: &Rc<Self>, _host: &Host) {}

    /// A snapshot or a save has replaced its instance's state. The node's properties still hold.
    fn after_restore(self: &Rc<Self>, _host: &Host) {}

    /// A restore has brought back the instance of a node that is freed, whose exits have run.
    fn silence(&self) {}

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
                let is_ready = member.seat().node().is_some_and(|it| it.is_node_ready());
                if is_ready { member.after_ready(host) } else { Ok(()) }
            });
        }
        newer
    }

    /// A restore has taken its instance away.
    fn after_loss(self: &Rc<Self>, _host: &Host) {}

    fn enrol(
        host: &Host,
        node: &Gd<Self::Node>,
        instance: Option<Instance<'_, Self::Part>>,
        build: impl FnOnce(Seat) -> Self,
    ) -> Result<Rc<Self>> {
        extern "C" fn forget<T: Member>(user: User) {
            drop(Host::get().and_then(|host| T::roster(&host).forget_user(user)));
        }
        let instance = instance.ok_or_else(|| Error::new(ErrorKind::Handle, "the game is over"))?;
        let (node, pacing) = (node.instance_id(), NodeClass::pacing(node));
        let (wanted, mode) = (Cell::new(pacing), Cell::new(UpdateMode::Manual));
        let (is_released, is_emitting) = Default::default();
        let member = Rc::new(build(Seat {
            node,
            key: instance.key(),
            wanted,
            mode,
            is_released,
            is_emitting,
        }));
        pacing.granted(None).apply(instance);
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

    fn change_pacing(node: InstanceId, pacing: Pacing) {
        Self::forward(node, |host, member| {
            member.seat().wanted.set(pacing);
            member.pace(host, true);
        });
    }

    /// The node must not be borrowed: this may run its exit.
    fn notify(id: InstanceId, what: NodeNotification) {
        use NodeNotification as Of;
        match what {
            Of::ENTER_TREE | Of::READY if Engine::singleton().is_editor_hint() => {}
            Of::ENTER_TREE => {
                Self::call(&Gd::from_instance_id(id), "add_child", |host, member| {
                    member.pace(host, true);
                    Ok(())
                });
            }
            Of::READY => {
                Self::call(&Gd::from_instance_id(id), "ready", |host, it| it.after_ready(host));
            }
            Of::PREDELETE => on_main_thread(move |_| Self::release(id)),
            _ => Self::forward(id, |host, member| member.pace(host, what != Of::EXIT_TREE)),
        }
    }

    fn pace(self: &Rc<Self>, host: &Host, may_run: bool) {
        let (seat, Ok(instance)) = (self.seat(), self.instance(host)) else { return };
        let may_run = may_run && !seat.is_released.get();
        let pacing = seat.wanted.get().granted(may_run.then(|| seat.node()).flatten());
        seat.mode.set(pacing.mode);
        pacing.apply(instance);
        Self::roster(host).idle.set(seat.key.id, self, pacing.mode == UpdateMode::Idle);
        if pacing.mode != UpdateMode::Manual {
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
