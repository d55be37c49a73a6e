//! Targeter classes and their settings.

use super::kkr_targeter;
use crate::ability::{finish_definition, former_names};
use crate::boundary::*;
use crate::given::{choice, pin_numbers, required_options, text_or_empty, zeroed_options};
use crate::instance::kkr_destructor_fn;
use crate::library::kkr_result;
use crate::owned::Owned;
use crate::value::kkr_vec3;
use crate::world::kkr_world;
use karakuri_core::host::ability::{
    Beyond, Catalog, Filter, SelfRule, Settings, Shape, Step, Targeter, TargeterClass, Targeting,
};
use karakuri_core::host::{Outcome, Result};
use std::ffi::{c_char, c_void};
use std::sync::Arc;

/// The aiming that the library does for a class, with your `cast`, `overlap` and `exists` hooks.
/// Every world has a class for each shape, from "line" to "object", with zero settings.
pub type kkr_shape = i32;

/// The library does no aiming: your `on_step` calls `kkr_targeter_set_targets`.
pub const KKR_SHAPE_CUSTOM: kkr_shape = 0;
/// Casts from the caster along the aim, out to the range, through objects that fail the filter.
/// Gives a hit, or on a miss the end point as a location.
pub const KKR_SHAPE_LINE: kkr_shape = 1;
/// Casts along the aim and then down to the floor, through objects that fail the filter. Gives a
/// location that faces away from the caster.
pub const KKR_SHAPE_GROUND: kkr_shape = 2;
/// The objects around the aim that pass the filter, nearest first. With range 0, around the caster.
pub const KKR_SHAPE_RADIUS: kkr_shape = 3;
/// Aims as `KKR_SHAPE_GROUND`, but is blocked by any object within `radius` that passes the filter.
pub const KKR_SHAPE_PLACEMENT: kkr_shape = 4;
/// A hit on the object that the aim names or its ray meets; with no such object, on the nearest
/// object within `radius` of the aim. The object must pass the filter. An object beyond the range
/// is refused, and not clamped.
pub const KKR_SHAPE_OBJECT: kkr_shape = 5;

/// What becomes of an aim beyond the range.
pub type kkr_beyond = i32;

/// The aim is brought back to the range.
pub const KKR_BEYOND_CLAMP: kkr_beyond = 0;
/// The aim cannot be confirmed.
pub const KKR_BEYOND_REFUSE: kkr_beyond = 1;
/// The aim can be confirmed, with `KKR_VERDICT_BEYOND`: your ability may walk closer.
pub const KKR_BEYOND_REPORT: kkr_beyond = 2;

/// How a filter treats the caster's owner.
pub type kkr_self_rule = i32;

/// The owner is an object like any other.
pub const KKR_SELF_ALLOW: kkr_self_rule = 0;
/// The owner does not pass.
pub const KKR_SELF_EXCLUDE: kkr_self_rule = 1;
/// Only the owner passes.
pub const KKR_SELF_DEMAND: kkr_self_rule = 2;

/// A targeter's properties. Lengths are in your own unit. All defaults are zero.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct kkr_targeter_settings {
    pub size: usize,
    /// The range from the caster; for ground and placement, measured across `up`. For a custom
    /// class only the authority's check uses the range, and 0 is no limit.
    pub range: f64,
    /// The radius of a line's sweep, of the area, or of the footprint.
    pub radius: f64,
    /// How far above or below the caster the floor may be.
    pub height: f64,
    /// Which way is up, for ground and placement. Leave it zero in a flat game: the aim is then on
    /// the floor already.
    pub up: kkr_vec3,
    /// The distance by which the authority lets a client's data be wrong, to allow for lag. 0
    /// stands for a tenth of the range, or of the radius if the range is 0.
    pub tolerance: f64,
    pub beyond: kkr_beyond,
    /// The most objects that `KKR_SHAPE_RADIUS` gives. 0 means no limit.
    pub count: u32,
    /// Handed to your `cast` and `overlap` hooks.
    pub channel: u32,
    /// An object passes the filter if it meets this rule and the next three fields.
    pub filter_self: kkr_self_rule,
    /// Null, or a class for your `is_a` hook.
    pub filter_class: *const c_char,
    /// Null, or a list of tags for your `has_tag` hook. An object must have every tag.
    pub filter_tags: *const c_char,
    /// Your `accepts` hook must agree.
    pub filter_asks_host: Flag,
    /// Inverts the filter, so that only the objects that fail it pass.
    pub filter_inverted: Flag,
    /// Unused. It keeps the next field out of the padding of this struct's first version.
    pub reserved: [u8; 6],
    /// The authority accepts a client's hit although scenery is in the way.
    pub ignores_scenery: Flag,
}

zeroed_options!(kkr_targeter_settings);

impl kkr_targeter_settings {
    /// # Safety
    /// Each string in the struct is null or a valid C string.
    pub(super) unsafe fn read(&self, catalog: &Catalog) -> Result<Settings> {
        // SAFETY: the caller meets this function's safety conditions.
        let (class, tags) = unsafe {
            let class = text_or_empty(self.filter_class, "filter_class")?;
            (class, text_or_empty(self.filter_tags, "filter_tags")?)
        };
        let Self { range, radius, height, tolerance, count, channel, .. } = *self;
        let rules = &[
            (KKR_SELF_ALLOW, SelfRule::Allow),
            (KKR_SELF_EXCLUDE, SelfRule::Exclude),
            (KKR_SELF_DEMAND, SelfRule::Demand),
        ];
        let filter = Filter {
            caster: choice(rules, self.filter_self, "filter_self")?,
            class: catalog.intern(class),
            tags: catalog.intern_tags(tags)?,
            asks_host: self.filter_asks_host.is_set(),
            is_inverted: self.filter_inverted.is_set(),
        };
        let ways = &[
            (KKR_BEYOND_CLAMP, Beyond::Clamp),
            (KKR_BEYOND_REFUSE, Beyond::Refuse),
            (KKR_BEYOND_REPORT, Beyond::Report),
        ];
        let beyond = choice(ways, self.beyond, "beyond")?;
        let up = self.up.into();
        let ignores_scenery = self.ignores_scenery.is_set();
        Ok(Settings {
            range,
            beyond,
            radius,
            height,
            up,
            count,
            channel,
            tolerance,
            ignores_scenery,
            filter,
        })
    }

    /// # Safety
    /// `out` is null, or writable for `size` bytes.
    pub(super) unsafe fn write(
        settings: Settings,
        catalog: &Catalog,
        out: *mut Self,
        size: usize,
    ) -> Result {
        let Settings {
            range, beyond, radius, height, up, count, channel, tolerance, filter, ..
        } = settings;
        let whole = Self {
            size,
            reserved: [0; 6],
            ignores_scenery: settings.ignores_scenery.into(),
            range,
            radius,
            height,
            up: up.into(),
            tolerance,
            beyond: beyond as kkr_beyond,
            count,
            channel,
            filter_self: filter.caster as kkr_self_rule,
            filter_class: catalog.pinned_text(filter.class).as_ptr(),
            filter_tags: catalog.pinned_text(filter.tags).as_ptr(),
            filter_asks_host: filter.asks_host.into(),
            filter_inverted: filter.is_inverted.into(),
        };
        // SAFETY: the caller's promise; `init_options` has checked the pointer and the size.
        unsafe {
            init_options(out, size)?;
            let bytes = size.min(size_of::<Self>());
            out.cast::<u8>().copy_from_nonoverlapping((&raw const whole).cast(), bytes);
        }
        Ok(Outcome::Done)
    }
}

/// The moments of a targeter's life, in order. The steps from `INIT` to `STOP` come once for each
/// task that the targeter serves.
pub type kkr_targeter_step = i32;

/// The targeter was created. Its properties are set next.
pub const KKR_TARGETER_CREATE: kkr_targeter_step = 0;
/// The targeter's task was started, and the targeter has a controller.
pub const KKR_TARGETER_INIT: kkr_targeter_step = 1;
/// The targeter has joined its caster's active targeters.
pub const KKR_TARGETER_START: kkr_targeter_step = 2;
/// Comes at the start, in each update and before each confirm, after the shape has aimed.
pub const KKR_TARGETER_AIM: kkr_targeter_step = 3;
/// Comes once for each `KKR_TARGETER_INIT`.
pub const KKR_TARGETER_STOP: kkr_targeter_step = 4;
/// Comes once for each `KKR_TARGETER_CREATE`.
pub const KKR_TARGETER_DESTROY: kkr_targeter_step = 5;
/// The targeter and its data were loaded from a save. This replaces the steps that it had had.
pub const KKR_TARGETER_RESTORE: kkr_targeter_step = 6;

/// A class of targeter, for `kkr_world_define_targeter`. All but `name` may be zero.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct kkr_targeter_class {
    pub size: usize,
    pub name: *const c_char,
    /// The settings that each targeter of the class starts with.
    pub settings: *const kkr_targeter_settings,
    pub shape: kkr_shape,
    /// The authority and observers have a targeter too, so that they can show the aim.
    pub replicated: Flag,
    /// The authority aims by itself, and the client sends only "confirmed".
    pub produces_on_authority: Flag,
    /// Bytes that each targeter has for you: see `kkr_targeter_data`.
    pub data_size: usize,
    pub on_step:
        Option<extern "C" fn(user: *mut c_void, targeter: kkr_targeter, step: kkr_targeter_step)>,
    /// Called before valid data is confirmed. If this returns false, the targeter goes on aiming.
    pub can_confirm: Option<extern "C" fn(user: *mut c_void, targeter: kkr_targeter) -> bool>,
    /// Passed to `on_step` and `can_confirm`.
    pub user: *mut c_void,
    /// Frees `user`, when the world has gone.
    pub destructor: kkr_destructor_fn,
    /// The names that the class has in older saves, separated by commas.
    pub formerly: *const c_char,
}

zeroed_options!(kkr_targeter_class);

struct Callbacks(kkr_targeter_class, Arc<Owned>);

impl Targeting for Callbacks {
    fn step(&self, targeter: Targeter<'_>, step: Step) {
        let step = step as kkr_targeter_step;
        self.0.on_step.inspect(|call| call(self.1.user, Some(targeter).into(), step));
    }

    fn can_confirm(&self, targeter: Targeter<'_>) -> bool {
        self.0.can_confirm.is_none_or(|call| call(self.1.user, Some(targeter).into()))
    }
}

pin_numbers! {
    KKR_SHAPE_CUSTOM = Shape::Custom,
    KKR_SHAPE_LINE = Shape::Line,
    KKR_SHAPE_GROUND = Shape::Ground,
    KKR_SHAPE_RADIUS = Shape::Radius,
    KKR_SHAPE_PLACEMENT = Shape::Placement,
    KKR_SHAPE_OBJECT = Shape::Object,
    KKR_BEYOND_CLAMP = Beyond::Clamp,
    KKR_BEYOND_REFUSE = Beyond::Refuse,
    KKR_BEYOND_REPORT = Beyond::Report,
    KKR_SELF_ALLOW = SelfRule::Allow,
    KKR_SELF_EXCLUDE = SelfRule::Exclude,
    KKR_SELF_DEMAND = SelfRule::Demand,
    KKR_TARGETER_CREATE = Step::Create,
    KKR_TARGETER_INIT = Step::Initialise,
    KKR_TARGETER_START = Step::Start,
    KKR_TARGETER_AIM = Step::Aim,
    KKR_TARGETER_STOP = Step::Stop,
    KKR_TARGETER_DESTROY = Step::Destroy,
    KKR_TARGETER_RESTORE = Step::Restore,
}

/// Fills in the defaults. Pass `sizeof *settings`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_targeter_settings_init(
    settings: *mut kkr_targeter_settings,
    size: usize,
) -> kkr_result {
    // SAFETY: the header requires valid pointers.
    guard(|| unsafe { init_options(settings, size) })
}

/// Fills in the defaults. Pass `sizeof *targeter_class`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_targeter_class_init(
    targeter_class: *mut kkr_targeter_class,
    size: usize,
) -> kkr_result {
    // SAFETY: the header requires valid pointers.
    guard(|| unsafe { init_options(targeter_class, size) })
}

/// Defines a class for all casters of a world, as `kkr_world_define_ability` does an ability.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_world_define_targeter(
    world: kkr_world,
    targeter_class: *const kkr_targeter_class,
) -> kkr_result {
    // SAFETY: the header requires valid pointers.
    guard(|| unsafe {
        let given = required_options(targeter_class, "targeter_class")?;
        let shapes = &[
            (KKR_SHAPE_CUSTOM, Shape::Custom),
            (KKR_SHAPE_LINE, Shape::Line),
            (KKR_SHAPE_GROUND, Shape::Ground),
            (KKR_SHAPE_RADIUS, Shape::Radius),
            (KKR_SHAPE_PLACEMENT, Shape::Placement),
            (KKR_SHAPE_OBJECT, Shape::Object),
        ];
        let owned = Owned::new(given.user);
        let has_code =
            given.on_step.is_some() || given.can_confirm.is_some() || given.destructor.is_some();
        with_world(world.id, |world| {
            let catalog = world.casters.catalog();
            catalog.define_class(TargeterClass {
                settings: read_options(given.settings)?.read(&catalog)?,
                formerly: former_names(given.formerly)?,
                is_replicated: given.replicated.is_set(),
                produces_on_authority: given.produces_on_authority.is_set(),
                data_size: given.data_size,
                code: has_code.then(|| Box::new(Callbacks(given, owned.clone())) as _),
                ..TargeterClass::new(
                    text(given.name, "name")?,
                    choice(shapes, given.shape, "shape")?,
                )
            })?;
            Ok(finish_definition(&world.casters, owned, given.destructor))
        })
    })
}
