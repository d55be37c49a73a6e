//! The task `parallel`, which starts, ticks and ends another region of the asset.

use super::BuiltinTask;
use crate::task::{Port, Status, TaskFlags};
use crate::tree::asset::{RegionId, Task};
use crate::tree::link::TaskLinker;
use crate::tree::run::{Cause, Machine};

pub struct Parallel;

impl BuiltinTask for Parallel {
    type Settings = RegionId;

    const NAME: &str = "parallel";
    const ABOUT: &str = "Runs another tree, and finishes with it.";
    /// The region asks for the ticks that its own states need.
    const FLAGS: TaskFlags = TaskFlags { counts_for_scheduling: false, ..TaskFlags::DEFAULT };
    const RUNS_A_TREE: bool = true;

    fn inputs() -> Vec<Port> {
        Vec::new()
    }

    fn link(linker: &mut TaskLinker) -> Option<RegionId> {
        linker.claim_region()
    }

    fn enter(&region: &RegionId, tree: &Machine, _: &Task) -> Status {
        tree.copy_waiting_events_to(region);
        tree.in_region(region).start_region();
        Status::Running
    }

    /// The region finishes this task when the region ends.
    #[inline]
    fn tick(&region: &RegionId, tree: &Machine, _: &Task) -> Status {
        tree.in_region(region).tick_in_parallel();
        Status::Running
    }

    fn exit(&region: &RegionId, tree: &Machine, _: &Task, cause: &Cause) {
        tree.in_region(region).end(Status::Stopped, &Cause { shared: 0, ..*cause });
    }
}
