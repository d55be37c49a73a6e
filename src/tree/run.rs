//! Starting, ticking and steering a tree.

use super::*;
use crate::node::{kkr_fallback, kkr_priority, take_request};
use crate::value::{kkr_payload, take_event};
use karakuri_core::host::task::Request;
use karakuri_core::host::value::{Recyclers, Tag};
use karakuri_core::host::{Kind, PostedMessage};

/// Enters evaluators and global tasks, selects from the root, and enters those states. A start
/// takes no transition. `seed` decides everything random. Variables keep their values, so you can
/// set them first.
///
/// Refused, by name, if context or external data that the tree needs is not set. If no state can be
/// selected the call succeeds, the status is `KKR_FAILED`, and the log says why. `KKR_IGNORED` if
/// the tree is running. From one of the tree's own callbacks, the start waits for the tree's next
/// update.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_tree_start(tree: kkr_tree, seed: u64) -> kkr_result {
    guard(|| with_tree(tree, |tree| tree.start(seed)))
}

/// Exits every state, and drops waiting events and requests. From one of the tree's own callbacks,
/// that happens when the callback has returned. `KKR_IGNORED` if the tree is not running.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_tree_stop(tree: kkr_tree) -> kkr_result {
    guard(|| with_tree(tree, |tree| Ok(tree.stop_tree())))
}

/// Stops the tree, gives its variables their first values, and starts it with the same seed.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_tree_restart(tree: kkr_tree) -> kkr_result {
    guard(|| with_tree(tree, |tree| tree.restart()))
}

/// Stops the tree and gives it another asset. A tree that was running starts again with the same
/// seed. The tree keeps its context, external data and puppets, but not its overrides. `params` may
/// be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_tree_swap(
    tree: kkr_tree,
    asset: kkr_tree_asset,
    params: *const kkr_field,
    count: usize,
) -> kkr_result {
    guard(|| {
        with::<Tree, _>(tree.id, |world, tree| {
            // SAFETY: the header requires valid pointers.
            tree.swap(unsafe { take_reference(world, asset, params, count) }?)
        })
    })
}

/// Makes the links whose `tag` is this tag, or lies below it, run another asset in this tree alone.
/// The null asset removes the override. `params` may be null; parameters replace the link's
/// arguments.
///
/// A running tree applies the override at its next update: a link that is active starts anew, and
/// all else goes on. The asset is linked against this tree's schema, and `KKR_ERR_LOAD` says why it
/// does not fit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_tree_set_override(
    tree: kkr_tree,
    tag: *const c_char,
    asset: kkr_tree_asset,
    params: *const kkr_field,
    count: usize,
) -> kkr_result {
    guard(|| {
        with::<Tree, _>(tree.id, |world, tree| {
            // SAFETY: the header requires valid pointers.
            let (tag, reference) = unsafe {
                (
                    text(tag, "tag")?,
                    (asset.id != 0).then(|| take_reference(world, asset, params, count)),
                )
            };
            tree.set_override(Tag::parse(tag)?, reference.transpose()?)
        })
    })
}

/// Gives this tree alone `dt`, on top of any that the world gives it, and ticks it if it is due.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_tree_update(tree: kkr_tree, dt: f64) -> kkr_result {
    guard(|| with::<Tree, _>(tree.id, |world, tree| world.update_one(tree, dt)))
}

/// Runs the first half of a tick: evaluators and tasks. Make the tree manual to split its ticks.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_tree_update_tasks(tree: kkr_tree, dt: f64) -> kkr_result {
    guard(|| with::<Tree, _>(tree.id, |world, tree| world.update_tasks(tree, dt)))
}

/// Runs the second half of a tick: the transitions, which also see what you have sent or written
/// since the first. `KKR_IGNORED` with no first half. If you skip this call, the next update makes
/// up for it.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_tree_update_transitions(tree: kkr_tree) -> kkr_result {
    guard(|| with_tree(tree, |tree| tree.update_transitions()))
}

/// When the tree next needs a tick. `*seconds` is set for `KKR_TICK_AFTER`; the pointer may be
/// null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_tree_next_tick(tree: kkr_tree, seconds: *mut f64) -> kkr_next_tick {
    getter(KKR_TICK_NEVER, || {
        // SAFETY: the header requires valid pointers.
        let out = unsafe { Out::optional(seconds) };
        let (next, seconds) = next_tick_to_c(with_tree(tree, |tree| Ok(tree.next_tick()))?);
        out.set(seconds);
        Ok(next)
    })
}

/// Sends an event, which the next tick's tasks and then its transitions see. `payload` may be null.
/// `KKR_ERR_FULL` if the tree's queue is full, and `KKR_IGNORED` if the tree is not running.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_tree_send(
    tree: kkr_tree,
    tag: *const c_char,
    payload: *const kkr_payload,
) -> kkr_result {
    guard(|| {
        with_tree(tree, |tree| {
            let learn_name = |text: &str| tree.pool().learn_text(text);
            // SAFETY: the header requires valid pointers.
            let (event, keep) =
                unsafe { take_event(tag, payload, &tree.runtime().lists, learn_name) }?;
            tree.send(event, keep)
        })
    })
}

/// As `kkr_tree_send`, from any thread. The next update of any kind delivers the event. If the
/// tree's queue is full then, the log says so.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_tree_post_event(
    tree: kkr_tree,
    tag: *const c_char,
    payload: *const kkr_payload,
) -> kkr_result {
    guard(|| {
        post(tree.id, Kind::TREE, |tree| {
            // SAFETY: the header requires valid pointers.
            let (event, keep) = unsafe { take_event(tag, payload, &Recyclers::default(), |_| {}) }?;
            event.refuse_nan()?;
            Ok(PostedMessage::Event { tree, event: Box::new(event), keep })
        })
    })
}

/// Asks for a transition at the next tick. The request wins against the file's transitions of its
/// priority, and may leave a final state. `to` is a path, or a word such as "@next", taken from the
/// leaf.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_tree_request(
    tree: kkr_tree,
    to: *const c_char,
    priority: kkr_priority,
    fallback: kkr_fallback,
) -> kkr_result {
    guard(|| {
        // SAFETY: the header requires valid pointers.
        with_tree(tree, |tree| tree.request(unsafe { take_request(to, priority, fallback) }?))
    })
}

/// As `kkr_tree_request`, from any thread. If the tree turns out to have no such state, the log
/// says so.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_tree_post_request(
    tree: kkr_tree,
    to: *const c_char,
    priority: kkr_priority,
    fallback: kkr_fallback,
) -> kkr_result {
    guard(|| {
        post(tree.id, Kind::TREE, |tree| {
            // SAFETY: the header requires valid pointers.
            let Request { target, priority, fallback } =
                unsafe { take_request(to, priority, fallback) }?;
            Ok(PostedMessage::Transition { tree, target: target.into(), priority, fallback })
        })
    })
}

/// Broadcasts a node's delegate, written "node.delegate". The listeners hear the broadcast before
/// this returns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_tree_broadcast(tree: kkr_tree, delegate: *const c_char) -> kkr_result {
    // SAFETY: the header requires valid pointers.
    guard(|| with_tree(tree, |tree| tree.broadcast(unsafe { text(delegate, "delegate") }?)))
}
