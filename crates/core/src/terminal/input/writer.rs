//! Moves input from the queue to the terminal, without ever blocking or spinning.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use tokio::task::yield_now;
use tokio::time::{sleep, timeout};

use crate::reactor;
use crate::sys::Master;
use crate::terminal::state::{Shared, State};

/// The most that one call writes. The kernel would go on for as long as the child keeps up.
const WRITE_LENGTH: usize = 64 * 1024;
const RETRY_INTERVAL: Duration = Duration::from_millis(50);

pub fn write_some(master: &Master, bytes: &[u8]) -> io::Result<usize> {
    master.try_write(&bytes[..bytes.len().min(WRITE_LENGTH)])
}

pub fn start_if_needed(shared: &Arc<Shared>, state: &mut State) {
    if state.writer.is_none()
        && !state.input.front().is_empty()
        && let (Some(master), Ok(reactor)) = (state.live_master(), reactor::handle())
    {
        state.writer = Some(reactor.spawn(write_queued(Arc::clone(shared), master)).abort_handle());
    }
}

/// Runs until nothing is left to write. Closing the terminal or the child's exit aborts it.
async fn write_queued(shared: Arc<Shared>, master: Arc<Master>) {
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
    let offered = state.input.front().len().min(WRITE_LENGTH);
    let count = if offered > 0 { write_some(master, state.input.front())? } else { 0 };
    state.input.advance(count);
    if state.input.front().is_empty() {
        state.writer = None;
        return Ok(Progress::Done);
    }
    Ok(if count == offered { Progress::AllFitted } else { Progress::PartFitted })
}
