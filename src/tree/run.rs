//! Starting, ticking and steering a tree.

use super::*;
use crate::node::{kkr_fallback, kkr_priority, take_request};
use crate::value::{kkr_payload, take_event};
use karakuri_core::host::Kind;
use karakuri_core::host::PostedMessage;
use karakuri_core::host::task::Request;
use karakuri_core::host::value::{Recyclers, Tag};

/// Enters evaluators and global tasks, selects from the root, and enters those states. It takes no
/// transition. `seed` decides everything random. Variables keep their values, so you can set them
/// first.
///
/// Refused, by name, if context or external data that the tree needs is not set. If no state can be
/// selected the call succeeds, the status is `KKR_FAILED`, and the log says why. `KKR_IGNORED` if it
/// is running. From one of the tree's own callbacks, its next update makes the start.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_tree_start(tree: kkr_tree, seed: u64) -> kkr_result {
    guard(|| with_tree(tree, |tree| tree.start(seed)))
}

/// Exits everything, and drops what is waiting. From one of the tree's own callbacks, that happens
/// when the callback has returned. `KKR_IGNORED` if it is not running.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_tree_stop(tree: kkr_tree) -> kkr_result {
    guard(|| with_tree(tree, |tree| Ok(tree.stop_tree())))
}

/// Stops it, gives its variables their first values, and starts it with the same seed.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_tree_restart(tree: kkr_tree) -> kkr_result {
    guard(|| with_tree(tree, |tree| tree.restart()))
}

/// Stops it and gives it another asset, which starts with the same seed if it was running. It keeps
/// its context, external data and puppets, but not its overrides. `params` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_tree_swap(
    tree: kkr_tree,
    asset: kkr_tree_asset,
    params: *const kkr_field,
    count: usize,
) -> kkr_result {
    guard(|| {
        with::<Tree, _>(tree.id, |world, tree| {
            // SAFETY: the header's rule for pointers.
            tree.swap(unsafe { take_reference(world, asset, params, count) }?)
        })
    })
}

/// Has the links whose `tag` is this one, or lies below it, run another asset in this tree alone.
/// The null asset removes the override. `params` may be null; they replace the link's arguments.
///
/// A running tree applies it at its next update: a link that is active starts anew, and all else goes
/// on. The asset is linked against this tree's schema, and `KKR_ERR_LOAD` says why it does not fit.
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
            // SAFETY: the header's rule for pointers.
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

/// The first half of that: evaluators and tasks. Make the tree manual to split its ticks.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_tree_update_tasks(tree: kkr_tree, dt: f64) -> kkr_result {
    guard(|| with::<Tree, _>(tree.id, |world, tree| world.update_tasks(tree, dt)))
}

/// The second half: transitions, which also see what you have sent or written since the first.
/// `KKR_IGNORED` with no first half. If you leave it out, the next update makes up for it.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_tree_update_transitions(tree: kkr_tree) -> kkr_result {
    guard(|| with_tree(tree, |tree| tree.update_transitions()))
}

/// When it next needs a tick. `*seconds` is set for `KKR_TICK_AFTER`; the pointer may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_tree_next_tick(tree: kkr_tree, seconds: *mut f64) -> kkr_next_tick {
    getter(KKR_TICK_NEVER, || {
        // SAFETY: the header's rule for pointers.
        let out = unsafe { Out::optional(seconds) };
        let (next, seconds) = spell(with_tree(tree, |tree| Ok(tree.next_tick()))?);
        out.set(seconds);
        Ok(next)
    })
}

/// Sends an event, which the next tick's tasks and then its transitions see. `payload` may be null.
/// `KKR_ERR_FULL` if its queue is, and `KKR_IGNORED` if the tree is not running.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_tree_send(
    tree: kkr_tree,
    tag: *const c_char,
    payload: *const kkr_payload,
) -> kkr_result {
    guard(|| {
        with_tree(tree, |tree| {
            let spelt = |text: &str| tree.pool().learn_text(text);
            // SAFETY: the header's rule for pointers.
            let (event, keep) = unsafe { take_event(tag, payload, &tree.runtime().lists, spelt) }?;
            tree.send(event, keep)
        })
    })
}

/// The same from any thread; the next update of any kind delivers it. If the tree's queue is full
/// then, the log says so.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_tree_post_event(
    tree: kkr_tree,
    tag: *const c_char,
    payload: *const kkr_payload,
) -> kkr_result {
    guard(|| {
        post(tree.id, Kind::TREE, |tree| {
            // SAFETY: the header's rule for pointers.
            let (event, keep) = unsafe { take_event(tag, payload, &Recyclers::default(), |_| {}) }?;
            Ok(PostedMessage::Event { tree, event: Box::new(event), keep })
        })
    })
}

/// Asks for a transition at the next tick. It wins against the file's transitions of its priority,
/// and may leave a final state. `to` is a path, or a word such as "@next", taken from the leaf.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_tree_request(
    tree: kkr_tree,
    to: *const c_char,
    priority: kkr_priority,
    fallback: kkr_fallback,
) -> kkr_result {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        with_tree(tree, |tree| tree.request(unsafe { take_request(to, priority, fallback) }?))
    })
}

/// The same from any thread. If the tree turns out to have no such state, the log says so.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_tree_post_request(
    tree: kkr_tree,
    to: *const c_char,
    priority: kkr_priority,
    fallback: kkr_fallback,
) -> kkr_result {
    guard(|| {
        post(tree.id, Kind::TREE, |tree| {
            // SAFETY: the header's rule for pointers.
            let Request { target, priority, fallback } =
                unsafe { take_request(to, priority, fallback) }?;
            Ok(PostedMessage::Transition { tree, target: target.into(), priority, fallback })
        })
    })
}

/// Broadcasts a node's delegate, written "node.delegate". Its listeners hear it before this returns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_tree_broadcast(tree: kkr_tree, delegate: *const c_char) -> kkr_result {
    // SAFETY: the header's rule for pointers.
    guard(|| with_tree(tree, |tree| tree.broadcast(unsafe { text(delegate, "delegate") }?)))
}
