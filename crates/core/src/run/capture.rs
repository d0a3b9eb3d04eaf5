//! A run's output: what is kept of it for the result, and what is passed on to a listener.

use std::mem;

use tokio::sync::SetOnce;

use super::outbox::Outbox;
use crate::error::{Error, Result};
use crate::keep::{Keep, KeepBuffer, Kept};
use crate::lock::Lock;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stream {
    Stdout,
    Stderr,
}

/// What keeps a run's output within memory.
#[derive(Debug, Clone, Copy)]
pub enum Bound {
    /// The run is stopped once both streams together have more bytes than this.
    Cap(usize),
    /// The run goes on, and the middle of each stream is left out.
    Ends(Keep),
}

pub struct Capture {
    streams: Lock<Streams>,
    outbox: Option<Outbox>,
    /// Set once output has been refused: to an error, unless the cap was the reason.
    overflow: SetOnce<Result<()>>,
}

struct Streams {
    buffers: [KeepBuffer; 2],
    room_under_cap: Option<usize>,
}

impl Capture {
    pub fn new(bound: Bound, outbox: Option<Outbox>) -> Self {
        let (keep, room_under_cap) = match bound {
            Bound::Cap(cap) => (Keep::ALL, Some(cap)),
            Bound::Ends(keep) => (keep, None),
        };
        let streams = Streams { buffers: [keep; 2].map(KeepBuffer::new), room_under_cap };
        Self { streams: Lock::new(streams), outbox, overflow: SetOnce::new() }
    }

    /// Takes as much of `bytes` as the bound allows, and discards the rest.
    pub fn add(&self, stream: Stream, bytes: &[u8]) {
        if self.has_overflowed() || bytes.is_empty() {
            return;
        }
        let mut streams = self.streams.lock();
        let fitting = &bytes[..bytes.len().min(streams.room_under_cap.unwrap_or(usize::MAX))];
        streams.room_under_cap = streams.room_under_cap.map(|room| room - fitting.len());
        let pushed = streams.buffers[stream as usize].push(fitting);
        if pushed.is_err() || fitting.len() < bytes.len() {
            let _ = self.overflow.set(pushed);
        }
        self.outbox.iter().for_each(|outbox| outbox.put(stream, fitting));
    }

    /// Stops the run, and discards all further output.
    pub fn fail(&self, error: Error) {
        let _ = self.overflow.set(Err(error));
    }

    /// Waits for a listener that has fallen behind, unless all further output is discarded anyway.
    pub async fn wants_more(&self) {
        if let Some(outbox) = self.outbox.as_ref().filter(|_| !self.has_overflowed()) {
            outbox.has_room().await;
        }
    }

    pub fn expect_last_output(&self) {
        self.outbox.iter().for_each(Outbox::make_room_for_last_output);
    }

    pub fn error(&self) -> Option<Error> {
        self.overflow.get()?.clone().err()
    }

    pub async fn overflowed(&self) {
        self.overflow.wait().await;
    }

    pub fn has_overflowed(&self) -> bool {
        self.overflow.initialized()
    }

    pub fn finish(self) -> [Kept; 2] {
        let take = |buffer| mem::replace(buffer, KeepBuffer::new(Keep::ALL)).finish();
        self.streams.lock().buffers.each_mut().map(take)
    }
}

/// However the run ends, a panic included, its listener hears that there is no more.
impl Drop for Capture {
    fn drop(&mut self) {
        self.outbox.iter().for_each(Outbox::close);
    }
}
