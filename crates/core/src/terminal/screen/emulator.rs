//! Guards the emulator against its own panics, and shares it between the reader and its users.
//!
//! A snapshot of a long history takes a while, and a flood never ends. So the reader never waits
//! for the lock, which would stop every terminal, and gives way to anybody who wants it.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::Instant;

use super::relay::Relay;
use super::{Grid, ScreenOptions};
use crate::error::{Error, Result};
use crate::lock::Lock;
use crate::sys::Size;
use crate::terminal::shell::Integration;
use crate::terminal::state::Shared;

pub struct Emulator {
    /// `None` after a panic.
    grid: Lock<Option<Grid>>,
    /// How many have that lock or wait for it, apart from the reader.
    users: AtomicUsize,
    has_reader_given_way: AtomicBool,
    last_output: Lock<Option<Instant>>,
    pub answers: Answers,
    pub shell: Option<Arc<Integration>>,
}

/// Where the answers to the queries that no view gets go.
pub enum Answers {
    Dropped,
    ToChild,
    /// For a child in another process. It is called with the terminal's state locked.
    Through {
        send: Box<dyn Fn(Vec<u8>) + Send + Sync>,
        unless_heard: bool,
    },
}

impl Emulator {
    pub fn new(
        size: Size,
        ScreenOptions { settings, answers }: ScreenOptions,
        shell: Option<Integration>,
    ) -> Self {
        Self {
            grid: Lock::new(Some(Grid::new(size.cols, size.rows, settings))),
            users: AtomicUsize::new(0),
            has_reader_given_way: AtomicBool::new(false),
            last_output: Lock::default(),
            answers: if answers { Answers::ToChild } else { Answers::Dropped },
            shell: shell.map(Arc::new),
        }
    }

    pub fn last_output(&self) -> Option<Instant> {
        *self.last_output.lock()
    }
}

impl Shared {
    pub fn with_screen<T>(&self, action: impl FnOnce(&mut Grid) -> T) -> Result<T> {
        let emulator = self.emulator.as_ref().ok_or_else(Error::internal)?;
        emulator.users.fetch_add(1, SeqCst);
        let result = attempt(&mut emulator.grid.lock(), action);
        emulator.users.fetch_sub(1, SeqCst);
        if emulator.has_reader_given_way.swap(false, SeqCst) {
            self.wake_reader.notify_one();
        }
        result.ok_or_else(|| {
            Error::internal().prefixed("The screen is lost, and its terminal goes on:")
        })
    }

    /// Feeds the start of `bytes` to the screen, and through it to the views. Returns how many it
    /// took: output that is costly to draw is taken a little at a time. If it took none, the screen
    /// is in use, and the reader will be woken when it is free.
    pub fn feed_screen(&self, bytes: &[u8]) -> usize {
        let Some(emulator) = &self.emulator else { return bytes.len() };
        *emulator.last_output.lock() = Some(Instant::now());
        // Set first, so that a user who finishes right now cannot miss it.
        emulator.has_reader_given_way.store(true, SeqCst);
        let is_wanted = emulator.users.load(SeqCst) > 0;
        let Some(mut grid) = emulator.grid.try_lock().filter(|_| !is_wanted) else { return 0 };
        emulator.has_reader_given_way.store(false, SeqCst);
        attempt(&mut grid, |grid| grid.feed_for_a_turn(bytes, &mut Relay::new(self)))
            .unwrap_or_else(|| {
                self.state.lock().subscriptions.push_to_views(bytes, None);
                emulator.shell.iter().for_each(|shell| shell.lose_screen(self));
                bytes.len()
            })
    }

    /// The output has ended, so the screen need hold nothing back from the views any more.
    pub fn finish_screen(&self) {
        if let Some(emulator) = &self.emulator {
            let _ = self.with_screen(|grid| grid.finish(&mut Relay::new(self)));
            emulator.shell.iter().for_each(|shell| shell.finish(self));
        }
    }
}

/// A grid that has panicked may be in any state, so it is dropped.
fn attempt<T>(grid: &mut Option<Grid>, action: impl FnOnce(&mut Grid) -> T) -> Option<T> {
    let result = panic::catch_unwind(AssertUnwindSafe(|| grid.as_mut().map(action)));
    result.unwrap_or_else(|_| {
        *grid = None;
        None
    })
}
