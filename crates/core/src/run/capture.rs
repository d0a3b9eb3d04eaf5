//! A run's output, kept within one cap for both streams.

use tokio::sync::SetOnce;

use crate::error::{Error, Result};
use crate::lock::Lock;
use crate::process::memory;

#[derive(Debug, Clone, Copy)]
pub enum Stream {
    Stdout,
    Stderr,
}

pub struct Capture {
    streams: Lock<[Vec<u8>; 2]>,
    cap: usize,
    /// Set once output has been left out: to an error, unless the cap was the reason.
    overflow: SetOnce<Result<()>>,
}

impl Capture {
    pub fn new(cap: usize) -> Self {
        Self { streams: Lock::default(), cap, overflow: SetOnce::new() }
    }

    /// Keeps as much of `bytes` as the cap allows. Returns whether that was all of it.
    pub fn keep(&self, stream: Stream, bytes: &[u8]) -> bool {
        if self.has_overflowed() {
            return false;
        }
        let mut streams = self.streams.lock();
        let room = self.cap - streams.iter().map(Vec::len).sum::<usize>();
        let (kept, fitting) = (&mut streams[stream as usize], &bytes[..bytes.len().min(room)]);
        let reserved = memory::reserve(kept, fitting.len(), "the command's output");
        match reserved {
            Ok(()) => kept.extend_from_slice(fitting),
            // The host needs the memory more than a part of the output.
            Err(_) => *kept = Vec::new(),
        }
        let kept_all = reserved.is_ok() && fitting.len() == bytes.len();
        if !kept_all {
            let _ = self.overflow.set(reserved);
        }
        kept_all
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

    pub fn into_streams(self) -> [Vec<u8>; 2] {
        std::mem::take(&mut self.streams.lock())
    }
}
