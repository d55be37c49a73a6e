//! Handles to what belongs to no world: assets, and whatever builds them.

use super::handles::{Leases, bad_handle, find, set_live};
use karakuri_core::host::Kind;
use karakuri_core::host::SpinLock;
use karakuri_core::host::{Error, ErrorKind, Outcome, Result};
use std::any::Any;
use std::sync::Arc;

struct Assets {
    leases: Leases,
    /// By local id.
    held: Vec<Option<Arc<dyn Any + Send + Sync>>>,
    vacant: Vec<u32>,
}

const NO_ASSETS: Assets =
    Assets { leases: Leases::new(None), held: Vec::new(), vacant: Vec::new() };

static ASSETS: SpinLock<Assets> = SpinLock::new(NO_ASSETS);

impl Assets {
    fn get<T: Any + Send + Sync>(&self, handle: u64, noun: &str) -> Result<Arc<T>> {
        let id = find(handle, Kind::ASSET).ok().map(|found| found.key().id);
        let held = id.and_then(|id| self.held.get(id as usize)?.clone()?.downcast().ok());
        held.ok_or_else(|| bad_handle(handle, noun))
    }
}

/// Returns its handle's id.
pub(crate) fn add_asset<T: Any + Send + Sync>(asset: Arc<T>) -> Result<u64> {
    let mut assets = ASSETS.lock();
    let id = assets.vacant.last().copied().unwrap_or(assets.held.len() as u32);
    let Some(handle) = assets.leases.issue(Kind::ASSET, id) else {
        return Err(Error::new(ErrorKind::Full, "the process has run out of handles"));
    };
    match assets.vacant.pop() {
        Some(_) => assets.held[id as usize] = Some(asset),
        None => assets.held.push(Some(asset)),
    }
    Ok(handle.id)
}

/// `noun` says in an error what was expected.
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
    // Freeing it may take long, or run a host's destructor.
    drop(assets);
    drop(last_share);
    Ok(Outcome::Done)
}

pub(super) fn release_all() {
    let mut assets = std::mem::replace(&mut *ASSETS.lock(), NO_ASSETS);
    assets.leases.give_back();
}
