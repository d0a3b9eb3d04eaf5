//! Frees a child that cannot finish exiting because its terminal's output is stopped.
//!
//! On macOS an exiting session leader waits for its output to be read, and after Ctrl-S none can
//! be. Not even SIGKILL ends that wait, and no event tells of it. So we probe, but only from the
//! first Ctrl-S or signal on, so that a terminal which has had neither never wakes the host.

use std::convert::Infallible;
use std::os::fd::{AsFd, OwnedFd};
use std::sync::{Arc, Weak};
use std::time::Duration;

use nix::unistd::Pid;
use tokio::sync::Notify;
use tokio::time::timeout;

use super::os;

const CTRL_S: u8 = 19;
const FIRST_INTERVAL: Duration = Duration::from_millis(5);
const LONGEST_INTERVAL: Duration = Duration::from_secs(2);

/// Shared by a terminal's master and its child.
pub struct StoppedOutput {
    master: Weak<OwnedFd>,
    suspicion: Notify,
}

impl StoppedOutput {
    /// `None` where an exit waits for nothing.
    pub fn of(master: &Arc<OwnedFd>) -> Option<Arc<Self>> {
        let new = || Arc::new(Self { master: Arc::downgrade(master), suspicion: Notify::new() });
        os::EXIT_WAITS_FOR_OUTPUT.then(new)
    }

    pub fn note_input(&self, bytes: &[u8]) {
        if bytes.contains(&CTRL_S) {
            self.suspect();
        }
    }

    pub fn suspect(&self) {
        self.suspicion.notify_one();
    }

    /// Starts the output again whenever `leader` is found exiting, so that none of it is lost.
    pub async fn restart_at_exit_of(&self, leader: Pid) -> Infallible {
        self.suspicion.notified().await;
        let mut interval = FIRST_INTERVAL;
        loop {
            interval = match timeout(interval, self.suspicion.notified()).await {
                Ok(()) => FIRST_INTERVAL,
                Err(_) => LONGEST_INTERVAL.min(interval * 2),
            };
            if os::has_ended(leader)
                && let Some(master) = self.master.upgrade()
            {
                os::start_output(master.as_fd());
            }
        }
    }
}
