//! The process's table of handles, which any thread reads without a lock.
//!
//! A handle is a 32-bit generation above a 32-bit slot. Slots come in pages, each leased to one
//! world and kind. A page counts its generations up for good, so no handle is ever issued twice.

use super::gate::Gate;
use karakuri_core::host::SpinLock;
use karakuri_core::host::entry;
use karakuri_core::host::prefetch;
use karakuri_core::host::{Error, ErrorKind, Result};
use karakuri_core::host::{Handle, Instance, Key, Kind, PAGE, PageView, Part, Pool};
use std::hash::{BuildHasher, RandomState};
use std::ptr::null_mut;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicU8, AtomicU32};

/// One page of handles stands for one page of a pool.
const SLOTS: u32 = PAGE as u32;
const FAN: usize = 4096;

#[repr(C)]
pub(super) struct Page {
    /// Null for assets.
    gate: AtomicPtr<Gate>,
    /// The pool's [`PageView`], once it has been looked up; else null.
    view: [AtomicPtr<()>; 2],
    /// Which page of the pool it stands for.
    pool_page: AtomicU32,
    kind: AtomicU8,
    number: u32,
    last_generation: AtomicU32,
    /// Each slot's live generation, or 0.
    live: [AtomicU32; SLOTS as usize],
}

type Shelf = [AtomicPtr<Page>; FAN];

static SHELVES: [AtomicPtr<Shelf>; FAN] = [const { AtomicPtr::new(null_mut()) }; FAN];
static STOCK: SpinLock<Stock> = SpinLock::new(Stock { made: 0, spare: Vec::new(), floor: None });

struct Stock {
    made: usize,
    spare: Vec<&'static Page>,
    /// Where a new page's generations begin: above all those of the pages that a shutdown has freed.
    floor: Option<u32>,
}

/// Nothing survives an unloading of the library, but the host's handles may. If each load counted
/// from 0, the first that it issued would be the very same.
fn first_floor() -> u32 {
    (RandomState::new().hash_one(()) >> 34) as u32
}

/// A handle that was live when it was looked up.
#[derive(Clone, Copy)]
pub(super) struct Found {
    page: &'static Page,
    handle: u64,
}

impl Found {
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
        // SAFETY: the caller's promise.
        unsafe { self.known_instance(pool) }.map_or_else(|| self.look_up(pool), Ok)
    }

    /// `None` until an instance of its page has been looked up.
    ///
    /// # Safety
    /// As for [`Self::instance`].
    #[inline(always)]
    pub unsafe fn known_instance<T: Part>(self, pool: &Pool<T>) -> Option<Instance<'_, T>> {
        let view = self.page.view.each_ref().map(|word| word.load(Relaxed));
        if view[0].is_null() {
            return None;
        }
        // SAFETY: `look_up` stored it from this pool, whose pages stay where they are until the
        // world goes and this page's lease with it.
        let view = unsafe { std::mem::transmute::<[*mut (); 2], PageView<'_, T>>(view) };
        Some(view.instance(pool, self.key().id))
    }

    /// Taking the gate holds back every later load, so the instance is asked for before that, and
    /// with it a later one: a host tends to call them in the order of their creation.
    #[inline(always)]
    pub fn prefetch<T: Part>(self) {
        let (slots, size) = (self.page.view[0].load(Relaxed), PageView::<T>::SLOT_BYTES);
        let slot = slots.wrapping_byte_add((self.handle as u32 % SLOTS) as usize * size);
        prefetch(slot);
        prefetch(slot.wrapping_byte_add(4 * size));
    }

    #[cold]
    fn look_up<T: Part>(self, pool: &Pool<T>) -> Result<Instance<'_, T>> {
        if let Some(view) = pool.page_of(self.key().id) {
            // SAFETY: it is two references, and any address is a valid pointer.
            let view = unsafe { std::mem::transmute::<PageView<'_, T>, [*mut (); 2]>(view) };
            self.page
                .view
                .iter()
                .zip(view)
                .for_each(|(word, address)| word.store(address, Relaxed));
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
fn page_of(handle: u64) -> Option<&'static Page> {
    let number = (handle as u32 / SLOTS) as usize;
    // SAFETY: shelves and pages are freed only by a shutdown, when no other call is running.
    unsafe { SHELVES[number / FAN].load(Acquire).as_ref()?[number % FAN].load(Acquire).as_ref() }
}

#[inline(always)]
fn find_any(handle: u64) -> Option<Found> {
    Some(Found { page: page_of(handle)?, handle }).filter(|found| found.is_live())
}

pub(crate) fn kind_of(handle: u64) -> Option<Kind> {
    find_any(handle).and_then(|found| Kind::from_number(found.page.kind.load(Relaxed)))
}

#[inline(always)]
pub(super) fn find_quietly(handle: u64, kind: Kind) -> Option<Found> {
    find_any(handle).filter(|found| found.page.kind.load(Relaxed) == kind.number())
}

#[inline(always)]
pub(super) fn find(handle: u64, kind: Kind) -> Result<Found> {
    find_quietly(handle, kind).ok_or_else(|| bad_handle(handle, kind.name()))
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

/// Only the holder of the handle's lease may call this.
pub(super) fn set_live(handle: Handle, live: bool) {
    if let Some(page) = page_of(handle.id) {
        page.slot(handle.id as u32).store(if live { (handle.id >> 32) as u32 } else { 0 }, Release);
    }
}

fn lease(gate: Option<&'static Gate>, kind: Kind, pool_page: u32) -> Option<&'static Page> {
    let mut stock = STOCK.lock();
    let page = stock.spare.pop().or_else(|| stock.make_page())?;
    page.view.iter().for_each(|word| word.store(null_mut(), Relaxed));
    page.pool_page.store(pool_page, Relaxed);
    page.kind.store(kind.number(), Relaxed);
    page.gate.store(gate.map_or(null_mut(), |gate| std::ptr::from_ref(gate).cast_mut()), Release);
    Some(page)
}

impl Stock {
    fn make_page(&mut self) -> Option<&'static Page> {
        let shelf = SHELVES.get(self.made / FAN)?;
        if shelf.load(Relaxed).is_null() {
            shelf.store(
                Box::into_raw(Box::new([const { AtomicPtr::new(null_mut()) }; FAN])),
                Release,
            );
        }
        let page = Box::into_raw(Box::new(Page {
            gate: AtomicPtr::default(),
            view: Default::default(),
            pool_page: AtomicU32::new(0),
            kind: AtomicU8::new(Kind::ASSET.number()),
            number: self.made as u32,
            last_generation: AtomicU32::new(*self.floor.get_or_insert_with(first_floor)),
            live: [const { AtomicU32::new(0) }; SLOTS as usize],
        }));
        // SAFETY: both were allocated above or by an earlier call, and live until a shutdown.
        let (shelf, shared) = unsafe { (&*shelf.load(Relaxed), &*page) };
        shelf[self.made % FAN].store(page, Release);
        self.made += 1;
        Some(shared)
    }
}

/// The pages of one world, or of the assets.
pub(super) struct Leases {
    gate: Option<&'static Gate>,
    /// By kind, and then by local id, the page that new handles come from.
    current: Vec<Vec<Option<&'static Page>>>,
    /// Also those whose generations are used up: their old handles stay good.
    all: Vec<&'static Page>,
}

impl Leases {
    pub const fn new(gate: Option<&'static Gate>) -> Self {
        Self { gate, current: Vec::new(), all: Vec::new() }
    }

    pub fn issue(&mut self, kind: Kind, id: u32) -> Option<Handle> {
        let current =
            entry(entry(&mut self.current, usize::from(kind.number())), (id / SLOTS) as usize);
        if current.is_none_or(Page::is_used_up) {
            *current = Some(lease(self.gate, kind, id / SLOTS)?);
            self.all.extend(*current);
        }
        let page = (*current)?;
        let generation = page.last_generation.load(Relaxed) + 1;
        page.last_generation.store(generation, Relaxed);
        page.slot(id).store(generation, Release);
        Some(Handle {
            id: u64::from(generation) << 32 | u64::from(page.number * SLOTS + id % SLOTS),
        })
    }

    /// Kills every handle, and returns the pages.
    pub fn give_back(&mut self) {
        let mut pages = std::mem::replace(self, Self::new(self.gate)).all;
        pages.iter().flat_map(|page| &page.live).for_each(|slot| slot.store(0, Release));
        pages.retain(|page| !page.is_used_up());
        STOCK.lock().spare.append(&mut pages);
    }
}

/// # Safety
/// No page is leased, and no other thread is in the library.
pub(super) unsafe fn free_pages() {
    let mut stock = STOCK.lock();
    let floor = stock.spare.iter().map(|page| page.last_generation.load(Relaxed)).max();
    *stock = Stock { made: 0, spare: Vec::new(), floor: floor.or(stock.floor) };
    for shelf in
        SHELVES.iter().map(|it| it.swap(null_mut(), Relaxed)).take_while(|it| !it.is_null())
    {
        // SAFETY: each came from `Box::into_raw`, and nothing can reach it any more.
        unsafe {
            for page in Box::from_raw(shelf)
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
        let mut leases = Leases::new(None);
        let old = leases.issue(Kind::SNAPSHOT, 300).unwrap();
        page_of(old.id).unwrap().last_generation.store(u32::MAX, Relaxed);
        let new = leases.issue(Kind::SNAPSHOT, 301).unwrap();

        assert_ne!(old.id as u32 / SLOTS, new.id as u32 / SLOTS);
        assert_eq!(find(old.id, Kind::SNAPSHOT).unwrap().key().id, 300);
        assert_eq!(find(new.id, Kind::SNAPSHOT).unwrap().key().id, 301);
        leases.give_back();
        assert_eq!((kind_of(old.id), kind_of(new.id)), (None, None));
        assert!(STOCK.lock().spare.iter().all(|page| !page.is_used_up()));
    }
}
