//! Reading and writing an object's properties, where the engine would fail in silence.

use godot::builtin::VariantOperator;
use godot::prelude::*;

/// Returns `None` if the object has no such property.
pub fn property_of(object: &Gd<Object>, name: &StringName) -> Option<Variant> {
    let has = || name.to_variant().evaluate(&object.to_variant(), VariantOperator::IN);
    Some(object.get(name)).filter(|it| !it.is_nil() || has().is_some_and(|it| it.booleanize()))
}

/// Sets a property. A typed array refuses an array of another type, so the items are copied.
pub fn assign(object: &mut Gd<Object>, name: &StringName, value: &Variant) {
    let is_array = |it: &Variant| it.get_type() == VariantType::ARRAY;
    match is_array(value).then(|| object.get(name)).filter(is_array) {
        Some(old) => {
            let new = old.call("duplicate", &[]);
            new.call("assign", std::slice::from_ref(value));
            object.set(name, &new);
        }
        None => object.set(name, value),
    }
}

/// Converts a value for a property. The engine would silently drop a value of another type.
pub fn converted(new: Variant, to: VariantType) -> Option<Variant> {
    use VariantType as Of;
    match (new.get_type(), to) {
        (from, _) if from == to => Some(new),
        (_, Of::NIL) | (Of::NIL, Of::OBJECT) => Some(new),
        (Of::STRING_NAME, Of::COLOR) => Some(Color::from_string(&new.stringify())?.to_variant()),
        (Of::STRING_NAME, Of::NODE_PATH) => Some(NodePath::from(&new.stringify()).to_variant()),
        (Of::INT, Of::FLOAT)
        | (Of::STRING_NAME, Of::STRING)
        | (Of::VECTOR2, Of::VECTOR2I)
        | (Of::VECTOR3, Of::VECTOR3I) => Some(godot::global::type_convert(&new, to.ord().into())),
        _ => None,
    }
}

/// Copies a value deeply, since arrays and dictionaries are otherwise shared.
pub fn copy_of(value: &Variant) -> Variant {
    match value.get_type() {
        VariantType::ARRAY | VariantType::DICTIONARY => {
            value.call("duplicate", &[true.to_variant()])
        }
        other if other.ord() > VariantType::ARRAY.ord() => value.call("duplicate", &[]),
        _ => value.clone(),
    }
}
