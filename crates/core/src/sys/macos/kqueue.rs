//! Watches a child's exit through a kqueue of its own, which tokio's kqueue watches in turn.
//!
//! A session leader that exits first waits, with no timeout, for its terminal to be read. All that
//! time the kernel denies that it exists, yet it cannot be waited for.

use std::os::fd::OwnedFd;
use std::time::Duration;

use nix::errno::Errno;
use nix::unistd::{Pid, getsid};
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;
use tokio::time::sleep;

use super::darwin::{EvFlags, EventFilter, FilterFlag, KEvent, Kqueue};
use crate::process::Exit;
use crate::sys::unix::{peek_exit, watch};

const PROBE_INTERVAL: Duration = Duration::from_millis(100);

pub struct ExitWatch {
    pid: Pid,
    /// `None` if the child was exiting already, or there was no descriptor to spare.
    queue: Option<AsyncFd<OwnedFd>>,
}

impl ExitWatch {
    /// Needs the reactor's context.
    pub fn new(pid: Pid) -> Self {
        Self { pid, queue: exit_queue(pid).and_then(|queue| watch(queue, Interest::READABLE).ok()) }
    }

    /// Completes just before the child can be waited for, or at once. The caller polls from then on.
    pub async fn exit_is_near(&self) {
        if let Some(queue) = &self.queue {
            let _ = queue.readable().await;
        }
    }

    /// There is no event for this, so a terminal whose output is held back probes on a timer.
    pub async fn stuck_in_exit(&self) {
        loop {
            Box::pin(sleep(PROBE_INTERVAL)).await;
            if getsid(Some(self.pid)) == Err(Errno::ESRCH) {
                return;
            }
        }
    }

    pub fn peek(&self) -> Option<Exit> {
        peek_exit(libc::P_PID, self.pid.as_raw().unsigned_abs(), false).unwrap_or(None)
    }

    pub fn signal(&self, signal: i32) -> nix::Result<()> {
        // SAFETY: takes no pointer, and `pid` is positive.
        Errno::result(unsafe { libc::kill(self.pid.as_raw(), signal) }).map(drop)
    }
}

fn exit_queue(pid: Pid) -> Option<OwnedFd> {
    let queue = Kqueue::new().ok()?;
    let id = usize::try_from(pid.as_raw()).ok()?;
    let exit =
        KEvent::new(id, EventFilter::EVFILT_PROC, EvFlags::EV_ADD, FilterFlag::NOTE_EXIT, 0, 0);
    queue.kevent(&[exit], &mut [], None).ok()?;
    Some(queue.into())
}

/// Best effort: nothing here pins a process that is not our child between the check and the signal.
pub fn signal_if(pid: Pid, signal: i32, is_target: impl Fn() -> bool) -> nix::Result<()> {
    if !is_target() {
        return Err(Errno::ESRCH);
    }
    // SAFETY: takes no pointer, and a scan gives only positive pids.
    Errno::result(unsafe { libc::kill(pid.as_raw(), signal) }).map(drop)
}
