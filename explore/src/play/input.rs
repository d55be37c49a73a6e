//! What can be done to a tree between frames. Each input is checked before the run begins.

use super::script::Instruction;
use super::values::{texts, typed};
use anyhow::{Context, Result, bail, ensure};
use karakuri_core::host::NameId;
use karakuri_core::host::task::{Event, NodeKind, NodeType, Status};
use karakuri_core::host::text::{Faults, quoted};
use karakuri_core::host::tree::TreeAsset;
use karakuri_core::host::tree::asset::{TARGET_WORDS, Variable};
use karakuri_core::host::value::{Field, Object, Tag, Type, Value};
use karakuri_core::host::{Flicks, flicks};
use serde_json::Value as Json;

pub struct Input {
    pub(super) action: Action,
    /// The names in it.
    pub(super) texts: Vec<String>,
}

pub(super) enum Action {
    Send(Event, Flicks),
    Write { is_parameter: bool, name: String, value: Value },
    Script(Vec<Instruction>),
    Request(String),
    Broadcast(String),
}

/// Contexts are the objects from 1 up, in the order of the schema.
pub(super) fn context_object(index: usize) -> Object {
    Object(index as u64 + 1)
}

impl Input {
    /// `payload` is an object or null. Its field `origin` is the event's origin.
    pub fn send(tag: &str, payload: &Json, keep: Flicks) -> Result<Self> {
        ensure!(
            payload.is_object() || payload.is_null(),
            "a payload is an object, as in {{\"volume\": 1}}"
        );
        let (mut event, mut fields) = (Event::new(Tag::parse(tag)?), Vec::new());
        for (name, given) in payload.as_object().into_iter().flatten().filter(|it| !it.1.is_null())
        {
            match (name.as_str(), given.as_u64()) {
                ("origin", Some(origin)) => event.origin = Object(origin),
                _ => {
                    let value = typed(name, given, &Type::Any)?;
                    fields.push(Field { name: NameId::of(name), value });
                }
            }
        }
        event.payload = fields.into_iter().collect();
        let texts = texts(payload).into_iter().chain([tag.into()]).collect();
        Ok(Self { action: Action::Send(event, keep), texts })
    }

    /// Writes a variable or parameter, or else tells the game's stand-ins what to answer.
    pub fn set(asset: &TreeAsset, name: &str, given: &Json) -> Result<Self> {
        let action = match variable(asset, name) {
            Some(Variable { name: own, is_parameter, slot, .. }) => {
                let value = typed(name, given, &slot.ty)?;
                Action::Write { is_parameter: *is_parameter, name: own.to_string(), value }
            }
            None => Action::Script(instructions(asset, name, given)?),
        };
        Ok(Self { action, texts: texts(given) })
    }

    pub fn request(asset: &TreeAsset, target: &str) -> Result<Self> {
        if !TARGET_WORDS.iter().any(|word| word.eq_ignore_ascii_case(target)) {
            asset.state_called(target)?;
        }
        Ok(Self { action: Action::Request(target.into()), texts: Vec::new() })
    }

    pub fn broadcast(asset: &TreeAsset, delegate: &str) -> Result<Self> {
        let known = || asset.delegates.iter().map(|name| name.as_str());
        ensure!(
            known().any(|it| it == delegate),
            "the tree has no delegate {}",
            with_hint(delegate, known())
        );
        Ok(Self { action: Action::Broadcast(delegate.into()), texts: Vec::new() })
    }
}

/// By `vars.x`, `params.x` or `x`.
pub fn variable<'a>(asset: &'a TreeAsset, name: &str) -> Option<&'a Variable> {
    let find = |is_parameter, name| asset.find_variable(is_parameter, NameId::of(name));
    let id = match name.split_once('.') {
        Some(("vars", name)) => find(false, name),
        Some(("params", name)) => find(true, name),
        _ => find(false, name).or(find(true, name)),
    };
    id.map(|id| asset.variable(id))
}

fn game_nodes(asset: &TreeAsset) -> impl Iterator<Item = &NodeType> {
    asset.schema.nodes().map(|node| &**node).filter(|node| super::is_stand_in(node))
}

fn instructions(asset: &TreeAsset, name: &str, given: &Json) -> Result<Vec<Instruction>> {
    let (head, field) = name.split_once('.').map_or((name, None), |it| (it.0, Some(it.1)));
    let node = game_nodes(asset).find(|node| node.name.as_str() == head);
    let contexts = asset.schema.contexts();
    let context = contexts.iter().position(|context| context.name.as_str() == head);
    let value = |ty| typed(name, given, ty);
    let mut all = Vec::new();
    match (node, field) {
        (Some(node), None) if node.kind == NodeKind::Task => all.push(ending(node, given)?),
        (Some(node), None) if node.kind.is_called() => {
            all.push(Instruction::Result(node.name.id(), value(&node.result)?));
        }
        (Some(node), Some(field)) if let Some(at) = node.output_named(field) => {
            all.push(Instruction::Output(node.name.id(), at, value(&node.outputs[at].ty)?));
        }
        (_, Some(field)) if let Some(at) = context => {
            let declared = contexts[at].properties.iter().find(|it| it.name.as_str() == field);
            if let Some(ty) =
                declared.map(|it| &it.ty).or(contexts[at].is_open.then_some(&Type::Any))
            {
                all.push(Instruction::Property(at, NameId::of(field), value(ty)?));
            }
        }
        _ => {}
    }
    let object = context.map(context_object).or(head.parse().ok().map(Object));
    if let (Some(object), Some("position")) = (object, field) {
        let point = value(&Type::Vec2).or_else(|_| value(&Type::Vec3))?;
        all.extend(point.as_point().map(|point| Instruction::Position(object, point)));
    }
    if all.is_empty() {
        bail!(
            "the tree has no variable, and its game no node or property, named {}",
            hinted(asset, name)
        );
    }
    Ok(all)
}

fn ending(task: &NodeType, given: &Json) -> Result<Instruction> {
    let text = given.as_str().unwrap_or_default().to_lowercase();
    let (words, id): (Vec<_>, _) = (text.split_whitespace().collect(), task.name.id());
    Ok(match words[..] {
        ["running"] => Instruction::FinishAfter(id, None),
        [word @ ("succeeded" | "failed")] => {
            Instruction::Finish(id, Status::of(word == "succeeded"))
        }
        [word @ ("succeeded" | "failed"), "after", seconds] => {
            let seconds = seconds
                .parse()
                .ok()
                .with_context(|| format!("{seconds:?} is not a number of seconds"))?;
            Instruction::FinishAfter(
                id,
                Some((Status::of(word == "succeeded"), flicks(seconds, "the time")?)),
            )
        }
        _ => bail!(
            "the {task:?} takes succeeded, failed, running or the like of \"succeeded after 1.5\", not {given}"
        ),
    })
}

/// The name in quotes, and what may have been meant.
fn hinted(asset: &TreeAsset, name: &str) -> String {
    let mut known = Vec::new();
    for variable in &asset.variables {
        let kind = if variable.is_parameter { "params" } else { "vars" };
        known.extend([variable.name.to_string(), format!("{kind}.{}", variable.name)]);
    }
    for node in game_nodes(asset) {
        known.extend((node.kind != NodeKind::Evaluator).then(|| node.name.to_string()));
        known.extend(node.outputs.iter().map(|port| format!("{}.{}", node.name, port.name)));
    }
    for context in asset.schema.contexts() {
        known.extend(context.properties.iter().map(|it| format!("{}.{}", context.name, it.name)));
    }
    with_hint(name, known.iter().map(String::as_str))
}

/// A name that is not known, in quotes, and the nearest that is.
pub fn with_hint<'k>(name: &str, known: impl IntoIterator<Item = &'k str>) -> String {
    match Faults::default().nearest(name, known) {
        Some(nearest) => format!("{}; did you mean {}?", quoted(name), quoted(nearest)),
        None => quoted(name),
    }
}
