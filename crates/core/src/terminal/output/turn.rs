//! Shares the I/O thread between terminals, so that no flood delays a keystroke's echo.

use std::cell::Cell;
use std::time::{Duration, Instant};

use tokio::sync::{Mutex, MutexGuard};

/// For this long after an echo, someone counts as typing.
const TYPING_PAUSE: Duration = Duration::from_millis(500);
/// A flood's whole turn while someone types: half of Linux's read buffer. A read that finds that
/// empty sleeps, non-blocking or not, until a kernel worker has refilled it, which takes long on a
/// busy machine.
pub const SHORT_READ_LENGTH: usize = 2048;
const READS_PER_LONG_TURN: usize = 16;

/// Floods pass through here one at a time, and yield before they leave. The runtime thus looks for
/// newly ready terminals after every flood's turn, and quiet ones wait for one turn at most.
static TURNSTILE: Mutex<()> = Mutex::const_new(());

thread_local! {
    static LAST_ECHO: Cell<Option<Instant>> = const { Cell::new(None) };
}

/// What one terminal may read before the others get a look in.
pub struct Turn {
    pub reads: usize,
    pub read_length: usize,
    _place: Option<MutexGuard<'static, ()>>,
}

impl Turn {
    pub async fn wait(is_flooding: bool) -> Self {
        if !is_flooding {
            return Self { reads: 1, read_length: usize::MAX, _place: None };
        }
        let _place = Some(TURNSTILE.lock().await);
        if LAST_ECHO.get().is_some_and(|echo| echo.elapsed() < TYPING_PAUSE) {
            Self { reads: 1, read_length: SHORT_READ_LENGTH, _place }
        } else {
            Self { reads: READS_PER_LONG_TURN, read_length: usize::MAX, _place }
        }
    }
}

pub fn note_echo() {
    LAST_ECHO.set(Some(Instant::now()));
}
