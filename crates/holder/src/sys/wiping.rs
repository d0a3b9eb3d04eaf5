//! Keeps the child's environment, with its secrets, from staying in the holder's freed memory.

use std::alloc::{GlobalAlloc, Layout, System};
use std::hint::black_box;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

static IS_WIPING: AtomicBool = AtomicBool::new(true);

/// The system's allocator, which overwrites all that is freed until the launch is over.
pub struct WipingAllocator;

impl WipingAllocator {
    pub(crate) fn stop_wiping() {
        IS_WIPING.store(false, Relaxed);
    }
}

// SAFETY: every block comes from `System`, and goes back to it with its own layout.
unsafe impl GlobalAlloc for WipingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        if IS_WIPING.load(Relaxed) {
            // SAFETY: the block has that size, and nobody uses it any more.
            unsafe { block.write_bytes(0, layout.size()) };
            // The compiler would drop a write to memory that is about to be freed.
            black_box(block);
        }
        // SAFETY: the caller's promises are passed on.
        unsafe { System.dealloc(block, layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        if !IS_WIPING.load(Relaxed) {
            // SAFETY: the caller's promises are passed on.
            return unsafe { System.realloc(block, layout, size) };
        }
        // The system's would leave a copy behind when it moves the block.
        let Ok(new_layout) = Layout::from_size_align(size, layout.align()) else {
            return std::ptr::null_mut();
        };
        // SAFETY: the caller promises that `size` is not zero.
        let moved = unsafe { self.alloc(new_layout) };
        if !moved.is_null() {
            // SAFETY: both blocks have at least that many bytes, and they are distinct.
            unsafe { moved.copy_from_nonoverlapping(block, size.min(layout.size())) };
            // SAFETY: the caller has given the old block up.
            unsafe { self.dealloc(block, layout) };
        }
        moved
    }
}
