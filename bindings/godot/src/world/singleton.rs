//! The world, as scripts see it.

use super::{Host, Member, narrow};
use crate::binder::LiveBinder;
use crate::caster::LiveCaster;
use crate::puppet::LivePuppet;
use crate::report;
use crate::rewind;
use crate::tree::LiveTree;
use godot::prelude::*;
use karakuri_core::host::{Error, Result};
use karakuri_core::host::{TraceScope, TraceSink};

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

    /// The tasks, conditions and functions that this game offers to tree files, as a schema file.
    /// With it the `karakuri` command checks those files without Godot.
    #[func(gd_self)]
    fn get_schema(this: Gd<Self>) -> GString {
        with_host(this.instance_id(), "get_schema", |host| {
            Ok(host.trees.library.schema(host).to_toml().as_str().into())
        })
    }

    /// The state of the karakuri nodes at and below `root`, as bytes for a file.
    /// Each is saved under its path from `root`, and so is each node that a variable holds.
    #[func(gd_self)]
    fn save(this: Gd<Self>, root: Option<Gd<Node>>) -> PackedByteArray {
        with_host(this.instance_id(), "save", |host| rewind::save(host, &given(root)?))
    }

    /// Puts the nodes at and below `root` in the state that `save` found, with no exit and no enter.
    /// What no longer fits the files falls back, with a warning. Returns `false` if the bytes are
    /// refused.
    #[func(gd_self)]
    fn load(this: Gd<Self>, root: Option<Gd<Node>>, bytes: PackedByteArray) -> bool {
        with_host(this.instance_id(), "load", |host| {
            rewind::load(host, &given(root)?, &bytes).map(|()| true)
        })
    }

    /// Begins to record what these binders, trees, casters and puppets do, and why, in place of any other
    /// trace. It keeps the latest megabyte.
    #[func(gd_self)]
    fn start_trace(this: Gd<Self>, nodes: AnyArray) {
        with_host(this.instance_id(), "start_trace", |host| {
            let ids: Vec<_> = nodes
                .iter_shared()
                .filter_map(|it| it.try_to::<Gd<Node>>().ok())
                .map(|it| it.instance_id())
                .collect();
            choose::<LiveBinder>(host, &ids);
            choose::<LiveTree>(host, &ids);
            choose::<LiveCaster>(host, &ids);
            choose::<LivePuppet>(host, &ids);
            host.world.start_trace(TraceScope::Chosen, TraceSink::Buffer(1 << 20)).map(drop)
        });
    }

    /// Stops the recording. `get_trace` still has it.
    #[func(gd_self)]
    fn stop_trace(this: Gd<Self>) {
        with_host(this.instance_id(), "stop_trace", |host| {
            host.world.stop_trace();
            Ok(())
        });
    }

    /// What has been recorded, as lines of JSON that the `karakuri` command reads too.
    #[func(gd_self)]
    fn get_trace(this: Gd<Self>) -> GString {
        with_host(this.instance_id(), "get_trace", |host| {
            Ok(host.world.trace_text().unwrap_or_default().as_str().into())
        })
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
        with_host(self.id(), "time_scale", |host| {
            Ok(host.world.runtime.world_clock.scale().factor())
        })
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

fn given(root: Option<Gd<Node>>) -> Result<Gd<Node>> {
    root.ok_or_else(|| Error::argument("root is null"))
}

fn choose<T: Member>(host: &Host, nodes: &[InstanceId]) {
    for member in T::roster(host).all() {
        _ = member.instance(host).map(|it| it.set_traced(nodes.contains(&member.seat().node)));
    }
}
