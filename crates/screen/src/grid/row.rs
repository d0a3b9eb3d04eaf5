//! One row of a screen.
//!
//! Only the columns up to the last one written are stored, so clearing a row takes no time and an
//! empty one no memory. A wide cell is always followed by its tail, and a tail is never alone.

use std::iter;
use std::ops::Range;

use super::{Cell, Pool};
use crate::style::attribute::PROTECTED;
use crate::style::{Ink, Style};

#[derive(Default)]
pub struct Row {
    pub(super) cells: Vec<Cell>,
    /// The background of the columns beyond `cells`.
    pub(super) fill: Ink,
    /// Continues the row above.
    pub is_wrapped: bool,
}

impl Row {
    pub fn cells(&self) -> &[Cell] {
        &self.cells
    }

    pub fn get(&self, x: usize) -> Cell {
        self.cells.get(x).copied().unwrap_or(Cell::blank(self.fill))
    }

    /// The columns up to the last one that is not blank.
    pub fn used(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_blank()).map_or(0, |last| last + 1)
    }

    pub fn push_text(&self, clusters: &Pool, out: &mut String) {
        for cell in &self.cells[..self.used()] {
            if cell.is_blank() {
                out.push(' ');
            }
            cell.push_text(clusters, out);
        }
    }

    #[inline]
    pub fn clear(&mut self, background: Ink) {
        self.cells.clear();
        (self.fill, self.is_wrapped) = (background, false);
    }

    #[inline(always)]
    pub fn write_ascii(&mut self, x: usize, text: &[u8], style: Style) {
        let new = text.iter().map(|&byte| Cell::new(byte.into(), 1, style));
        let end = x + text.len();
        if x != self.cells.len() {
            self.split_wide(x, style.background());
            self.split_wide(end, style.background());
            if let Some(old) = self.cells.get_mut(x..end) {
                return old.iter_mut().zip(new).for_each(|(old, new)| *old = new);
            }
            self.cells.resize(x, Cell::blank(self.fill));
        }
        self.cells.extend(new);
    }

    /// Writes a cell, and its tail if it is wide.
    #[inline(always)]
    pub fn write(&mut self, x: usize, cell: Cell) {
        if x != self.cells.len() {
            return self.overwrite(x, cell);
        }
        self.cells.push(cell);
        if cell.is_wide() {
            self.cells.push(cell.tail());
        }
    }

    fn overwrite(&mut self, x: usize, cell: Cell) {
        let end = x + cell.width().max(1);
        self.split_wide(x, cell.style().background());
        self.split_wide(end, cell.style().background());
        self.store(end);
        self.cells[end - 1] = cell.tail();
        self.cells[x] = cell;
    }

    pub fn erase(&mut self, columns: Range<usize>, cols: usize, background: Ink) {
        let Range { start, end } = columns;
        if start >= cols {
            return;
        }
        self.split_wide(start, background);
        if end >= cols {
            if start < self.cells.len() || background != self.fill {
                self.cells.resize(start, Cell::blank(self.fill));
            }
            self.fill = background;
        } else {
            self.split_wide(end, background);
            self.store(end);
            self.cells[start..end].fill(Cell::blank(background));
        }
    }

    pub fn erase_unprotected(&mut self, columns: Range<usize>, cols: usize, background: Ink) {
        let is_protected = |cell: &Cell| cell.style().has(PROTECTED);
        let Range { mut start, end } = columns;
        while start < end {
            let stored = self.cells.get(start..end.min(self.cells.len())).unwrap_or_default();
            let stop = stored.iter().position(is_protected).map_or(end, |offset| start + offset);
            if stop > start {
                self.erase(start..stop, cols, background);
            }
            start = stop + 1;
        }
    }

    /// Opens a gap. What it pushes past the last column is lost.
    pub fn insert_blanks(&mut self, x: usize, count: usize, cols: usize, background: Ink) {
        if x + count >= cols {
            return self.erase(x..cols, cols, background);
        }
        if x >= self.cells.len() && background == self.fill {
            return;
        }
        if self.get(x).is_tail() {
            // The half that moves keeps its colour.
            self.cells[x] = Cell::blank(self.cells[x].style().background());
            self.cells[x - 1] = Cell::blank(background);
        }
        self.split_wide(cols - count, background);
        self.cells.truncate(cols - count);
        self.store(x);
        self.cells.splice(x..x, iter::repeat_n(Cell::blank(background), count));
    }

    /// Closes up. Blanks come in at the last column.
    pub fn delete(&mut self, x: usize, count: usize, cols: usize, background: Ink) {
        if x + count >= cols {
            return self.erase(x..cols, cols, background);
        }
        self.split_wide(x, background);
        self.split_wide(x + count, background);
        if background != self.fill {
            self.store(cols);
            self.fill = background;
        }
        let stored = self.cells.len();
        self.cells.drain(x.min(stored)..(x + count).min(stored));
    }

    /// Cuts the row off, or pads it with plain blanks.
    pub fn set_width(&mut self, old_cols: usize, cols: usize) {
        if cols > old_cols {
            self.erase(old_cols..cols, cols, Ink::DEFAULT);
        } else if cols < old_cols {
            self.split_wide(cols, self.get(cols).style().background());
            self.cells.truncate(cols);
            self.cells.shrink_to(cols);
        }
    }

    /// Makes sure that the columns before `end` are stored.
    fn store(&mut self, end: usize) {
        if self.cells.len() < end {
            self.cells.resize(end, Cell::blank(self.fill));
        }
    }

    /// Blanks a wide character that lies on both sides of the left edge of column `x`.
    #[inline(always)]
    fn split_wide(&mut self, x: usize, background: Ink) {
        if self.cells.get(x).is_some_and(|cell| cell.is_tail()) {
            self.cells[x - 1..=x].fill(Cell::blank(background));
        }
    }
}
