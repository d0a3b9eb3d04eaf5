//! Guards the emulator: against its own panics, and against a flood that would never let go of it.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::time::Instant;

use super::relay::Relay;
use super::{Grid, ScreenOptions};
use crate::error::{Error, Result};
use crate::lock::Lock;
use crate::sys::Size;
use crate::terminal::state::Shared;

pub struct Emulator {
    /// Held while waiting for `grid`. The reader would otherwise take that lock again and again
    /// before a thread that waits for it has woken up.
    line: Lock<()>,
    /// `None` after a panic.
    grid: Lock<Option<Grid>>,
    last_output: Lock<Option<Instant>>,
    pub answers: bool,
}

impl Emulator {
    pub fn new(size: Size, ScreenOptions { settings, answers }: ScreenOptions) -> Self {
        let grid = Lock::new(Some(Grid::new(size.cols, size.rows, settings)));
        Self { line: Lock::default(), grid, last_output: Lock::default(), answers }
    }

    pub fn last_output(&self) -> Option<Instant> {
        *self.last_output.lock()
    }

    fn with<T>(&self, action: impl FnOnce(&mut Grid) -> T) -> Result<T> {
        let place = self.line.lock();
        let mut grid = self.grid.lock();
        drop(place);
        let attempt = AssertUnwindSafe(|| grid.as_mut().map(action));
        panic::catch_unwind(attempt).unwrap_or_default().ok_or_else(|| {
            *grid = None;
            Error::internal().prefixed("The screen is lost, and its terminal goes on:")
        })
    }
}

impl Shared {
    pub fn with_screen<T>(&self, action: impl FnOnce(&mut Grid) -> T) -> Result<T> {
        self.emulator.as_ref().ok_or_else(Error::internal)?.with(action)
    }

    /// Feeds the start of `bytes` to the screen, and through it to the views. Returns how many it
    /// took: output that is costly to draw is taken a little at a time.
    pub fn feed_screen(self: &Arc<Self>, bytes: &[u8]) -> usize {
        let Some(emulator) = &self.emulator else { return bytes.len() };
        *emulator.last_output.lock() = Some(Instant::now());
        let mut relay = Relay::new(self);
        let fed = emulator.with(|grid| grid.feed_for_a_turn(bytes, &mut relay));
        relay.finish();
        fed.unwrap_or_else(|_| {
            self.state.lock().subscriptions.push_to_views(bytes);
            bytes.len()
        })
    }

    /// The output has ended, so the screen need hold nothing back from the views any more.
    pub fn finish_screen(self: &Arc<Self>) {
        if let Some(emulator) = &self.emulator {
            let _ = emulator.with(|grid| grid.finish(&mut Relay::new(self)));
        }
    }
}
