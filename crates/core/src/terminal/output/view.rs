//! What a view has beyond a plain subscription: a snapshot to start from, and queries to answer.

use std::collections::VecDeque;
use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::queue::OutputQueue;
use super::subscription::Event;
use super::unanswered::Unanswered;
use crate::sys::Size;
use crate::terminal::shell::ShellEvent;

/// A view that redraws skips ahead once this much waits for it.
const MAX_LAG: usize = 1024 * 1024;
/// While it skips, it keeps so many of the shell's newest events.
const MAX_SKIPPED_EVENTS: usize = 256;

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct ViewOptions {
    /// It cannot type, so it gets no queries.
    pub is_read_only: bool,
    pub lag: Lag,
}

/// What happens when a view falls behind.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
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
    /// The sizes that it has not been told of, each with its place in the output.
    resizes: VecDeque<(u64, Size)>,
    /// It has neither taken anything nor been given output, so its snapshot can still be replaced.
    pub is_untouched: bool,
    /// For a remote view, whose queries may be lost after it has taken them.
    unanswered: Option<Unanswered>,
    /// Likewise: the shell's events, each with its place in the output.
    shell_events: VecDeque<(u64, Box<ShellEvent>)>,
}

impl View {
    pub fn new(options: ViewOptions, snapshot: OutputQueue) -> Self {
        Self {
            options,
            snapshot,
            has_skipped: false,
            pushed: 0,
            answers: VecDeque::new(),
            resizes: VecDeque::new(),
            is_untouched: true,
            unanswered: None,
            shell_events: VecDeque::new(),
        }
    }

    /// Its owner sends the snapshot.
    pub fn remote(options: ViewOptions) -> Self {
        let unanswered = Some(Unanswered::default());
        Self { is_untouched: false, unanswered, ..Self::new(options, OutputQueue::new(false)) }
    }

    /// `query_answer` is what the screen would answer, if `bytes` are a query.
    pub fn push(&mut self, queue: &mut OutputQueue, bytes: &[u8], query_answer: Option<&[u8]>) {
        if self.has_skipped {
            return;
        }
        self.is_untouched = false;
        self.unanswered.iter_mut().for_each(|unanswered| unanswered.note_output(Instant::now));
        let before = queue.length();
        queue.push(bytes);
        self.pushed += (queue.length() - before) as u64;
        self.answers.extend(query_answer.map(|answer| (self.pushed, answer.into())));
    }

    /// Whether it must skip ahead so as not to hold the child back. A child that has asked something
    /// waits for the answer, so a query must not wait behind a full window either.
    pub fn must_skip(&mut self, queue: &OutputQueue, is_window_full: bool) -> bool {
        self.forget_taken(queue);
        self.options.lag == Lag::Redraw
            && (queue.length() > MAX_LAG || (is_window_full && !self.answers.is_empty()))
    }

    /// Empties the queue. Returns the answers to the queries in it, which the view will now never see.
    pub fn abandon(&mut self, queue: &mut OutputQueue) -> Vec<u8> {
        self.forget_taken(queue);
        self.has_skipped = true;
        self.resizes.drain(..self.resizes.len().saturating_sub(1));
        queue.clear();
        self.answers.drain(..).flat_map(|(_, answer)| answer).collect()
    }

    /// As `abandon`, with the answers that a remote emulator still owes.
    pub fn leave(&mut self, queue: &mut OutputQueue) -> Vec<u8> {
        let never_seen = self.abandon(queue);
        [self.unanswered.as_mut().map(Unanswered::take).unwrap_or_default(), never_seen].concat()
    }

    pub fn note_answer(&mut self, queue: &OutputQueue) {
        self.forget_taken(queue);
        self.unanswered.as_mut().map(Unanswered::take);
    }

    /// Most emulators are resized at once, and what waits for them was made for the old size. So that
    /// is replaced where it can be without losing output that was promised. Returns as `abandon` does.
    pub fn resize(
        &mut self,
        queue: &mut OutputQueue,
        size: Size,
        snapshot: Option<&[u8]>,
    ) -> Vec<u8> {
        if self.resizes.back().is_some_and(|&(place, _)| place == self.pushed) {
            self.resizes.pop_back();
        }
        self.resizes.push_back((self.pushed, size));
        match (self.options.lag, snapshot) {
            (Lag::Redraw, _) if queue.length() + self.snapshot.length() > 0 => {
                self.snapshot.clear();
                return self.abandon(queue);
            }
            (Lag::Block, Some(snapshot)) if self.is_untouched => {
                self.snapshot.clear();
                self.abandon(queue);
                self.has_skipped = false;
                self.push(queue, snapshot, None);
                self.is_untouched = true;
            }
            (Lag::Block | Lag::Redraw, _) => {}
        }
        Vec::new()
    }

    pub fn push_shell_event(&mut self, event: &ShellEvent) {
        let is_remote = self.unanswered.is_some();
        if is_remote {
            self.shell_events.push_back((self.pushed, Box::new(event.clone())));
        }
        if self.has_skipped {
            self.shell_events.drain(..self.shell_events.len().saturating_sub(MAX_SKIPPED_EVENTS));
        }
    }

    /// How much output comes before the next resize or shell event.
    pub fn length_before_event(&self, queue: &OutputQueue) -> usize {
        let next = self.next_resize().min(self.next_shell_event());
        next.saturating_sub(self.taken(queue)).try_into().unwrap_or(usize::MAX)
    }

    pub fn take_event(&mut self) -> Option<Event> {
        match self.next_resize() <= self.next_shell_event() {
            true => self.resizes.pop_front().map(|(_, size)| Event::Resize(size)),
            false => self.shell_events.pop_front().map(|(_, event)| Event::Shell(event)),
        }
    }

    fn next_resize(&self) -> u64 {
        self.resizes.front().map_or(u64::MAX, |&(place, _)| place)
    }

    fn next_shell_event(&self) -> u64 {
        self.shell_events.front().map_or(u64::MAX, |&(place, _)| place)
    }

    fn taken(&self, queue: &OutputQueue) -> u64 {
        self.pushed.saturating_sub(queue.length() as u64)
    }

    fn forget_taken(&mut self, queue: &OutputQueue) {
        let taken = self.taken(queue);
        let count = self.answers.partition_point(|&(end, _)| end <= taken);
        for (_, answer) in self.answers.drain(..count) {
            self.unanswered.iter_mut().for_each(|owed| owed.push(&answer, Instant::now()));
        }
    }
}
