//! One aim: where the caster points, its targeter's script, and its reticle.

use super::catalog::settings_of;
use super::copy::{Duty, Variables, agrees, call, duplicate};
use super::retired::bury_with;
use super::targeter::KarakuriTargeter;
use super::{LiveCaster, with_live};
use crate::report;
use crate::value::{object_of, point, position_of, vector};
use crate::world::Host;
use godot::prelude::*;
use karakuri_core::host::ability::{Aim, Caster, Reticle, Step, Targeter, Targeting, Task};
use karakuri_core::host::{Instance, Key};
use std::cell::Cell;
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AimMode {
    Manual,
    Forward,
    Mouse,
    Camera,
}

impl AimMode {
    pub const ALL: [Self; 4] = [Self::Manual, Self::Forward, Self::Mouse, Self::Camera];

    /// `None` leaves the aim as it is.
    fn aim_of(self, origin: &Gd<Node>) -> Option<Aim> {
        let ray =
            |origin, direction| Aim::Ray { origin: point(origin), direction: point(direction) };
        let deep = |Vector2 { x, y }| Vector3::new(x, y, 0.0);
        let viewport = origin.get_viewport().filter(|_| self != Self::Manual)?;
        let on_screen = || match self {
            Self::Mouse => viewport.get_mouse_position(),
            _ => viewport.get_visible_rect().center(),
        };
        Some(match origin.clone().try_cast::<Node2D>() {
            Ok(node) if self == Self::Forward => {
                ray(deep(node.get_global_position()), deep(node.get_global_transform().a))
            }
            Ok(node) => {
                Aim::Point(point(deep(node.get_canvas_transform().affine_inverse() * on_screen())))
            }
            Err(node) if self == Self::Forward => {
                let place = node.try_cast::<Node3D>().ok()?.get_global_transform();
                ray(place.origin, -place.basis.col_c())
            }
            Err(_) => {
                let (camera, at) = (viewport.get_camera_3d()?, on_screen());
                ray(camera.project_ray_origin(at), camera.project_ray_normal(at))
            }
        })
    }
}

pub struct Aiming {
    pub task: Key,
    /// A copy if it has a script.
    pub targeter: Gd<KarakuriTargeter>,
    pub variables: Variables,
    reticle: Cell<Option<InstanceId>>,
}

impl Aiming {
    pub fn call(&self, method: &str) {
        let result = call(&self.targeter, method, &[]).filter(|result| !result.is_nil());
        if let Some(coroutine) = result {
            bury_with(&self.targeter.clone().upcast(), [coroutine]);
        }
    }

    pub fn retire(&self, host: &Host) {
        if self.variables.is_scripted {
            host.casters.retired.add(self.targeter.instance_id());
        }
    }

    fn reticle(&self) -> Option<Gd<Node>> {
        Gd::try_from_instance_id(self.reticle.get()?).ok()
    }

    pub fn hide(&self) {
        // Not at once: its own script may be what has ended the aim.
        if let Some(mut reticle) = self.reticle() {
            reticle.set("visible", &false.to_variant());
            reticle.queue_free();
        }
        self.reticle.take();
    }
}

impl LiveCaster {
    /// Brings the core's position and aim up to date.
    pub(super) fn locate(&self, caster: Instance<'_, Caster>) {
        _ = position_of(self.origin.get()).map(|position| caster.set_position(point(position)));
        let Some((node, origin)) = self.node().zip(object_of(self.origin.get())) else { return };
        // Another peer's player does not point with this one's mouse.
        let mode = Some(node.bind().aiming());
        let mode = mode.filter(|&mode| mode == AimMode::Forward || caster.role().is_local());
        _ = mode.and_then(|mode| mode.aim_of(&origin)).map(|aim| caster.set_aim(aim));
    }

    pub(super) fn aiming_of(&self, task: Key) -> Option<Rc<Aiming>> {
        self.aims.borrow().iter().find(|it| it.task == task).cloned()
    }

    pub(super) fn resource_of(&self, task: Task<'_>) -> Option<Gd<KarakuriTargeter>> {
        let grant = self.grant_of(task.activation().ability().name.id())?;
        grant.targeter(task.targeter_class()?.name.id())
    }

    /// A side with no targeter gets one for each question, which nothing keeps.
    pub(super) fn aiming_for(&self, task: Task<'_>) -> Option<Rc<Aiming>> {
        self.aiming_of(task.key()).or_else(|| {
            let resource = self.resource_of(task)?;
            let (variables, mut targeter) =
                (Variables::of(&resource.clone().upcast()), resource.clone());
            if variables.is_scripted {
                targeter = duplicate(&resource);
                variables.reset(&mut targeter.clone().upcast(), &resource.upcast());
                targeter.bind_mut().duty = Duty::of(self, task.key());
            }
            Some(Rc::new(Aiming {
                task: task.key(),
                targeter,
                variables,
                reticle: Cell::default(),
            }))
        })
    }

    pub(super) fn begin_aim(&self, task: Task<'_>) -> Option<Rc<Aiming>> {
        self.aiming_for(task).inspect(|aiming| self.aims.borrow_mut().push(aiming.clone()))
    }

    /// The script may have changed its copy's properties.
    pub(super) fn run_targeter(
        &self,
        host: &Host,
        aiming: &Aiming,
        of: Targeter<'_>,
        method: &str,
    ) {
        if aiming.variables.is_scripted {
            aiming.call(method);
            let settings = settings_of(host, &aiming.targeter, self.is_flat.get());
            report::refusal(self.seat.node, method, settings.and_then(|it| of.set_settings(it)));
        }
    }

    pub(super) fn show(&self, host: &Host, targeter: Targeter<'_>, change: Reticle) {
        let Some(aiming) = targeter.task().and_then(|it| self.aiming_of(it.key())) else { return };
        let resource = aiming.targeter.to_variant();
        if change == Reticle::Hide {
            aiming.hide();
            return self.seat.emit(&"aim_ended".into(), &[resource]);
        }
        let (data, verdict) = (targeter.data(), targeter.verdict() as i64);
        let news = [resource, self.targets(host, &data).to_variant(), verdict.to_variant()];
        if change == Reticle::Show {
            let scene = aiming.targeter.bind().reticle.clone();
            if let Some((mut node, reticle)) =
                self.seat.node().zip(scene.and_then(|it| it.instantiate()))
            {
                aiming.reticle.set(Some(reticle.instance_id()));
                node.add_child(&reticle);
            }
            self.seat.emit(&"aim_started".into(), &news[..1]);
        }
        if let Some(mut reticle) = aiming.reticle() {
            // Its parent has no transform, so its position is global.
            if let Some(at @ Vector3 { x, y, .. }) = data.first().map(|it| vector(it.point())) {
                let is_deep = reticle.is_class("Node3D");
                let at = if is_deep { at.to_variant() } else { Vector2::new(x, y).to_variant() };
                reticle.set("position", &at);
            }
            if reticle.has_method("_aim_changed") {
                reticle.callable("_aim_changed").callv(&news.iter().cloned().collect::<VarArray>());
            }
        }
        self.seat.emit(&"aim_changed".into(), &news);
    }
}

/// The code of every targeter class.
pub struct Aimer;

impl Targeting for Aimer {
    fn step(&self, targeter: Targeter<'_>, step: Step) {
        with_live(targeter.caster, |host, caster| {
            let task = targeter.task()?;
            if step == Step::Start {
                caster.locate(targeter.caster);
                caster.begin_aim(task);
            }
            let aiming = caster.aiming_of(task.key())?;
            match step {
                Step::Start => caster.run_targeter(host, &aiming, targeter, "_start"),
                Step::Aim => caster.run_targeter(host, &aiming, targeter, "_aim"),
                Step::Stop => {
                    aiming.call("_stop");
                    aiming.retire(host);
                    caster.aims.borrow_mut().retain(|other| other.task != aiming.task);
                }
                _ => {}
            }
            Some(())
        });
    }

    fn can_confirm(&self, targeter: Targeter<'_>) -> bool {
        let aiming = with_live(targeter.caster, |_, it| it.aiming_of(targeter.task()?.key()));
        aiming.flatten().is_none_or(|it| agrees(&it.targeter, "_can_confirm", &[]))
    }
}
