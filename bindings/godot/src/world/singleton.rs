//! The world, as scripts see it.

use super::{Host, narrow};
use crate::report;
use godot::prelude::*;
use karakuri_core::base::error::Result;

/// Updates every karakuri node that is not manual, in one native call.
///
/// Binders and trees go before puppets, so a clip that a state asks for is shown in the same frame. Use this
/// singleton on the main thread only.
#[derive(GodotClass)]
#[class(init, singleton)]
struct KarakuriWorld {
    /// Where the update stands among the `_physics_process` and `_process` of other nodes. The
    /// default of -100 is before those that have not set a priority.
    #[var(get, set)]
    process_priority: PhantomVar<i64>,
    /// Slows or hastens every node that is not manual, on top of `Engine.time_scale`.
    #[var(get, set)]
    time_scale: PhantomVar<f64>,
    /// Turn this off to call `update` yourself, as a game with its own fixed step does.
    #[var(get = is_automatic, set)]
    automatic: PhantomVar<bool>,
    base: Base<Object>,
}

#[godot_api]
impl KarakuriWorld {
    /// Advances every node whose `update_mode` is `UPDATE_PHYSICS` and that is not paused.
    #[func(gd_self)]
    fn update(this: Gd<Self>, delta: f64) {
        with_host(this.instance_id(), "update", |host| host.update_physics(delta).map(drop));
    }

    /// Lets tree files use a script under this name. It extends `KarakuriTask`, `KarakuriCondition`,
    /// `KarakuriConsideration` or `KarakuriEvaluator`. One with a `class_name` needs no such call.
    #[func(gd_self)]
    fn register_script(
        this: Gd<Self>,
        name: StringName,
        script: Option<Gd<godot::classes::Script>>,
    ) {
        with_host(this.instance_id(), "register_script", |host| {
            host.scripts.register(host, &name.to_string(), script)
        });
    }

    #[func]
    fn get_process_priority(&self) -> i64 {
        with_host(self.id(), "process_priority", |host| Ok(host.driver.priority().into()))
    }

    #[func]
    fn set_process_priority(&mut self, priority: i64) {
        with_host(self.id(), "process_priority", |host| {
            narrow(priority, "priority").map(|priority| host.driver.set_priority(priority))
        });
    }

    #[func]
    fn get_time_scale(&self) -> f64 {
        with_host(self.id(), "time_scale", |host| Ok(host.world.stage.calendar.scale().factor()))
    }

    #[func]
    fn set_time_scale(&mut self, scale: f64) {
        with_host(self.id(), "time_scale", |host| host.world.set_time_scale(scale).map(drop));
    }

    #[func]
    fn is_automatic(&self) -> bool {
        with_host(self.id(), "automatic", |host| Ok(host.driver.is_automatic.get()))
    }

    #[func]
    fn set_automatic(&mut self, automatic: bool) {
        with_host(self.id(), "automatic", |host| {
            host.driver.is_automatic.set(automatic);
            Ok(())
        });
    }

    fn id(&self) -> InstanceId {
        self.base().instance_id()
    }
}

fn with_host<R: Default>(id: InstanceId, method: &str, work: impl FnOnce(&Host) -> Result<R>) -> R {
    report::refusal(id, method, Host::expect().and_then(|host| work(&host))).unwrap_or_default()
}
