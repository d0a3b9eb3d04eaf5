//! The shell's events that a subscriber has not taken, each with its place in the output.
//!
//! The screen sees output first, so an event is known before the bytes that precede it are queued.

use std::collections::VecDeque;
use std::mem;

use super::queue::OutputQueue;
use crate::terminal::shell::ShellEvent;

#[derive(Default)]
pub struct ShellNews {
    /// Each with how much of the next output comes before it.
    early: Vec<(usize, Box<ShellEvent>)>,
    placed: VecDeque<(u64, Box<ShellEvent>)>,
}

impl ShellNews {
    pub fn push(
        &mut self,
        event: &ShellEvent,
        after: usize,
        queue: &mut OutputQueue,
        is_listening: bool,
    ) {
        self.early.push((after, Box::new(event.clone())));
        if after == 0 {
            self.push_output(&[], queue, is_listening);
        }
    }

    pub fn awaits_output(&self) -> bool {
        !self.early.is_empty()
    }

    /// Queues `bytes`, and places the events among them. None waits for output that nobody takes.
    pub fn push_output(&mut self, bytes: &[u8], queue: &mut OutputQueue, is_listening: bool) {
        let mut pushed = 0;
        for (after, event) in mem::take(&mut self.early) {
            let end = after.clamp(pushed, bytes.len());
            queue.push(&bytes[pushed..end]);
            pushed = end;
            self.placed.push_back((if is_listening { queue.seal() } else { 0 }, event));
        }
        queue.push(&bytes[pushed..]);
    }

    pub fn is_due(&self, queue: &OutputQueue) -> bool {
        self.placed.front().is_some_and(|&(place, _)| queue.has_reached(place))
    }

    pub fn take(&mut self) -> Option<Box<ShellEvent>> {
        self.placed.pop_front().map(|(_, event)| event)
    }

    pub fn count(&self) -> usize {
        self.placed.len()
    }
}
