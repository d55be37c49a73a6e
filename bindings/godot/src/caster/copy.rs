//! A resource is shared, so the script of an ability or a targeter runs on a copy of it.

use super::LiveCaster;
use super::retired::bury_with;
use crate::property::assign;
use crate::property::copy_of;
use crate::world::Host;
use godot::classes::Script;
use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;
use karakuri_core::host::Key;
use karakuri_core::host::value as core;
use std::rc::Rc;

/// What a copy serves. The resource itself has none.
#[derive(Clone, Copy)]
pub struct Duty {
    pub caster: InstanceId,
    pub actor: core::Object,
    /// The activation, or the task that aims. Null while there is none.
    pub piece: Key,
}

impl Duty {
    pub fn of(caster: &LiveCaster, piece: Key) -> Option<Self> {
        Some(Self { caster: caster.seat.node, actor: caster.actor.get(), piece })
    }

    /// `None` once the caster has gone.
    pub fn find(self, host: &Host) -> Option<(Rc<LiveCaster>, Key)> {
        Some((host.casters.roster.of_node(self.caster)?, self.piece))
    }
}

/// The variables of a resource's script.
#[derive(Default)]
pub struct Variables {
    pub is_scripted: bool,
    inputs: Vec<StringName>,
    saved: Vec<StringName>,
    others: Vec<StringName>,
}

impl Variables {
    pub fn of(resource: &Gd<Resource>) -> Self {
        let Some(script) = script_of(resource) else { return Self::default() };
        let mut all = Self { is_scripted: true, ..Self::default() };
        for property in script.get_script_property_list().iter_shared() {
            let usage = property.get_or_nil("usage").try_to::<i64>().unwrap_or_default() as u64;
            let has = |flag: PropertyUsageFlags| usage & flag.ord() != 0;
            let list = match () {
                _ if !has(PropertyUsageFlags::SCRIPT_VARIABLE) => continue,
                _ if has(PropertyUsageFlags::EDITOR) => &mut all.inputs,
                _ if has(PropertyUsageFlags::STORAGE) => &mut all.saved,
                _ => &mut all.others,
            };
            list.push(property.get_or_nil("name").to_string().as_str().into());
        }
        all
    }

    /// Gives a copy the inputs that the resource has now, and its saved variables' first values.
    pub fn reset(&self, copy: &mut Gd<Resource>, resource: &Gd<Resource>) {
        self.inputs.iter().for_each(|name| copy.set(name, &resource.get(name)));
        self.saved.iter().for_each(|name| copy.set(name, &copy_of(&resource.get(name))));
    }

    pub fn all(&self) -> impl Iterator<Item = &StringName> {
        self.inputs.iter().chain(&self.saved).chain(&self.others)
    }

    pub fn carry_over(&self, from: &Gd<Resource>, to: &mut Gd<Resource>) {
        self.others.iter().for_each(|name| to.set(name, &from.get(name)));
    }

    pub fn keep(&self, copy: &Gd<Resource>) -> VarDictionary {
        let mut kept = VarDictionary::new();
        for name in &self.saved {
            kept.set(&name.to_variant(), &copy_of(&copy.get(name)));
        }
        kept
    }

    /// One that is not among them keeps its first value.
    pub fn put_back(&self, copy: &mut Gd<Resource>, kept: &VarDictionary) {
        for name in &self.saved {
            kept.get(&name.to_variant())
                .inspect(|value| assign(&mut copy.clone().upcast(), name, &copy_of(value)));
        }
    }
}

pub fn script_of<T: Inherits<Object>>(object: &Gd<T>) -> Option<Gd<Script>> {
    object.upcast_ref().get("script").try_to().ok()
}

pub fn duplicate<T: Inherits<Resource>>(resource: &Gd<T>) -> Gd<T> {
    resource.clone().upcast().call("duplicate", &[]).to()
}

/// `None` if the script does not have the method, and null after an error in it.
pub fn call<T: Inherits<Resource>>(
    copy: &Gd<T>,
    method: &str,
    arguments: &[Variant],
) -> Option<Variant> {
    let copy: Gd<Resource> = copy.clone().upcast();
    let method = StringName::from(method);
    let call = || crate::direct::call(&copy.to_variant(), &method, arguments).unwrap_or_default();
    copy.has_method(&method).then(call)
}

/// The answer to a question: yes if the script is silent, and no after an error or an `await`.
pub fn agrees<T: Inherits<Resource>>(copy: &Gd<T>, method: &str, arguments: &[Variant]) -> bool {
    call(copy, method, arguments).is_none_or(|answer| {
        if answer.get_type() == VariantType::OBJECT {
            crate::report::error(format_args!("{method} may not await, so it counts as false"));
            bury_with(&copy.clone().upcast(), [answer.clone()]);
        }
        answer.try_to().unwrap_or(false)
    })
}
