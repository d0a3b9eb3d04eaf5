//! Moves input from the inbox to the terminal, without ever blocking or spinning.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use tokio::task::yield_now;
use tokio::time::{sleep, timeout};

use crate::sys::Master;
use crate::terminal::state::{Shared, State};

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
        match shared.update(|state| write_front(state, &master)) {
            Ok(Progress::Done) => return,
            Ok(Progress::AllFitted) => yield_now().await,
            // Making sure that the terminal is full would wake the kernel's worker for nothing, and
            // slow a paste by a fifth. The timer is for a write that a signal cut short instead.
            Ok(Progress::PartFitted) => drop(timeout(RETRY_INTERVAL, room.more_room()).await),
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => room.more_room().await,
            // A hung-up terminal may be opened again. Only the child's exit gives up on its input.
            Err(_) => sleep(RETRY_INTERVAL).await,
        }
    }
}

enum Progress {
    Done,
    AllFitted,
    PartFitted,
}

fn write_front(state: &mut State, master: &Master) -> io::Result<Progress> {
    let offered = state.inbox.front().len().min(WRITE_LENGTH);
    let count = if offered > 0 { write_some(master, state.inbox.front())? } else { 0 };
    state.inbox.advance(count);
    if state.inbox.is_empty() {
        state.writer = None;
        return Ok(Progress::Done);
    }
    Ok(if count == offered { Progress::AllFitted } else { Progress::PartFitted })
}
