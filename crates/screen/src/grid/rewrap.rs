//! Breaks one line, which may span many rows, into rows of another width.
//!
//! It holds two rows of cells at a time, however long the line is.

use super::{Cell, EncodedRow, Pools, Row};
use crate::style::Ink;

pub struct Rewrapper {
    old_cols: usize,
    cols: usize,
    pools: Pools,
    source: Row,
    target: Row,
}

impl Rewrapper {
    pub fn new(old_cols: usize, cols: usize) -> Self {
        Self {
            old_cols,
            cols,
            pools: Pools::default(),
            source: Row::default(),
            target: Row::default(),
        }
    }

    /// Whether the line is one row that needs no breaking.
    pub fn fits(&self, line: &[EncodedRow]) -> bool {
        matches!(line, [row] if usize::from(row.shape.used) <= self.cols)
    }

    /// Cuts off or pads one row, without breaking it.
    pub fn crop(&mut self, row: EncodedRow) -> (&Row, &Pools) {
        self.pools.sweep_if_due([].iter(), 0);
        row.decode(self.old_cols, &mut self.pools, &mut self.source);
        self.source.set_width(self.old_cols, self.cols);
        (&self.source, &self.pools)
    }

    /// Gives each new row to `take`. There is at least one.
    pub fn rewrap(&mut self, line: &[EncodedRow], mut take: impl FnMut(&Row, &Pools)) {
        self.target.clear(Ink::DEFAULT);
        self.target.is_wrapped = line.first().is_some_and(|row| row.shape.is_wrapped);
        // A blank in the last column, which is dropped if it only made way for a wide character.
        let mut gap = None;
        for (index, row) in line.iter().enumerate() {
            self.pools.sweep_if_due(self.target.cells().iter(), 0);
            row.decode(self.old_cols, &mut self.pools, &mut self.source);
            if let Some(blank) = gap.take().filter(|_| !self.source.get(0).is_wide()) {
                self.place(blank, &mut take);
            }
            let mut length =
                if index + 1 == line.len() { self.source.used() } else { self.old_cols };
            if length == self.old_cols && self.source.get(length - 1).is_blank() {
                length -= 1;
                gap = Some(self.source.get(length));
            }
            for x in 0..length {
                self.place(self.source.get(x), &mut take);
            }
        }
        take(&self.target, &self.pools);
    }

    #[inline(always)]
    fn place(&mut self, cell: Cell, take: &mut impl FnMut(&Row, &Pools)) {
        if self.target.cells.len() + 1 + usize::from(cell.is_wide()) > self.cols {
            take(&self.target, &self.pools);
            self.target.clear(Ink::DEFAULT);
            self.target.is_wrapped = true;
        }
        self.target.cells.push(cell);
    }
}
