//! The output read since the last handover, as it is cut into chunks.

use std::{io, mem};

use crate::buffer_pool::{BYTES, CHUNK_LENGTH, UNITS};
use crate::text::{self, Chunk};

/// A chunk with less room than this is full.
pub const MIN_READ_LENGTH: usize = 1024;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Bytes,
    /// Bytes, cut only between characters.
    Undecoded,
    Decoded,
}

#[derive(Default)]
pub struct Batch {
    sealed: Vec<Chunk>,
    /// The open chunk is `units` followed by `bytes`.
    units: Vec<u16>,
    /// After a handover, at most the start of one character.
    bytes: Vec<u8>,
    bytes_in_units: usize,
    /// How many of `bytes` are known to be ASCII.
    ascii_length: usize,
    length: usize,
}

impl Batch {
    /// In bytes.
    pub fn length(&self) -> usize {
        self.length
    }

    /// Lets `read` add to the open chunk, up to the length that it is given.
    pub fn fill(
        &mut self,
        form: Form,
        read: impl FnOnce(&mut Vec<u8>, usize) -> io::Result<usize>,
    ) -> io::Result<usize> {
        if self.room() < MIN_READ_LENGTH {
            self.seal(form);
        } else if form == Form::Decoded && self.length > 0 {
            self.decode_ahead();
        }
        BYTES.widen(&mut self.bytes);
        let room = self.room();
        let result = read(&mut self.bytes, room);
        self.length += result.as_ref().unwrap_or(&0);
        if self.length == 0 {
            BYTES.trim(&mut self.bytes);
        }
        result
    }

    /// Takes all but an unfinished character.
    pub fn take(&mut self, form: Form) -> Vec<Chunk> {
        self.seal(form);
        self.length = 0;
        mem::take(&mut self.sealed)
    }

    /// Takes what is left when no more will come.
    pub fn finish(&mut self, form: Form) -> Vec<Chunk> {
        let mut chunks = self.take(form);
        chunks.push(chunk(mem::take(&mut self.bytes), form));
        chunks
    }

    fn room(&self) -> usize {
        CHUNK_LENGTH - self.bytes_in_units - self.bytes.len()
    }

    /// Between two reads the kernel is refilling its buffer, so decoding then is nearly free. Left
    /// until the chunk is full, it stalls the child.
    fn decode_ahead(&mut self) {
        if self.units.is_empty() && self.bytes[self.ascii_length..].is_ascii() {
            self.ascii_length = self.bytes.len();
            return;
        }
        let length = text::complete_length(&self.bytes);
        UNITS.widen(&mut self.units);
        text::decode_onto(&mut self.units, &self.bytes[..length]);
        self.bytes.drain(..length);
        self.bytes_in_units += length;
        self.ascii_length = 0;
    }

    fn seal(&mut self, form: Form) {
        if self.units.capacity() > 0 {
            if form == Form::Decoded {
                self.decode_ahead();
            }
            UNITS.trim(&mut self.units);
            self.sealed.push(Chunk::Utf16(mem::take(&mut self.units)));
        }
        let mut bytes = mem::take(&mut self.bytes);
        if form != Form::Bytes {
            self.bytes = bytes.split_off(text::complete_length(&bytes));
        }
        BYTES.trim(&mut bytes);
        self.sealed.push(chunk(bytes, form));
        (self.bytes_in_units, self.ascii_length) = (0, 0);
    }
}

fn chunk(bytes: Vec<u8>, form: Form) -> Chunk {
    if form == Form::Decoded { Chunk::decode(bytes) } else { Chunk::Bytes(bytes) }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{awkward_bytes, seeded, text_of};

    /// Reads all of `bytes`, as a terminal would give them.
    fn fill(batch: &mut Batch, form: Form, mut bytes: &[u8]) {
        while !bytes.is_empty() {
            let read = |open: &mut Vec<u8>, room: usize| {
                let count = room.min(bytes.len());
                open.extend(&bytes[..count]);
                Ok(count)
            };
            bytes = &bytes[batch.fill(form, read).unwrap()..];
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn chunks_are_bounded_and_decode_as_the_whole_does(
            reads in prop::collection::vec((awkward_bytes(), 0..8usize, any::<bool>()), 0..12),
        ) {
            let (mut batch, mut whole, mut chunks) = (Batch::default(), Vec::new(), Vec::new());
            for (mut read, padding, is_handed_over) in reads {
                read.splice(..0, vec![b'a'; padding.saturating_sub(4) * CHUNK_LENGTH / 4]);
                fill(&mut batch, Form::Decoded, &read);
                whole.extend(read);
                if is_handed_over {
                    chunks.extend(batch.take(Form::Decoded));
                    prop_assert!(batch.bytes.capacity() < MIN_READ_LENGTH && batch.units.capacity() == 0);
                }
            }
            chunks.extend(batch.finish(Form::Decoded));
            prop_assert!(chunks.iter().all(|chunk| chunk.len() <= CHUNK_LENGTH));
            prop_assert!(chunks.iter().map(text_of).collect::<String>() == String::from_utf8_lossy(&whole));
        }
    }

    #[test]
    fn a_change_to_bytes_keeps_the_order_and_an_unfinished_character() {
        let mut batch = Batch::default();
        fill(&mut batch, Form::Decoded, b"\xC3\xA9\xC3");
        fill(&mut batch, Form::Decoded, b"\xA9\xC3");
        let expected = [Chunk::Utf16(vec![0xE9]), Chunk::Bytes(b"\xC3\xA9\xC3".into())];
        assert_eq!(batch.take(Form::Bytes), expected);
    }
}
