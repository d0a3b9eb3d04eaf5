//! The resizes in a queue of raw output, each in its place between two chunks.
//!
//! A subscriber that does not listen may never take the output before a resize, so it is told at once.
//! If it does listen later, it is taken back to the size of its backlog, and told again in order.

use std::collections::VecDeque;

use crate::sys::Size;

struct Resize {
    /// How many chunks come before it.
    place: usize,
    from: Size,
    to: Size,
}

#[derive(Default)]
pub struct Resizes {
    waiting: VecDeque<Resize>,
    /// How many of them the subscriber has been told of ahead of their place.
    told_early: usize,
    /// How many chunks have left the queue.
    chunks_gone: usize,
}

impl Resizes {
    /// Resizes with no output between them become one.
    pub fn push(&mut self, queued_chunks: usize, mut from: Size, to: Size) {
        if self.is_last(queued_chunks)
            && let Some(last) = self.waiting.pop_back()
        {
            from = last.from;
            self.told_early = self.told_early.min(self.waiting.len());
        }
        self.waiting.push_back(Resize { place: self.chunks_gone + queued_chunks, from, to });
    }

    /// Whether a resize follows the newest chunk, which may then not grow.
    pub fn is_last(&self, queued_chunks: usize) -> bool {
        self.waiting.back().is_some_and(|last| last.place == self.chunks_gone + queued_chunks)
    }

    pub fn note_chunk_gone(&mut self) {
        self.chunks_gone += 1;
        self.forget_passed();
    }

    pub fn is_due(&self, is_listening: bool) -> bool {
        match is_listening {
            true => self.told_early > 0 || self.is_next(),
            false => self.told_early < self.waiting.len(),
        }
    }

    pub fn take(&mut self, is_listening: bool) -> Option<Size> {
        if !is_listening {
            let size = self.waiting.get(self.told_early)?.to;
            self.told_early += 1;
            self.forget_passed();
            Some(size)
        } else if self.told_early > 0 {
            self.told_early = 0;
            self.waiting.front().map(|first| first.from)
        } else {
            self.waiting.pop_front().map(|first| first.to)
        }
    }

    fn is_next(&self) -> bool {
        self.waiting.front().is_some_and(|first| first.place <= self.chunks_gone)
    }

    fn forget_passed(&mut self) {
        while self.told_early > 0 && self.is_next() {
            self.waiting.pop_front();
            self.told_early -= 1;
        }
    }
}
