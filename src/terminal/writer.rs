//! Moves input from the inbox to the terminal, without ever blocking or spinning.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use tokio::task::yield_now;
use tokio::time::sleep;

use super::state::Shared;
use crate::sys::Master;

/// The most that one call writes. The kernel would go on for as long as the child keeps up.
const WRITE_LENGTH: usize = 64 * 1024;
const RETRY_INTERVAL: Duration = Duration::from_millis(50);

pub fn write_some(master: &Master, bytes: &[u8]) -> io::Result<usize> {
    master.try_write(&bytes[..bytes.len().min(WRITE_LENGTH)])
}

/// Runs until the inbox is empty. Closing the terminal or the child's exit aborts it.
pub async fn empty_inbox(shared: Arc<Shared>, master: Arc<Master>) {
    let room = master.watch_for_room();
    loop {
        let attempt = room.when_writable(|| {
            shared.update(|state| {
                if !state.inbox.is_empty() {
                    let count = write_some(&master, state.inbox.front())?;
                    state.inbox.advance(count);
                }
                if state.inbox.is_empty() {
                    state.writer = None;
                }
                Ok(state.inbox.is_empty())
            })
        });
        match attempt.await {
            Ok(true) => return,
            Ok(false) => yield_now().await,
            // A hung-up terminal may be opened again. Only the child's exit gives up on its input.
            Err(_) => sleep(RETRY_INTERVAL).await,
        }
    }
}
