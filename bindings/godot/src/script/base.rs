//! `KarakuriScript`: the methods through which a tree's scripts reach their tree.

use super::run::Run;
use crate::convert::Fields;
use crate::runtime::{Addon, report};
use crate::script::{Character, Characters};
use godot::prelude::*;
use karakuri_core::host::task::{NodeKind, Status};
use karakuri_core::host::{Error, Result};

/// The base of `KarakuriTask`, `KarakuriCondition`, `KarakuriConsideration` and
/// `KarakuriEvaluator`. Extend one of those classes.
///
/// The methods act on the tree that runs the script, which is a node or an agent of a crowd. Once
/// the script's state has been left, the methods that change something do nothing.
#[derive(GodotClass)]
#[class(base = RefCounted, init)]
pub struct KarakuriScript {
    /// The `user` pointer of the script's tree.
    pub(super) user: usize,
}

#[godot_api]
impl KarakuriScript {
    /// Finishes this task, as from a handler of a signal.
    #[func(gd_self)]
    fn finish(this: Gd<Self>, #[opt(default = true)] success: bool) {
        act(&this, "finish", |addon, character, run| match run.class.kind {
            NodeKind::Task => run.finish(addon, character, Status::of(success)),
            _ => Err(Error::argument("only a task can finish")),
        });
    }

    /// Sends the tree an event, as `KarakuriTree.send` does.
    #[func(gd_self)]
    fn send(
        this: Gd<Self>,
        tag: StringName,
        #[opt(default = Fields::default())] payload: Fields,
        #[opt(default = 0.0)] keep: f64,
    ) {
        act(&this, "send", |addon, it, _| it.send(addon, &tag, &payload.0, keep));
    }

    /// Asks the tree for a transition, as `KarakuriTree.request` does.
    #[func(gd_self)]
    fn request(this: Gd<Self>, to: GString, #[opt(default = 1)] priority: i64) {
        act(&this, "request", |addon, it, _| it.request(addon, &to, priority));
    }

    /// Returns a variable of the tree.
    #[func(gd_self)]
    fn get_var(this: Gd<Self>, name: StringName) -> Variant {
        with(&this, "get_var", |addon, it| it.read(addon, false, &name.to_string()))
            .unwrap_or_default()
    }

    /// Returns a parameter of the tree.
    #[func(gd_self)]
    fn get_param(this: Gd<Self>, name: StringName) -> Variant {
        with(&this, "get_param", |addon, it| it.read(addon, true, &name.to_string()))
            .unwrap_or_default()
    }

    /// Writes a variable of the tree.
    #[func(gd_self)]
    fn set_var(this: Gd<Self>, name: StringName, value: Variant) {
        act(&this, "set_var", |addon, it, _| it.write(addon, false, &name.to_string(), &value));
    }
}

/// Returns `None` after a refusal, or if the script's tree has been destroyed.
fn with<R>(
    script: &Gd<KarakuriScript>,
    method: &str,
    work: impl FnOnce(&Addon, &Character) -> Result<R>,
) -> Option<R> {
    let (id, user) = (script.instance_id(), script.bind().user);
    let call = |addon: &Addon| {
        let character = Characters::of(addon).get(user).filter(|it| it.tree(addon).is_ok());
        let character = character.filter(|it| it.runs.of_object(id).is_some());
        Ok(character.and_then(|it| report::refusal(it.node, method, work(addon, &it))))
    };
    Addon::call(id, method, call)?
}

fn act<R>(
    script: &Gd<KarakuriScript>,
    method: &str,
    work: impl FnOnce(&Addon, &Character, &Run) -> Result<R>,
) {
    with(script, method, |addon, character| match character.runs.of_object(script.instance_id()) {
        Some(run) if run.class.kind.is_called() => {
            Err(Error::argument("a test or a score may only read").about(&run.class.name))
        }
        Some(run) if run.is_entered() => work(addon, character, &run).map(drop),
        _ => Ok(()),
    });
}
