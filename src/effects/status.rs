//! What a HUD reads: a caster's attributes, effects, abilities, tags and waits.

use super::with_name;
use crate::ability::{kkr_activation, with_ability, with_activation};
use crate::boundary::*;
use crate::caster::{kkr_caster, with_caster};
use crate::library::{NO_TEXT, kkr_result};
use karakuri_core::host::ability::{AbilityStatus, AttributeStatus, Caster, EffectStatus};
use karakuri_core::host::{Flicks, Instance, NameId, Outcome, seconds};
use std::ffi::c_char;

/// One attribute of a caster. In this struct and the next two, `name` lasts until a set is reloaded
/// or the world has gone.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct kkr_attribute_status {
    pub name: *const c_char,
    pub base: f64,
    pub current: f64,
    /// The bounds as they are now. A missing bound is infinite.
    pub min: f64,
    pub max: f64,
}

/// One running effect.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct kkr_effect_status {
    pub name: *const c_char,
    /// The seconds left, and the whole seconds. Both are infinite for an infinite effect.
    pub left: f64,
    pub duration: f64,
    /// The owner of the caster that applied the effect last, or 0.
    pub source: u64,
    pub stacks: i32,
}

/// One granted ability.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct kkr_ability_status {
    pub name: *const c_char,
    /// The seconds until the next charge returns, or 0 if none is spent.
    pub cooldown_left: f64,
    /// The whole seconds that this charge takes.
    pub cooldown: f64,
    /// The charges that are ready.
    pub charges: i32,
    pub max_charges: i32,
    pub is_active: bool,
}

fn seconds_or_infinity(time: Flicks) -> f64 {
    if time == Flicks::MAX { f64::INFINITY } else { seconds(time) }
}

fn ability_status(caster: Instance<'_, Caster>, status: AbilityStatus) -> kkr_ability_status {
    kkr_ability_status {
        name: caster.catalog().text(status.ability.name.id()).as_ptr(),
        cooldown_left: seconds(status.cooldown_left),
        cooldown: seconds(status.cooldown),
        charges: status.charges as i32,
        max_charges: status.ability.charges as i32,
        is_active: status.is_active,
    }
}

/// The caster's attributes, in the order of its sets and their files. An array read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_caster_attributes(
    caster: kkr_caster,
    out: *mut kkr_attribute_status,
    stride: usize,
    capacity: usize,
    count: *mut usize,
) -> kkr_result {
    guard(|| {
        // SAFETY: the header requires valid pointers.
        let mut out = unsafe { ArrayOut::new(out, stride, capacity, count) }?;
        with_caster(caster, |caster| {
            caster.each_attribute(|AttributeStatus { attribute, base, current, min, max }| {
                out.push(kkr_attribute_status {
                    name: attribute.name.as_ptr(),
                    base,
                    current,
                    min,
                    max,
                });
            });
            out.finish()
        })
    })
}

/// The caster's running effects, oldest first. An array read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_caster_effects(
    caster: kkr_caster,
    out: *mut kkr_effect_status,
    stride: usize,
    capacity: usize,
    count: *mut usize,
) -> kkr_result {
    guard(|| {
        // SAFETY: the header requires valid pointers.
        let mut out = unsafe { ArrayOut::new(out, stride, capacity, count) }?;
        with_caster(caster, |caster| {
            caster.each_effect(|EffectStatus { effect, stacks, left, duration, source }| {
                let [left, duration] = [left, duration].map(seconds_or_infinity);
                let (name, source, stacks) = (effect.name.as_ptr(), source.0, stacks as i32);
                out.push(kkr_effect_status { name, left, duration, source, stacks });
            });
            out.finish()
        })
    })
}

/// The caster's abilities, oldest grant first. An array read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_caster_abilities(
    caster: kkr_caster,
    out: *mut kkr_ability_status,
    stride: usize,
    capacity: usize,
    count: *mut usize,
) -> kkr_result {
    guard(|| {
        // SAFETY: the header requires valid pointers.
        let mut out = unsafe { ArrayOut::new(out, stride, capacity, count) }?;
        with_caster(caster, |caster| {
            caster.each_ability(|it| out.push(ability_status(caster, it)));
            out.finish()
        })
    })
}

/// How many charges of an ability are ready. 0 if the ability is not granted.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_caster_charges(caster: kkr_caster, ability: *const c_char) -> i32 {
    // SAFETY: the header requires valid pointers.
    getter(0, || unsafe {
        with_ability(caster, ability, |it, name| {
            Ok(it.ability_status(name).map_or(0, |it| it.charges as i32))
        })
    })
}

/// After `KKR_REFUSAL_COST`, the attribute that the caster has too little of. "" if it can pay.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_caster_lacking_attribute(
    caster: kkr_caster,
    ability: *const c_char,
) -> *const c_char {
    // SAFETY: the header requires valid pointers.
    getter(NO_TEXT, || unsafe {
        with_ability(caster, ability, |caster, name| {
            let ability = caster.ability_status(name).map(|it| it.ability);
            let lacking = ability.as_ref().and_then(|it| caster.lacking_attribute(it, &[]));
            Ok(lacking.map_or(NO_TEXT, |it| it.as_ptr()))
        })
    })
}

/// How many times you, active abilities and running effects give the caster this tag, or a tag below
/// it. An effect counts once, whatever its stacks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_caster_tag_count(caster: kkr_caster, tag: *const c_char) -> i32 {
    // SAFETY: the header requires valid pointers.
    getter(0, || unsafe {
        with_name(caster, tag, "tag", |it, tag| {
            Ok(it.tag_count(NameId::of(tag)).try_into().unwrap_or(i32::MAX))
        })
    })
}

/// For a cast bar: the seconds left and the whole seconds of the activation's newest running wait,
/// or else of a `wait` in its tree. `KKR_IGNORED` if there is none. Either pointer may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_activation_wait(
    activation: kkr_activation,
    left: *mut f64,
    whole: *mut f64,
) -> kkr_result {
    guard(|| {
        // SAFETY: the header requires valid pointers.
        let (left, whole) = unsafe { (Out::optional(left), Out::optional(whole)) };
        with_activation(activation, |it| {
            let wait = it.running_wait();
            left.set(wait.map_or(0.0, |it| seconds(it.0)));
            whole.set(wait.map_or(0.0, |it| seconds(it.1)));
            Ok(wait.map_or(Outcome::Ignored, |_| Outcome::Done))
        })
    })
}
