//! The process's table of handles, which any thread reads without a lock.
//!
//! A handle is a 32-bit generation above a 32-bit slot. Slots come in pages, each lent to one world
//! and kind at a time. A page's generation only ever rises, so no handle is ever issued twice.

use super::gate::Gate;
use karakuri_core::host::{
    Error, ErrorKind, Handle, Instance, Key, Kind, PAGE, PageView, Part, Pool, Result, SpinLock,
    entry, prefetch,
};
use std::hash::{BuildHasher, RandomState};
use std::ptr::null_mut;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicU8, AtomicU32};

/// One page of handles stands for one page of a pool.
const SLOTS: u32 = PAGE as u32;
const DIRECTORY_SIZE: usize = 4096;

#[repr(C)]
pub(super) struct Page {
    /// The gate of the page's world, or null for a page of assets.
    gate: AtomicPtr<Gate>,
    /// The two fields of the pool's [`PageView`]. They are null until the first look-up.
    slots: AtomicPtr<()>,
    cold: AtomicPtr<()>,
    /// The index of the pool's page that this page of handles stands for.
    pool_page: AtomicU32,
    kind: AtomicU8,
    number: u32,
    last_generation: AtomicU32,
    /// Each slot's live generation, or 0.
    live: [AtomicU32; SLOTS as usize],
}

type Directory = [AtomicPtr<Page>; DIRECTORY_SIZE];

static DIRECTORIES: [AtomicPtr<Directory>; DIRECTORY_SIZE] =
    [const { AtomicPtr::new(null_mut()) }; DIRECTORY_SIZE];
static STORE: SpinLock<PageStore> =
    SpinLock::new(PageStore { made: 0, spare: Vec::new(), first_generation: None });

struct PageStore {
    made: usize,
    spare: Vec<&'static Page>,
    /// A new page's first generation, which is above those of the pages that a shutdown has freed.
    first_generation: Option<u32>,
}

/// Returns a random first generation. A host may keep handles while the library is unloaded, and
/// they must not match the handles that the next load issues.
fn random_generation() -> u32 {
    (RandomState::new().hash_one(()) >> 34) as u32
}

/// A handle that was live when it was looked up.
#[derive(Clone, Copy)]
pub(super) struct LiveHandle {
    page: &'static Page,
    handle: u64,
}

impl LiveHandle {
    #[inline(always)]
    pub fn is_live(self) -> bool {
        let generation = (self.handle >> 32) as u32;
        generation != 0 && self.page.slot(self.handle as u32).load(Acquire) == generation
    }

    #[inline(always)]
    pub fn gate(self) -> Option<&'static Gate> {
        // SAFETY: gates are freed only by a shutdown, together with the pages that point to them.
        unsafe { self.page.gate.load(Acquire).as_ref() }
    }

    #[inline(always)]
    pub fn key(self) -> Key {
        let id = self.page.pool_page.load(Relaxed) * SLOTS + self.handle as u32 % SLOTS;
        Key { handle: Handle { id: self.handle }, id }
    }

    /// # Safety
    /// The handle is live, `pool` is that of its world and kind, and this thread holds the gate.
    #[inline(never)]
    pub unsafe fn instance<T: Part>(self, pool: &Pool<T>) -> Result<Instance<'_, T>> {
        // SAFETY: the caller meets this function's safety conditions.
        unsafe { self.known_instance(pool) }.map_or_else(|| self.look_up(pool), Ok)
    }

    /// Returns `None` until an instance on the handle's page has been looked up.
    ///
    /// # Safety
    /// As for [`Self::instance`].
    #[inline(always)]
    pub unsafe fn known_instance<T: Part>(self, pool: &Pool<T>) -> Option<Instance<'_, T>> {
        let (slots, cold) = (self.page.slots.load(Relaxed), self.page.cold.load(Relaxed));
        if slots.is_null() {
            return None;
        }
        // SAFETY: `look_up` took both pointers from a view of this pool. A pool's pages do not move,
        // and `forget_page` or the end of the world clears the pointers before a page is freed.
        let view = unsafe { PageView { slots: &*slots.cast(), cold: &*cold.cast() } };
        Some(view.instance(pool, self.key().id))
    }

    /// Prefetches the instance, because taking the gate delays every later memory load. Also
    /// prefetches a later instance, because hosts tend to call instances in creation order.
    #[inline(always)]
    pub fn prefetch<T: Part>(self) {
        let (slots, size) = (self.page.slots.load(Relaxed), PageView::<T>::SLOT_BYTES);
        let slot = slots.wrapping_byte_add((self.handle as u32 % SLOTS) as usize * size);
        prefetch(slot);
        prefetch(slot.wrapping_byte_add(4 * size));
    }

    #[cold]
    fn look_up<T: Part>(self, pool: &Pool<T>) -> Result<Instance<'_, T>> {
        if let Some(PageView { slots, cold }) = pool.page_of(self.key().id) {
            self.page.slots.store(std::ptr::from_ref(slots).cast_mut().cast(), Relaxed);
            self.page.cold.store(std::ptr::from_ref(cold).cast_mut().cast(), Relaxed);
        }
        pool.get(self.key())
    }
}

impl Page {
    #[inline(always)]
    fn slot(&self, slot: u32) -> &AtomicU32 {
        &self.live[(slot % SLOTS) as usize]
    }

    fn is_used_up(&self) -> bool {
        self.last_generation.load(Relaxed) == u32::MAX
    }
}

#[inline(always)]
pub(super) fn page_number(handle: u64) -> u32 {
    handle as u32 / SLOTS
}

/// Returns the gate of the world that has this page, or that had the page last.
#[inline(always)]
pub(super) fn gate_of_page(number: u32) -> Option<&'static Gate> {
    let handle = u64::from(number * SLOTS);
    LiveHandle { page: page_of(handle)?, handle }.gate()
}

#[inline(always)]
fn page_of(handle: u64) -> Option<&'static Page> {
    let number = page_number(handle) as usize;
    // SAFETY: directories and pages are freed only by a shutdown, when no other call is running.
    unsafe {
        DIRECTORIES[number / DIRECTORY_SIZE].load(Acquire).as_ref()?[number % DIRECTORY_SIZE]
            .load(Acquire)
            .as_ref()
    }
}

#[inline(always)]
fn find_any(handle: u64) -> Option<LiveHandle> {
    Some(LiveHandle { page: page_of(handle)?, handle }).filter(|found| found.is_live())
}

pub(crate) fn kind_of(handle: u64) -> Option<Kind> {
    find_any(handle).and_then(|found| Kind::from_number(found.page.kind.load(Relaxed)))
}

#[inline(always)]
pub(super) fn try_find(handle: u64, kind: Kind) -> Option<LiveHandle> {
    find_any(handle).filter(|found| found.page.kind.load(Relaxed) == kind.number())
}

#[inline(always)]
pub(super) fn find(handle: u64, kind: Kind) -> Result<LiveHandle> {
    try_find(handle, kind).ok_or_else(|| bad_handle(handle, kind.name()))
}

#[cold]
pub(crate) fn bad_handle(handle: u64, expected: &str) -> Error {
    let fault = match kind_of(handle) {
        _ if handle == 0 => "is null".into(),
        None => format!("{handle:#x} was destroyed, or never issued"),
        Some(kind) => format!("{handle:#x} is of another kind: {}", kind.name()),
    };
    Error::new(ErrorKind::Handle, format!("the {expected} handle {fault}"))
}

/// Validates or invalidates a handle. Only the owner of the handle's page may call this.
pub(super) fn set_live(handle: Handle, live: bool) {
    if let Some(page) = page_of(handle.id) {
        page.slot(handle.id as u32).store(if live { (handle.id >> 32) as u32 } else { 0 }, Release);
    }
}

fn take_page(gate: Option<&'static Gate>, kind: Kind, pool_page: u32) -> Option<&'static Page> {
    let mut store = STORE.lock();
    let page = store.spare.pop().or_else(|| store.make_page())?;
    page.slots.store(null_mut(), Relaxed);
    page.pool_page.store(pool_page, Relaxed);
    page.kind.store(kind.number(), Relaxed);
    page.gate.store(gate.map_or(null_mut(), |gate| std::ptr::from_ref(gate).cast_mut()), Release);
    Some(page)
}

impl PageStore {
    fn make_page(&mut self) -> Option<&'static Page> {
        let directory = DIRECTORIES.get(self.made / DIRECTORY_SIZE)?;
        if directory.load(Relaxed).is_null() {
            directory.store(
                Box::into_raw(Box::new([const { AtomicPtr::new(null_mut()) }; DIRECTORY_SIZE])),
                Release,
            );
        }
        let page = Box::into_raw(Box::new(Page {
            gate: AtomicPtr::default(),
            slots: AtomicPtr::default(),
            cold: AtomicPtr::default(),
            pool_page: AtomicU32::new(0),
            kind: AtomicU8::new(Kind::ASSET.number()),
            number: self.made as u32,
            last_generation: AtomicU32::new(
                *self.first_generation.get_or_insert_with(random_generation),
            ),
            live: [const { AtomicU32::new(0) }; SLOTS as usize],
        }));
        // SAFETY: the directory and the page were allocated above or by an earlier call, and live
        // until a shutdown.
        let (directory, shared) = unsafe { (&*directory.load(Relaxed), &*page) };
        directory[self.made % DIRECTORY_SIZE].store(page, Release);
        self.made += 1;
        Some(shared)
    }
}

/// Issues the handles of one world, or of the assets, and owns the pages that they are on.
pub(super) struct HandleAllocator {
    gate: Option<&'static Gate>,
    /// The page that new handles come from, indexed by kind and then by the pool's page.
    current: Vec<Vec<Option<&'static Page>>>,
    /// The pages that have no generations left. Their old handles stay valid.
    used_up: Vec<&'static Page>,
}

impl HandleAllocator {
    pub const fn new(gate: Option<&'static Gate>) -> Self {
        Self { gate, current: Vec::new(), used_up: Vec::new() }
    }

    pub fn issue(&mut self, kind: Kind, id: u32) -> Option<Handle> {
        let current =
            entry(entry(&mut self.current, usize::from(kind.number())), (id / SLOTS) as usize);
        if current.is_none_or(Page::is_used_up) {
            self.used_up.extend(current.replace(take_page(self.gate, kind, id / SLOTS)?));
        }
        let page = (*current)?;
        let generation = page.last_generation.load(Relaxed) + 1;
        page.last_generation.store(generation, Relaxed);
        page.slot(id).store(generation, Release);
        Some(Handle {
            id: u64::from(generation) << 32 | u64::from(page.number * SLOTS + id % SLOTS),
        })
    }

    /// Drops the cached view of the pool's page that holds `id`, before the pool frees that page.
    pub fn forget_page(&self, kind: Kind, id: u32) {
        let current = self.current.get(usize::from(kind.number()));
        let current = current.and_then(|pages| pages.get((id / SLOTS) as usize)?.as_ref());
        for page in self.used_up.iter().chain(current) {
            page.slots.store(null_mut(), Relaxed);
        }
    }

    pub fn forget_all_pages(&self) {
        for page in self.used_up.iter().chain(self.current.iter().flatten().flatten()) {
            page.slots.store(null_mut(), Relaxed);
        }
    }

    /// Invalidates every handle, and returns the pages to the store.
    pub fn release_pages(&mut self) {
        let mut pages = std::mem::take(&mut self.used_up);
        pages.extend(std::mem::take(&mut self.current).into_iter().flatten().flatten());
        pages.iter().flat_map(|page| &page.live).for_each(|slot| slot.store(0, Release));
        pages.retain(|page| !page.is_used_up());
        STORE.lock().spare.append(&mut pages);
    }
}

/// # Safety
/// No page is in use, and no other thread is in the library.
pub(super) unsafe fn free_pages() {
    let mut store = STORE.lock();
    let first_generation = store.spare.iter().map(|page| page.last_generation.load(Relaxed)).max();
    *store = PageStore {
        made: 0,
        spare: Vec::new(),
        first_generation: first_generation.or(store.first_generation),
    };
    for directory in
        DIRECTORIES.iter().map(|it| it.swap(null_mut(), Relaxed)).take_while(|it| !it.is_null())
    {
        // SAFETY: each pointer came from `Box::into_raw`, and nothing can reach it any more.
        unsafe {
            for page in Box::from_raw(directory)
                .iter()
                .map(|it| it.load(Relaxed))
                .take_while(|it| !it.is_null())
            {
                drop(Box::from_raw(page));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_that_runs_out_of_generations_is_replaced_and_its_handles_stay_good() {
        let mut handles = HandleAllocator::new(None);
        let old = handles.issue(Kind::SNAPSHOT, 300).unwrap();
        page_of(old.id).unwrap().last_generation.store(u32::MAX, Relaxed);
        let new = handles.issue(Kind::SNAPSHOT, 301).unwrap();

        assert_ne!(old.id as u32 / SLOTS, new.id as u32 / SLOTS);
        assert_eq!(find(old.id, Kind::SNAPSHOT).unwrap().key().id, 300);
        assert_eq!(find(new.id, Kind::SNAPSHOT).unwrap().key().id, 301);
        handles.release_pages();
        assert_eq!((kind_of(old.id), kind_of(new.id)), (None, None));
        assert!(STORE.lock().spare.iter().all(|page| !page.is_used_up()));
    }
}
