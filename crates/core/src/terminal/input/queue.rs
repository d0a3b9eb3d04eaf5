//! Input that the child has not had room for yet.

use std::collections::VecDeque;

use crate::error::{Error, Result};

/// From this many waiting bytes on, writers are asked to wait for a drain.
const HIGH_WATER: usize = 64 * 1024;
/// Small writes are joined up to this size, so that queued keystrokes cost about what they weigh.
const JOINED_LENGTH: usize = 16 * 1024;

pub struct Inbox {
    pieces: VecDeque<Vec<u8>>,
    /// How much of the first piece has been written.
    written: usize,
    length: usize,
    limit: usize,
    owes_drain: bool,
}

impl Inbox {
    pub fn new(limit: usize) -> Self {
        Self { pieces: VecDeque::new(), written: 0, length: 0, limit, owes_drain: false }
    }

    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    pub fn room(&self) -> usize {
        self.limit - self.length
    }

    pub fn check_room(&self, adding: usize) -> Result<()> {
        let (waiting, limit) = (self.length, self.limit);
        if adding > self.room() {
            return Err(Error::new(
                "ERR_PTY_INPUT_FULL",
                format!(
                    "Writing {adding} bytes, with {waiting} still unread by the child, would exceed \
                     maxPendingInput ({limit}). Wait for onDrain when write() returns false, or raise it."
                ),
            ));
        }
        Ok(())
    }

    /// Queues `bytes`, less the `written` ones, which only an empty inbox can have let through.
    pub fn push(&mut self, bytes: Vec<u8>, written: usize) {
        self.length += bytes.len() - written;
        self.written += written;
        match self.pieces.back_mut() {
            Some(last) if last.len() + bytes.len() <= JOINED_LENGTH => last.extend(bytes),
            _ => self.pieces.push_back(bytes),
        }
    }

    pub fn front(&self) -> &[u8] {
        self.pieces.front().map_or(&[], |piece| &piece[self.written..])
    }

    /// Marks `count` bytes of `front()` as written.
    pub fn advance(&mut self, count: usize) {
        self.written += count;
        self.length -= count;
        if self.front().is_empty() {
            self.pieces.pop_front();
            self.written = 0;
        }
    }

    /// Whether the writer may go on. If not, it is owed a drain.
    pub fn invites_more(&mut self) -> bool {
        self.owes_drain |= self.length >= HIGH_WATER.min(self.limit / 2).max(1);
        !self.owes_drain
    }

    pub fn is_drain_due(&self) -> bool {
        self.owes_drain && self.is_empty()
    }

    pub fn take_drain(&mut self) -> bool {
        let is_due = self.is_drain_due();
        self.owes_drain &= !is_due;
        is_due
    }

    pub fn clear(&mut self) {
        *self = Self::new(self.limit);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn partial_writes_keep_order(steps in prop::collection::vec((1..20_000usize, 0..20_000usize), 0..12)) {
            let mut inbox = Inbox::new(usize::MAX);
            let (mut sent, mut received) = (Vec::<u8>::new(), Vec::<u8>::new());
            let mut write = |inbox: &mut Inbox, room: usize| {
                let count = room.min(inbox.front().len());
                received.extend(&inbox.front()[..count]);
                inbox.advance(count);
            };
            for (index, (length, room)) in steps.into_iter().enumerate() {
                let piece = vec![index as u8; length];
                sent.extend(&piece);
                inbox.push(piece, 0);
                write(&mut inbox, room);
            }
            while !inbox.is_empty() {
                write(&mut inbox, 4096);
            }
            prop_assert!(sent == received);
        }
    }

    #[test]
    fn only_unwritten_bytes_count_towards_the_limit() {
        let mut inbox = Inbox::new(4);
        inbox.push(b"..abc".into(), 2);
        assert_eq!(inbox.check_room(1), Ok(()));
        assert_eq!(inbox.check_room(2).unwrap_err().code, "ERR_PTY_INPUT_FULL");
        assert_eq!(inbox.front(), b"abc");
    }

    #[test]
    fn each_refusal_is_followed_by_one_drain() {
        let mut inbox = Inbox::new(usize::MAX);
        inbox.push(vec![0; HIGH_WATER], 0);
        assert!(!inbox.invites_more() && !inbox.take_drain());
        inbox.advance(HIGH_WATER);
        assert!(inbox.take_drain() && !inbox.take_drain());
    }
}
