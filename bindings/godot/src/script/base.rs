//! `KarakuriScript`: what every script of a tree can ask of that tree.

use super::run::Run;
use crate::report;
use crate::tree::Character;
use crate::value::Fields;
use crate::world::Host;
use godot::prelude::*;
use karakuri_core::host::task::{NodeKind, Status};
use karakuri_core::host::{Error, Result};

/// The base of `KarakuriTask`, `KarakuriCondition`, `KarakuriConsideration` and
/// `KarakuriEvaluator`. Extend one of those.
///
/// Its methods act on the tree that runs it, whether that is a node or an agent of a crowd. Once
/// its state has been left, those that change something do nothing.
#[derive(GodotClass)]
#[class(base = RefCounted, init)]
pub struct KarakuriScript {
    /// Its tree's `user` pointer.
    pub(super) user: usize,
}

#[godot_api]
impl KarakuriScript {
    /// Finishes this task, as from a handler of a signal.
    #[func(gd_self)]
    fn finish(this: Gd<Self>, #[opt(default = true)] success: bool) {
        act(&this, "finish", |host, character, run| match run.class.kind {
            NodeKind::Task => run.finish(host, character, Status::of(success)),
            _ => Err(Error::argument("only a task can finish")),
        });
    }

    /// Sends its tree an event, as `KarakuriTree.send` does.
    #[func(gd_self)]
    fn send(
        this: Gd<Self>,
        tag: StringName,
        #[opt(default = Fields::default())] payload: Fields,
        #[opt(default = 0.0)] keep: f64,
    ) {
        act(&this, "send", |host, it, _| it.send(host, &tag, &payload.0, keep));
    }

    /// Asks its tree for a transition, as `KarakuriTree.request` does.
    #[func(gd_self)]
    fn request(this: Gd<Self>, to: GString, #[opt(default = 1)] priority: i64) {
        act(&this, "request", |host, it, _| it.request(host, &to, priority));
    }

    /// A variable of its tree.
    #[func(gd_self)]
    fn get_var(this: Gd<Self>, name: StringName) -> Variant {
        with(&this, "get_var", |host, it| it.read(host, false, &name.to_string()))
            .unwrap_or_default()
    }

    /// A parameter of its tree.
    #[func(gd_self)]
    fn get_param(this: Gd<Self>, name: StringName) -> Variant {
        with(&this, "get_param", |host, it| it.read(host, true, &name.to_string()))
            .unwrap_or_default()
    }

    /// Writes a variable of its tree.
    #[func(gd_self)]
    fn set_var(this: Gd<Self>, name: StringName, value: Variant) {
        act(&this, "set_var", |host, it, _| it.write(host, false, &name.to_string(), &value));
    }
}

/// `None` also if its tree has gone.
fn with<R>(
    script: &Gd<KarakuriScript>,
    method: &str,
    work: impl FnOnce(&Host, &Character) -> Result<R>,
) -> Option<R> {
    let host = report::refusal(script.instance_id(), method, Host::expect())?;
    let character = host.trees.character(script.bind().user)?;
    character.runs.of_object(script.instance_id()).filter(|_| character.tree(&host).is_ok())?;
    report::refusal(character.node, method, work(&host, &character))
}

fn act<R>(
    script: &Gd<KarakuriScript>,
    method: &str,
    work: impl FnOnce(&Host, &Character, &Run) -> Result<R>,
) {
    with(script, method, |host, character| match character.runs.of_object(script.instance_id()) {
        Some(run) if run.class.kind.is_called() => {
            Err(Error::argument("a test or a score may only read").about(&run.class.name))
        }
        Some(run) if run.is_entered() => work(host, character, &run).map(drop),
        _ => Ok(()),
    });
}
