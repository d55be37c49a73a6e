//! A script's variable as an input or an output.

use crate::convert::{Declared, assign, is_plain};
use crate::runtime::{Addon, report};
use godot::prelude::*;
use godot::register::info::PropertyHint;
use karakuri_core::host::task::Port;
use karakuri_core::host::value::{self as core, EnumType, Type, Value};
use karakuri_core::host::{Name, NameId, Result};
use std::sync::Arc;

const NO_OBJECT: Value = Value::Object(core::Object::NONE);

pub struct ScriptPort {
    pub port: Port,
    pub name: StringName,
    declared: Declared,
    /// Whether the script's default cannot be a value that all characters share, as with an object
    /// that the script creates. Such a default stays unless the file gives another value.
    has_own_default: bool,
}

impl ScriptPort {
    /// Reads an entry of a script's property list.
    pub fn read(
        addon: &Addon,
        property: &VarDictionary,
        default: &Variant,
        is_input: bool,
    ) -> Self {
        let (name, declared) = (
            property.get_or_nil("name").to_string(),
            Declared::of(property).with_parts_of(default),
        );
        let is_resource =
            property.get_or_nil("hint") == PropertyHint::RESOURCE_TYPE.ord().to_variant();
        let port = Port::new(&name, port_type(&name, &declared, is_resource, is_input));
        let mut this = Self { port, name: name.as_str().into(), declared, has_own_default: false };
        let is_shared = is_plain(default) || !default.booleanize();
        let value = is_shared.then(|| this.value(addon, default).ok()).flatten();
        this.has_own_default = value.is_none();
        if this.has_own_default && is_input && this.port.ty != Type::Object {
            this.port.ty = Type::Any;
        }
        let value = this.port.ty.admit(value.unwrap_or(NO_OBJECT));
        this.port.default = Some(value.unwrap_or_else(|| this.port.ty.zero()));
        this
    }

    /// Returns the names that the port's type and default need, which must never be forgotten.
    pub fn texts(&self, addon: &Addon) -> Vec<Name> {
        let default = self.port.default.iter().flat_map(|it| addon.values.learn_names_in(it));
        let choices = self.declared.choices.iter().map(|choice| addon.values.learn(&choice.0));
        default.chain(choices).map(|id| Name::new(&addon.values.name(id).to_string())).collect()
    }

    fn value(&self, addon: &Addon, variant: &Variant) -> Result<Value> {
        let number = variant.try_to::<i64>().ok();
        match self.declared.choices.iter().find(|choice| Some(choice.1) == number) {
            Some(choice) => Ok(Value::Enum(NameId::of(&choice.0))),
            None => addon.values.value_for(&self.port.ty, variant),
        }
    }

    pub fn get(&self, addon: &Addon, object: &Gd<Object>) -> Result<Value> {
        self.value(addon, &object.get(&self.name)).map_err(|why| why.about(&self.name))
    }

    pub fn set(&self, addon: &Addon, object: &mut Gd<Object>, value: &Value) {
        if self.has_own_default && *value == NO_OBJECT {
            return;
        }
        match addon.values.variant_as(value, &self.declared) {
            Ok(variant) => assign(object, &self.name, &variant),
            Err(why) => report::error(why.about(&self.name)),
        }
    }
}

/// An input takes `any` where a file can give it in several ways: a resource as an object or a
/// path, a colour as text or numbers, and so on.
fn port_type(name: &str, declared: &Declared, is_resource: bool, is_input: bool) -> Type {
    use VariantType as Of;
    let any_or = |ty| if is_input { Type::Any } else { ty };
    match declared.ty {
        _ if !declared.choices.is_empty() => {
            let choices = declared.choices.iter().map(|(choice, _)| Name::new(choice)).collect();
            Type::Enum(Arc::new(EnumType { name: Name::new(name), choices }))
        }
        Of::NIL | Of::RID => Type::Any,
        Of::BOOL => Type::Bool,
        Of::INT => Type::Int,
        Of::FLOAT => Type::Float,
        Of::VECTOR2 | Of::VECTOR2I => Type::Vec2,
        Of::VECTOR3 | Of::VECTOR3I => Type::Vec3,
        Of::STRING | Of::STRING_NAME | Of::NODE_PATH => Type::Name,
        Of::COLOR => any_or(Type::Name),
        Of::OBJECT if is_resource => Type::Any,
        Of::OBJECT => Type::Object,
        Of::PACKED_STRING_ARRAY => any_or(Type::Tags),
        Of::ARRAY => match declared.parts.first().map(|part| part.ty) {
            Some(Of::DICTIONARY) => any_or(Type::Targets),
            _ => Type::List(Arc::new(Type::Any)),
        },
        _ => Type::List(Arc::new(Type::Any)),
    }
}
