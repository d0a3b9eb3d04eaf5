//! Decides when output is handed over: at once while a terminal is quiet, in batches in a flood.

use std::future;
use std::pin::Pin;
use std::time::Duration;

use tokio::time::{Instant, Sleep, sleep};

use crate::sys;

/// Output that follows a handover this closely continues a burst.
const BURST_GAP: Duration = Duration::from_millis(1);
/// A burst of this many handovers is a flood. An echo, a reply and a prompt stay below it.
const FLOOD_HANDOVERS: u8 = 4;
/// tokio rounds up to the next millisecond, so output is held for 1 to 2 ms.
pub const HOLD: Duration = Duration::from_millis(1);
/// This many reads, for less output than the OS could have held, make a flood a trickle.
const TRICKLE_READS: u8 = 8;

#[derive(Default)]
pub struct Pacer {
    last_handover: Option<Instant>,
    burst: u8,
    reads_held: u8,
    /// Runs while output is being held.
    timer: Option<Pin<Box<Sleep>>>,
}

impl Pacer {
    /// Whether output that has just been read should wait for more.
    pub fn should_hold(&mut self) -> bool {
        if self.timer.is_none() {
            if self.last_handover.is_none_or(|last| last.elapsed() > BURST_GAP) {
                self.burst = 0;
            }
            if self.is_flooding() {
                self.timer = Some(Box::pin(sleep(HOLD)));
            }
        }
        self.reads_held = self.reads_held.saturating_add(1);
        self.timer.is_some()
    }

    /// The length below which a batch is part of a trickle, if the one being held is.
    pub fn trickle_limit(&self, length_held: usize) -> Option<usize> {
        sys::UNREAD_ROOM.filter(|&limit| self.reads_held >= TRICKLE_READS && length_held < limit)
    }

    pub fn end_burst(&mut self) {
        self.burst = 0;
    }

    pub fn is_flooding(&self) -> bool {
        self.burst >= FLOOD_HANDOVERS
    }

    /// Completes when held output has waited long enough.
    pub async fn due(&mut self) {
        match &mut self.timer {
            Some(timer) => timer.await,
            None => future::pending().await,
        }
    }

    pub fn handed_over(&mut self) {
        self.timer = None;
        self.reads_held = 0;
        self.last_handover = Some(Instant::now());
        self.burst = self.burst.saturating_add(1);
    }
}
