//! Input that the child has not had room for yet.
//!
//! A writer first reserves a place in the line, and puts its bytes just before that place. Nothing
//! behind a place is written until the writer releases it, so no write is split by another.

use std::collections::VecDeque;

use crate::error::{Error, Result};

/// Small writes are joined up to this size, so that queued keystrokes cost about what they weigh.
const JOINED_LENGTH: usize = 16 * 1024;
const MAX_ANSWER_LENGTH: usize = 32 * 1024;

/// From this many waiting bytes on, writers are asked to wait for a drain.
pub fn input_high_water(limit: usize) -> usize {
    (64 * 1024).min(limit / 2)
}

pub fn input_full(length: usize, waiting: usize, limit: usize) -> Error {
    let message = format!(
        "Writing {length} bytes or more, with {waiting} still unread by the child, would \
         exceed maxPendingInput ({limit}). Wait for onDrain when write() returns false, or raise it."
    );
    Error::new("ERR_PTY_INPUT_FULL", message)
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Place(u64);

enum Entry {
    Bytes(Vec<u8>),
    /// `unfilled` is how much its writer may still add.
    Reserved {
        place: Place,
        unfilled: usize,
    },
}

pub struct InputQueue {
    entries: VecDeque<Entry>,
    /// How much of the first entry has been written.
    written: usize,
    waiting: usize,
    /// Bytes that have been reserved and not yet added.
    unfilled: usize,
    limit: usize,
    last_place: u64,
    is_piled_up: bool,
    /// The screen's answers since the queue was last empty. They take no room from writes.
    answer_length: usize,
    /// A place that writes wait behind, and that answers go before.
    gate: Option<Place>,
}

impl InputQueue {
    pub fn new(limit: usize) -> Self {
        let entries = VecDeque::new();
        Self {
            entries,
            written: 0,
            waiting: 0,
            unfilled: 0,
            limit,
            last_place: 0,
            is_piled_up: false,
            answer_length: 0,
            gate: None,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn waiting(&self) -> usize {
        self.waiting
    }

    /// The most that a write may hold.
    fn room(&self) -> usize {
        self.limit.saturating_sub(self.waiting.saturating_sub(self.answer_length) + self.unfilled)
    }

    /// Whether writers should wait. Once true, it stays so until all has been written.
    pub fn is_piled_up(&self) -> bool {
        self.is_piled_up
    }

    pub fn reserve(&mut self, length: usize) -> Result<Place> {
        if length > self.room() {
            return Err(input_full(length, self.waiting + self.unfilled, self.limit));
        }
        Ok(self.add_place(length))
    }

    /// They are dropped if the child has left many unread: one that only asks must not fill memory.
    pub fn push_answers(&mut self, answers: Vec<u8>) {
        if self.answer_length < MAX_ANSWER_LENGTH {
            self.answer_length += answers.len();
            let place = self.gate.unwrap_or_else(|| self.add_place(answers.len()));
            self.fill(place, answers, 0);
            if self.gate.is_none() {
                self.release(place);
            }
        }
    }

    pub fn set_gate(&mut self, is_closed: bool) {
        self.gate.take().into_iter().for_each(|gate| self.release(gate));
        self.gate = is_closed.then(|| self.add_place(0));
    }

    fn add_place(&mut self, length: usize) -> Place {
        self.last_place += 1;
        self.unfilled += length;
        let place = Place(self.last_place);
        self.entries.push_back(Entry::Reserved { place, unfilled: length });
        place
    }

    pub fn is_first(&self, place: Place) -> bool {
        self.position(place) == Some(0)
    }

    /// Queues `bytes`, less the `written` ones, which only the first place can have let through.
    /// Returns false if the queue was cleared since the place was reserved.
    pub fn fill(&mut self, place: Place, bytes: Vec<u8>, written: usize) -> bool {
        let Some(at) = self.position(place) else { return false };
        if let Entry::Reserved { unfilled, .. } = &mut self.entries[at] {
            let used = bytes.len().min(*unfilled);
            *unfilled -= used;
            self.unfilled -= used;
        }
        if written == bytes.len() {
            return true;
        }
        self.waiting += bytes.len() - written;
        self.written += written;
        self.is_piled_up |= self.waiting >= input_high_water(self.limit);
        match at.checked_sub(1).map(|before| &mut self.entries[before]) {
            Some(Entry::Bytes(last)) if last.len() + bytes.len() <= JOINED_LENGTH => {
                last.extend(bytes)
            }
            _ => self.entries.insert(at, Entry::Bytes(bytes)),
        }
        true
    }

    pub fn release(&mut self, place: Place) {
        let entry = self.position(place).and_then(|at| self.entries.remove(at));
        if let Some(Entry::Reserved { unfilled, .. }) = entry {
            self.unfilled -= unfilled;
        }
    }

    /// What may be written now.
    pub fn front(&self) -> &[u8] {
        match self.entries.front() {
            Some(Entry::Bytes(bytes)) => &bytes[self.written..],
            Some(Entry::Reserved { .. }) | None => &[],
        }
    }

    /// Marks `count` bytes of `front()` as written.
    pub fn advance(&mut self, count: usize) {
        self.written += count;
        self.waiting -= count;
        if count > 0 && self.front().is_empty() {
            self.entries.pop_front();
            self.written = 0;
        }
        if self.waiting == 0 {
            (self.is_piled_up, self.answer_length) = (false, 0);
        }
    }

    pub fn clear(&mut self) {
        *self = Self { last_place: self.last_place, ..Self::new(self.limit) };
    }

    /// From the back, where a place that is still being filled nearly always is.
    fn position(&self, wanted: Place) -> Option<usize> {
        let is_wanted =
            |entry: &Entry| matches!(entry, Entry::Reserved { place, .. } if *place == wanted);
        self.entries.iter().rposition(is_wanted)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    fn push(queue: &mut InputQueue, bytes: &[u8], written: usize) {
        let place = queue.reserve(bytes.len() - written).unwrap();
        queue.fill(place, bytes.into(), written);
        queue.release(place);
    }

    proptest! {
        #![proptest_config(seeded())]

        /// Three writers add parts in any order, while the child reads any amounts.
        #[test]
        fn writes_stay_whole_and_in_the_order_in_which_they_began(
            steps in prop::collection::vec((0..3usize, 0..20_000usize, any::<bool>(), 0..20_000usize), 0..24),
        ) {
            let mut queue = InputQueue::new(usize::MAX);
            let (mut writes, mut received) = (Vec::<Vec<u8>>::new(), Vec::<u8>::new());
            let mut open: [Option<(Place, usize)>; 3] = [None; 3];
            let mut read = |queue: &mut InputQueue, room: usize| {
                let count = room.min(queue.front().len());
                received.extend(&queue.front()[..count]);
                queue.advance(count);
            };
            for (step, (writer, length, is_last, room)) in steps.into_iter().enumerate() {
                let (place, index) = *open[writer].get_or_insert_with(|| {
                    writes.push(Vec::new());
                    (queue.reserve(1 << 20).unwrap(), writes.len() - 1)
                });
                writes[index].extend(vec![step as u8; length]);
                queue.fill(place, vec![step as u8; length], 0);
                if is_last {
                    queue.release(place);
                    open[writer] = None;
                }
                read(&mut queue, room);
            }
            open.into_iter().flatten().for_each(|(place, _)| queue.release(place));
            while !queue.is_empty() {
                read(&mut queue, 4096);
            }
            prop_assert!(writes.concat() == received);
            prop_assert_eq!(queue.room(), usize::MAX);
        }
    }

    #[test]
    fn unwritten_and_reserved_bytes_count_towards_the_limit() {
        let mut queue = InputQueue::new(5);
        push(&mut queue, b"..abc", 2);
        assert!(queue.reserve(1).is_ok());
        assert_eq!(queue.reserve(2).unwrap_err().code, "ERR_PTY_INPUT_FULL");
        assert_eq!(queue.front(), b"abc");
    }

    #[test]
    fn a_pile_lasts_until_all_of_it_is_written() {
        let mut queue = InputQueue::new(usize::MAX);
        push(&mut queue, &vec![0; input_high_water(usize::MAX)], 0);
        queue.advance(input_high_water(usize::MAX) - 1);
        assert!(queue.is_piled_up());
        queue.advance(1);
        assert!(!queue.is_piled_up());
    }

    #[test]
    fn a_write_that_began_before_a_clear_adds_nothing_after_it() {
        let mut queue = InputQueue::new(10);
        let place = queue.reserve(5).unwrap();
        queue.clear();
        assert!(!queue.fill(place, b"late".into(), 0));
        assert!(queue.is_empty() && queue.room() == 10);
    }
}
