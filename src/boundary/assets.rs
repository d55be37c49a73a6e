//! The handles of assets, schemas and builders, which belong to no world.

use super::handles::{HandleAllocator, bad_handle, find, set_live};
use karakuri_core::host::{Error, ErrorKind, Kind, Outcome, Result, SpinLock};
use std::any::Any;
use std::sync::Arc;

struct Assets {
    handles: HandleAllocator,
    /// The assets, indexed by local id.
    held: Vec<Option<Arc<dyn Any + Send + Sync>>>,
    vacant: Vec<u32>,
}

const NO_ASSETS: Assets =
    Assets { handles: HandleAllocator::new(None), held: Vec::new(), vacant: Vec::new() };

static ASSETS: SpinLock<Assets> = SpinLock::new(NO_ASSETS);

impl Assets {
    fn get<T: Any + Send + Sync>(&self, handle: u64, noun: &str) -> Result<Arc<T>> {
        let id = find(handle, Kind::ASSET).ok().map(|found| found.key().id);
        let held = id.and_then(|id| self.held.get(id as usize)?.clone()?.downcast().ok());
        held.ok_or_else(|| bad_handle(handle, noun))
    }
}

/// Stores an asset, and returns the id of its new handle.
pub(crate) fn add_asset<T: Any + Send + Sync>(asset: Arc<T>) -> Result<u64> {
    let mut assets = ASSETS.lock();
    let id = assets.vacant.last().copied().unwrap_or(assets.held.len() as u32);
    let Some(handle) = assets.handles.issue(Kind::ASSET, id) else {
        return Err(Error::new(ErrorKind::Full, "the process has run out of handles"));
    };
    match assets.vacant.pop() {
        Some(_) => assets.held[id as usize] = Some(asset),
        None => assets.held.push(Some(asset)),
    }
    Ok(handle.id)
}

/// Finds an asset by its handle. `noun` names the expected kind in an error.
pub(crate) fn asset<T: Any + Send + Sync>(handle: u64, noun: &str) -> Result<Arc<T>> {
    ASSETS.lock().get(handle, noun)
}

pub(crate) fn release_asset<T: Any + Send + Sync>(handle: u64, noun: &str) -> Result {
    let mut assets = ASSETS.lock();
    let last_share = assets.get::<T>(handle, noun)?;
    let key = find(handle, Kind::ASSET)?.key();
    set_live(key.handle, false);
    assets.held[key.id as usize] = None;
    assets.vacant.push(key.id);
    // The lock is released first: freeing an asset may take long, or run a host's destructor.
    drop(assets);
    drop(last_share);
    Ok(Outcome::Done)
}

pub(super) fn release_all() {
    let mut assets = std::mem::replace(&mut *ASSETS.lock(), NO_ASSETS);
    assets.handles.release_pages();
}
