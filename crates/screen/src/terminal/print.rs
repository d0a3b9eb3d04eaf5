//! Puts text on the screen.

use super::Terminal;
use super::modes::Mode;
use crate::grid::Cell;
use crate::limits::MAX_REPEAT;
use crate::unicode::{self, Decoded};

const BYTE_ORDER_MARK: char = '\u{feff}';

impl Terminal {
    /// Prints some of the text that `bytes` starts with, and returns its length: 0 if there is none.
    #[inline(always)]
    pub fn print(&mut self, bytes: &[u8]) -> usize {
        let is_ordinary = self.charsets.is_ascii() && !self.modes.has(Mode::Insert);
        match if is_ordinary { self.print_within_row(bytes) } else { 0 } {
            0 => self.print_first(bytes),
            length => length,
        }
    }

    /// The usual case: prints up to the end of the row, or to the first combining mark.
    #[inline(never)]
    fn print_within_row(&mut self, bytes: &[u8]) -> usize {
        let (mut x, cols, pen, mut last_width) =
            (self.grid.x, self.grid.cols, self.pen, self.last_width);
        let row = self.grid.cursor_row();
        let mut rest = bytes;
        while let Some(&byte) = rest.first() {
            if unicode::is_printable_ascii(byte) && x < cols {
                let text;
                (text, rest) = rest
                    .split_at(unicode::printable_ascii_length(&rest[..rest.len().min(cols - x)]));
                row.write_ascii(x, text, pen);
                (x, last_width) = (x + text.len(), 1);
            } else if !byte.is_ascii()
                && let Decoded::Char(c, length) = unicode::decode(rest)
                // The C1 controls and the byte order mark have no width either.
                && let width @ 1.. = unicode::width(c)
                && x + width <= cols
            {
                row.write(x, Cell::new(c, width, pen));
                (x, last_width, rest) = (x + width, width, &rest[length..]);
            } else {
                break;
            }
        }
        (self.grid.x, self.last_width) = (x, last_width);
        bytes.len() - rest.len()
    }

    #[inline(never)]
    fn print_first(&mut self, bytes: &[u8]) -> usize {
        let (c, length) = match bytes.first() {
            Some(&byte) if unicode::is_printable_ascii(byte) => (self.charsets.translate(byte), 1),
            _ => match unicode::decode(bytes) {
                Decoded::Char(c @ '\u{a0}'.., length) if c != BYTE_ORDER_MARK => (c, length),
                _ => return 0,
            },
        };
        self.print_char(c);
        length
    }

    pub fn print_char(&mut self, c: char) {
        match unicode::width(c) {
            0 => self.print_mark(c),
            width => self.put(Cell::new(c, width, self.pen), width),
        }
    }

    #[inline(always)]
    pub(super) fn put(&mut self, cell: Cell, width: usize) {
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
            let count = count.min(MAX_REPEAT);
            (0..count).for_each(|_| self.put(cell, width));
            self.cells_rewritten += count * width;
        }
    }
}
