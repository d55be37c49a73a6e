//! The type that a script or the engine declares for a variable, a property or a parameter.

use godot::classes::{ClassDb, Expression, ProjectSettings, Script};
use godot::meta::inspect::ElementType;
use godot::prelude::*;
use godot::register::info::PropertyHint;
use std::fmt;

#[derive(Clone)]
pub struct Declared {
    /// `NIL` stands for any type.
    pub ty: VariantType,
    /// The class of an object, or the name of an enum. Empty for any object.
    pub class: String,
    /// The choices of an enum as files spell them, each with its number.
    pub choices: Vec<(String, i64)>,
    /// The type of a typed array's items, or the types of a typed dictionary's keys and values.
    pub parts: Vec<Self>,
}

impl Declared {
    pub const ANY: Self = Self::plain(VariantType::NIL);

    pub const fn plain(ty: VariantType) -> Self {
        Self { ty, class: String::new(), choices: Vec::new(), parts: Vec::new() }
    }

    /// Reads an entry of a property list, or of a method's parameters.
    pub fn of(info: &VarDictionary) -> Self {
        let number = |key: &str| info.get_or_nil(key).try_to().unwrap_or_default();
        let text = |key: &str| info.get(key).map(|it| it.to_string()).unwrap_or_default();
        let (ty, hint) = (VariantType::from_ord(number("type")), number("hint"));
        Self { class: text("class_name"), ..Self::hinted(ty, hint, &text("hint_string")) }
    }

    fn hinted(ty: VariantType, hint: i32, text: &str) -> Self {
        let mut this = Self::plain(ty);
        match ty {
            VariantType::OBJECT => this.class = text.into(),
            VariantType::ARRAY if !text.is_empty() => this.parts = vec![Self::part(text)],
            VariantType::DICTIONARY if let Some((key, value)) = text.split_once(';') => {
                this.parts = vec![Self::part(key), Self::part(value)];
            }
            _ if hint == PropertyHint::ENUM.ord() => {
                this.choices = choices_in(text, ty == VariantType::INT);
            }
            _ => {}
        }
        this
    }

    /// Reads the type of a container's part: a name, or for an exported variable `TYPE/HINT:TEXT`.
    fn part(text: &str) -> Self {
        let (numbers, rest) = text.split_once(':').unwrap_or((text, ""));
        let (ty, hint) = numbers.split_once('/').unwrap_or((numbers, ""));
        if let Ok(ty) = ty.parse() {
            return Self::hinted(VariantType::from_ord(ty), hint.parse().unwrap_or(0), rest);
        }
        let mut all = (0..VariantType::MAX.ord()).map(VariantType::from_ord);
        match all.find(|&ty| type_name(ty) == text) {
            Some(ty) => Self::plain(ty),
            None if text == "Variant" => Self::ANY,
            None if ClassDb::singleton().class_exists(text) || global_script(text).is_some() => {
                Self { class: text.into(), ..Self::plain(VariantType::OBJECT) }
            }
            // Any other name is an enum's.
            None => Self { class: text.into(), ..Self::plain(VariantType::INT) },
        }
    }

    /// Finds the choices of an enum that is not exported, among the constants of its script.
    pub fn with_choices_of(mut self, script: Option<&Gd<Script>>) -> Self {
        self.parts = self.parts.into_iter().map(|part| part.with_choices_of(script)).collect();
        if self.ty == VariantType::INT
            && self.choices.is_empty()
            && let Some((owner, name)) = self.class.rsplit_once('.')
        {
            let name = StringName::from(name).to_variant();
            let table = lineage(global_script(owner).or(script.cloned()))
                .find_map(|it| it.clone().get_script_constant_map().get(&name))
                .and_then(|it| it.try_to::<AnyDictionary>().ok());
            let choice = |(name, number): (Variant, Variant)| {
                Some((name.to_string().to_lowercase(), number.try_to().ok()?))
            };
            self.choices =
                table.iter().flat_map(|it| it.iter_shared()).filter_map(choice).collect();
        }
        self
    }

    /// Takes the types of a container's parts from a sample, where a custom export hides them.
    pub fn with_parts_of(mut self, sample: &Variant) -> Self {
        let part = |of: &ElementType| match of {
            ElementType::Untyped => Self::ANY,
            ElementType::Builtin(ty) => Self::plain(*ty),
            ElementType::Class(class) => {
                Self { class: class.to_string(), ..Self::plain(VariantType::OBJECT) }
            }
            _ => Self::plain(VariantType::OBJECT),
        };
        let types = part_types(sample);
        if self.parts.is_empty() && types.iter().any(ElementType::is_typed) {
            self.parts = types.iter().map(part).collect();
        }
        self
    }

    pub fn accepts(&self, object: &Gd<Object>) -> bool {
        let mut classes = self.class.split(',');
        self.class.is_empty() || classes.any(|class| is_instance_of(object, class))
    }

    /// Converts an untyped array or dictionary to this type. The parts must have their types.
    pub fn typed(&self, untyped: Variant) -> Variant {
        let arguments = self.parts.iter().flat_map(|part| {
            let class = if part.ty == VariantType::OBJECT { part.class.as_str() } else { "" };
            let script = global_script(class);
            let native = match &script {
                Some(script) => script.get_instance_base_type(),
                None if part.ty == VariantType::OBJECT && class.is_empty() => "Object".into(),
                None => class.into(),
            };
            [part.ty.ord().to_variant(), native.to_variant(), script.to_variant()]
        });
        typed(untyped, arguments.collect())
    }
}

impl fmt::Display for Declared {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts: Vec<_> = self.parts.iter().map(Self::to_string).collect();
        match self.ty {
            VariantType::NIL => out.write_str("Variant"),
            VariantType::OBJECT if !self.class.is_empty() => out.write_str(&self.class),
            ty if parts.is_empty() => out.write_str(&type_name(ty)),
            ty => write!(out, "{}[{}]", type_name(ty), parts.join(", ")),
        }
    }
}

/// Makes a typed copy of an array or a dictionary. `types` holds the arguments of the constructor:
/// a type, a class and a script for each part.
pub fn typed(untyped: Variant, types: Vec<Variant>) -> Variant {
    if types.is_empty() {
        return untyped;
    }
    // An extension for Godot 4.3 can reach these constructors only through an expression.
    let names: Vec<_> = (0..=types.len()).map(|at| format!("a{at}")).collect();
    let text = format!("{}({})", type_name(untyped.get_type()), names.join(", "));
    let mut expression = Expression::new_gd();
    let names: PackedStringArray = names.iter().map(GString::from).collect();
    expression.parse_ex(&text).input_names(&names).done();
    expression.execute_ex().inputs(&[untyped].into_iter().chain(types).collect::<VarArray>()).done()
}

/// Returns the type of an array's items, or the types of a dictionary's keys and values.
pub fn part_types(container: &Variant) -> Vec<ElementType> {
    match container.get_type() {
        VariantType::ARRAY => vec![container.to::<AnyArray>().element_type()],
        VariantType::DICTIONARY => {
            let table: AnyDictionary = container.to();
            vec![table.key_element_type(), table.value_element_type()]
        }
        _ => Vec::new(),
    }
}

pub fn type_name(ty: VariantType) -> String {
    godot::global::type_string(ty.ord().into()).to_string()
}

pub fn script_of<T: Inherits<Object>>(object: &Gd<T>) -> Option<Gd<Script>> {
    object.upcast_ref().get("script").try_to().ok()
}

/// Returns a script and the scripts that it extends.
pub fn lineage(script: Option<Gd<Script>>) -> impl Iterator<Item = Gd<Script>> {
    std::iter::successors(script, |it| it.get_base_script())
}

/// `class` is one of the engine's classes, or a `class_name`.
pub fn is_instance_of(object: &Gd<Object>, class: &str) -> bool {
    object.is_class(class) || lineage(script_of(object)).any(|it| it.get_global_name() == class)
}

/// Finds the entry of this name in a list of methods or properties.
pub fn entry_named(list: Array<VarDictionary>, name: &str) -> Option<VarDictionary> {
    list.iter_shared().find(|it| it.get_or_nil("name").to_string() == name)
}

fn global_script(class: &str) -> Option<Gd<Script>> {
    if class.is_empty() || ClassDb::singleton().class_exists(class) {
        return None;
    }
    let all = ProjectSettings::singleton().get_global_class_list();
    let found = all.iter_shared().find(|it| it.get_or_nil("class").to_string() == class)?;
    super::load(&found.get_or_nil("path").to_string())
}

/// Reads `Calm:0,Very Angry:1`. Files spell the choices of a GDScript enum as `very_angry`.
fn choices_in(hint: &str, is_numbered: bool) -> Vec<(String, i64)> {
    let (mut choices, mut next) = (Vec::<(String, i64)>::new(), 0_i64);
    for text in hint.split(',') {
        let (name, number) = text.split_once(':').unwrap_or((text, ""));
        let number = number.parse().unwrap_or(next);
        next = number.saturating_add(1);
        let name = if is_numbered { name.to_lowercase().replace(' ', "_") } else { name.into() };
        if !name.is_empty() && choices.iter().all(|known| known.0 != name) {
            choices.push((name, number));
        }
    }
    choices
}
