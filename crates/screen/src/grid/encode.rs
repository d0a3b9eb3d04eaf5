//! Turns a row into the output that draws it. This is how history is stored, too.
//!
//! The output starts in the first column of an empty row, with the default pen, and leaves the
//! default pen. It uses only text, SGR, DECSCA, OSC 8, and ECH and CUF for blanks.

use super::{Cell, Pools, Row};
use crate::emit::Emit;
use crate::limits::MAX_ROW_LINK_BYTES;
use crate::style::{Ink, Style};

/// Plain text is tested this many cells at a time.
const STRIDE: usize = 8;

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
    let mut cells = row.cells();
    while let [cell, rest @ ..] = cells {
        if cell.is_blank() {
            let stored = cells.iter().take_while(|&other| other == cell).count();
            cells = &cells[stored..];
            let is_last = cells.is_empty() && (row.cells.len() == cols || row.fill == Ink::DEFAULT);
            encoder.blanks(cell.style().background(), stored, is_last);
        } else if cell.unlike_ascii_in(encoder.pen) == 0 {
            cells = &cells[encoder.ascii(cells)..];
        } else {
            encoder.cell(*cell);
            cells = rest;
        }
    }
    if row.fill != Ink::DEFAULT && row.cells.len() < cols {
        encoder.blanks(row.fill, cols - row.cells.len(), true);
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
    /// Writes the ASCII in the pen's style that `cells` starts with, and returns its length.
    #[inline(always)]
    fn ascii(&mut self, cells: &[Cell]) -> usize {
        let pen = self.pen;
        let mut length = 0;
        for stride in cells.as_chunks::<STRIDE>().0 {
            let bytes = stride.map(Cell::ascii);
            if stride.iter().fold(0, |unlike, cell| unlike | cell.unlike_ascii_in(pen)) != 0
                || has_zero(bytes)
            {
                break;
            }
            self.out.extend_from_slice(&bytes);
            length += STRIDE;
        }
        for cell in &cells[length..] {
            if cell.unlike_ascii_in(pen) != 0 || cell.ascii() == 0 {
                break;
            }
            self.out.push(cell.ascii());
            length += 1;
        }
        length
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

#[inline(always)]
fn has_zero(ascii: [u8; STRIDE]) -> bool {
    const ONES: u64 = u64::MAX / 0xff;
    u64::from_ne_bytes(ascii).wrapping_sub(ONES) & (0x80 * ONES) != 0
}
