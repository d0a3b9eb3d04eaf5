//! A terminal's screen: the emulator that sees its output before any subscriber does.
//!
//! The emulator has a lock of its own, so that writing and taking events never wait for it. Whoever
//! needs both takes the emulator's first and the state's second.

mod emulator;
mod relay;

use std::hint;
use std::sync::Arc;
use std::time::Duration;

pub use ferropty_screen::{
    CellInfo, Color, Cursor, Event as ScreenEvent, InputModes, MAX_COLS, MAX_ROWS, MAX_SCROLLBACK,
    Paste, ProgressState, Rgb, Screen as Grid, Settings, encode_key,
};

pub(super) use self::emulator::{Answers, Emulator};
use super::output::{Delivery, OutputQueue, Subscriber, ViewOptions};
use super::shell::Shell;
use super::state::Shared;
use crate::error::{Error, Result};
use crate::sys::Size;
use crate::text::Chunk;

#[derive(Debug, Clone, Copy)]
pub struct ScreenOptions {
    pub settings: Settings,
    /// Whether it answers the queries that no view gets.
    pub answers: bool,
}

impl Default for ScreenOptions {
    fn default() -> Self {
        Self { settings: Settings::default(), answers: true }
    }
}

/// It stays readable after the exit. If the emulator has panicked, every call is an error.
pub struct Screen(Arc<Shared>);

impl Screen {
    pub(super) fn of(shared: &Arc<Shared>) -> Option<Self> {
        shared.emulator.as_ref().map(|_| Self(Arc::clone(shared)))
    }

    /// Output waits while `read` runs.
    pub fn read<T>(&self, read: impl FnOnce(&Grid) -> T) -> Result<T> {
        self.0.with_screen(|grid| read(grid))
    }

    pub fn text(&self) -> Result<Chunk> {
        self.read(Grid::text).map(|text| Chunk::decode(text.into()))
    }

    pub fn text_with_scrollback(&self) -> Result<Chunk> {
        self.copy_history(Grid::text_with_scrollback)
    }

    pub fn snapshot(&self) -> Result<Chunk> {
        self.copy_history(Grid::snapshot)
    }

    fn copy_history(&self, copy: fn(&Grid) -> String) -> Result<Chunk> {
        let text = self.read(|grid| check_memory_to_copy(grid).map(|()| copy(grid)))??;
        Ok(Chunk::decode(text.into()))
    }

    /// The subscriber gets a snapshot, and then the output from exactly that point.
    pub fn view(&self, delivery: Delivery, options: ViewOptions) -> Result<Subscriber> {
        self.read(|grid| {
            let snapshot = OutputQueue::holding(&snapshot_for_view(grid)?, delivery.is_text);
            Ok(Subscriber::new(&self.0, |all| all.add_view(delivery, options, snapshot)))
        })?
    }

    /// A view for an emulator in another process: a snapshot, and a subscriber that gets the output
    /// from exactly that point. A lost screen gives an empty snapshot.
    pub fn remote_view(
        &self,
        delivery: Delivery,
        options: ViewOptions,
    ) -> Result<(Vec<u8>, Subscriber)> {
        let add = || Subscriber::new(&self.0, |all| all.add_remote_view(delivery, options));
        self.read(|grid| Ok((snapshot_for_view(grid)?, add())))
            .unwrap_or_else(|_| Ok((Vec::new(), add())))
    }

    /// Turns off the mouse, focus, paste and keyboard modes that a killed program has left on.
    pub fn reset_input_modes(&self) {
        let _ = self.0.with_screen(Grid::reset_input_modes);
    }

    /// How long there has been no output. Output that a subscriber holds back is not silence.
    pub fn quiet_for(&self) -> Duration {
        let last_output = self.0.emulator.as_ref().and_then(|emulator| emulator.last_output());
        match self.0.state.lock().reader_needs_room {
            true => Duration::ZERO,
            false => last_output.map_or(Duration::MAX, |time| time.elapsed()),
        }
    }
}

/// What a view starts from, so that the output which follows makes sense.
pub fn snapshot_for_view(grid: &Grid) -> Result<Vec<u8>> {
    check_memory_to_copy(grid)?;
    let mut bytes = grid.snapshot().into_bytes();
    bytes.extend(grid.unfinished());
    Ok(bytes)
}

pub(super) fn resize(shared: &Arc<Shared>, grid: &mut Grid, size: Size) {
    let size_before = grid.size();
    grid.resize(size.cols, size.rows);
    if grid.size() == size_before {
        return;
    }
    Shell::of(shared).iter().for_each(|shell| shell.follow_resize(size));
    let needs_snapshot = shared.state.lock().subscriptions.has_untouched_view();
    let snapshot = needs_snapshot.then(|| snapshot_for_view(grid).ok()).flatten();
    shared.update(|state| {
        state.subscriptions.resize_views(size, snapshot.as_deref());
        state.subscriptions.release();
    });
}

/// An allocation that fails aborts the host. Copying a history takes several, so this first tries
/// for all of that memory in a way that may fail.
fn check_memory_to_copy(grid: &Grid) -> Result<()> {
    const COPIES: usize = 4;
    let mut trial = Vec::<u8>::new();
    let result = trial.try_reserve_exact(COPIES * grid.weight());
    hint::black_box(trial);
    result.map_err(|_| Error::out_of_memory("a copy of the screen and its history"))
}

/// A screen that was smaller than its terminal would show what the program never drew.
pub fn check_size(Size { cols, rows, .. }: Size) -> Result<()> {
    if cols <= MAX_COLS && rows <= MAX_ROWS {
        return Ok(());
    }
    Err(Error::invalid_argument(format!(
        "With a screen, cols must be at most {MAX_COLS} and rows at most {MAX_ROWS} (not {cols} and {rows})"
    )))
}
