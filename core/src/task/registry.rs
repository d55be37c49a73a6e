//! The node types that a host has registered, each checked once.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{NodeKind, NodeType, Port, PortMode};
use crate::base::error::{Error, Result};
use crate::base::name::Name;
use crate::value::Type;

pub const MAX_DATA_BYTES: usize = 1 << 16;
const MAX_PORTS: usize = 255;

#[derive(Debug, Clone, Default)]
pub struct Registry {
    types: BTreeMap<String, Arc<NodeType>>,
}

impl Registry {
    pub fn add(&mut self, mut node: NodeType) -> Result<Arc<NodeType>> {
        let subject = format!("{node:?}");
        if self.find(node.name.as_str()).is_some() {
            return Err(Error::argument("a node type has this name already").about(subject));
        }
        check(&mut node).map_err(|error| error.about(subject))?;
        let node = Arc::new(node);
        self.types.insert(node.name.to_string(), node.clone());
        Ok(node)
    }

    pub fn remove(&mut self, name: &str) {
        self.types.remove(name);
    }

    pub fn find(&self, name: &str) -> Option<&Arc<NodeType>> {
        self.types.get(name)
    }

    /// Returns the node types in the order of their names.
    pub fn iter(&self) -> impl Iterator<Item = &Arc<NodeType>> {
        self.types.values()
    }
}

/// Refuses a name that an expression could not spell.
pub fn check_identifier(name: &str) -> Result<()> {
    let is_letter = |c: char| c == '_' || c.is_ascii_alphanumeric() || !c.is_ascii();
    if name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(is_letter) {
        return Ok(());
    }
    let advice = "use letters, digits and _, and do not begin with a digit";
    Err(Error::argument(format!("{name:?} cannot be a name; {advice}")))
}

fn check(node: &mut NodeType) -> Result<()> {
    check_identifier(node.name.as_str())?;
    let refuse = |message: &str| Err(Error::argument(message));
    if node.data_size > MAX_DATA_BYTES {
        return refuse(&format!("its data may be at most {MAX_DATA_BYTES} bytes"));
    }
    if node.inputs.len().max(node.outputs.len()) > MAX_PORTS {
        return refuse(&format!("it may have at most {MAX_PORTS} inputs and as many outputs"));
    }
    let is_plain = |port: &Port| port.mode == PortMode::Value;
    if !node.outputs.iter().all(is_plain) {
        return refuse("only an input can be a reference or a delegate");
    }
    if node.kind.is_called()
        && !(node.outputs.is_empty()
            && node.delegates.is_empty()
            && node.inputs.iter().all(is_plain))
    {
        return refuse("only tasks and evaluators have outputs, references and delegates");
    }
    if node.kind == NodeKind::Function && node.data_size > 0 {
        return refuse("a function is pure, so it has no data");
    }
    check_names("input", node.inputs.iter().map(|port| &port.name))?;
    check_names("external", node.externals.iter().map(|need| &need.name))?;
    // Outputs and delegates share a namespace, because files write both as `node.name`.
    let published = node.outputs.iter().map(|port| &port.name).chain(&node.delegates);
    check_names("output or delegate", published)?;
    node.inputs.iter_mut().chain(&mut node.outputs).try_for_each(check_port)
}

fn check_names<'a>(what: &str, names: impl Iterator<Item = &'a Name>) -> Result<()> {
    let mut seen = BTreeSet::new();
    for name in names {
        check_identifier(name.as_str())?;
        if !seen.insert(name.id()) {
            return Err(Error::argument(format!("the {what} \"{name}\" is declared twice")));
        }
    }
    Ok(())
}

fn check_port(port: &mut Port) -> Result<()> {
    let Port { name, ty, mode, default } = port;
    if *mode == PortMode::Delegate && *ty != Type::Name {
        return Err(Error::argument(format!("\"{name}\" names a delegate, so its type is name")));
    }
    if let Some(given) = default.take() {
        super::refuse_nan(name, &given)?;
        let found = given.type_name();
        let refusal = || format!("\"{name}\" has the type {ty}, but its default is this {found}");
        *default = Some(ty.admit(given).ok_or_else(|| Error::argument(refusal()))?);
    }
    Ok(())
}
