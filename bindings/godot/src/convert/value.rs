//! Converts between Godot's `Variant` and the core's `Value`. An object's id is its instance id.

use super::targets::{entry, target};
use godot::prelude::*;
use karakuri_core::host::task::Event;
use karakuri_core::host::value::{self as core, Field, Payload, Tag, Type, Value};
use karakuri_core::host::{Error, Name, NameId, Result};
use rustc_hash::FxHashMap;
use std::cell::RefCell;

/// The depth is limited because an array can contain itself.
const MAX_LIST_DEPTH: u32 = 8;

/// A payload that may be left out. godot-rust allows a plain dictionary no default.
#[derive(Debug, Clone, GodotConvert)]
#[godot(transparent)]
pub struct Fields(pub AnyDictionary);

impl Default for Fields {
    fn default() -> Self {
        Self(VarDictionary::new().into_read_only().upcast_any_dictionary())
    }
}

pub fn id_of(object: InstanceId) -> core::Object {
    core::Object(object.to_i64() as u64)
}

/// Returns `None` once the object is freed.
#[inline]
pub fn object_of<T: GodotClass>(id: core::Object) -> Option<Gd<T>> {
    Gd::try_from_instance_id(InstanceId::try_from_i64(id.0 as i64)?).ok()
}

pub fn vector(point: core::Vec3) -> Vector3 {
    Vector3::from_array(point.map(|axis| axis as real))
}

pub fn point(vector: Vector3) -> core::Vec3 {
    vector.to_array().map(f64::from)
}

/// Reads a vector as a point. A `Vector2` has a z of 0.
pub fn point_in(variant: &Variant) -> Option<core::Vec3> {
    let xy = |_| variant.try_to().map(|Vector2 { x, y }| Vector3::new(x, y, 0.0));
    variant.try_to().or_else(xy).map(point).ok()
}

/// Returns a node's global position. A `Node2D` has a z of 0.
pub fn position_of(id: core::Object) -> Option<Vector3> {
    match object_of::<Node>(id).filter(|node| node.is_inside_tree())?.try_cast::<Node3D>() {
        Ok(node) => Some(node.get_global_position()),
        Err(node) => {
            let Vector2 { x, y } = node.try_cast::<Node2D>().ok()?.get_global_position();
            Some(Vector3::new(x, y, 0.0))
        }
    }
}

/// Converts values, and keeps the text of each name, which the core knows only by its id.
#[derive(Default)]
pub struct Values {
    names: RefCell<FxHashMap<NameId, StringName>>,
}

impl Values {
    pub fn learn(&self, text: &str) -> NameId {
        let id = NameId::of(text);
        self.names.borrow_mut().entry(id).or_insert_with(|| text.into());
        id
    }

    /// Converts a name of the core, whose id is already computed.
    #[inline]
    pub fn known(&self, name: &Name) -> StringName {
        self.names.borrow_mut().entry(name.id()).or_insert_with(|| name.as_str().into()).clone()
    }

    pub fn knows(&self, id: NameId) -> bool {
        self.names.borrow().contains_key(&id)
    }

    /// Returns the text of a name, which is empty if the name was never learnt.
    #[inline]
    pub fn name(&self, id: NameId) -> StringName {
        self.names.borrow().get(&id).cloned().unwrap_or_default()
    }

    pub fn tag(&self, text: &str) -> Result<Tag> {
        Tag::parse(text).inspect(|_| _ = self.learn(text))
    }

    pub fn event(&self, tag: &StringName, payload: &AnyDictionary) -> Result<Event> {
        let (tag, payload) = (self.tag(&tag.to_string())?, self.payload(payload)?);
        Ok(Event { payload, ..Event::new(tag) })
    }

    pub fn payload(&self, fields: &AnyDictionary) -> Result<Payload> {
        let field = |(name, value): (Variant, Variant)| {
            let value = self.value(&value).map_err(|why| why.about(&name))?;
            Ok(Field { name: self.learn(&name.to_string()), value })
        };
        fields.iter_shared().map(field).collect()
    }

    /// Null is no object, text is a name, and a `PackedStringArray` is a set of tags.
    #[inline]
    pub fn value(&self, variant: &Variant) -> Result<Value> {
        self.value_within(variant, MAX_LIST_DEPTH)
    }

    /// Like [`Self::value`], but reads an array as tags or target data if `ty` is such a type.
    pub fn value_for(&self, ty: &Type, variant: &Variant) -> Result<Value> {
        match (ty, variant.try_to::<AnyArray>()) {
            (Type::Tags, Ok(texts)) => {
                let tags = texts.iter_shared().map(|text| self.tag(&text.to_string()));
                tags.collect::<Result<_>>().map(Value::Tags)
            }
            (Type::Targets, Ok(all)) => {
                all.iter_shared().map(|it| target(&it)).collect::<Result<_>>().map(Value::Targets)
            }
            _ => self.value(variant),
        }
    }

    fn value_within(&self, variant: &Variant, depth: u32) -> Result<Value> {
        use VariantType as Of;
        Ok(match variant.get_type() {
            Of::BOOL => Value::Bool(variant.to()),
            Of::INT => Value::Int(variant.to()),
            Of::FLOAT => Value::Float(variant.to()),
            Of::VECTOR2 => Value::Vec2(variant.to::<Vector2>().to_array().map(f64::from)),
            Of::VECTOR2I => Value::Vec2(variant.to::<Vector2i>().to_array().map(f64::from)),
            Of::VECTOR3 => Value::Vec3(point(variant.to())),
            Of::VECTOR3I => Value::Vec3(variant.to::<Vector3i>().to_array().map(f64::from)),
            Of::STRING | Of::STRING_NAME | Of::NODE_PATH => {
                Value::Name(self.learn(&variant.to_string()))
            }
            Of::NIL | Of::OBJECT => Value::Object(object_in(variant)),
            Of::PACKED_STRING_ARRAY => {
                let texts: PackedStringArray = variant.to();
                let tags = texts.as_slice().iter().map(|text| self.tag(&text.to_string()));
                Value::Tags(tags.collect::<Result<_>>()?)
            }
            Of::ARRAY if depth == 0 => return Err(Error::argument("its arrays nest too deep")),
            Of::ARRAY => {
                let items: AnyArray = variant.to();
                if items.get(0).is_some_and(|first| first.get_type() == Of::DICTIONARY) {
                    return self.value_for(&Type::Targets, variant);
                }
                let items = items.iter_shared().map(|item| self.value_within(&item, depth - 1));
                Value::List(items.collect::<Result<_>>()?)
            }
            other => {
                return Err(Error::argument(format!(
                    "a {} cannot be a value; use a bool, number, vector, text, object or array",
                    godot::global::type_string(other.ord().into())
                )));
            }
        })
    }

    /// Converts a value for a script. A freed object becomes null.
    pub fn variant(&self, value: &Value) -> Variant {
        match value {
            Value::Bool(value) => value.to_variant(),
            Value::Int(value) => value.to_variant(),
            Value::Float(value) => value.to_variant(),
            Value::Vec2([x, y]) => Vector2::new(*x as real, *y as real).to_variant(),
            Value::Vec3(value) => vector(*value).to_variant(),
            Value::Name(id) | Value::Enum(id) => self.name(*id).to_variant(),
            Value::Object(id) => object_variant(*id),
            Value::Tags(tags) => {
                let texts = tags.iter().map(|tag| GString::from(&self.name(tag.id())));
                texts.collect::<PackedStringArray>().to_variant()
            }
            Value::Targets(all) => all.iter().map(entry).collect::<Array<_>>().to_variant(),
            Value::List(all) => {
                all.iter().map(|item| self.variant(item)).collect::<VarArray>().to_variant()
            }
        }
    }
}

pub(super) fn object_in(variant: &Variant) -> core::Object {
    variant.try_to::<Gd<Object>>().map_or(core::Object::NONE, |it| id_of(it.instance_id()))
}

pub(super) fn object_variant(id: core::Object) -> Variant {
    object_of::<Object>(id).map_or_else(Variant::nil, |object| object.to_variant())
}
