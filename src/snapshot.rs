//! Snapshots, and what a restore has changed.

use crate::boundary::*;
use crate::instance::kkr_instance;
use crate::library::kkr_result;
use crate::world::kkr_world;
use karakuri_core::host::{Change, Kind};
use std::ffi::c_void;

/// An exact copy of a world in memory, for rollback. It belongs to that world.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct kkr_snapshot {
    pub id: u64,
}

/// How an instance differs from before a restore.
pub type kkr_difference_kind = i32;

/// The instance exists, and did not before the restore.
pub const KKR_DIFFERENCE_APPEARED: kkr_difference_kind = 0;
/// The instance existed before the restore, and does not now.
pub const KKR_DIFFERENCE_VANISHED: kkr_difference_kind = 1;
/// The instance is in another state, or shows another clip or time.
pub const KKR_DIFFERENCE_CHANGED: kkr_difference_kind = 2;

/// An instance that is not as it was just before the latest restore.
#[repr(C)]
pub struct kkr_difference {
    /// The instance's `user`, or null if the instance has vanished and had a destructor.
    pub user: *mut c_void,
    pub instance: kkr_instance,
    pub kind: kkr_difference_kind,
}

/// Takes a snapshot. `KKR_ERR_REENTRANT` inside any callback of the world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_snapshot_create(
    world: kkr_world,
    out: *mut kkr_snapshot,
) -> kkr_result {
    guard(|| {
        // SAFETY: the header requires valid pointers.
        let out = unsafe { Out::required(out, "out") }?;
        with_world(world.id, |world| {
            Ok(out.set(kkr_snapshot { id: world.create_snapshot()?.handle.id }))
        })
    })
}

/// Takes the snapshot again, and reuses its memory. `KKR_ERR_REENTRANT` inside any callback of the
/// world.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_snapshot_retake(snapshot: kkr_snapshot) -> kkr_result {
    guard(|| enter(snapshot.id, Kind::SNAPSHOT, |it| it.world.retake_snapshot(it.key)))
}

/// Returns the world to the snapshot, with no enter and no exit. Instances destroyed since come
/// back under their old handles; those created since are gone, and their handles are never issued
/// again. Unread mail stays. A hot reload since the snapshot is then applied again, and may exit and
/// enter the states that it has changed. `KKR_ERR_REENTRANT` inside any callback of the world.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_snapshot_restore(snapshot: kkr_snapshot) -> kkr_result {
    guard(|| enter(snapshot.id, Kind::SNAPSHOT, |it| it.world.restore_snapshot(it.key)))
}

/// Destroys a snapshot, and lets go of the `user` pointers and assets that it holds.
#[unsafe(no_mangle)]
pub extern "C" fn kkr_snapshot_destroy(snapshot: kkr_snapshot) -> kkr_result {
    guard(|| enter(snapshot.id, Kind::SNAPSHOT, |it| it.world.destroy_snapshot(it.key)))
}

/// An array read of what differs between the world now and just before its latest restore. Ask
/// after you have replayed, and you get the net change for your visuals to catch up on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_world_differences(
    world: kkr_world,
    out: *mut kkr_difference,
    stride: usize,
    capacity: usize,
    count: *mut usize,
) -> kkr_result {
    guard(|| {
        // SAFETY: the header requires valid pointers.
        let mut out = unsafe { ArrayOut::new(out, stride, capacity, count) }?;
        with_world(world.id, |world| {
            world.each_difference(|it| {
                let kind = match it.change {
                    Change::Appeared => KKR_DIFFERENCE_APPEARED,
                    Change::Vanished => KKR_DIFFERENCE_VANISHED,
                    Change::Changed => KKR_DIFFERENCE_CHANGED,
                };
                out.push(kkr_difference {
                    user: it.user.0,
                    instance: kkr_instance { id: it.handle.id },
                    kind,
                });
            });
            out.finish()
        })
    })
}
