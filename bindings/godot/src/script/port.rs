//! A script's variable as an input or an output.

use crate::convert::{assign, converted};
use crate::runtime::{Addon, report};
use godot::prelude::*;
use godot::register::info::PropertyHint;
use karakuri_core::host::task::Port;
use karakuri_core::host::value::{self as core, EnumType, Type, Value};
use karakuri_core::host::{Name, NameId, Result};
use std::sync::Arc;

pub struct ScriptPort {
    pub port: Port,
    pub name: StringName,
    declared: VariantType,
    /// For a GDScript enum: each choice, with its number.
    choices: Vec<(NameId, i64)>,
    /// Whether the script creates a default object, which stays unless the file gives another.
    has_own_object: bool,
}

impl ScriptPort {
    /// Reads an entry of a script's property list. Returns `None` for a type that trees lack.
    pub fn read(addon: &Addon, property: &VarDictionary, default: &Variant) -> Option<Self> {
        use VariantType as Of;
        let field = |key: &str| property.get_or_nil(key);
        let (name, hint) = (field("name").to_string(), field("hint_string").to_string());
        let declared = Of::from_ord(field("type").try_to().ok()?);
        let has_hint = |it: PropertyHint| field("hint").try_to::<i32>().ok() == Some(it.ord());
        let is_enum = has_hint(PropertyHint::ENUM);
        let choices = if is_enum { choices_in(&hint, declared == Of::INT) } else { Vec::new() };
        let ty = match declared {
            _ if !choices.is_empty() => {
                let choices = choices.iter().map(|(choice, _)| Name::new(choice)).collect();
                Type::Enum(Arc::new(EnumType { name: Name::new(&name), choices }))
            }
            Of::NIL => Type::Any,
            Of::BOOL => Type::Bool,
            Of::INT => Type::Int,
            Of::FLOAT => Type::Float,
            Of::VECTOR2 | Of::VECTOR2I => Type::Vec2,
            Of::VECTOR3 | Of::VECTOR3I => Type::Vec3,
            Of::STRING | Of::STRING_NAME | Of::NODE_PATH | Of::COLOR => Type::Name,
            // A resource is given as an object, or as the path of a file.
            Of::OBJECT if has_hint(PropertyHint::RESOURCE_TYPE) => Type::Any,
            Of::OBJECT => Type::Object,
            Of::PACKED_STRING_ARRAY => Type::Tags,
            // The hint is the item type's name, or for an exported array the type's number.
            Of::ARRAY if hint == "Dictionary" || hint.starts_with("27:") => Type::Targets,
            Of::ARRAY => Type::List(Arc::new(Type::Any)),
            _ => return None,
        };
        let mut this = Self {
            port: Port::new(&name, ty),
            name: name.as_str().into(),
            declared,
            choices: choices.iter().map(|(it, number)| (addon.values.learn(it), *number)).collect(),
            has_own_object: default.try_to::<Gd<Object>>().is_ok(),
        };
        let default = if this.has_own_object { &Variant::nil() } else { default };
        let default = this.value(addon, default).ok().and_then(|it| this.port.ty.admit(it));
        this.port.default = Some(default.unwrap_or_else(|| this.port.ty.zero()));
        Some(this)
    }

    fn value(&self, addon: &Addon, variant: &Variant) -> Result<Value> {
        let number = variant.try_to::<i64>().ok();
        match self.choices.iter().find(|choice| Some(choice.1) == number) {
            Some(choice) => Ok(Value::Enum(choice.0)),
            None if self.declared == VariantType::COLOR => {
                let text = format!("#{}", variant.try_to::<Color>().unwrap_or_default().to_html());
                Ok(Value::Name(addon.values.learn(&text)))
            }
            None => addon.values.value_for(&self.port.ty, variant),
        }
    }

    pub fn get(&self, addon: &Addon, object: &Gd<Object>) -> Result<Value> {
        self.value(addon, &object.get(&self.name)).map_err(|why| why.about(&self.name))
    }

    pub fn set(&self, addon: &Addon, object: &mut Gd<Object>, value: &Value) {
        let choice = self.choices.iter().find(|choice| Some(choice.0) == value.as_name());
        let variant = match (self.declared, choice) {
            _ if self.has_own_object && *value == Value::Object(core::Object::NONE) => return,
            (VariantType::INT, Some(choice)) => choice.1.to_variant(),
            (VariantType::OBJECT, _) if let Value::Name(path) = value => {
                crate::convert::load::<Resource>(&addon.values.name(*path).to_string()).to_variant()
            }
            _ => {
                let given = addon.values.variant(value);
                match converted(given.clone(), self.declared) {
                    Some(variant) => variant,
                    None if self.declared == VariantType::COLOR => {
                        return report::error(format_args!(
                            "{}: \"{given}\" is no colour",
                            self.name
                        ));
                    }
                    None => given,
                }
            }
        };
        assign(object, &self.name, &variant);
    }
}

/// Reads `Calm:0,Very Angry:1`. Files spell the choices of a GDScript enum as `very_angry`.
fn choices_in(hint: &str, is_numbered: bool) -> Vec<(String, i64)> {
    let mut next = 0;
    let choice = |text: &str| {
        let (name, number) = text.split_once(':').unwrap_or((text, ""));
        let number = number.parse().unwrap_or(next);
        next = number + 1;
        (if is_numbered { name.to_lowercase().replace(' ', "_") } else { name.into() }, number)
    };
    hint.split(',').filter(|text| !text.is_empty()).map(choice).collect()
}
