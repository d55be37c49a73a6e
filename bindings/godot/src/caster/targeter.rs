//! `KarakuriTargeter`, as scripts and the editor see it.

use super::copy::Duty;
use super::{KarakuriCaster, LiveCaster};
use crate::report;
use crate::value::{object_of, point};
use crate::world::{Host, choice, narrow};
use godot::classes::PackedScene;
use godot::prelude::*;
use karakuri_core::host::ability::{
    Beyond, Catalog, Filter, SelfRule, Settings, Shape, Targeter, Task, Verdict,
};
use karakuri_core::host::value::{Type, Value};
use karakuri_core::host::{Outcome, Result};

/// A length that is left to its default, since no number suits both metres and pixels.
const BY_DIMENSION: f64 = -1.0;
/// As in Godot's default gravity.
const PIXELS_PER_METRE: f64 = 100.0;
const SHAPES: [Shape; 6] =
    [Shape::Custom, Shape::Line, Shape::Ground, Shape::Radius, Shape::Placement, Shape::Object];
const BEYONDS: [Beyond; 3] = [Beyond::Clamp, Beyond::Refuse, Beyond::Report];
const SELF_RULES: [SelfRule; 3] = [SelfRule::Allow, SelfRule::Exclude, SelfRule::Demand];

/// Turns a caster's aim into target data, by Godot's physics in 2D or 3D.
///
/// Put it in a `KarakuriAbility`'s `targeters`. Lengths are in metres in 3D, and in pixels in 2D.
/// Target data is an array of dictionaries. Each has `point`, `objects`, the first of those as
/// `object`, and `origin`. A hit also has `normal`, and a place `direction`.
///
/// A script that extends it runs on a new copy for each aim, and may change that copy's properties
/// as it goes. Its `@export_storage` variables are kept by snapshots and saves.
#[derive(GodotClass)]
#[class(base = Resource, init, tool)]
pub struct KarakuriTargeter {
    /// What `wait_target` calls it, in a script or a tree. By default its ability's name.
    #[export]
    pub(super) name: StringName,
    /// How it aims: one of the `SHAPE_` constants.
    #[export(enum = (Custom = 0, Line = 1, Ground = 2, Radius = 3, Placement = 4, Object = 5))]
    #[init(val = 1)]
    shape: i64,
    /// How far from the caster it may aim. With 0 a radius lies around the caster, and a custom
    /// shape has no limit. -1 is 10 metres in 3D, and 1000 pixels in 2D.
    #[export(range = (-1.0, 100.0, 0.01, or_greater))]
    #[init(val = BY_DIMENSION)]
    range: f64,
    /// What becomes of an aim past the range: one of the `BEYOND_` constants.
    #[export(enum = (Clamp = 0, Refuse = 1, Report = 2))]
    beyond: i64,
    /// Of the area, of the footprint, or of the sphere that a line sweeps.
    #[export(range = (0.0, 100.0, 0.01, or_greater))]
    radius: f64,
    /// The most objects that a radius gives. 0 is all.
    #[export(range = (0.0, 100.0, 1.0, or_greater))]
    count: i64,
    /// How far above or below the caster the floor may be. -1 is 5 metres in 3D, and 500 pixels in 2D.
    #[export(range = (-1.0, 100.0, 0.01, or_greater))]
    #[init(val = BY_DIMENSION)]
    height: f64,
    /// Away from the floor. Zero means `Vector3.UP` in 3D, and in 2D a game that is seen from above.
    /// For one that is seen from the side, set (0, -1, 0).
    #[export]
    up: Vector3,
    /// A scene that stands on the target while it aims. If its root has a method `_aim_changed`,
    /// that is called as the caster's `aim_changed` is emitted. `addons/karakuri/reticles` has rings.
    #[export]
    pub(super) reticle: Option<Gd<PackedScene>>,
    /// The physics layers that it sees.
    #[export_group(name = "Filter")]
    #[export(flags_3d_physics)]
    #[init(val = u32::MAX)]
    collision_mask: u32,
    /// It sees areas as well as bodies.
    #[export]
    pub(super) collide_with_areas: bool,
    /// Whether the caster's actor can be in a radius, or block a placement: a `SELF_` constant.
    #[export(enum = (Allow = 0, Exclude = 1, Demand = 2))]
    #[init(val = 1)]
    filter_self: i64,
    /// An object must be of this class, which may be a `class_name`.
    #[export]
    filter_class: StringName,
    /// An object must be in all of these groups.
    #[export]
    filter_groups: PackedStringArray,
    /// An object passes only if it fails one of those demands, or `_accepts`.
    #[export]
    filter_inverted: bool,
    /// How far past the range the server lets a client aim, to allow for lag.
    #[export_group(name = "Network")]
    #[export(range = (0.0, 10.0, 0.01, or_greater))]
    tolerance: f64,
    /// Every peer has the targeter and its reticle. Each aims as its own copy of the caster does.
    #[export]
    replicated: bool,
    /// The server aims too, and its data counts: a client sends only that it has confirmed.
    #[export]
    produces_on_authority: bool,
    /// In its script: the caster that aims.
    #[var(get, no_set, usage_flags = [NONE])]
    caster: PhantomVar<Option<Gd<KarakuriCaster>>>,
    /// In its script: that caster's actor.
    #[var(get, no_set, usage_flags = [NONE])]
    actor: PhantomVar<Option<Gd<Node>>>,
    pub(super) duty: Option<Duty>,
    base: Base<Resource>,
}

#[godot_api]
#[allow(dead_code, unused_variables, reason = "the virtual methods are called by name")]
impl KarakuriTargeter {
    /// Only its script's `_aim` sets the data.
    #[constant]
    const SHAPE_CUSTOM: i64 = 0;
    /// The first hit from the caster along the aim, or else the place at the end of the range. It
    /// passes through what the filter turns down, unless that is a static body, or tiles.
    #[constant]
    const SHAPE_LINE: i64 = 1;
    /// The place on the floor under the aim.
    #[constant]
    const SHAPE_GROUND: i64 = 2;
    /// The objects around the aim, nearest first. Its `point` is the centre.
    #[constant]
    const SHAPE_RADIUS: i64 = 3;
    /// As the ground, if nothing that passes the filter is within the radius.
    #[constant]
    const SHAPE_PLACEMENT: i64 = 4;
    /// The node that is aimed at; with none, the nearest within the radius of the aim. It is refused
    /// if that is out of range, or the filter turns it down.
    #[constant]
    const SHAPE_OBJECT: i64 = 5;
    /// An aim past the range is drawn back to it.
    #[constant]
    const BEYOND_CLAMP: i64 = 0;
    /// An aim past the range cannot be confirmed.
    #[constant]
    const BEYOND_REFUSE: i64 = 1;
    /// An aim past the range can be confirmed, so that the ability may walk closer.
    #[constant]
    const BEYOND_REPORT: i64 = 2;
    /// The actor counts as any other object does.
    #[constant]
    const SELF_ALLOW: i64 = 0;
    /// The actor never passes the filter.
    #[constant]
    const SELF_EXCLUDE: i64 = 1;
    /// Only the actor passes the filter.
    #[constant]
    const SELF_DEMAND: i64 = 2;
    /// There is nothing to confirm.
    #[constant]
    const VERDICT_NO_TARGET: i64 = Verdict::NoTarget as i64;
    /// It can be confirmed.
    #[constant]
    const VERDICT_VALID: i64 = Verdict::Valid as i64;
    /// It is past the range, and can be confirmed.
    #[constant]
    const VERDICT_BEYOND: i64 = Verdict::Beyond as i64;
    /// It is past the range, and cannot be confirmed.
    #[constant]
    const VERDICT_OUT_OF_RANGE: i64 = Verdict::OutOfRange as i64;
    /// There is no floor within the height.
    #[constant]
    const VERDICT_NO_FLOOR: i64 = Verdict::NoFloor as i64;
    /// Something stands in the footprint.
    #[constant]
    const VERDICT_BLOCKED: i64 = Verdict::Blocked as i64;

    /// The aim begins. It may `await`, and does not resume once the aim is over.
    #[func(virtual)]
    fn start(&self) {}

    /// A snapshot or a save has been restored during the aim. It comes in place of `_start`.
    #[func(virtual)]
    fn restored(&self) {}

    /// Comes in each update, and before a confirm, after its shape has aimed. Call `set_targets`.
    #[func(virtual)]
    fn aim(&self) {}

    /// Comes once for each aim that began.
    #[func(virtual)]
    fn stop(&self) {}

    /// Return `false` to refuse a confirm of valid data, and go on aiming.
    #[func(virtual)]
    fn can_confirm(&self) -> bool {
        true
    }

    /// One more demand of the filter. The server asks it of a client's targets too.
    #[func(virtual)]
    fn accepts(&self, object: Option<Gd<Object>>) -> bool {
        true
    }

    /// On the server: return `false` to reject a client's data, as for want of a line of sight.
    #[func(virtual)]
    fn check_targets(&self, targets: Array<VarDictionary>) -> bool {
        true
    }

    /// Sets its best data so far: dictionaries that each have at least `point`, `object` or `objects`.
    /// `verdict` is one of the `VERDICT_` constants.
    #[func(gd_self)]
    fn set_targets(this: Gd<Self>, targets: AnyArray, #[opt(default = 1)] verdict: i64) {
        with(&this, |host, caster, targeter| {
            let set = || match host.values.value_for(&Type::Targets, &targets.to_variant())? {
                Value::Targets(data) => {
                    targeter.set_data(data, choice(&Verdict::ALL, verdict, "verdict")?)
                }
                _ => Ok(Outcome::Ignored),
            };
            report::refusal(caster.seat.node, "set_targets", set());
        });
    }

    /// Its best data so far.
    #[func(gd_self)]
    fn get_targets(this: Gd<Self>) -> Array<VarDictionary> {
        with(&this, |host, caster, it| caster.targets(host, &it.data())).unwrap_or_default()
    }

    /// What it makes of that data: one of the `VERDICT_` constants.
    #[func(gd_self)]
    fn get_verdict(this: Gd<Self>) -> i64 {
        with(&this, |_, _, targeter| targeter.verdict() as i64).unwrap_or_default()
    }

    /// Confirms its aim, in whichever mode.
    #[func(gd_self)]
    fn confirm(this: Gd<Self>) {
        with(&this, |_, _, targeter| targeter.task().map(Task::confirm));
    }

    /// Cancels its aim.
    #[func(gd_self)]
    fn cancel(this: Gd<Self>) {
        with(&this, |_, _, targeter| targeter.task().map(Task::cancel));
    }

    #[func]
    fn get_caster(&self) -> Option<Gd<KarakuriCaster>> {
        Gd::try_from_instance_id(self.duty?.caster).ok()
    }

    #[func]
    fn get_actor(&self) -> Option<Gd<Node>> {
        object_of(self.duty?.actor)
    }
}

impl KarakuriTargeter {
    /// Its shape, whether it is replicated, and whether it produces on the authority.
    pub(super) fn nature(&self) -> Result<(Shape, bool, bool)> {
        Ok((choice(&SHAPES, self.shape, "shape")?, self.replicated, self.produces_on_authority))
    }

    pub(super) fn settings(&self, catalog: &Catalog, is_flat: bool) -> Result<Settings> {
        let groups = self.filter_groups.as_slice().iter().map(GString::to_string);
        let filter = Filter {
            caster: choice(&SELF_RULES, self.filter_self, "filter_self")?,
            class: catalog.intern(&self.filter_class.to_string()),
            tags: catalog.intern_tags(&groups.collect::<Vec<_>>().join(","))?,
            asks_host: false,
            is_inverted: self.filter_inverted,
        };
        let Self { range, radius, height, tolerance, collision_mask: channel, .. } = *self;
        let metre = if is_flat { PIXELS_PER_METRE } else { 1.0 };
        let or = |length, metres: f64| if length == BY_DIMENSION { metres * metre } else { length };
        let (range, height) = (or(range, 10.0), or(height, 5.0));
        let up = point(if self.up == Vector3::ZERO && !is_flat { Vector3::UP } else { self.up });
        let (beyond, count) =
            (choice(&BEYONDS, self.beyond, "beyond")?, narrow(self.count, "count")?);
        let settings =
            Settings { range, beyond, radius, height, up, count, channel, tolerance, filter };
        settings.check().map(|()| settings)
    }
}

/// `None` unless this is the copy of an aim that goes on.
fn with<R>(
    this: &Gd<KarakuriTargeter>,
    work: impl FnOnce(&Host, &LiveCaster, Targeter<'_>) -> R,
) -> Option<R> {
    let host = report::refusal(this.instance_id(), "a targeter's method", Host::expect())?;
    let duty = this.bind().duty;
    let (caster, key) = duty?.find(&host)?;
    caster.aiming_of(key).filter(|aiming| aiming.targeter == *this)?;
    Some(work(&host, &caster, Task::find(&host.world.casters, key).ok()?.targeter()?))
}
