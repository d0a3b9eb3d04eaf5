//! A run's output, kept within one cap for both streams.

use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::sync::SetOnce;

use crate::lock::Lock;

const READ_LENGTH: usize = 64 * 1024;

#[derive(Debug, Clone, Copy)]
pub enum Stream {
    Stdout,
    Stderr,
}

pub struct Capture {
    streams: Lock<[Vec<u8>; 2]>,
    cap: usize,
    overflow: SetOnce<()>,
}

impl Capture {
    pub fn new(cap: usize) -> Self {
        Self { streams: Lock::default(), cap, overflow: SetOnce::new() }
    }

    /// Keeps as much of `bytes` as the cap allows. Returns whether that was all of it.
    pub fn keep(&self, stream: Stream, bytes: &[u8]) -> bool {
        let mut streams = self.streams.lock();
        let room = self.cap - streams.iter().map(Vec::len).sum::<usize>();
        let (kept, fitting) = (&mut streams[stream as usize], &bytes[..bytes.len().min(room)]);
        // Running out of memory below a generous cap must not abort the host.
        let has_memory = kept.try_reserve(fitting.len()).is_ok();
        if has_memory {
            kept.extend_from_slice(fitting);
        }
        let kept_all = has_memory && fitting.len() == bytes.len();
        if !kept_all {
            let _ = self.overflow.set(());
        }
        kept_all
    }

    /// Reads `pipe` until it ends or the cap is passed.
    pub async fn read(&self, stream: Stream, pipe: &mut (impl AsyncRead + Unpin)) {
        let mut buffer = Vec::with_capacity(READ_LENGTH);
        while matches!(pipe.read_buf(&mut buffer).await, Ok(1..)) && self.keep(stream, &buffer) {
            buffer.clear();
            // A terminal may be waiting for this thread.
            tokio::task::yield_now().await;
        }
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
