//! Changes the size of a screen.
//!
//! A view resizes its own xterm.js, and must go on showing what we hold. So the rules here are
//! xterm.js's, odd ones included: the cursor's line is not rewrapped, because the shell redraws
//! it, and the cursor moves with every line that grows or shrinks, even one below it.

use std::mem;
use std::ops::Range;

use super::rewrap::Rewrapper;
use super::{EncodedRow, Grid, History, Pools, Row};

/// A line, as rows of history and screen together, and what becomes of it.
struct Line {
    rows: Range<usize>,
    /// How many rows it is rewrapped into. Without that, each of its rows is cropped.
    new_count: Option<usize>,
}

impl Grid {
    pub fn resize(&mut self, cols: usize, height: usize, reflows: bool, pools: &mut Pools) {
        if !self.rows.is_empty() {
            self.set_height(height, pools);
            if reflows && cols != self.cols {
                self.reflow(cols, pools);
            } else {
                self.rows.iter_mut().for_each(|row| row.set_width(self.cols, cols));
            }
            self.x = self.x.min(cols - 1);
        }
        (self.cols, self.height, self.top, self.bottom) = (cols, height, 0, height - 1);
        self.saved_x = self.saved_x.min(cols - 1);
        self.saved_line = self.saved_line.min(self.history.len() + height - 1);
        self.tabs.resize(cols);
    }

    /// Rows come and go at the bottom, unless the cursor is there. Then they do so at the top.
    fn set_height(&mut self, height: usize, pools: &mut Pools) {
        while self.rows.len() < height {
            let is_at_bottom = self.y + 1 == self.rows.len();
            match is_at_bottom.then(|| self.history.pop(self.cols, pools)).flatten() {
                Some(row) => {
                    self.rows.push_front(row);
                    self.y += 1;
                }
                None => self.rows.push_back(Row::default()),
            }
        }
        self.rows.truncate(height.max(self.y + 1));
        let excess = self.rows.len() - height;
        for row in self.rows.drain(..excess) {
            self.history.push(&row, self.cols, pools);
        }
        self.y -= excess;
        self.height = height;
        let untrimmed = self.history.len();
        self.history.trim(self.scrollback);
        self.saved_line = self.saved_line.saturating_sub(untrimmed - self.history.len());
    }

    fn reflow(&mut self, cols: usize, pools: &mut Pools) {
        let mut old = mem::take(&mut self.history);
        let above = old.len();
        for row in self.rows.drain(..) {
            old.push(&row, self.cols, pools);
        }
        let rows: Vec<EncodedRow> = old.iter().collect();
        let mut rewrapper = Rewrapper::new(self.cols, cols);
        let mut lines = measure(&rows, &mut rewrapper, cols > self.cols);
        let kept = if cols > self.cols {
            self.widen(&mut lines, above)
        } else {
            self.narrow(&mut lines, above)
        };

        let capacity = self.scrollback + self.height;
        let survivors = |line: &Line| {
            let old_count = line.rows.len();
            let cut = line.rows.end.saturating_sub(kept).min(old_count);
            (line.new_count.unwrap_or(old_count), old_count - cut..old_count)
        };
        // Narrowing can multiply the rows a hundredfold. Those that would be trimmed are never encoded.
        let total: usize = lines.iter().map(survivors).map(|(count, cut)| count - cut.len()).sum();
        let mut to_skip = total.saturating_sub(capacity);
        for line in &lines {
            let (count, cut) = survivors(line);
            let mut indexes = 0..;
            let mut is_wanted = || {
                let survives =
                    indexes.next().is_some_and(|index| index < count && !cut.contains(&index));
                let is_skipped = survives && to_skip > 0;
                to_skip -= usize::from(is_skipped);
                survives && !is_skipped
            };
            let source = &rows[line.rows.clone()];
            copy_line(
                source,
                line.new_count.is_some(),
                &mut rewrapper,
                cols,
                &mut self.history,
                &mut is_wanted,
            );
        }

        while self.rows.len() < self.height
            && let Some(row) = self.history.pop(cols, pools)
        {
            self.rows.push_front(row);
        }
        self.rows.resize_with(self.height, Row::default);
    }

    /// Moves the cursors for lines that now take fewer rows. Returns how many old rows are kept.
    fn widen(&mut self, lines: &mut [Line], above: usize) -> usize {
        let mut removed = 0;
        for line in lines {
            line.new_count.take_if(|_| line.rows.contains(&(above + self.y)));
            removed += line.new_count.map_or(0, |count| line.rows.len().saturating_sub(count));
        }
        self.y = self.y.saturating_sub(removed.saturating_sub(above));
        self.saved_line = self.saved_line.saturating_sub(removed);
        above + self.height
    }

    /// Moves the cursors for lines that now take more rows. Returns how many old rows are kept:
    /// while there is no history, the bottom ones make room.
    fn narrow(&mut self, lines: &mut [Line], mut above: usize) -> usize {
        let capacity = self.scrollback + self.height;
        let mut kept = above + self.height;
        for line in lines.iter_mut().rev() {
            line.new_count.take_if(|_| line.rows.contains(&(above + self.y)));
            let Some(count) = line.new_count else { continue };
            let added = count.saturating_sub(line.rows.len());
            let occupied = if above == 0 && self.y + 1 != kept { self.y } else { kept };
            let mut moves = added.saturating_sub((occupied + added).saturating_sub(capacity));
            if above == 0 {
                let downward = moves.min(self.height - 1 - self.y);
                (self.y, kept, moves) = (self.y + downward, kept - downward, moves - downward);
            }
            above = (above + moves).min(self.scrollback);
            self.saved_line = (self.saved_line + added).min(above + self.height - 1);
        }
        kept
    }
}

/// Groups rows into lines, and counts the rows that each would be rewrapped into.
fn measure(rows: &[EncodedRow], rewrapper: &mut Rewrapper, drops_blank_ends: bool) -> Vec<Line> {
    let mut start = 0;
    let lines = rows.chunk_by(|_, next| next.shape.is_wrapped).map(|line| {
        let new_count = (!rewrapper.fits(line)).then(|| {
            let (mut count, mut last_used) = (0, 1);
            rewrapper.rewrap(line, |row, _| {
                count += 1;
                if !drops_blank_ends || row.used() > 0 {
                    last_used = count;
                }
            });
            last_used
        });
        start += line.len();
        Line { rows: start - line.len()..start, new_count }
    });
    lines.collect()
}

/// Adds a line to `history` at the new width. `is_wanted` is asked once for each resulting row.
fn copy_line(
    line: &[EncodedRow],
    rewraps: bool,
    rewrapper: &mut Rewrapper,
    cols: usize,
    history: &mut History,
    is_wanted: &mut impl FnMut() -> bool,
) {
    if rewraps {
        return rewrapper.rewrap(line, |row, pools| {
            if is_wanted() {
                history.push(row, cols, pools);
                history.trim(usize::MAX);
            }
        });
    }
    for &row in line.iter().filter(|_| is_wanted()) {
        if row.shape.is_simple && rewrapper.fits(&[row]) {
            history.push_encoded(row);
        } else {
            let (row, pools) = rewrapper.crop(row);
            history.push(row, cols, pools);
        }
        history.trim(usize::MAX);
    }
}
