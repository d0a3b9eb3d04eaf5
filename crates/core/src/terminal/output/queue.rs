//! One subscriber's output that it has not taken yet, in the form in which it will take it.

use std::collections::VecDeque;
use std::mem;

use super::resizes::Resizes;
use crate::buffer_pool::CHUNK_LENGTH;
use crate::sys::Size;
use crate::text::{self, Chunk};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Form {
    Bytes,
    /// Text that is still bytes, cut only between characters. A queue starts like this, so that a
    /// backlog is measured in bytes, and the encoding can still change.
    Undecoded,
    /// Text, decoded as it is pushed. The kernel is refilling its buffer then, so it is nearly free.
    Decoded,
}

pub struct OutputQueue {
    chunks: VecDeque<Chunk>,
    length: usize,
    form: Form,
    /// The first bytes of a character whose rest has not come.
    unfinished: Vec<u8>,
    /// How many chunks have left, which is what places are counted in.
    chunks_gone: u64,
    /// The newest chunk ends at a place, and takes no more.
    is_sealed: bool,
    resizes: Resizes,
}

impl OutputQueue {
    pub fn new(is_text: bool) -> Self {
        let form = if is_text { Form::Undecoded } else { Form::Bytes };
        Self {
            chunks: VecDeque::new(),
            length: 0,
            form,
            unfinished: Vec::new(),
            chunks_gone: 0,
            is_sealed: false,
            resizes: Resizes::default(),
        }
    }

    /// For output that is never a backlog. Its length does not change between the push and the take.
    pub fn decoding_at_once(is_text: bool) -> Self {
        Self { form: if is_text { Form::Decoded } else { Form::Bytes }, ..Self::new(is_text) }
    }

    pub fn holding(bytes: &[u8], is_text: bool) -> Self {
        let mut queue = Self::decoding_at_once(is_text);
        queue.push(bytes);
        queue
    }

    pub fn is_text(&self) -> bool {
        self.form != Form::Bytes
    }

    /// In the units of `Chunk::len`.
    pub fn length(&self) -> usize {
        self.length
    }

    pub fn push(&mut self, bytes: &[u8]) {
        for piece in bytes.chunks(CHUNK_LENGTH / 2) {
            if self.form == Form::Bytes {
                self.append(piece);
            } else if self.unfinished.is_empty() {
                self.append_whole_characters(piece);
            } else {
                let joined = [&mem::take(&mut self.unfinished), piece].concat();
                self.append_whole_characters(&joined);
            }
        }
    }

    /// The place after all that was pushed. No chunk will reach across it.
    pub fn seal(&mut self) -> u64 {
        self.is_sealed = true;
        self.chunks_gone + self.chunks.len() as u64
    }

    /// Whether all the output before a place has left.
    pub fn has_reached(&self, place: u64) -> bool {
        self.chunks_gone >= place
    }

    pub fn push_resize(&mut self, from: Size, to: Size) {
        let place = self.seal();
        self.resizes.push(place, from, to);
    }

    pub fn is_resize_due(&self, is_listening: bool) -> bool {
        self.resizes.is_due(self.chunks_gone, is_listening)
    }

    pub fn take_resize(&mut self, is_listening: bool) -> Option<Size> {
        self.resizes.take(self.chunks_gone, is_listening)
    }

    /// Stops waiting for the rest of a character.
    pub fn finish(&mut self) {
        let unfinished = mem::take(&mut self.unfinished);
        self.append(&unfinished);
    }

    /// Passes output on as bytes from now on.
    pub fn stop_decoding(&mut self) {
        self.form = Form::Bytes;
        self.finish();
    }

    /// The next chunk, cut to about `max_length`.
    pub fn take(&mut self, max_length: usize) -> Option<Chunk> {
        let mut chunk = self.chunks.pop_front()?;
        self.length -= chunk.len();
        if self.is_text() {
            self.form = Form::Decoded;
            if let Chunk::Bytes(bytes) = chunk {
                chunk = Chunk::decode(bytes);
            }
        }
        if let Some(rest) = chunk.split_off(max_length.max(1)) {
            self.length += rest.len();
            self.chunks.push_front(rest);
        } else {
            self.chunks_gone += 1;
        }
        Some(chunk)
    }

    pub fn clear(&mut self) {
        *self = Self { form: self.form, chunks_gone: self.seal(), ..Self::new(false) };
    }

    /// Cuts a backlog down to its newest `keep` bytes, or a few less to start with a whole
    /// character. Returns how many were dropped.
    pub fn drop_oldest(&mut self, keep: usize) -> usize {
        let before = self.length;
        while self.length > keep
            && let Some(Chunk::Bytes(oldest)) = self.chunks.front_mut()
        {
            let mut cut = oldest.len().min(self.length - keep);
            if self.form != Form::Bytes {
                cut = text::next_boundary(oldest, cut);
            }
            oldest.drain(..cut);
            if oldest.is_empty() {
                self.chunks.pop_front().into_iter().for_each(Chunk::recycle);
                self.chunks_gone += 1;
                self.resizes.forget_passed(self.chunks_gone);
            }
            self.length -= cut;
        }
        before - self.length
    }

    fn append_whole_characters(&mut self, bytes: &[u8]) {
        let (whole, rest) = bytes.split_at(text::complete_length(bytes));
        self.append(whole);
        self.unfinished.extend_from_slice(rest);
    }

    /// `bytes` must fit in one chunk.
    fn append(&mut self, bytes: &[u8]) {
        if bytes.is_empty() || (!self.is_sealed && self.append_to_newest(bytes)) {
            return;
        }
        self.is_sealed = false;
        self.chunks.push_back(match self.form {
            Form::Bytes | Form::Undecoded => Chunk::Bytes(Vec::new()),
            Form::Decoded if bytes.is_ascii() => Chunk::Ascii(Vec::new()),
            Form::Decoded => Chunk::Utf16(Vec::new()),
        });
        self.append_to_newest(bytes);
    }

    fn append_to_newest(&mut self, bytes: &[u8]) -> bool {
        let Some(newest) = self.chunks.back_mut() else { return false };
        let (before, is_decoded) = (newest.len(), !matches!(newest, Chunk::Bytes(_)));
        let is_added = is_decoded == (self.form == Form::Decoded) && newest.try_append(bytes);
        self.length += newest.len() - before;
        is_added
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{awkward_bytes, seeded, text_of};

    fn take_all(queue: &mut OutputQueue, max_length: usize) -> Vec<Chunk> {
        std::iter::from_fn(|| queue.take(max_length)).collect()
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn chunks_are_bounded_and_decode_as_the_whole_does(
            reads in prop::collection::vec((awkward_bytes(), 0..10usize, any::<bool>()), 0..12),
        ) {
            let (mut queue, mut whole, mut chunks) = (OutputQueue::new(true), Vec::new(), Vec::new());
            for (mut read, padding, is_taken) in reads {
                read.splice(..0, vec![b'a'; padding.saturating_sub(4) * CHUNK_LENGTH / 4]);
                queue.push(&read);
                whole.extend(read);
                chunks.extend(is_taken.then(|| queue.take(usize::MAX)).flatten());
            }
            queue.finish();
            chunks.extend(take_all(&mut queue, usize::MAX));
            prop_assert_eq!(queue.length(), 0);
            prop_assert!(chunks.iter().all(|chunk| (1..=CHUNK_LENGTH).contains(&chunk.len())));
            prop_assert!(chunks.iter().map(text_of).collect::<String>() == String::from_utf8_lossy(&whole));
        }

        #[test]
        fn a_backlog_keeps_the_newest_whole_characters(
            pieces in prop::collection::vec("[aé語🦀]{0,9}", 0..12),
            cap in 0..60usize,
            max_length in 1..9usize,
        ) {
            let (mut queue, mut dropped) = (OutputQueue::new(true), 0);
            for piece in &pieces {
                queue.push(piece.as_bytes());
                dropped += queue.drop_oldest(cap);
            }
            let all = pieces.concat();
            let kept: String = take_all(&mut queue, max_length).iter().map(text_of).collect();
            prop_assert!(all.ends_with(&kept));
            prop_assert!(kept.len() <= cap && kept.len() + 3 >= cap.min(all.len()));
            prop_assert_eq!(dropped, all.len() - kept.len());
        }
    }

    #[test]
    fn a_change_to_bytes_keeps_the_order_and_an_unfinished_character() {
        let mut queue = OutputQueue::new(true);
        queue.push(b"a");
        queue.take(usize::MAX);
        queue.push(b"\xC3\xA9\xC3");
        queue.stop_decoding();
        queue.push(b"\xA9");
        let expected = [Chunk::Utf16(vec![0xE9]), Chunk::Bytes(b"\xC3\xA9".into())];
        assert_eq!(take_all(&mut queue, usize::MAX), expected);
    }
}
