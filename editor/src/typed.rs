//! Converts between a value and what a user types for it in a form.

use crate::document::{Node, parse_value};
use crate::expression::{Mention, mentions};
use crate::fields::Kind;
use crate::value::{Language, Value};
use crate::{Error, File, Result};
use karakuri_core::host::task::Port;
use karakuri_core::host::value::{Type, Value as CoreValue};

fn plain(text: &str) -> Option<Value> {
    let is_finite = |value: &Value| !matches!(value, Value::Float(number) if !number.is_finite());
    let float = || text.parse().ok().map(Value::Float);
    parse_value(text, Language::Toml).or_else(float).filter(is_finite)
}

fn texts(text: &str) -> Vec<Value> {
    match plain(text) {
        Some(Value::List(items)) => items,
        _ => text.split(',').map(str::trim).filter(|it| !it.is_empty()).map(Value::from).collect(),
    }
}

pub fn fits(ty: &Type, value: &Value) -> bool {
    match (ty, value) {
        (Type::Any, _) => !matches!(value, Value::Table(_)),
        (Type::Bool, Value::Bool(_)) | (Type::Int | Type::Object, Value::Int(_)) => true,
        (Type::Name | Type::Enum(_) | Type::Tags, Value::Text(_)) => true,
        (Type::Float, _) => value.is_number(),
        (Type::Vec2 | Type::Vec3, Value::List(items)) => {
            items.len() == if *ty == Type::Vec2 { 2 } else { 3 }
                && items.iter().all(Value::is_number)
        }
        (Type::Tags, Value::List(items)) => items.iter().all(|it| fits(&Type::Name, it)),
        (Type::Targets, Value::List(items)) => items.is_empty(),
        (Type::List(of), Value::List(items)) => items.iter().all(|it| fits(of, it)),
        _ => false,
    }
}

/// A list needs no brackets, and a text needs no quotes.
fn literal(ty: &Type, text: &str) -> Option<Value> {
    let written = || plain(text).filter(|it| fits(ty, it));
    let listed = || plain(&format!("[{text}]")).filter(|it| fits(ty, it) && !text.is_empty());
    match ty {
        Type::Name | Type::Enum(_) => written().or_else(|| Some(text.into())),
        Type::Tags => Some(Value::List(texts(text))),
        Type::Any => written().or_else(listed).or_else(|| Some(text.into())),
        _ => written().or_else(listed),
    }
}

/// The type that a declaration without one gets from its value.
pub fn own_type(value: &Value) -> Type {
    let types =
        [Type::Bool, Type::Int, Type::Float, Type::Name, Type::Vec2, Type::Vec3, Type::Tags];
    types.into_iter().find(|ty| fits(ty, value)).unwrap_or(Type::Any)
}

/// What a new use of a node gives to an input that it needs.
pub fn zero(ty: &Type) -> Value {
    match ty {
        Type::Bool => Value::Bool(false),
        Type::Int | Type::Float | Type::Object | Type::Any => Value::Int(0),
        Type::Vec2 => Value::List(vec![Value::Int(0); 2]),
        Type::Vec3 => Value::List(vec![Value::Int(0); 3]),
        Type::Name => "".into(),
        Type::Enum(of) => of.choices[0].as_str().into(),
        Type::Tags | Type::Targets | Type::List(_) => Value::List(Vec::new()),
    }
}

/// The default of an input, as a form shows it.
pub fn default_of(port: &Port, texts: &[karakuri_core::host::Name]) -> String {
    let numbers = |all: &[f64]| all.iter().map(f64::to_string).collect::<Vec<_>>().join(", ");
    match &port.default {
        Some(CoreValue::Bool(value)) => value.to_string(),
        Some(CoreValue::Int(value)) => value.to_string(),
        Some(CoreValue::Float(value)) => value.to_string(),
        Some(CoreValue::Vec2(value)) => numbers(value),
        Some(CoreValue::Vec3(value)) => numbers(value),
        Some(CoreValue::Name(id) | CoreValue::Enum(id)) => {
            let choices = if let Type::Enum(of) = &port.ty { &of.choices[..] } else { &[] };
            let name = choices.iter().chain(texts).find(|name| name.id() == *id);
            name.map(|name| name.as_str().into()).unwrap_or_default()
        }
        _ => String::new(),
    }
}

impl File<'_> {
    /// Reads what a user typed. An input that is no literal of its type is taken as an expression.
    pub(crate) fn read_typed(&self, kind: &Kind, text: &str, is_bound: bool) -> Result<Value> {
        let text = text.trim();
        let bound = || Value::table([("bind", text.into())]);
        let value = match kind {
            Kind::Bool => literal(&Type::Bool, text),
            Kind::Number => literal(&Type::Float, text),
            Kind::Texts => match &texts(text)[..] {
                [only] => Some(only.clone()),
                all => Some(Value::List(all.to_vec())),
            },
            Kind::Expression => {
                let constant = plain(text).filter(|it| it.is_number() || fits(&Type::Bool, it));
                constant.or_else(|| Some(text.into()))
            }
            Kind::Input(_) if is_bound || self.reads_data(text) => Some(bound()),
            Kind::Input(ty) => literal(ty, text).or_else(|| Some(bound())),
            Kind::Literal(ty) => literal(ty, text),
            Kind::Declaration => literal(&Type::Any, text),
            Kind::Table(_) | Kind::List(_) => plain(text),
            _ => Some(text.into()),
        };
        value.ok_or_else(|| {
            let wanted = match kind {
                Kind::Bool => "true or false".into(),
                Kind::Number => "a number".into(),
                Kind::Literal(ty) => format!("a value of the type {ty}"),
                _ => "a value".into(),
            };
            Error::Refused(format!("{text:?} is not {wanted}."))
        })
    }

    /// Whether the text begins like `vars.x`, and so is plainly meant as an expression.
    fn reads_data(&self, text: &str) -> bool {
        let is_scope = |owner: &str| self.scopes().any(|it| it == owner) && text.starts_with(owner);
        matches!(mentions(text).first(), Some(Mention::Member { owner, .. }) if is_scope(owner))
    }

    /// Returns the shortest text that reads back as the value, and whether the value is bound.
    pub(crate) fn show_typed(&self, kind: &Kind, node: &Node) -> (String, bool) {
        if let Some(inner) = node.get("bind").or(node.get("ref")) {
            return (self.show_typed(&Kind::Expression, inner).0, node.get("bind").is_some());
        }
        let bare = |node: &Node| {
            node.str().map_or_else(|| Language::Toml.value(&node.value()), String::from)
        };
        let value = node.value();
        let short = match &value {
            Value::List(_) => node.items().iter().map(bare).collect::<Vec<_>>().join(", "),
            _ => bare(node),
        };
        let is_plain =
            !matches!(kind, Kind::Input(_) | Kind::Literal(_) | Kind::Declaration | Kind::Texts);
        let reads_back = || self.read_typed(kind, &short, false).as_ref() == Ok(&value);
        let is_short = is_plain || (reads_back() && !short.is_empty());
        (if is_short { short } else { Language::Toml.value(&value) }, false)
    }
}
