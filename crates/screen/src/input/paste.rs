//! Text as a terminal pastes it.

use std::mem;

use super::InputModes;

/// One paste, which may be cleaned in parts, so that a long one is never copied.
pub struct Paste {
    is_bracketed: bool,
    follows_return: bool,
}

impl Paste {
    pub fn new(modes: InputModes) -> Self {
        Self { is_bracketed: modes.bracketed_paste, follows_return: false }
    }

    /// What goes before the text and after it.
    pub fn brackets(&self) -> [&'static [u8]; 2] {
        if self.is_bracketed { [b"\x1b[200~", b"\x1b[201~"] } else { [b"", b""] }
    }

    /// Cleans the next part, which must be whole characters of UTF-8. It never grows.
    ///
    /// Each newline becomes a carriage return, as if Enter were pressed. Inside brackets, what could
    /// end them early is left out: ESC and the one-character CSI, so that no closing bracket is there
    /// or can form, and Ctrl+C, on which some programs abandon a paste.
    pub fn clean(&mut self, text: &mut Vec<u8>) {
        let (mut read, mut kept) = (0, 0);
        while let Some(&byte) = text.get(read) {
            let follows_return = mem::replace(&mut self.follows_return, byte == b'\r');
            read += match text[read..] {
                [b'\n', ..] if follows_return => 1,
                [0x1b | 0x03, ..] if self.is_bracketed => 1,
                [0xc2, 0x9b, ..] if self.is_bracketed => 2,
                _ => {
                    text[kept] = if byte == b'\n' { b'\r' } else { byte };
                    kept += 1;
                    1
                }
            };
        }
        text.truncate(kept);
    }
}
