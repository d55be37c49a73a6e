//! Converts the core's values to declared types. The engine would drop a wrong type in silence.

use super::declared::Declared;
use super::numbers::from_numbers;
use super::value::{Values, object_variant, unboxed};
use super::{load, object_of};
use godot::classes::{ClassDb, ResourceLoader};
use godot::global::type_convert;
use godot::prelude::*;
use karakuri_core::host::value::{self as core, Value};
use karakuri_core::host::{Error, Result};

/// Each packed array, with the type of its items.
pub const PACKED: [(VariantType, VariantType); 10] = {
    use VariantType as Of;
    [
        (Of::PACKED_BYTE_ARRAY, Of::INT),
        (Of::PACKED_INT32_ARRAY, Of::INT),
        (Of::PACKED_INT64_ARRAY, Of::INT),
        (Of::PACKED_FLOAT32_ARRAY, Of::FLOAT),
        (Of::PACKED_FLOAT64_ARRAY, Of::FLOAT),
        (Of::PACKED_STRING_ARRAY, Of::STRING),
        (Of::PACKED_VECTOR2_ARRAY, Of::VECTOR2),
        (Of::PACKED_VECTOR3_ARRAY, Of::VECTOR3),
        (Of::PACKED_COLOR_ARRAY, Of::COLOR),
        (Of::PACKED_VECTOR4_ARRAY, Of::VECTOR4),
    ]
};

impl Values {
    /// Converts a value for a variable, a property or a parameter of the type `to`.
    pub fn variant_as(&self, value: &Value, to: &Declared) -> Result<Variant> {
        use VariantType as Of;
        let wrong = || {
            let given = self.variant(value);
            Error::argument(format!("it takes {to}, and not {given}"))
        };
        let value = match unboxed(value) {
            _ if to.ty == Of::NIL => return Ok(self.variant(value)),
            Some((ty, content)) if ty == to.ty || is_list(ty) => content,
            Some((Of::STRING | Of::NODE_PATH | Of::VECTOR2I | Of::VECTOR3I, content)) => content,
            Some(_) => return Err(wrong()),
            None => value,
        };
        match (to.ty, value) {
            (Of::BOOL, Value::Bool(_)) | (Of::INT, Value::Int(_)) => Ok(self.variant(value)),
            (Of::INT, Value::Float(number)) if number.fract() == 0.0 => {
                Ok((*number as i64).to_variant())
            }
            (Of::FLOAT, _) => value.as_float().map(|it| it.to_variant()).ok_or_else(wrong),
            (Of::OBJECT, Value::Object(id)) => match object_of::<Object>(*id) {
                Some(object) if !to.accepts(&object) => Err(wrong()),
                object => Ok(object.to_variant()),
            },
            (_, Value::Name(id) | Value::Enum(id)) => {
                from_text(self.name(*id), to)?.ok_or_else(wrong)
            }
            (Of::ARRAY, Value::Targets(_)) => {
                let all = self.variant(value).to::<AnyArray>().iter_shared().collect::<VarArray>();
                let fits = to.parts.iter().all(|it| matches!(it.ty, Of::DICTIONARY | Of::NIL));
                fits.then(|| to.typed(all.to_variant())).ok_or_else(wrong)
            }
            _ => self.assemble(&items_of(value).ok_or_else(wrong)?, to)?.ok_or_else(wrong),
        }
    }

    /// Makes a container, or another value that consists of several parts.
    fn assemble(&self, items: &[Value], to: &Declared) -> Result<Option<Variant>> {
        use VariantType as Of;
        let any = Declared::ANY;
        let part = |at| to.parts.get(at).unwrap_or(&any);
        let array = |of: &Declared| {
            let item = |(at, it)| self.variant_as(it, of).map_err(|why| why.about(item_at(at)));
            items.iter().enumerate().map(item).collect::<Result<VarArray>>()
        };
        Ok(match (to.ty, items) {
            (Of::ARRAY, _) => Some(to.typed(array(part(0))?.to_variant())),
            (Of::DICTIONARY, _) => {
                let mut table = VarDictionary::new();
                for pair in items {
                    let pair = items_of(pair);
                    let Some([key, value]) = pair.as_deref() else { return Ok(None) };
                    let key = self.variant_as(key, part(0))?;
                    let value = self.variant_as(value, part(1)).map_err(|why| why.about(&key))?;
                    table.set(&key, &value);
                }
                Some(to.typed(table.to_variant()))
            }
            (ty, _) if let Some(&(_, of)) = PACKED.iter().find(|it| it.0 == ty) => {
                Some(type_convert(&array(&Declared::plain(of))?.to_variant(), ty.ord().into()))
            }
            (Of::SIGNAL, [Value::Object(id), Value::Name(name)]) => {
                let signal = |it| Signal::from_object_signal(&it, &self.name(*name));
                Some(object_of::<Object>(*id).map_or_else(Signal::invalid, signal).to_variant())
            }
            (Of::CALLABLE, [Value::Object(id), Value::Name(name), bound @ ..]) => {
                let bound: Vec<_> = bound.iter().map(|it| self.variant(it)).collect();
                Some(method_of(&object_variant(*id), &self.name(*name), &bound))
            }
            (ty, _) => {
                let numbers: Option<Vec<_>> = items.iter().map(Value::as_float).collect();
                numbers.and_then(|numbers| from_numbers(ty, &numbers))
            }
        })
    }
}

/// Returns a callable with bound arguments, or the empty callable if `object` is null.
pub(super) fn method_of(object: &Variant, method: &StringName, bound: &[Variant]) -> Variant {
    let callable = object.try_to::<Gd<Object>>().map(|it| it.callable(method));
    let callable = callable.map(|it| if bound.is_empty() { it } else { it.bind(bound) });
    callable.unwrap_or_else(|_| Callable::invalid()).to_variant()
}

pub(super) fn item_at(index: usize) -> String {
    format!("item {index}")
}

pub fn is_list(ty: VariantType) -> bool {
    ty == VariantType::ARRAY || PACKED.iter().any(|packed| packed.0 == ty)
}

/// A file's list of two or three numbers is read as a vector, and its list of texts as tags.
fn items_of(value: &Value) -> Option<Vec<Value>> {
    Some(match value {
        Value::List(items) => items.to_vec(),
        Value::Vec2(numbers) => numbers.map(Value::Float).into(),
        Value::Vec3(numbers) => numbers.map(Value::Float).into(),
        Value::Tags(tags) => tags.iter().map(|tag| Value::Name(tag.id())).collect(),
        _ => return None,
    })
}

/// Returns `None` if no text stands for a value of the type `to`.
fn from_text(name: StringName, to: &Declared) -> Result<Option<Variant>> {
    let refuse = |why: &str| Error::argument(format!("\"{name}\" is {why}"));
    let is_node = || ClassDb::singleton().is_parent_class(&to.class, "Node");
    Ok(Some(match to.ty {
        VariantType::STRING_NAME => name.to_variant(),
        VariantType::STRING => GString::from(&name).to_variant(),
        VariantType::NODE_PATH => NodePath::from(&name).to_variant(),
        VariantType::PACKED_STRING_ARRAY => PackedStringArray::from([(&name).into()]).to_variant(),
        VariantType::COLOR => Color::from_string(&GString::from(&name))
            .ok_or_else(|| refuse("no colour"))?
            .to_variant(),
        VariantType::INT if !to.choices.is_empty() => {
            let name = name.to_string();
            let found = to.choices.iter().find(|it| it.0.eq_ignore_ascii_case(&name));
            let all = || to.choices.iter().map(|it| it.0.as_str()).collect::<Vec<_>>().join(", ");
            found.ok_or_else(|| refuse(&format!("none of {}", all())))?.1.to_variant()
        }
        VariantType::OBJECT if name.is_empty() => object_variant(core::Object::NONE),
        VariantType::OBJECT if !is_node() => {
            let path = name.to_string();
            let found = ResourceLoader::singleton().exists(&path).then(|| load::<Resource>(&path));
            let found = found.flatten().ok_or_else(|| refuse("not the path of a resource"))?;
            match to.accepts(&found.clone().upcast()) {
                true => found.to_variant(),
                false => return Err(refuse(&format!("a {}, and no {to}", found.get_class()))),
            }
        }
        _ => return Ok(None),
    }))
}
