//! A terminal emulator with no I/O and no clock: bytes in; text, snapshots, answers and events out.
//!
//! `stream` splits the bytes and marks the queries, `terminal` gives each sequence its meaning,
//! and `grid` stores what is drawn. `input` goes the other way, from keys to bytes.
//! The reference is xterm.js 6 with Unicode 11 widths.

#![forbid(unsafe_code)]

mod emit;
mod grid;
mod input;
mod limits;
mod observer;
mod stream;
mod style;
mod terminal;
mod transcript;
mod unicode;

pub use input::{InputModes, Paste, UnknownKey, encode_key};
pub use limits::*;
pub use observer::{Event, MARK_CODE, Mark, Observer, ProgressState};
use stream::Stream;
pub use style::{Color, Rgb};
use terminal::Terminal;
pub use terminal::{CellInfo, Cursor, percent_decode};
pub use transcript::Transcript;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    /// Rows of history.
    pub scrollback: usize,
    /// What a program is told when it asks for the default colours.
    pub foreground: Rgb,
    pub background: Rgb,
}

impl Default for Settings {
    fn default() -> Self {
        Self { scrollback: 1000, foreground: Rgb(255, 255, 255), background: Rgb(0, 0, 0) }
    }
}

pub struct Screen {
    stream: Stream,
    terminal: Terminal,
}

impl Screen {
    /// The size and the scrollback are clamped to their limits.
    pub fn new(cols: u16, rows: u16, settings: Settings) -> Self {
        let (cols, rows) = clamp(cols, rows);
        let settings = Settings { scrollback: settings.scrollback.min(MAX_SCROLLBACK), ..settings };
        Self { stream: Stream::new(), terminal: Terminal::new(cols, rows, settings) }
    }

    /// Takes output, which may be cut anywhere.
    pub fn feed(&mut self, mut bytes: &[u8], observer: &mut impl Observer) {
        while !bytes.is_empty() {
            bytes = &bytes[self.feed_for_a_turn(bytes, observer)..];
        }
    }

    /// As `feed`, but returns how many bytes it took, which is at least one if there are any.
    ///
    /// A few sequences rewrite a whole screen in three or four bytes, so that 4 KiB of them can
    /// take seconds on the largest. This stops after a few milliseconds, for a shared thread's sake.
    pub fn feed_for_a_turn(&mut self, bytes: &[u8], observer: &mut impl Observer) -> usize {
        self.stream.feed(bytes, &mut self.terminal, observer)
    }

    /// Ends the output: releases what is held back, and abandons an unfinished sequence.
    pub fn finish(&mut self, observer: &mut impl Observer) {
        self.stream.finish(&mut self.terminal, observer);
    }

    /// Rewraps the primary screen and its history as xterm.js does. The size is clamped.
    pub fn resize(&mut self, cols: u16, rows: u16) {
        let (cols, rows) = clamp(cols, rows);
        self.terminal.resize(cols, rows);
    }

    /// Columns and rows, after clamping.
    pub fn size(&self) -> (u16, u16) {
        let (cols, rows) = self.terminal.size();
        (cols as u16, rows as u16)
    }

    /// The visible rows, without trailing spaces or trailing empty rows.
    pub fn text(&self) -> String {
        self.terminal.text()
    }

    /// History and then the visible rows, with wrapped rows joined. The alternate screen has no history.
    pub fn text_with_scrollback(&self) -> String {
        self.terminal.text_with_scrollback()
    }

    /// `None` outside the screen.
    pub fn cell(&self, x: usize, y: usize) -> Option<CellInfo> {
        self.terminal.cell(x, y)
    }

    pub fn cursor(&self) -> Cursor {
        self.terminal.cursor()
    }

    pub fn is_alternate(&self) -> bool {
        self.terminal.is_alternate()
    }

    pub fn title(&self) -> &str {
        self.terminal.title()
    }

    /// The decoded path of the last OSC 7, whatever host it named.
    pub fn cwd(&self) -> Option<&str> {
        self.terminal.cwd()
    }

    /// Output that brings any terminal of this size, fresh or used, to this state.
    pub fn snapshot(&self) -> String {
        self.terminal.snapshot()
    }

    /// What must follow a snapshot for later output to make sense: the start of a sequence that was
    /// too long to hold back. It is valid UTF-8, and usually empty.
    pub fn unfinished(&self) -> Vec<u8> {
        self.stream.unfinished()
    }

    /// Roughly how many bytes of memory it holds.
    pub fn weight(&self) -> usize {
        self.terminal.weight()
    }

    pub fn input_modes(&self) -> InputModes {
        self.terminal.input_modes()
    }

    /// Turns off mouse, focus, paste and keyboard modes, which a killed program leaves on.
    pub fn reset_input_modes(&mut self) {
        self.terminal.reset_input_modes();
    }
}

fn clamp(cols: u16, rows: u16) -> (usize, usize) {
    (cols.clamp(MIN_COLS, MAX_COLS).into(), rows.clamp(1, MAX_ROWS).into())
}
