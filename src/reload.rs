//! Hot reload.

use crate::animset::kkr_animset;
use crate::boundary::*;
use crate::library::kkr_result;
use crate::tree::kkr_tree_asset;
use crate::world::kkr_world;

/// Switches every tree of the world that runs `before`, as its own asset or in an override, to
/// `after`. Load the edited file first: if that fails, `before` runs on. A linked file is part of
/// the asset that links it, so load the linking file again. Both handles stay yours.
///
/// States and variables are matched by name, or by what `formerly` says. An active state whose
/// tasks are written as before runs on with its timers, and gets no exit or enter. A state whose
/// tasks have changed is exited and entered again, with the states below it. A state that is gone
/// is exited, and its nearest surviving ancestor selects anew. What is lost is logged as a warning.
///
/// From a callback, the reload happens when the outermost call ends. It is refused for all trees if
/// a running tree lacks a context or external data that `after` requires.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_world_reload_tree(
    world: kkr_world,
    before: kkr_tree_asset,
    after: kkr_tree_asset,
) -> kkr_result {
    guard(|| {
        let (before, after) = (asset(before.id, "tree asset")?, asset(after.id, "tree asset")?);
        with_world(world.id, |world| world.reload_tree(&before, &after))
    })
}

/// Switches every puppet of the world that has `before` to `after`. Clips go on at their times, and
/// intents are resolved again. A one-shot whose clip is gone is interrupted, and if the open
/// windows are not the same, they close: the next advance reports both.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_world_reload_animset(
    world: kkr_world,
    before: kkr_animset,
    after: kkr_animset,
) -> kkr_result {
    guard(|| {
        let (before, after) = (asset(before.id, "animset")?, asset(after.id, "animset")?);
        with_world(world.id, |world| world.reload_animset(&before, &after))
    })
}
