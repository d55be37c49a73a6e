//! Where all of the library's memory comes from: the host's allocator, or else the system's.

use crate::boundary::guard;
use crate::library::kkr_result;
use karakuri_core::host::{Error, Outcome};
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ffi::c_void;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Returns `size` bytes, never 0 of them, at a multiple of `alignment`, which is a power of two.
/// Returning null ends the process, as it does when the system is out of memory.
pub type kkr_allocate_fn =
    Option<extern "C" fn(user: *mut c_void, size: usize, alignment: usize) -> *mut c_void>;

/// Frees a block. The size and alignment are those that the block was allocated with.
pub type kkr_free_fn =
    Option<extern "C" fn(user: *mut c_void, memory: *mut c_void, size: usize, alignment: usize)>;

/// Makes the library take all its memory from you; two null functions bring back the system's. Call
/// it before any other call, or after `kkr_shutdown`: it is refused while the library holds memory.
/// No other thread may be in the library. Your functions run on any thread that calls the library,
/// several at once, and must not call the library themselves.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kkr_set_allocator(
    allocate: kkr_allocate_fn,
    deallocate: kkr_free_fn,
    user: *mut c_void,
) -> kkr_result {
    guard(|| {
        let host = match (allocate, deallocate) {
            (Some(allocate), Some(deallocate)) => {
                Some(HostAllocator { allocate, deallocate, user })
            }
            (None, None) => None,
            _ => {
                return Err(Error::argument(
                    "one function is a null pointer: give both, or neither",
                ));
            }
        };
        if MEMORY.blocks.load(Relaxed) > 0 {
            let advice = "set the allocator before any other call, or after kkr_shutdown";
            return Err(Error::argument(format!("the library already holds memory: {advice}")));
        }
        MEMORY.host.set(host);
        Ok(Outcome::Done)
    })
}

#[derive(Clone, Copy)]
struct HostAllocator {
    allocate: extern "C" fn(*mut c_void, usize, usize) -> *mut c_void,
    deallocate: extern "C" fn(*mut c_void, *mut c_void, usize, usize),
    user: *mut c_void,
}

#[repr(align(128))] // Allocating must not evict what other threads read in every call.
struct Memory {
    host: Cell<Option<HostAllocator>>,
    /// How many blocks are allocated. The allocator can change only while this is 0.
    blocks: AtomicUsize,
}

// SAFETY: `host` is written only while no other thread is in the library.
unsafe impl Sync for Memory {}

#[global_allocator]
static MEMORY: Memory = Memory { host: Cell::new(None), blocks: AtomicUsize::new(0) };

/// Aligns blocks to 16 bytes as `malloc` does, which the header promises for a node's data.
fn widened(layout: Layout) -> Layout {
    if layout.size() < 16 { layout } else { layout.align_to(16).unwrap_or(layout) }
}

// The functions are never inlined, because they have thousands of callers.
// SAFETY: both allocators keep `GlobalAlloc`'s contract, and each frees only its own blocks.
unsafe impl GlobalAlloc for Memory {
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let layout = widened(layout);
        let block = match self.host.get() {
            Some(host) => (host.allocate)(host.user, layout.size(), layout.align()).cast(),
            // SAFETY: the caller meets this function's safety conditions.
            None => unsafe { System.alloc(layout) },
        };
        self.blocks.fetch_add(usize::from(!block.is_null()), Relaxed);
        block
    }

    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        let layout = widened(layout);
        match self.host.get() {
            Some(host) => (host.deallocate)(host.user, block.cast(), layout.size(), layout.align()),
            // SAFETY: the caller meets this function's safety conditions.
            None => unsafe { System.dealloc(block, layout) },
        }
        self.blocks.fetch_sub(1, Relaxed);
    }

    #[inline(never)]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller promises a block of this layout, and a size that makes a valid one.
        unsafe {
            let resized = Layout::from_size_align_unchecked(size, layout.align());
            if self.host.get().is_none() && widened(resized).align() == widened(layout).align() {
                return System.realloc(block, widened(layout), size);
            }
            let moved = self.alloc(resized);
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, size.min(layout.size()));
                self.dealloc(block, layout);
            }
            moved
        }
    }
}
