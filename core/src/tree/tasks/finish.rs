//! The task `finish`.

use super::{BuiltinTask, NO_TICKS, choice};
use crate::task::{Port, Status, TaskFlags};
use crate::tree::{asset::Task, link::TaskLinker, run::Machine};

pub struct Finish;

impl BuiltinTask for Finish {
    type Settings = Status;

    const NAME: &str = "finish";
    const ABOUT: &str = "Finishes in its enter.";
    const FLAGS: TaskFlags = NO_TICKS;

    fn inputs() -> Vec<Port> {
        vec![choice("result", &["succeeded", "failed"])]
    }

    fn link(linker: &mut TaskLinker) -> Option<Status> {
        Some(Status::of(!linker.is_word("result", "failed")?))
    }

    fn digest(result: &Status, word: &mut dyn FnMut(u64)) {
        word(*result as u64);
    }

    fn enter(result: &Status, _: &Machine, _: &Task) -> Status {
        *result
    }
}
