//! The task `log`.

use super::{BuiltinTask, INSTANT, Moment};
use crate::task::{Port, Status, TaskFlags};
use crate::tree::run::{Cause, Machine};
use crate::tree::{asset::Task, link::TaskLinker};
use crate::value::Type;

pub struct Log;

const TEXT: usize = 0;

impl BuiltinTask for Log {
    type Settings = Moment;

    const NAME: &str = "log";
    const ABOUT: &str = "Writes a text or a value to the log and the trace.";
    const FLAGS: TaskFlags = INSTANT;
    const IS_INSTANT: bool = true;

    fn inputs() -> Vec<Port> {
        vec![Port::new("text", Type::Any), Moment::input()]
    }

    fn link(linker: &mut TaskLinker) -> Option<Moment> {
        Moment::link(linker)
    }

    fn digest(moment: &Moment, word: &mut dyn FnMut(u64)) {
        word(*moment as u64);
    }

    fn enter(moment: &Moment, tree: &Machine, task: &Task) -> Status {
        moment.on_enter(|| log(tree, task))
    }

    fn exit(moment: &Moment, tree: &Machine, task: &Task, _: &Cause) {
        moment.on_exit(|| log(tree, task));
    }
}

fn log(tree: &Machine, task: &Task) {
    let Some(value) = tree.input(task, TEXT) else { return };
    let known = value.as_name().and_then(|name| tree.asset.text(name));
    let text = std::fmt::from_fn(|out| match known {
        Some(text) => out.write_str(text.as_str()),
        None => write!(out, "{}", tree.show(&value)),
    });
    tree.tree.runtime().log.info(&text);
    if let Some(mut record) = tree.tree.trace("log") {
        record.text("text", &text).text("state", tree.asset.state(task.state).label());
    }
}
