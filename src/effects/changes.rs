//! What the `changed` hook hears.

use crate::caster::kkr_caster;
use crate::library::NO_TEXT;
use karakuri_core::host::ability::{Caster, Cause, StatChange};
use karakuri_core::host::{Instance, Name};
use std::ffi::c_char;

/// What has changed in a caster.
pub type kkr_caster_change_kind = i32;

/// The base or the current value of an attribute has changed.
pub const KKR_CHANGED_ATTRIBUTE: kkr_caster_change_kind = 0;
/// The current value of an attribute has come to its lower bound.
pub const KKR_CHANGED_REACHED_MIN: kkr_caster_change_kind = 1;
/// The current value of an attribute has come to its upper bound.
pub const KKR_CHANGED_REACHED_MAX: kkr_caster_change_kind = 2;
/// An instant effect was applied.
pub const KKR_CHANGED_INSTANT_EFFECT: kkr_caster_change_kind = 3;
/// A lasting effect has begun.
pub const KKR_CHANGED_EFFECT_BEGAN: kkr_caster_change_kind = 4;
/// A running effect was applied again.
pub const KKR_CHANGED_EFFECT_RENEWED: kkr_caster_change_kind = 5;
/// A lasting effect has run out, or was removed.
pub const KKR_CHANGED_EFFECT_ENDED: kkr_caster_change_kind = 6;
/// A tag was added or removed once.
pub const KKR_CHANGED_TAG: kkr_caster_change_kind = 7;
/// A charge has returned to an ability of a set, or to an ability with charges or a cooldown group.
pub const KKR_CHANGED_CHARGE: kkr_caster_change_kind = 8;

/// Why an attribute has changed.
pub type kkr_cause = i32;

/// You have set a base value, or the change is not that of an attribute.
pub const KKR_CAUSE_HOST: kkr_cause = 0;
/// An ability has paid its cost.
pub const KKR_CAUSE_COST: kkr_cause = 1;
/// An effect was applied.
pub const KKR_CAUSE_EFFECT_APPLIED: kkr_cause = 2;
/// A period of an effect has ended.
pub const KKR_CAUSE_EFFECT_PERIOD: kkr_cause = 3;
/// An effect has ended, and its modifiers with it.
pub const KKR_CAUSE_EFFECT_ENDED: kkr_cause = 4;

/// One change, as it was when it happened. The caster may have changed further since.
#[repr(C)]
pub struct kkr_caster_change {
    pub kind: kkr_caster_change_kind,
    pub cause: kkr_cause,
    pub caster: kkr_caster,
    /// The name of the attribute, effect, tag or ability.
    pub name: *const c_char,
    /// The effect or ability that has changed an attribute, or "".
    pub by: *const c_char,
    /// The owner of the caster that applied the effect, or 0.
    pub source: u64,
    /// The attribute's current value before and after the change, and its base value after it.
    pub before: f64,
    pub after: f64,
    pub base: f64,
    /// The effect's stacks, the tag's count, or the ability's charges.
    pub count: i32,
}

impl kkr_caster_change {
    /// The strings point into `change`.
    pub(crate) fn of(caster: Instance<'_, Caster>, change: &StatChange) -> Self {
        let blank = |kind, name: &Name, count: u32| Self {
            kind,
            cause: KKR_CAUSE_HOST,
            caster: caster.into(),
            name: name.as_ptr(),
            by: NO_TEXT,
            source: 0,
            before: 0.0,
            after: 0.0,
            base: 0.0,
            count: count.try_into().unwrap_or(i32::MAX),
        };
        match *change {
            StatChange::Attribute { ref attribute, before, after, base, ref cause, source } => {
                Self {
                    cause: match cause {
                        Cause::Host => KKR_CAUSE_HOST,
                        Cause::Cost(_) => KKR_CAUSE_COST,
                        Cause::Applied(_) => KKR_CAUSE_EFFECT_APPLIED,
                        Cause::Period(_) => KKR_CAUSE_EFFECT_PERIOD,
                        Cause::Ended(_) => KKR_CAUSE_EFFECT_ENDED,
                    },
                    by: cause.name().map_or(NO_TEXT, Name::as_ptr),
                    source: source.0,
                    before,
                    after,
                    base,
                    ..blank(KKR_CHANGED_ATTRIBUTE, &attribute.name, 0)
                }
            }
            StatChange::BoundReached { ref attribute, is_max, value, source } => {
                let kind = if is_max { KKR_CHANGED_REACHED_MAX } else { KKR_CHANGED_REACHED_MIN };
                Self { after: value, source: source.0, ..blank(kind, &attribute.name, 0) }
            }
            StatChange::EffectApplied { ref effect, stacks, was_running, source } => {
                let kind = match (stacks, was_running) {
                    (0, _) => KKR_CHANGED_INSTANT_EFFECT,
                    (_, false) => KKR_CHANGED_EFFECT_BEGAN,
                    (_, true) => KKR_CHANGED_EFFECT_RENEWED,
                };
                Self { source: source.0, ..blank(kind, &effect.name, stacks) }
            }
            StatChange::EffectEnded { ref effect, source, .. } => {
                Self { source: source.0, ..blank(KKR_CHANGED_EFFECT_ENDED, &effect.name, 0) }
            }
            StatChange::Tag { ref tag, count } => blank(KKR_CHANGED_TAG, tag, count),
            StatChange::ChargeReturned { ref ability, charges } => {
                blank(KKR_CHANGED_CHARGE, ability, charges)
            }
        }
    }
}
