//! Moves bytes through a run's pipes. Only the other end's closing ends that: any other error is
//! tried again, until the deadline if need be, so that it cannot pass for the end of the data.

use std::io;
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::task::yield_now;
use tokio::time::sleep;

use super::capture::{Capture, Stream};
use crate::buffer_pool::CHUNK_LENGTH;
use crate::sys::{PipeReader, PipeWriter};

const RETRY_INTERVAL: Duration = Duration::from_millis(50);

/// Reads `pipe` until it ends.
pub async fn read(pipe: &mut PipeReader, stream: Stream, capture: &Capture) {
    let mut buffer = Vec::with_capacity(CHUNK_LENGTH);
    loop {
        capture.wants_more().await;
        let result = pipe.read_buf(&mut buffer).await;
        // Kept before the next await, at which this may be cancelled.
        capture.add(stream, &buffer);
        if progress(result).await.is_none() {
            return;
        }
        buffer.clear();
    }
}

/// Writes `input` and closes the pipe. A child that stops reading is no error.
pub async fn write(mut pipe: PipeWriter, input: Vec<u8>) {
    let mut rest = input.as_slice();
    while !rest.is_empty()
        && let Some(count) = progress(pipe.write(rest).await).await
    {
        rest = &rest[count..];
    }
}

/// How many bytes moved, or `None` if the other end has closed.
async fn progress(result: io::Result<usize>) -> Option<usize> {
    match result {
        Ok(0) => None,
        Ok(count) => {
            // A terminal may be waiting for this thread.
            yield_now().await;
            Some(count)
        }
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => None,
        Err(_) => {
            sleep(RETRY_INTERVAL).await;
            Some(0)
        }
    }
}
