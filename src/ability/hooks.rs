//! What a world's casters ask of the game, and what they tell it.

use super::{kkr_activation, kkr_ending, kkr_refusal, kkr_source, kkr_task, number_of};
use crate::boundary::*;
use crate::caster::kkr_caster;
use crate::given::{pin_numbers, zeroed_options};
use crate::instance::kkr_destructor_fn;
use crate::library::kkr_result;
use crate::owned::Owned;
use crate::target::{kkr_hit, kkr_targeter, kkr_verdict, lend_targets};
use crate::value::{kkr_target, kkr_vec3};
use crate::world::kkr_world;
use karakuri_core::host::Instance;
use karakuri_core::host::Name;
use karakuri_core::host::Outcome;
use karakuri_core::host::ability::{
    Activation, Audience, Cast, Caster, CasterHost, Ending, Hit, Nearby, Notice, NoticeKind,
    Reticle, Source, Sphere, Targeter, Task,
};
use karakuri_core::host::value::{Object, TargetData};
use std::ffi::{c_char, c_void};
use std::rc::Rc;
use std::sync::Arc;

/// The overlap hook is first given room for this many objects, and never for more than the second.
const FIRST_ROOM: usize = 64;
const MAX_ROOM: usize = 1 << 20;

/// A ray, or with a radius a sphere, swept from one point to another. Later versions may add
/// fields, here and to the other structs that hooks are given.
#[repr(C)]
pub struct kkr_cast_query {
    pub caster: kkr_caster,
    pub from: kkr_vec3,
    pub to: kkr_vec3,
    pub radius: f64,
    /// It must pass through these objects.
    pub ignore: *const u64,
    pub ignore_count: usize,
    /// The targeter's, such as your collision mask.
    pub channel: u32,
}

/// A sphere.
#[repr(C)]
pub struct kkr_overlap_query {
    pub caster: kkr_caster,
    pub center: kkr_vec3,
    pub radius: f64,
    pub channel: u32,
}

/// An object that touches a sphere. Its position decides which is nearest.
#[repr(C)]
pub struct kkr_nearby {
    pub object: u64,
    pub position: kkr_vec3,
}

/// What to do with a reticle.
pub type kkr_reticle_change = i32;

/// The aim has begun. An instant aim shows none.
pub const KKR_RETICLE_SHOW: kkr_reticle_change = 0;
/// Its data or its verdict has changed.
pub const KKR_RETICLE_MOVE: kkr_reticle_change = 1;
/// Once for each show.
pub const KKR_RETICLE_HIDE: kkr_reticle_change = 2;

/// A reticle, or the preview of a placement.
#[repr(C)]
pub struct kkr_reticle {
    pub change: kkr_reticle_change,
    pub verdict: kkr_verdict,
    pub targeter: kkr_targeter,
    pub caster: kkr_caster,
    /// The name of the targeter's class.
    pub class_name: *const c_char,
    pub targets: *const kkr_target,
    pub target_count: usize,
}

/// What a notice tells.
pub type kkr_notice_kind = i32;

/// An ability was activated. Its body starts next.
pub const KKR_NOTICE_ACTIVATED: kkr_notice_kind = 0;
/// It has committed.
pub const KKR_NOTICE_COMMITTED: kkr_notice_kind = 1;
/// It has ended: once for each `KKR_NOTICE_ACTIVATED`.
pub const KKR_NOTICE_ENDED: kkr_notice_kind = 2;
/// It had ended on this side, and now the authority has rejected it, or ended it uncommitted.
pub const KKR_NOTICE_TAKEN_BACK: kkr_notice_kind = 3;

/// What has become of an activation, on any side.
#[repr(C)]
pub struct kkr_notice {
    pub kind: kkr_notice_kind,
    /// Of an end, or of what is taken back.
    pub ending: kkr_ending,
    /// Why it was rejected.
    pub refusal: kkr_refusal,
    /// Its commit was taken back, with its cooldown. Return the cost.
    pub refunded: bool,
    pub caster: kkr_caster,
    /// Null if the authority's word came after this side's activation had ended.
    pub activation: kkr_activation,
    pub ability: *const c_char,
    /// Its latest valid target data.
    pub targets: *const kkr_target,
    pub target_count: usize,
}

/// How a world's casters reach your game. Any hook may be null. Objects are your own ids, and 0 is
/// no object. What a hook is given lasts until it returns.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct kkr_ability_hooks {
    pub size: usize,
    /// What each hook gets.
    pub user: *mut c_void,
    /// Frees `user`, when these hooks are replaced or the world has gone.
    pub destructor: kkr_destructor_fn,

    /// Fills in the first hit and returns true, or returns false. Give scenery the object 0.
    pub cast: Option<
        extern "C" fn(user: *mut c_void, query: *const kkr_cast_query, hit: *mut kkr_hit) -> bool,
    >,
    /// Returns how many objects touch the sphere, and writes as many as fit, in any order. If they
    /// did not all fit, it is asked again with more room.
    pub overlap: Option<
        extern "C" fn(
            user: *mut c_void,
            query: *const kkr_overlap_query,
            out: *mut kkr_nearby,
            capacity: usize,
        ) -> usize,
    >,
    /// Whether an object still exists. Without this hook, all do.
    pub exists: Option<extern "C" fn(user: *mut c_void, object: u64) -> bool>,
    /// For a filter's `filter_class`.
    pub is_a:
        Option<extern "C" fn(user: *mut c_void, object: u64, class_name: *const c_char) -> bool>,
    /// For a filter's `filter_tags`.
    pub has_tag: Option<extern "C" fn(user: *mut c_void, object: u64, tag: *const c_char) -> bool>,
    /// For a filter with `filter_asks_host`. `task` waits for the target.
    pub accepts: Option<extern "C" fn(user: *mut c_void, task: kkr_task, object: u64) -> bool>,
    /// When to show, move and hide a reticle.
    pub reticle: Option<extern "C" fn(user: *mut c_void, reticle: *const kkr_reticle)>,

    /// May refuse an activation, as for lack of mana. `kkr_caster_refusal` asks too, so pay nothing.
    pub can_activate: Option<
        extern "C" fn(
            user: *mut c_void,
            caster: kkr_caster,
            ability: *const c_char,
            source: kkr_source,
        ) -> bool,
    >,
    /// Pays the cost and returns true, or refuses, which rejects the activation. It runs on the
    /// authority, and on the client that has activated the ability.
    pub commit: Option<extern "C" fn(user: *mut c_void, activation: kkr_activation) -> bool>,
    /// Hears of every activation, commit and end.
    pub notice: Option<extern "C" fn(user: *mut c_void, notice: *const kkr_notice)>,

    /// Makes an object that is not in play yet, or returns 0.
    pub begin_spawn: Option<
        extern "C" fn(
            user: *mut c_void,
            task: kkr_task,
            class_name: *const c_char,
            targets: *const kkr_target,
            target_count: usize,
        ) -> u64,
    >,
    /// Once for each object begun. With `keep`, put it in play and return whether that worked.
    /// Without, the task has ended first: discard it.
    pub finish_spawn:
        Option<extern "C" fn(user: *mut c_void, task: kkr_task, object: u64, keep: bool) -> bool>,

    /// Carry this to `kkr_caster_receive` of the caster's other copies. `to` has `KKR_TO_` bits.
    pub send: Option<
        extern "C" fn(
            user: *mut c_void,
            caster: kkr_caster,
            to: u32,
            message: *const u8,
            size: usize,
        ),
    >,
    /// An object's id on the network, or 0 if it has none. Without this hook, its own id.
    pub object_to_wire: Option<extern "C" fn(user: *mut c_void, object: u64) -> u64>,
    /// The reverse, or 0. `id` may be anything that a peer has sent.
    pub object_from_wire: Option<extern "C" fn(user: *mut c_void, id: u64) -> u64>,
    /// On the authority: may reject a client's data, after its range and filter have been checked.
    pub check_targets: Option<
        extern "C" fn(
            user: *mut c_void,
            task: kkr_task,
            targets: *const kkr_target,
            target_count: usize,
        ) -> bool,
    >,
}

zeroed_options!(kkr_ability_hooks);

struct Hooks(kkr_ability_hooks, Arc<Owned>);

type Who<'w> = Instance<'w, Caster>;

impl CasterHost for Hooks {
    fn cast(&self, caster: Who<'_>, cast: &Cast<'_>) -> Option<Hit> {
        let query = kkr_cast_query {
            caster: caster.into(),
            from: cast.from.into(),
            to: cast.to.into(),
            radius: cast.radius,
            ignore: cast.ignore.as_ptr().cast(),
            ignore_count: cast.ignore.len(),
            channel: cast.channel,
        };
        let mut hit = kkr_hit::default();
        self.0.cast?(self.1.user, &query, &mut hit).then(|| hit.into())
    }

    fn overlap(&self, caster: Who<'_>, at: &Sphere, found: &mut Vec<Nearby>) -> bool {
        const _: () = assert!(size_of::<Nearby>() == size_of::<kkr_nearby>());
        let Some(overlap) = self.0.overlap else { return false };
        let Sphere { center, radius, channel } = *at;
        let query =
            kkr_overlap_query { caster: caster.into(), center: center.into(), radius, channel };
        let mut ask = |room: usize| {
            found.resize(room, Nearby::default());
            let count = overlap(self.1.user, &query, found.as_mut_ptr().cast(), room);
            found.truncate(count);
            count
        };
        let count = ask(FIRST_ROOM);
        if count > FIRST_ROOM && !caster.is_leaving() {
            ask(count.min(MAX_ROOM));
        }
        true
    }

    fn exists(&self, _: Who<'_>, object: Object) -> bool {
        self.0.exists.is_none_or(|hook| hook(self.1.user, object.0))
    }

    fn is_a(&self, _: Who<'_>, object: Object, class: &Name) -> bool {
        self.0.is_a.is_some_and(|hook| hook(self.1.user, object.0, class.as_ptr()))
    }

    fn has_tag(&self, _: Who<'_>, object: Object, tag: &Name) -> bool {
        self.0.has_tag.is_some_and(|hook| hook(self.1.user, object.0, tag.as_ptr()))
    }

    fn accepts(&self, task: Task<'_>, object: Object) -> bool {
        self.0.accepts.is_none_or(|hook| hook(self.1.user, task.into(), object.0))
    }

    fn reticle(&self, targeter: Targeter<'_>, change: Reticle) {
        let Some(hook) = self.0.reticle else { return };
        let data = targeter.data();
        let targets = lend_targets(&data);
        let reticle = kkr_reticle {
            change: change as kkr_reticle_change,
            verdict: targeter.verdict() as kkr_verdict,
            targeter: Some(targeter).into(),
            caster: targeter.caster.into(),
            class_name: targeter.class().name.as_ptr(),
            targets: targets.as_ptr(),
            target_count: targets.len(),
        };
        hook(self.1.user, &reticle);
    }

    fn begin_spawn(&self, task: Task<'_>, class: &Name, at: &TargetData) -> Object {
        let (user, at) = (self.1.user, lend_targets(at));
        let begin = self.0.begin_spawn;
        Object(
            begin.map_or(0, |hook| hook(user, task.into(), class.as_ptr(), at.as_ptr(), at.len())),
        )
    }

    fn finish_spawn(&self, task: Task<'_>, object: Object, keep: bool) -> bool {
        self.0.finish_spawn.is_none_or(|hook| hook(self.1.user, task.into(), object.0, keep))
    }

    fn can_activate(&self, caster: Who<'_>, ability: &Name, source: Source) -> bool {
        let (user, source) = (self.1.user, source as kkr_source);
        self.0.can_activate.is_none_or(|hook| hook(user, caster.into(), ability.as_ptr(), source))
    }

    fn commit(&self, activation: Activation<'_>) -> bool {
        self.0.commit.is_none_or(|hook| hook(self.1.user, Some(activation).into()))
    }

    fn check_data(&self, task: Task<'_>, data: &TargetData) -> bool {
        let data = lend_targets(data);
        let check = self.0.check_targets;
        check.is_none_or(|hook| hook(self.1.user, task.into(), data.as_ptr(), data.len()))
    }

    fn notice(&self, caster: Who<'_>, notice: &Notice<'_>) {
        let Some(hook) = self.0.notice else { return };
        let (kind, ending) = match notice.kind {
            NoticeKind::Activated => (KKR_NOTICE_ACTIVATED, Ending::Ended),
            NoticeKind::Committed => (KKR_NOTICE_COMMITTED, Ending::Ended),
            NoticeKind::Ended(ending) => (KKR_NOTICE_ENDED, ending),
            NoticeKind::TakenBack(ending) => (KKR_NOTICE_TAKEN_BACK, ending),
        };
        let targets = lend_targets(notice.data);
        let notice = kkr_notice {
            kind,
            ending: number_of(ending),
            refusal: if let Ending::Rejected(why) = ending { why as kkr_refusal } else { 0 },
            refunded: notice.is_refunded,
            caster: caster.into(),
            activation: notice.activation.into(),
            ability: notice.ability.as_ptr(),
            targets: targets.as_ptr(),
            target_count: targets.len(),
        };
        hook(self.1.user, &notice);
    }

    fn sends(&self) -> bool {
        self.0.send.is_some()
    }

    fn send(&self, caster: Who<'_>, to: Audience, message: &[u8]) {
        let user = self.1.user;
        self.0
            .send
            .inspect(|hook| hook(user, caster.into(), to.0, message.as_ptr(), message.len()));
    }

    fn object_to_wire(&self, _: Who<'_>, object: Object) -> u64 {
        self.0.object_to_wire.map_or(object.0, |hook| hook(self.1.user, object.0))
    }

    fn object_from_wire(&self, _: Who<'_>, id: u64) -> Object {
        Object(self.0.object_from_wire.map_or(id, |hook| hook(self.1.user, id)))
    }
}

pin_numbers! {
    KKR_RETICLE_SHOW = Reticle::Show,
    KKR_RETICLE_MOVE = Reticle::Move,
    KKR_RETICLE_HIDE = Reticle::Hide,
}

/// Fills in the defaults: no hooks. Pass `sizeof *hooks`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_ability_hooks_init(
    hooks: *mut kkr_ability_hooks,
    size: usize,
) -> kkr_result {
    // SAFETY: the header's rule for pointers.
    guard(|| unsafe { init_options(hooks, size) })
}

/// Sets the hooks of all its casters, in place of any before. Null removes them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_world_set_ability_hooks(
    world: kkr_world,
    hooks: *const kkr_ability_hooks,
) -> kkr_result {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let hooks = unsafe { read_options(hooks) }?;
        with_world(world.id, |world| {
            let owned = Owned::new(hooks.user);
            owned.adopt(hooks.destructor);
            world.runtime.call(|| world.casters.catalog().set_host(Rc::new(Hooks(hooks, owned))));
            Ok(Outcome::Done)
        })
    })
}
