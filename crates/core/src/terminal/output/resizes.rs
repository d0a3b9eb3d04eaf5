//! The resizes in a queue of raw output, each in its place between two chunks.
//!
//! A subscriber that does not listen may never take the output before a resize, so it is told at once.
//! If it does listen later, it is taken back to the size of its backlog, and told again in order.

use std::collections::VecDeque;

use crate::sys::Size;

struct Resize {
    /// How many chunks come before it.
    place: u64,
    from: Size,
    to: Size,
}

#[derive(Default)]
pub struct Resizes {
    waiting: VecDeque<Resize>,
    /// How many of them the subscriber has been told of ahead of their place.
    told_early: usize,
}

impl Resizes {
    /// Resizes with no output between them become one.
    pub fn push(&mut self, place: u64, mut from: Size, to: Size) {
        if let Some(last) = self.waiting.back().filter(|last| last.place == place) {
            from = last.from;
            self.waiting.pop_back();
            self.told_early = self.told_early.min(self.waiting.len());
        }
        self.waiting.push_back(Resize { place, from, to });
    }

    pub fn is_due(&self, chunks_gone: u64, is_listening: bool) -> bool {
        match is_listening {
            true => self.told_early > 0 || self.is_next(chunks_gone),
            false => self.told_early < self.waiting.len(),
        }
    }

    pub fn take(&mut self, chunks_gone: u64, is_listening: bool) -> Option<Size> {
        if !is_listening {
            let size = self.waiting.get(self.told_early)?.to;
            self.told_early += 1;
            self.forget_passed(chunks_gone);
            Some(size)
        } else if self.told_early > 0 {
            self.told_early = 0;
            self.waiting.front().map(|first| first.from)
        } else {
            self.waiting.pop_front().map(|first| first.to)
        }
    }

    /// One that was told early need not be told again, if no output is left before it.
    pub fn forget_passed(&mut self, chunks_gone: u64) {
        while self.told_early > 0 && self.is_next(chunks_gone) {
            self.waiting.pop_front();
            self.told_early -= 1;
        }
    }

    fn is_next(&self, chunks_gone: u64) -> bool {
        self.waiting.front().is_some_and(|first| first.place <= chunks_gone)
    }
}
