//! Tab stops.

use crate::limits::MAX_COLS;

pub const TAB_INTERVAL: usize = 8;

/// A bit for each column. Stops beyond the width are kept, and return when the screen widens.
#[derive(Clone, PartialEq, Eq)]
pub struct Tabs([u64; MAX_COLS as usize / 64 + 1]);

impl Tabs {
    pub const NONE: Self = Self([0; MAX_COLS as usize / 64 + 1]);

    pub fn new(cols: usize) -> Self {
        let mut tabs = Self::NONE;
        tabs.set_regular(0, cols);
        tabs
    }

    pub fn has(&self, x: usize) -> bool {
        self.0[x / 64] >> (x % 64) & 1 == 1
    }

    pub fn set(&mut self, x: usize, is_set: bool) {
        self.0[x / 64] = self.0[x / 64] & !(1 << (x % 64)) | u64::from(is_set) << (x % 64);
    }

    /// The `count`th stop after `x`, or the last column.
    pub fn after(&self, x: usize, count: usize, cols: usize) -> usize {
        (x + 1..cols).filter(|&x| self.has(x)).nth(count - 1).unwrap_or(cols - 1)
    }

    /// The `count`th stop before `x`, or the first column.
    pub fn before(&self, x: usize, count: usize) -> usize {
        (0..x).rev().filter(|&x| self.has(x)).nth(count - 1).unwrap_or(0)
    }

    /// Continues at regular intervals from the last stop, as xterm.js does on any resize.
    pub fn resize(&mut self, cols: usize) {
        self.set_regular(self.before(cols + 1, 1), cols);
    }

    fn set_regular(&mut self, from: usize, cols: usize) {
        (from..cols).step_by(TAB_INTERVAL).for_each(|x| self.set(x, true));
    }
}
