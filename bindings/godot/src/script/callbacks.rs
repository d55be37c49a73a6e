//! Forwards the core's task callbacks to a script's methods.

use super::coroutine::has_awaited;
use super::run::Run;
use crate::runtime::{Addon, AfterRestore, slot_of};
use crate::script::{Character, Characters, Scripts};
use godot::prelude::*;
use karakuri_core::host::task::{Invocation, Node, Status};
use karakuri_core::host::value::Value;
use karakuri_core::host::{Flicks, seconds};
use std::rc::Rc;

/// The callbacks of a node type that is a script.
pub(super) struct Scripted {
    pub class: usize,
}

impl Scripted {
    fn with_idle<R>(
        &self,
        invocation: &Invocation<'_>,
        work: impl FnOnce(&Addon, &Character, &Run) -> R,
    ) -> Option<R> {
        Addon::serve(|addon| {
            let (character, class) = (
                Characters::of(addon).get(invocation.user)?,
                Scripts::of(addon).class(self.class)?,
            );
            let run = character.runs.idle(&character, &class, invocation)?;
            Some(work(addon, &character, &run))
        })
    }
}

#[inline]
fn with_entered<R>(
    invocation: &Invocation<'_>,
    work: impl FnOnce(&Addon, &Rc<Character>, &Rc<Run>) -> R,
) -> Option<R> {
    let serial = invocation.owner.serial();
    Addon::serve(|addon| {
        let character = Characters::of(addon).get(invocation.user)?;
        let run = character.runs.find(|run| run.serial.get() == serial)?;
        Some(work(addon, &character, &run))
    })
}

impl Node for Scripted {
    fn enter(&self, invocation: &Invocation<'_>) -> Status {
        let status = self.with_idle(invocation, |addon, character, run| {
            run.begin(addon, character, invocation);
            let status = run.class.enter.as_ref().map(|enter| run.step(character, enter, &[]));
            run.take_outputs(addon, character, |at, value| invocation.owner.set_output(at, value));
            status.unwrap_or(Status::Running)
        });
        status.unwrap_or(Status::Failed)
    }

    fn tick(&self, invocation: &Invocation<'_>, dt: Flicks) -> Status {
        let status = with_entered(invocation, |addon, character, run| {
            Scripts::of(addon).prefetcher.fetch_after(slot_of(invocation.user));
            run.give_inputs(addon, invocation, false);
            let tick = run.class.tick.as_ref().filter(|_| !run.is_awaiting.get());
            let status = tick.map(|tick| run.step(character, tick, &[seconds(dt).to_variant()]));
            run.take_outputs(addon, character, |at, value| invocation.owner.set_output(at, value));
            status.unwrap_or(Status::Running)
        });
        status.unwrap_or(Status::Failed)
    }

    fn exit(&self, invocation: &Invocation<'_>) {
        with_entered(invocation, |_, _, run| {
            if let Some(exit) = &run.class.exit
                && has_awaited(&run.call(exit, &[]))
            {
                run.is_awaiting.set(true);
            }
            run.serial.set(0);
            run.abandon_await();
        });
    }

    fn evaluate(&self, invocation: &Invocation<'_>) -> Option<Value> {
        self.with_idle(invocation, |addon, _, run| {
            run.give_inputs(addon, invocation, true);
            let answer = run.call(run.class.enter.as_ref()?, &[]);
            if has_awaited(&answer) {
                invocation.owner.warn("a test or a score may not await");
                run.is_awaiting.set(true);
                run.abandon_await();
                return None;
            }
            let (name, ty) = (&run.class.name, &invocation.node.result);
            let value = addon.values.value(&answer).ok().and_then(|it| ty.admit(it));
            if value.is_none() {
                invocation.owner.warn(&format!("{name} must return a {ty}, and not {answer}"));
            }
            value
        })?
    }

    fn write_data(&self, invocation: &Invocation<'_>) -> Option<Vec<u8>> {
        with_entered(invocation, |addon, character, run| run.write(addon, character))
    }

    fn migrate_data(&self, invocation: &Invocation<'_>, _: u32, bytes: &[u8]) -> bool {
        let read = self.with_idle(invocation, |addon, character, run| {
            run.begin(addon, character, invocation);
            let was_awaiting = run.read(addon, bytes);
            was_awaiting.map_or_else(|| run.serial.set(0), |it| run.was_awaiting.set(it));
            was_awaiting
        });
        read.flatten().is_some()
    }

    fn restored(&self, invocation: &Invocation<'_>, status: Status) {
        with_entered(invocation, |addon, character, run| {
            let waits = status == Status::Running && AfterRestore::of(addon).is_restoring();
            if waits {
                run.announce_later(addon, character, run.was_awaiting.get());
            }
            let status = (status == Status::Running && !waits)
                .then(|| run.announce(character, run.was_awaiting.take()));
            run.take_outputs(addon, character, |at, value| invocation.owner.set_output(at, value));
            status.filter(|it| it.is_finished()).map(|status| invocation.owner.finish(status))
        });
    }

    fn describe(&self, invocation: &Invocation<'_>) -> Option<String> {
        let is_task = !invocation.node.kind.is_called();
        with_entered(invocation, |_, _, run| {
            (is_task && run.is_awaiting.get()).then(|| "awaiting".into())
        })?
    }
}
