//! Characters: how to read one, and how many columns it takes.

use std::sync::atomic::{AtomicU8, Ordering};

use unicode_width::UnicodeWidthChar;

pub enum Decoded {
    /// With its length in bytes.
    Char(char, usize),
    /// This many bytes count as one U+FFFD, as they do for Node.
    Invalid(usize),
    Unfinished,
}

/// Reads the first character of `bytes`. It is quickest for those of two and three bytes.
#[inline(always)]
pub fn decode(bytes: &[u8]) -> Decoded {
    let low = |byte: u8| u32::from(byte & 0x3f);
    let (code, length) = match *bytes {
        [a @ 0xe0..=0xef, b @ 0x80..=0xbf, c @ 0x80..=0xbf, ..] if a > 0xe0 || b >= 0xa0 => {
            (u32::from(a & 0x0f) << 12 | low(b) << 6 | low(c), 3)
        }
        [a @ 0xc2..=0xdf, b @ 0x80..=0xbf, ..] => (low(a) << 6 | low(b), 2),
        _ => return decode_rare(bytes),
    };
    char::from_u32(code).map_or(Decoded::Invalid(1), |c| Decoded::Char(c, length))
}

fn decode_rare(bytes: &[u8]) -> Decoded {
    let length = if bytes.first().is_some_and(u8::is_ascii) { 1 } else { 4 };
    let head = &bytes[..bytes.len().min(length)];
    match str::from_utf8(head) {
        Ok(text) => {
            text.chars().next().map_or(Decoded::Unfinished, |c| Decoded::Char(c, c.len_utf8()))
        }
        Err(error) => error.error_len().map_or(Decoded::Unfinished, Decoded::Invalid),
    }
}

pub fn is_printable_ascii(byte: u8) -> bool {
    (0x20..0x7f).contains(&byte)
}

/// How many bytes of printable ASCII `bytes` starts with. Looks at eight at a time.
#[inline]
pub fn printable_ascii_length(bytes: &[u8]) -> usize {
    const ONES: u64 = u64::MAX / 0xff;
    let (words, rest) = bytes.as_chunks::<8>();
    for (index, word) in words.iter().enumerate() {
        let word = u64::from_le_bytes(*word);
        // Sets the top bit of the first byte that is below 0x20 or above 0x7e, and of none before it.
        let others = (word.wrapping_sub(0x20 * ONES) | word.wrapping_add(ONES)) & (0x80 * ONES);
        if others != 0 {
            return index * 8 + others.trailing_zeros() as usize / 8;
        }
    }
    words.len() * 8 + rest.iter().take_while(|&&byte| is_printable_ascii(byte)).count()
}

/// The width plus one of each character met so far, since the table is a binary search.
/// Pages that no character falls in are never touched, and cost nothing.
static KNOWN_WIDTHS: [AtomicU8; 0x2_0000] = [const { AtomicU8::new(0) }; 0x2_0000];

/// 0, 1 or 2.
#[inline]
pub fn width(c: char) -> usize {
    match KNOWN_WIDTHS.get(c as usize).map(|known| known.load(Ordering::Relaxed)) {
        Some(known @ 1..) => usize::from(known - 1),
        _ => look_up_width(c),
    }
}

#[cold]
fn look_up_width(c: char) -> usize {
    let width = c.width().unwrap_or(0);
    if let Some(known) = KNOWN_WIDTHS.get(c as usize) {
        known.store(width as u8 + 1, Ordering::Relaxed);
    }
    width
}
