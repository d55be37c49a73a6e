//! What stands between C and the core: the guard, handles, the gate of a world, and pointers.

mod arrays;
mod assets;
mod gate;
mod guard;
mod handles;
mod pointers;

pub(crate) use arrays::{ArrayOut, NewCrowd};
pub(crate) use assets::{add_asset, asset, release_asset};
pub(crate) use gate::{Inside, destroy_world, enter, fast_path, open_world, post};
pub(crate) use guard::{getter, guard, last_message, last_result};
pub(crate) use handles::{bad_handle, kind_of};
pub(crate) use pointers::{Flag, Options, Out, init_options, read_options, text};

use karakuri_core::host::{Error, Result};
use karakuri_core::host::{Instance, Kind};
use karakuri_core::host::{Pooled, World};

/// Enters the world with this handle.
#[inline(always)]
pub(crate) fn with_world<R>(world: u64, work: impl FnOnce(&World) -> Result<R>) -> Result<R> {
    enter(world, Kind::WORLD, |inside| work(inside.world))
}

/// Enters the world of the instance with this handle. An error then names the instance.
#[inline(always)]
pub(crate) fn with<T: Pooled, R>(
    handle: u64,
    work: impl FnOnce(&World, Instance<'_, T>) -> Result<R>,
) -> Result<R> {
    #[cold]
    fn name(error: Error, kind: Kind, id: u32) -> Error {
        error.about(format_args!("{} {id}", kind.name()))
    }
    enter(
        handle,
        T::KIND,
        #[inline(always)]
        |Inside { world, key, found, .. }| {
            // SAFETY: `enter` has checked the handle and its kind, and holds the gate of its world.
            let instance = unsafe { found.instance(T::pool(world)) }?;
            work(world, instance).map_err(|error| name(error, T::KIND, key.id))
        },
    )
}

/// Frees the global tables. Refused while a world exists.
///
/// # Safety
/// No other thread is in the library.
pub(crate) unsafe fn free_tables() -> Result<()> {
    // SAFETY: the caller's promise. With no world and no asset left, nothing refers to a page.
    unsafe {
        gate::free_gates()?;
        assets::release_all();
        handles::free_pages();
    }
    Ok(())
}
