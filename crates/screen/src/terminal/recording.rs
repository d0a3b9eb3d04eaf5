//! Turns the rows that leave the screen into the text of a transcript.
//!
//! While it records, a terminal fills the columns that a tab skips with tab characters, so that the
//! tab can be told from spaces. Such a terminal makes no snapshots and is never rewrapped.

use std::iter;

use super::Terminal;
use crate::grid::{Cell, Pool, Row, TAB_INTERVAL};

pub struct Recording {
    text: String,
    /// The rows above the one where the output began. They are left out until one has text.
    rows_to_skip: usize,
    is_first_row: bool,
}

impl Recording {
    fn add(&mut self, row: &Row, clusters: &Pool) {
        let cells = &row.cells()[..row.used()];
        if self.rows_to_skip > 0 && cells.is_empty() {
            self.rows_to_skip -= 1;
            return;
        }
        if !self.is_first_row && !row.is_wrapped {
            self.text.truncate(self.text.trim_end_matches(' ').len());
            self.text.push('\n');
        }
        (self.rows_to_skip, self.is_first_row) = (0, false);

        let mut tab_columns = 0;
        for (x, cell) in cells.iter().enumerate() {
            if cell.cluster() == 0 && cell.character() == '\t' {
                tab_columns += 1;
                if (x + 1) % TAB_INTERVAL == 0 || x + 1 == cells.len() {
                    self.text.push('\t');
                    tab_columns = 0;
                }
                continue;
            }
            // A tab whose end was overwritten no longer reaches its stop.
            self.text.extend(iter::repeat_n(' ', tab_columns + usize::from(cell.is_blank())));
            tab_columns = 0;
            cell.push_text(clusters, &mut self.text);
        }
    }
}

impl Terminal {
    pub fn start_recording(&mut self, row: usize) {
        self.move_to(0, row);
        let recording =
            Recording { text: String::new(), rows_to_skip: self.grid.y, is_first_row: true };
        self.recording = Some(Box::new(recording));
    }

    pub fn recorded_text(&mut self) -> Option<&mut String> {
        self.recording.as_mut().map(|recording| &mut recording.text)
    }

    /// Adds the primary screen, and then the alternate one if it is showing.
    pub fn finish_recording(&mut self) -> String {
        let Some(mut recording) = self.recording.take() else { return String::new() };
        // A hidden alternate screen has no rows.
        for rows in [&self.hidden_grid.rows, &self.grid.rows] {
            let used = rows.iter().rposition(|row| row.used() > 0).map_or(0, |last| last + 1);
            rows.range(..used).for_each(|row| recording.add(row, &self.pools.clusters));
        }
        recording.text
    }

    pub fn grow(&mut self, cols: usize, rows: usize) {
        self.grid.grow(cols, rows);
        self.hidden_grid.grow(cols, rows);
    }

    /// Call it before the region scrolls up.
    #[inline]
    pub(super) fn record_top_row(&mut self) {
        if let Some(recording) = &mut self.recording
            && self.grid.top == 0
            && !self.is_alternate
        {
            recording.add(&self.grid.rows[0], &self.pools.clusters);
        }
    }

    /// A tab at the margin wraps like text here, where a real terminal would drop it.
    pub(super) fn record_tab(&mut self) {
        let grid = &mut self.grid;
        let (x, cols) = (grid.x, grid.cols);
        let regular_stop = (x + 1).next_multiple_of(TAB_INTERVAL);
        let is_regular = grid.tabs.after(x, 1, cols) == regular_stop.min(cols - 1);
        if !is_regular || grid.cursor_row().used() > x {
            return self.tab_forward(1);
        }
        let tab = Cell::new('\t', 1, self.pen);
        self.put(tab, 1);
        while !self.grid.x.is_multiple_of(TAB_INTERVAL) && self.grid.x < cols {
            self.put(tab, 1);
        }
        self.last_width = 0;
    }
}
