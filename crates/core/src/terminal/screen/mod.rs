//! A terminal's screen: the emulator that sees its output before any subscriber does.
//!
//! The emulator has a lock of its own, so that writing and taking events never wait for it. Whoever
//! needs both takes the emulator's first and the state's second.

mod emulator;
mod relay;

use std::sync::Arc;
use std::time::Duration;

pub use ferropty_screen::{
    CellInfo, Color, Cursor, Event as ScreenEvent, InputModes, MAX_COLS, MAX_ROWS, MAX_SCROLLBACK,
    Paste, ProgressState, Rgb, Screen as Grid, Settings, encode_key,
};

pub(super) use self::emulator::Emulator;
pub(super) use self::relay::send_answers;
use super::output::{Delivery, Subscriber, ViewOptions};
use super::state::Shared;
use crate::error::{Error, Result};
use crate::sys::Size;

#[derive(Debug, Clone, Copy)]
pub struct ScreenOptions {
    pub settings: Settings,
    /// Whether it answers the queries that no view gets.
    pub answers: bool,
}

/// It stays readable after the exit. If the emulator has panicked, every call is an error.
pub struct Screen(pub(super) Arc<Shared>);

impl Screen {
    /// Output waits while `read` runs.
    pub fn read<T>(&self, read: impl FnOnce(&Grid) -> T) -> Result<T> {
        self.0.with_screen(|grid| read(grid))
    }

    /// The subscriber gets a snapshot, and then the output from exactly that point.
    pub fn view(&self, delivery: Delivery, options: ViewOptions) -> Result<Subscriber> {
        self.0.with_screen(|grid| {
            let snapshot = snapshot_of(grid);
            Subscriber::new(&self.0, |subscriptions| {
                subscriptions.add_view(delivery, options, &snapshot)
            })
        })
    }

    /// How long ago the last output was, if there has been any.
    pub fn quiet_for(&self) -> Option<Duration> {
        self.0.emulator.as_ref()?.last_output().map(|time| time.elapsed())
    }
}

/// What a view starts from, so that the output which follows makes sense.
pub(super) fn snapshot_of(grid: &Grid) -> Vec<u8> {
    let mut bytes = grid.snapshot().into_bytes();
    bytes.extend(grid.unfinished());
    bytes
}

/// A screen that was smaller than its terminal would show what the program never drew.
pub(super) fn check_size(Size { cols, rows, .. }: Size) -> Result<()> {
    if cols <= MAX_COLS && rows <= MAX_ROWS {
        return Ok(());
    }
    Err(Error::invalid_argument(format!(
        "With a screen, cols must be at most {MAX_COLS} and rows at most {MAX_ROWS} (not {cols} and {rows})"
    )))
}
