//! A run's output on its way to a listener. While it is full the run reads no more, which holds the
//! child back.

use std::collections::VecDeque;

use tokio::sync::watch;

use super::capture::Stream;
use crate::buffer_pool::CHUNK_LENGTH;

/// More than the pipes or the terminal of a dead child can hold.
const LAST_OUTPUT_ROOM: usize = 4 * 1024 * 1024;

#[derive(Clone)]
pub struct Outbox(watch::Sender<Queue>);

struct Queue {
    chunks: VecDeque<(Stream, Vec<u8>)>,
    length: usize,
    limit: usize,
    is_closed: bool,
}

impl Outbox {
    pub(super) fn new() -> Self {
        let chunks = VecDeque::new();
        Self(watch::Sender::new(Queue { chunks, length: 0, limit: CHUNK_LENGTH, is_closed: false }))
    }

    /// The oldest chunk, which may end inside a character. `None` once the output has ended.
    pub async fn take(&self) -> Option<(Stream, Vec<u8>)> {
        self.until(|queue| queue.is_closed || !queue.chunks.is_empty()).await;
        let mut oldest = None;
        self.0.send_modify(|queue| {
            oldest = queue.chunks.pop_front().inspect(|(_, bytes)| queue.length -= bytes.len());
        });
        oldest
    }

    pub(super) fn put(&self, stream: Stream, bytes: &[u8]) {
        self.0.send_modify(|queue| {
            queue.length += bytes.len();
            for piece in bytes.chunks(CHUNK_LENGTH) {
                match queue.chunks.back_mut() {
                    Some((newest, chunk))
                        if *newest == stream && chunk.len() + piece.len() <= CHUNK_LENGTH =>
                    {
                        chunk.extend_from_slice(piece);
                    }
                    _ => queue.chunks.push_back((stream, piece.to_vec())),
                }
            }
        });
    }

    pub(super) async fn has_room(&self) {
        self.until(|queue| queue.length < queue.limit).await;
    }

    /// So that a slow listener does not cost the output that a killed child had already written.
    pub(super) fn make_room_for_last_output(&self) {
        self.0.send_modify(|queue| queue.limit = queue.length + LAST_OUTPUT_ROOM);
    }

    pub(super) fn close(&self) {
        self.0.send_modify(|queue| queue.is_closed = true);
    }

    async fn until(&self, condition: impl FnMut(&Queue) -> bool) {
        // It fails only when there is no sender, and we are one.
        let _ = self.0.subscribe().wait_for(condition).await;
    }
}
