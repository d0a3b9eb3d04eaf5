//! Output on its way from the child to the consumer: in order, and bounded.
//!
//! Until the first listener it is a backlog of undecoded bytes, so that its cap and its losses are
//! counted in bytes and the encoding may still change.

use std::collections::VecDeque;

use super::batch::Form;
use crate::buffer_pool::CHUNK_LENGTH;
use crate::text::{self, Chunk};

/// Reading runs as far ahead as the consumer has taken since it last paused, within these bounds.
/// A fast one thus gets large batches, and a slow one has little to work through after a Ctrl-C.
const MIN_READ_AHEAD: usize = 2 * CHUNK_LENGTH;
const MAX_READ_AHEAD: usize = 16 * CHUNK_LENGTH;

#[derive(Debug, Clone, Copy)]
pub struct Backlog {
    pub bytes: usize,
    /// Whether a full backlog stalls the child, rather than losing its oldest bytes.
    pub blocks: bool,
}

pub struct Outbox {
    chunks: VecDeque<Chunk>,
    length: usize,
    /// `None` from the first listener on.
    backlog: Option<Backlog>,
    dropped_bytes: u64,
    /// Whether the consumer has begun to take output, which settles the encoding for now.
    started: bool,
    pub is_text: bool,
    is_paused: bool,
    taken_since_pause: usize,
    /// Once the child is gone a pause holds nothing back: the exit must not wait for a resume.
    pub is_final: bool,
}

impl Outbox {
    pub fn new(backlog: Backlog, is_text: bool) -> Self {
        Self {
            chunks: VecDeque::new(),
            length: 0,
            backlog: Some(backlog),
            dropped_bytes: 0,
            started: false,
            is_text,
            is_paused: false,
            taken_since_pause: 0,
            is_final: false,
        }
    }

    pub fn listen(&mut self) {
        self.backlog = None;
    }

    pub fn set_paused(&mut self, is_paused: bool) {
        self.is_paused = is_paused;
        if is_paused {
            self.taken_since_pause = 0;
        }
    }

    pub fn length(&self) -> usize {
        self.length
    }

    pub fn dropped_bytes(&self) -> u64 {
        self.dropped_bytes
    }

    /// What the reader should push.
    pub fn wanted_form(&self) -> Form {
        match (self.is_text, self.started) {
            (false, _) => Form::Bytes,
            (true, false) => Form::Undecoded,
            (true, true) => Form::Decoded,
        }
    }

    /// How much more may be read before the child has to wait.
    pub fn room(&self) -> usize {
        let limit = match self.backlog {
            Some(Backlog { bytes, blocks: true }) if !self.is_paused || bytes < CHUNK_LENGTH => {
                bytes
            }
            _ if self.is_paused => CHUNK_LENGTH,
            Some(_) => usize::MAX,
            None => self.taken_since_pause.clamp(MIN_READ_AHEAD, MAX_READ_AHEAD),
        };
        limit.saturating_sub(self.length)
    }

    pub fn can_take(&self) -> bool {
        self.length > 0 && self.backlog.is_none() && (self.is_final || !self.is_paused)
    }

    pub fn push(&mut self, chunk: Chunk) {
        if chunk.is_empty() {
            return;
        }
        self.length += chunk.len();
        let unmerged = match self.chunks.back_mut() {
            Some(last) if last.len() + chunk.len() <= CHUNK_LENGTH => last.append(chunk),
            _ => Some(chunk),
        };
        self.chunks.extend(unmerged);
        if let Some(Backlog { bytes, blocks: false }) = self.backlog
            && !self.is_paused
        {
            self.drop_oldest(bytes);
        }
    }

    /// The next chunk, cut to about `max_length`.
    pub fn take(&mut self, max_length: usize) -> Option<Chunk> {
        if !self.can_take() {
            return None;
        }
        self.started = true;
        let mut chunk = self.chunks.pop_front()?;
        self.length -= chunk.len();
        if self.is_text
            && let Chunk::Bytes(bytes) = chunk
        {
            chunk = Chunk::decode(bytes);
        }
        if let Some(rest) = chunk.split_off(max_length.max(1)) {
            self.length += rest.len();
            self.chunks.push_front(rest);
        }
        self.taken_since_pause = self.taken_since_pause.saturating_add(chunk.len());
        Some(chunk)
    }

    pub fn clear(&mut self) {
        self.chunks = VecDeque::new();
        self.length = 0;
    }

    fn drop_oldest(&mut self, keep: usize) {
        while self.length > keep
            && let Some(Chunk::Bytes(oldest)) = self.chunks.front_mut()
        {
            let mut cut = oldest.len().min(self.length - keep);
            if self.is_text {
                cut = text::next_boundary(oldest, cut);
            }
            oldest.drain(..cut);
            if oldest.is_empty() {
                self.chunks.pop_front();
            }
            self.length -= cut;
            self.dropped_bytes += cut as u64;
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{seeded, text_of};

    fn outbox(bytes: usize, blocks: bool) -> Outbox {
        Outbox::new(Backlog { bytes, blocks }, true)
    }

    fn take_all(outbox: &mut Outbox, max_length: usize) -> String {
        outbox.listen();
        std::iter::from_fn(|| outbox.take(max_length)).map(|chunk| text_of(&chunk)).collect()
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn the_backlog_keeps_the_newest_whole_characters(
            pieces in prop::collection::vec("[aé語🦀]{0,9}", 0..12),
            cap in 0..60usize,
            max_length in 1..9usize,
        ) {
            let mut outbox = outbox(cap, false);
            for piece in &pieces {
                outbox.push(Chunk::Bytes(piece.clone().into_bytes()));
            }
            let (all, kept) = (pieces.concat(), take_all(&mut outbox, max_length));
            prop_assert!(all.ends_with(&kept));
            prop_assert!(kept.len() <= cap && kept.len() + 3 >= cap.min(all.len()));
            prop_assert_eq!(outbox.dropped_bytes(), (all.len() - kept.len()) as u64);
        }
    }

    #[test]
    fn a_blocking_backlog_runs_out_of_room_and_drops_nothing() {
        let mut outbox = outbox(4, true);
        outbox.push(Chunk::Bytes(b"abcdef".into()));
        assert_eq!(outbox.room(), 0);
        assert_eq!(take_all(&mut outbox, usize::MAX), "abcdef");
    }

    #[test]
    fn reading_runs_far_ahead_only_of_a_consumer_that_keeps_up() {
        let mut outbox = outbox(0, true);
        outbox.listen();
        assert_eq!(outbox.room(), MIN_READ_AHEAD);
        outbox.push(Chunk::Ascii(vec![b'a'; 2 * MAX_READ_AHEAD]));
        take_all(&mut outbox, CHUNK_LENGTH);
        assert_eq!(outbox.room(), MAX_READ_AHEAD);
        outbox.set_paused(true);
        outbox.set_paused(false);
        assert_eq!(outbox.room(), MIN_READ_AHEAD);
    }

    #[test]
    fn a_pause_holds_output_back_only_while_the_child_lives() {
        let mut outbox = outbox(2, false);
        outbox.set_paused(true);
        outbox.push(Chunk::Bytes(b"tail".into()));
        assert_eq!(take_all(&mut outbox, usize::MAX), "");
        outbox.is_final = true;
        assert_eq!(take_all(&mut outbox, usize::MAX), "tail");
    }
}
