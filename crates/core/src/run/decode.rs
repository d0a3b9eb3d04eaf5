//! Turns a run's captured bytes into the form that the caller asked for.

use crate::error::Result;
use crate::process::memory;
use crate::reactor::blocking;
use crate::text::{self, Chunk};

/// Output up to this size is decoded on the I/O thread, as a terminal's is.
const QUICK_LENGTH: usize = 64 * 1024;

pub async fn decode(streams: [Vec<u8>; 2], is_text: bool, was_cut: bool) -> Result<[Chunk; 2]> {
    if !is_text {
        return Ok(streams.map(Chunk::Bytes));
    }
    let is_quick = streams.iter().all(|bytes| bytes.len() <= QUICK_LENGTH);
    let [stdout, stderr] = streams;
    let work = move || Ok([to_text(stdout, was_cut)?, to_text(stderr, was_cut)?]);
    if is_quick { work() } else { blocking(work).await }
}

fn to_text(mut bytes: Vec<u8>, was_cut: bool) -> Result<Chunk> {
    // A character that we cut in half is not the child's mistake.
    if was_cut {
        bytes.truncate(text::complete_length(&bytes));
    }
    if bytes.is_ascii() {
        return Ok(Chunk::Ascii(bytes));
    }
    // The decoder wants one unit for each byte, and one more.
    let mut units = Vec::new();
    memory::reserve(&mut units, bytes.len() + 1, "the command's output as text")?;
    units.resize(bytes.len() + 1, 0);
    let length = encoding_rs::mem::convert_utf8_to_utf16(&bytes, &mut units);
    units.truncate(length);
    Ok(Chunk::Utf16(units))
}
