//! Refusals and warnings, on their way to Godot's log.

use crate::binder::LiveBinder;
use crate::caster::LiveCaster;
use crate::puppet::LivePuppet;
use crate::world::{Host, Member};
use godot::global::{push_error, push_warning};
use godot::prelude::*;
use karakuri_core::host::Result;
use karakuri_core::host::text::{Fault, Severity};
use karakuri_core::host::{Kind, User};
use std::fmt::Display;

pub fn error(message: impl Display) {
    push_error(&[message.to_string().to_variant()]);
}

pub fn warning(message: impl Display) {
    push_warning(&[message.to_string().to_variant()]);
}

pub fn faults(faults: Vec<Fault>) {
    for fault in faults {
        match fault.severity {
            Severity::Error => error(fault),
            Severity::Warning => warning(fault),
        }
    }
}

/// Logs a refusal, with the method that was called and the node that it was called on.
#[inline]
pub fn refusal<R>(node: InstanceId, method: &str, result: Result<R>) -> Option<R> {
    result.map_err(|why| error(format_args!("{}: {method}: {why}", describe(node)))).ok()
}

#[cold]
pub fn describe(node: InstanceId) -> String {
    let Ok(object) = Gd::<Object>::try_from_instance_id(node) else {
        return "a freed node".into();
    };
    let class = object.get_class();
    match object.try_cast::<Node>() {
        Ok(node) if Host::get().is_some() && node.is_inside_tree() => {
            format!("{class} {}", node.get_path())
        }
        _ => class.to_string(),
    }
}

/// For the core's messages, which would otherwise give a local id.
pub fn name_of_instance(kind: Kind, user: User) -> Option<String> {
    fn of<T: Member>(host: &Host, user: User) -> Option<String> {
        T::roster(host).of_user(user).map(|it| describe(it.seat().node))
    }
    let host = Host::get()?;
    match kind {
        _ if kind == Kind::BINDER => of::<LiveBinder>(&host, user),
        _ if kind == Kind::CASTER => of::<LiveCaster>(&host, user),
        _ if kind == Kind::PUPPET => of::<LivePuppet>(&host, user),
        _ if kind == Kind::TREE => host.trees.character(user.0.addr()).map(|it| match it.agent {
            ..0 => describe(it.node),
            agent => format!("{}, agent {agent}", describe(it.node)),
        }),
        _ => None,
    }
}

/// The core writes an object as `object ID`. People know a node by its name.
pub fn with_names(text: &str) -> GString {
    const WORD: &str = "object ";
    let mut pieces = text.split(WORD);
    let mut named = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let rest = piece.trim_start_matches(|it: char| it.is_ascii_digit());
        let id = piece[..piece.len() - rest.len()].parse().map(karakuri_core::host::value::Object);
        match id.ok().and_then(crate::value::object_of::<Node>) {
            Some(node) => named += &format!("{}{rest}", node.get_name()),
            None => named += &format!("{WORD}{piece}"),
        }
    }
    named.as_str().into()
}
