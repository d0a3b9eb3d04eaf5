//! The state of a terminal, and what each control and sequence does to it.
//!
//! Where terminals disagree, this one follows xterm.js, which is what will draw its snapshots.

mod answers;
mod charsets;
mod colors;
mod cursor;
mod dispatch;
mod edit;
mod modes;
mod print;
mod read;
mod recording;
mod snapshot;
mod strings;

use std::mem;

use charsets::Charsets;
use colors::Colors;
use modes::{KeyboardStack, Modes};
pub use read::{CellInfo, Cursor};
use recording::Recording;
use strings::Labels;
pub use strings::percent_decode;

use crate::Settings;
use crate::grid::{Grid, Pools};
use crate::style::{Ink, Style};

pub struct Terminal {
    grid: Grid,
    kept: PerScreen,
    /// The screen that is not showing.
    hidden_grid: Grid,
    hidden_kept: PerScreen,
    is_alternate: bool,
    scrollback: usize,
    pools: Pools,
    pen: Style,
    charsets: Charsets,
    /// The width of the character just printed, which a mark would join and REP would repeat.
    /// It is 0 once anything else has happened.
    last_width: usize,
    /// Counts the work of the sequences that can rewrite far more cells than they have bytes.
    pub cells_rewritten: usize,
    modes: Modes,
    colors: Colors,
    labels: Labels,
    /// Only a transcript has one.
    recording: Option<Box<Recording>>,
}

/// What each screen has besides its grid.
#[derive(Default, PartialEq)]
struct PerScreen {
    saved_pen: Style,
    saved_charsets: Charsets,
    keyboard: KeyboardStack,
}

impl Terminal {
    pub fn new(cols: usize, rows: usize, settings: Settings) -> Self {
        let mut grid = Grid::new(cols, rows, settings.scrollback);
        grid.open(Ink::DEFAULT);
        Self {
            grid,
            kept: PerScreen::default(),
            hidden_grid: Grid::new(cols, rows, 0),
            hidden_kept: PerScreen::default(),
            is_alternate: false,
            scrollback: settings.scrollback,
            pools: Pools::default(),
            pen: Style::DEFAULT,
            charsets: Charsets::default(),
            last_width: 0,
            cells_rewritten: 0,
            modes: Modes::default(),
            colors: Colors::new(settings.foreground, settings.background),
            labels: Labels::default(),
            recording: None,
        }
    }

    pub fn resize(&mut self, cols: usize, rows: usize) {
        if (cols, rows) != (self.grid.cols, self.grid.height) {
            self.grid.resize(cols, rows, !self.is_alternate, &mut self.pools);
            self.hidden_grid.resize(cols, rows, self.is_alternate, &mut self.pools);
            self.last_width = 0;
            self.sweep_pools();
        }
    }

    #[inline(always)]
    pub fn forget_last_character(&mut self) {
        self.last_width = 0;
    }

    /// RIS. The title, the directory and the colours stay, as they do in xterm.js.
    fn reset(&mut self) {
        let settings = Settings { scrollback: self.scrollback, ..Settings::default() };
        let old = mem::replace(self, Self::new(self.grid.cols, self.grid.height, settings));
        (self.colors, self.labels, self.cells_rewritten, self.recording) =
            (old.colors, old.labels, old.cells_rewritten, old.recording);
        self.labels.pushed_titles.clear();
    }

    /// DECSTR.
    fn soft_reset(&mut self) {
        self.modes.soft_reset();
        (self.grid.top, self.grid.bottom) = (0, self.grid.height - 1);
        (self.pen, self.charsets) = Default::default();
        (self.kept.saved_pen, self.kept.saved_charsets) = Default::default();
        self.grid.save_position(0, 0);
    }

    fn show_alternate(&mut self, is_alternate: bool) {
        if is_alternate == self.is_alternate {
            return;
        }
        self.is_alternate = is_alternate;
        mem::swap(&mut self.grid, &mut self.hidden_grid);
        mem::swap(&mut self.kept, &mut self.hidden_kept);
        self.grid.x = self.hidden_grid.x;
        self.grid.y = self.allowed_row(self.hidden_grid.y);
        if is_alternate {
            self.grid.open(self.pen.background());
        } else {
            self.hidden_grid.close();
        }
    }

    fn sweep_pools(&mut self) {
        self.pools.sweep_if_due(self.grid.cells().chain(self.hidden_grid.cells()), self.pen.link());
    }
}
