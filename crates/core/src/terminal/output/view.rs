//! What a view has beyond a plain subscription: a snapshot to start from, and queries to answer.

use std::collections::VecDeque;

use super::queue::OutputQueue;

/// A view that redraws skips ahead once this much waits for it.
const MAX_LAG: usize = 1024 * 1024;

#[derive(Debug, Clone, Copy)]
pub struct ViewOptions {
    /// It cannot type, so it gets no queries.
    pub is_read_only: bool,
    pub lag: Lag,
}

/// What happens when a view falls behind.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Lag {
    /// The child waits.
    Block,
    /// The view misses output, and then gets a fresh snapshot.
    Redraw,
}

pub struct View {
    pub options: ViewOptions,
    /// Taken before the output. It is kept apart because skipping ahead must not cut it short: in a
    /// flood, a slow view would then never get past the history to the screen.
    pub snapshot: OutputQueue,
    /// It gets no output until it has had a fresh snapshot.
    pub has_skipped: bool,
    /// How much has ever been put in its queue.
    pushed: u64,
    /// For each query in that queue: where it ends, and what the screen would have answered.
    answers: VecDeque<(u64, Vec<u8>)>,
}

impl View {
    pub fn new(options: ViewOptions, snapshot: OutputQueue) -> Self {
        Self { options, snapshot, has_skipped: false, pushed: 0, answers: VecDeque::new() }
    }

    pub fn can_answer(&self) -> bool {
        !self.options.is_read_only && !self.has_skipped
    }

    /// Returns the answers to any queries that were skipped.
    pub fn push(&mut self, queue: &mut OutputQueue, bytes: &[u8]) -> Vec<u8> {
        if self.has_skipped {
            return Vec::new();
        }
        if self.options.lag == Lag::Redraw && queue.length() >= MAX_LAG {
            self.has_skipped = true;
            return self.abandon(queue);
        }
        self.append(queue, bytes);
        Vec::new()
    }

    pub fn push_query(&mut self, queue: &mut OutputQueue, query: &[u8], answer: &[u8]) {
        self.forget_taken(queue);
        self.append(queue, query);
        self.answers.push_back((self.pushed, answer.into()));
    }

    /// Empties the queue. Returns the answers to the queries in it, which the view will never see.
    pub fn abandon(&mut self, queue: &mut OutputQueue) -> Vec<u8> {
        self.forget_taken(queue);
        queue.clear();
        self.answers.drain(..).flat_map(|(_, answer)| answer).collect()
    }

    fn append(&mut self, queue: &mut OutputQueue, bytes: &[u8]) {
        let before = queue.length();
        queue.push(bytes);
        self.pushed += (queue.length() - before) as u64;
    }

    fn forget_taken(&mut self, queue: &OutputQueue) {
        let taken = self.pushed.saturating_sub(queue.length() as u64);
        let count = self.answers.partition_point(|&(end, _)| end <= taken);
        self.answers.drain(..count);
    }
}
