//! A few chunk-sized buffers, kept for reuse.
//!
//! A flood's buffers are filled on one thread and freed on another, in bursts. The allocator answers
//! that by giving pages back to the OS and faulting them in again, a tenth of the I/O thread's time.

use std::mem;

use crate::lock::Lock;

/// The size at which a chunk of output stops growing. V8 allocates much larger strings slowly.
pub const CHUNK_LENGTH: usize = 64 * 1024;
/// Decoding wants one more unit than it has bytes.
const CAPACITY: usize = CHUNK_LENGTH + 1;
const MAX_KEPT: usize = 10;

pub static BYTES: Spares<u8> = Spares(Lock::new(Vec::new()));
pub static UNITS: Spares<u16> = Spares(Lock::new(Vec::new()));

pub struct Spares<T>(Lock<Vec<Vec<T>>>);

impl<T: Clone> Spares<T> {
    /// Moves `items` to a buffer with room for a whole chunk.
    pub fn widen(&self, items: &mut Vec<T>) {
        if items.capacity() < CAPACITY {
            let spare = self.0.lock().pop().unwrap_or_else(|| Vec::with_capacity(CAPACITY));
            let start = mem::replace(items, spare);
            items.extend(start);
        }
    }

    /// Moves `items` out of a buffer that they leave mostly empty, so that a quiet terminal owns none.
    pub fn trim(&self, items: &mut Vec<T>) {
        if items.len() < items.capacity() / 4 {
            self.give_back(mem::replace(items, items.clone()));
        }
    }

    pub fn give_back(&self, mut buffer: Vec<T>) {
        if buffer.capacity() == CAPACITY {
            buffer.clear();
            let mut kept = self.0.lock();
            if kept.len() < MAX_KEPT {
                kept.push(buffer);
            }
        }
    }
}
