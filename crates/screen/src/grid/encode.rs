//! Turns a row into the output that draws it. This is how history is stored, too.
//!
//! The output starts in the first column of an empty row, with the default pen, and leaves the
//! default pen. It uses only text, SGR, DECSCA, OSC 8, and ECH and CUF for blanks.

use super::{Cell, Pools, Row};
use crate::emit::Emit;
use crate::limits::MAX_ROW_LINK_BYTES;
use crate::style::{Ink, Style};

const RUN_BYTES: usize = 64;

/// What can be known of an encoded row without reading it.
#[derive(Clone, Copy)]
pub struct Shape {
    /// The columns up to the last one that is not blank.
    pub used: u16,
    pub is_wrapped: bool,
    /// It starts with a character on the default background, and no blank has a colour.
    /// So it can be drawn by running on from a full row, and is the same at any width that it fits.
    pub is_simple: bool,
}

#[derive(Clone, Copy)]
pub struct EncodedRow<'a> {
    pub bytes: &'a [u8],
    pub shape: Shape,
}

pub fn encode(row: &Row, cols: usize, pools: &Pools, out: &mut Vec<u8>) -> Shape {
    let mut encoder =
        Encoder { out, pools, pen: Style::DEFAULT, link_bytes: 0, has_colored_blanks: false };
    // Rows that look the same are encoded the same, however many of their last blanks they store.
    let fill = if row.cells.len() < cols { row.fill } else { Ink::DEFAULT };
    let end =
        row.cells.iter().rposition(|&cell| cell != Cell::blank(fill)).map_or(0, |last| last + 1);
    let mut cells = &row.cells[..end];
    while let [cell, rest @ ..] = cells {
        if cell.is_blank() {
            let stored = cells.iter().take_while(|&other| other == cell).count();
            cells = &cells[stored..];
            encoder.blanks(
                cell.style().background(),
                stored,
                cells.is_empty() && fill == Ink::DEFAULT,
            );
        } else {
            encoder.cell(*cell);
            cells = encoder.run(rest);
        }
    }
    if fill != Ink::DEFAULT {
        encoder.blanks(fill, cols - end, true);
    }
    encoder.take_pen(Style::DEFAULT);

    let first = row.get(0);
    let opens_plainly =
        !first.is_blank() && !first.is_lone_mark() && first.style().background() == Ink::DEFAULT;
    Shape {
        used: row.used() as u16,
        is_wrapped: row.is_wrapped,
        is_simple: opens_plainly && !encoder.has_colored_blanks,
    }
}

struct Encoder<'a> {
    out: &'a mut Vec<u8>,
    pools: &'a Pools,
    pen: Style,
    link_bytes: usize,
    has_colored_blanks: bool,
}

impl Encoder<'_> {
    /// Writes plain characters in the pen's style from the start of `cells`. Returns the rest.
    #[inline(never)]
    fn run<'a>(&mut self, mut cells: &'a [Cell]) -> &'a [Cell] {
        let pen = self.pen;
        while let Some((stride, rest)) = cells.split_first_chunk()
            && let Some(text) = Cell::ascii_of(stride, pen)
        {
            self.out.extend_from_slice(&text);
            cells = rest;
        }

        // On the stack, a byte costs no check of the vector's capacity.
        let mut gathered = [0; RUN_BYTES];
        let mut length = 0;
        while let ([cell, rest @ ..], Some(room)) = (cells, gathered.get_mut(length..length + 4)) {
            if let Some(c) = cell.plain_character(pen) {
                length += c.encode_utf8(room).len();
            } else if !cell.is_tail() {
                break;
            }
            cells = rest;
        }
        self.out.extend_from_slice(&gathered[..length]);
        cells
    }

    #[inline(always)]
    fn cell(&mut self, cell: Cell) {
        if cell.is_tail() {
            return;
        }
        self.take_pen(cell.style());
        if cell.is_lone_mark() {
            // Any sequence keeps a mark from joining the character before it.
            self.pen.write_change(self.pen, self.out);
        }
        match cell.cluster() {
            0 => self.out.character(cell.character()),
            id => self.out.text(self.pools.clusters.get(id)),
        };
    }

    fn blanks(&mut self, background: Ink, count: usize, is_last: bool) {
        if background != Ink::DEFAULT {
            self.take_pen(Style::on(background));
            self.out.csi(count, "X");
            self.has_colored_blanks = true;
        }
        if !is_last {
            self.out.csi(count, "C");
        }
    }

    #[inline(always)]
    fn take_pen(&mut self, style: Style) {
        if style != self.pen {
            self.change_pen(style);
        }
    }

    fn change_pen(&mut self, mut style: Style) {
        if style.link() != self.pen.link() {
            let link = self.pools.links.get(style.link());
            self.link_bytes += link.len();
            if self.link_bytes > MAX_ROW_LINK_BYTES {
                style = style.with_link(0);
            }
            if style.link() != self.pen.link() {
                self.out.osc(8, if style.link() == 0 { ";" } else { link });
            }
        }
        if style.with_link(0) != self.pen.with_link(0) {
            style.write_change(self.pen.with_link(0), self.out);
        }
        self.pen = style;
    }
}
