//! Ends a child and everything that it started on its terminal.
//!
//! Those processes are not our children and may fork at any moment, so there is no event to wait
//! for. A sweep looks again, at growing intervals, until it finds nobody. Its `Arc<Child>` keeps
//! the child's id reserved all the while, even once the child itself has exited.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::{sleep, timeout};

use crate::error::Result;
use crate::reactor::blocking;
use crate::sys::{self, Child};

const FIRST_INTERVAL: Duration = Duration::from_millis(1);
const LONGEST_INTERVAL: Duration = Duration::from_millis(50);
/// A scan needs a descriptor. A host that has none left gets some back as the terminal closes.
const MAX_FAILED_SCANS: u32 = 12;

/// Sends `signal` to all, and kills whoever is left after `grace`. Returns when they are gone.
pub async fn terminate(child: &Arc<Child>, signal: i32, grace: Duration) {
    let asked = Arc::clone(child);
    // However asking fails, killing follows.
    let _ = blocking(move || asked.ask_all_to_end(signal)).await;
    let _ = timeout(grace, repeat_until_nobody(child, Child::is_anyone_left)).await;
    kill(child).await;
}

/// Kills all that may be killed. Returns when they are gone.
pub async fn kill(child: &Arc<Child>) {
    repeat_until_nobody(child, |child| child.signal_all(sys::SIGKILL)).await;
}

async fn repeat_until_nobody(child: &Arc<Child>, found_somebody: fn(&Child) -> Result<bool>) {
    let (mut interval, mut failures) = (FIRST_INTERVAL, 0);
    loop {
        let child = Arc::clone(child);
        match blocking(move || found_somebody(&child)).await {
            Ok(true) => {}
            Err(_) if failures < MAX_FAILED_SCANS => failures += 1,
            Ok(false) | Err(_) => return,
        }
        sleep(interval).await;
        interval = LONGEST_INTERVAL.min(interval * 2);
    }
}
