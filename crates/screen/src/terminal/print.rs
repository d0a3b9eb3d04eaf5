//! Puts text on the screen.

use super::Terminal;
use super::modes::Mode;
use crate::grid::Cell;
use crate::limits::MAX_REPEAT;
use crate::unicode::{self, Decoded};

const BYTE_ORDER_MARK: char = '\u{feff}';

impl Terminal {
    /// Prints the printable characters that `bytes` starts with, and returns their length.
    #[inline]
    pub fn print(&mut self, bytes: &[u8]) -> usize {
        let is_ordinary = self.charsets.is_ascii() && !self.modes.has(Mode::Insert);
        let mut rest = bytes;
        while let Some(&byte) = rest.first() {
            let length = if byte.is_ascii() {
                if !unicode::is_printable_ascii(byte) {
                    break;
                }
                if is_ordinary { self.print_ascii(rest) } else { self.print_translated(byte) }
            } else {
                match unicode::decode(rest) {
                    Decoded::Char(c @ '\u{a0}'.., length) if c != BYTE_ORDER_MARK => {
                        self.print_char(c);
                        length
                    }
                    _ => break,
                }
            };
            rest = &rest[length..];
        }
        bytes.len() - rest.len()
    }

    /// Prints as much ASCII as the row has room for, and at least one character.
    #[inline(always)]
    fn print_ascii(&mut self, bytes: &[u8]) -> usize {
        if self.grid.x == self.grid.cols {
            self.wrap();
        }
        let x = self.grid.x;
        let length = unicode::printable_ascii_length(&bytes[..bytes.len().min(self.grid.cols - x)]);
        self.grid.cursor_row().write_ascii(x, &bytes[..length], self.pen);
        (self.grid.x, self.last_width) = (x + length, 1);
        length
    }

    #[inline(never)]
    fn print_translated(&mut self, ascii: u8) -> usize {
        self.print_char(self.charsets.translate(ascii));
        1
    }

    #[inline(always)]
    pub fn print_char(&mut self, c: char) {
        match unicode::width(c) {
            0 => self.print_mark(c),
            width => self.put(Cell::new(c, width, self.pen), width),
        }
    }

    #[inline(always)]
    fn put(&mut self, cell: Cell, width: usize) {
        if (self.grid.x + width > self.grid.cols || self.modes.has(Mode::Insert))
            && !self.make_room(width)
        {
            return;
        }
        let x = self.grid.x;
        self.grid.cursor_row().write(x, cell);
        (self.grid.x, self.last_width) = (x + width, width);
    }

    /// False for a wide character that does not fit and may not wrap.
    #[inline(never)]
    fn make_room(&mut self, width: usize) -> bool {
        if self.grid.x + width > self.grid.cols {
            self.wrap();
        }
        let (x, cols) = (self.grid.x, self.grid.cols);
        if x + width > cols {
            self.last_width = 0;
            return false;
        }
        if self.modes.has(Mode::Insert) {
            self.grid.cursor_row().insert_blanks(x, width, cols, self.pen.background());
        }
        true
    }

    /// Goes to the start of the next row or, if wrapping is off, back to the last column.
    #[inline(never)]
    fn wrap(&mut self) {
        let (x, cols, background) = (self.grid.x, self.grid.cols, self.pen.background());
        if !self.modes.has(Mode::Wrap) {
            self.grid.x = cols - 1;
            return;
        }
        self.grid.cursor_row().erase(x..cols, cols, background);
        self.grid.x = 0;
        self.step_down();
        self.grid.cursor_row().is_wrapped = true;
    }

    #[inline(never)]
    fn print_mark(&mut self, mark: char) {
        if self.last_width > 0 {
            self.sweep_pools();
            let x = self.grid.x - self.last_width;
            let row = self.grid.cursor_row();
            row.write(x, self.pools.add_marks(row.get(x), mark.encode_utf8(&mut [0; 4])));
        } else if self.grid.x < self.grid.cols {
            self.put(Cell::new(mark, 0, self.pen), 1);
            self.last_width = 0;
        }
    }

    /// REP.
    pub(super) fn repeat(&mut self, count: usize) {
        let width = self.last_width;
        if width > 0 {
            let cell = self.grid.rows[self.grid.y].get(self.grid.x - width);
            (0..count.min(MAX_REPEAT)).for_each(|_| self.put(cell, width));
        }
    }
}
