//! Writes a schema as TOML, so that tools can check and run trees without the game.

use toml_edit::{Array, ArrayOfTables, DocumentMut, InlineTable, Table, value};

use super::Schema;
use super::read::{ANY_PROPERTY, FORMAT, switches};
use crate::base::name::{Name, NameId};
use crate::task::{ExternalNeed, NodeKind, NodeType, Port, PortMode, TaskFlags};
use crate::value::{Type, Value};

impl Schema {
    /// Returns everything that the host has declared. Built-in nodes are left out.
    pub fn to_toml(&self) -> String {
        let mut file = DocumentMut::new();
        file["format"] = value(i64::from(FORMAT));
        let lists = [
            ("forbid", &self.forbidden),
            ("abilities", &self.abilities),
            ("targeters", &self.targeters),
        ];
        for (key, names) in lists.into_iter().filter(|it| !it.1.is_empty()) {
            file[key] = value(Array::from_iter(names));
        }
        let enums = self.enums.iter().map(|of| (of.name.as_str(), names(&of.choices)));
        let contexts = self.contexts.iter().map(|context| {
            let declared = context.properties.iter().map(|it| (it.name.as_str(), &it.ty));
            let all = declared.chain(context.is_open.then_some((ANY_PROPERTY, &Type::Any)));
            (context.name.as_str(), Table::from_iter(all.map(|(key, ty)| (key, ty.to_string()))))
        });
        let events = self.events.iter().map(|(tag, fields)| {
            (tag, Table::from_iter(fields.iter().map(|it| (it.name.as_str(), it.ty.to_string()))))
        });
        for (key, mut table) in [
            ("enums", enums.collect::<Table>()),
            ("context", contexts.collect()),
            ("event", events.collect()),
        ] {
            table.set_implicit(true);
            file[key] = table.into();
        }
        file["node"] =
            ArrayOfTables::from_iter(self.nodes.iter().map(|it| node_table(self, it))).into();
        file.to_string()
    }
}

/// Keys that have their default values are left out.
fn node_table(schema: &Schema, node: &NodeType) -> Table {
    let mut table = Table::from_iter([("name", node.name.as_str()), ("kind", node.kind.as_str())]);
    let mut write = |is_wanted: bool, key: &str, item| {
        if is_wanted {
            table[key] = item;
        }
    };
    write(!node.about.is_empty(), "about", value(&node.about));
    write(node.kind == NodeKind::Function, "result", value(node.result.to_string()));
    write(node.data_size > 0, "data_size", value(node.data_size as i64));
    write(node.caches, "caches", value(true));
    let (mut flags, mut usual) = (node.flags, TaskFlags::default());
    for ((key, set), (_, usual)) in switches(&mut flags).into_iter().zip(switches(&mut usual)) {
        write(set != usual, key, value(*set));
    }
    if let Some(priority) = node.flags.triggers_transitions {
        write(true, "transition_priority", value(priority.as_str()));
    }
    write(!node.delegates.is_empty(), "delegates", value(names(&node.delegates)));
    let externals: Array = node.externals.iter().map(external_table).collect();
    write(!externals.is_empty(), "externals", value(externals));
    for (key, ports) in [("inputs", &node.inputs), ("outputs", &node.outputs)] {
        let mut rows: Array = ports.iter().map(|port| port_table(schema, node, port)).collect();
        rows.iter_mut().for_each(|row| row.decor_mut().set_prefix("\n    "));
        rows.set_trailing_comma(true);
        rows.set_trailing("\n");
        write(!rows.is_empty(), key, value(rows));
    }
    table
}

fn external_table(need: &ExternalNeed) -> InlineTable {
    let mut table = InlineTable::from_iter([("name", need.name.as_str())]);
    table.insert("required", need.required.into());
    table
}

fn port_table(schema: &Schema, node: &NodeType, port: &Port) -> InlineTable {
    let ty = match port.mode {
        PortMode::Value => port.ty.to_string(),
        PortMode::Reference => format!("ref<{}>", port.ty),
        PortMode::Delegate => "delegate".into(),
    };
    let mut table = InlineTable::from_iter([("name", port.name.as_str()), ("type", &ty)]);
    let item = if let Type::List(item) = &port.ty { item } else { &port.ty };
    if let Type::Enum(of) = item
        && !schema.enums.contains(of)
    {
        table.insert("choices", names(&of.choices).into());
    }
    table.extend(port.default.iter().map(|default| ("default", literal(node, &port.ty, default))));
    table
}

fn literal(node: &NodeType, ty: &Type, value: &Value) -> toml_edit::Value {
    let choices = if let Type::Enum(of) = ty { &of.choices[..] } else { &[] };
    let text =
        |id: NameId| choices.iter().chain(&node.texts).find(|it| it.id() == id).map(Name::as_str);
    // A file can hold only finite numbers.
    let finite = |x: &f64| if x.is_nan() { 0.0 } else { x.clamp(f64::MIN, f64::MAX) };
    match value {
        Value::Bool(value) => (*value).into(),
        Value::Int(value) => (*value).into(),
        Value::Float(value) => finite(value).into(),
        Value::Vec2(value) => value.iter().map(finite).collect(),
        Value::Vec3(value) => value.iter().map(finite).collect(),
        Value::Name(id) | Value::Enum(id) => text(*id).unwrap_or_default().into(),
        Value::Object(object) => i64::try_from(object.0).unwrap_or(i64::MAX).into(),
        Value::Tags(tags) => tags.iter().filter_map(|tag| text(tag.id())).collect(),
        Value::Targets(_) => Array::new().into(),
        Value::List(items) => {
            let of = if let Type::List(of) = ty { of } else { &Type::Any };
            items.iter().map(|item| literal(node, of, item)).collect()
        }
    }
}

fn names(names: &[Name]) -> Array {
    names.iter().map(Name::as_str).collect()
}
