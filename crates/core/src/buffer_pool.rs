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
/// Up to this length a buffer is an ordinary one, so that a prompt does not occupy a whole chunk.
const SMALL_LENGTH: usize = 2048;
const MAX_KEPT: usize = 10;

pub static BYTES: BufferPool<u8> = BufferPool(Lock::new(Vec::new()));
pub static UNITS: BufferPool<u16> = BufferPool(Lock::new(Vec::new()));

pub struct BufferPool<T>(Lock<Vec<Vec<T>>>);

impl<T: Copy> BufferPool<T> {
    /// Moves `items` into a pooled buffer, if adding so many would make them more than small.
    pub fn prepare(&self, items: &mut Vec<T>, adding: usize) {
        let needed = items.len() + adding;
        if items.capacity() < needed && (SMALL_LENGTH..=CAPACITY).contains(&needed) {
            let pooled = self.0.lock().pop().unwrap_or_else(|| Vec::with_capacity(CAPACITY));
            let start = mem::replace(items, pooled);
            items.extend_from_slice(&start);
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
