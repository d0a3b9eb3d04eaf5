//! Watches and signals processes through pidfds, which name a process rather than a number.
//!
//! Before Linux 5.3, and in some sandboxes, there are none. A small thread then waits for the exit,
//! and signals go by pid.

use std::os::fd::{AsFd, AsRawFd, FromRawFd, OwnedFd};
use std::sync::Arc;
use std::{future, ptr, thread};

use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::unistd::Pid;
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;
use tokio::sync::SetOnce;

use crate::process::Exit;
use crate::sys::unix::{peek_exit, watch};

const WAITER_STACK_SIZE: usize = 64 * 1024;

pub struct ExitWatch {
    pid: Pid,
    source: Source,
}

enum Source {
    Pidfd(AsyncFd<OwnedFd>),
    Thread(Arc<SetOnce<()>>),
}

impl ExitWatch {
    /// Needs the reactor's context.
    pub fn new(pid: Pid) -> Self {
        let pidfd = open(pid).ok().and_then(|fd| watch(fd, Interest::READABLE).ok());
        Self {
            pid,
            source: pidfd.map_or_else(|| Source::Thread(wait_in_thread(pid)), Source::Pidfd),
        }
    }

    /// Completes at the exit, or at once if it cannot be watched. The caller polls from then on.
    pub async fn exit_is_near(&self) {
        match &self.source {
            Source::Pidfd(pidfd) => drop(pidfd.readable().await),
            Source::Thread(ended) => *ended.wait().await,
        }
    }

    /// Linux lets a process exit with its output unread.
    pub async fn stuck_in_exit(&self) {
        future::pending().await
    }

    pub fn peek(&self) -> Option<Exit> {
        let by_pid = || peek_exit(libc::P_PID, self.pid.as_raw().unsigned_abs(), false);
        match &self.source {
            // Waiting on a pidfd came one release after the pidfd itself.
            Source::Pidfd(pidfd) => {
                peek_exit(libc::P_PIDFD, pidfd.as_raw_fd().unsigned_abs(), false)
                    .or_else(|_| by_pid())
            }
            Source::Thread(_) => by_pid(),
        }
        .unwrap_or(None)
    }

    pub fn signal(&self, signal: i32) -> nix::Result<()> {
        match &self.source {
            Source::Pidfd(pidfd) => send(self.pid, Some(pidfd.get_ref()), signal),
            Source::Thread(_) => send(self.pid, None, signal),
        }
    }
}

fn wait_in_thread(pid: Pid) -> Arc<SetOnce<()>> {
    let ended = Arc::new(SetOnce::new());
    let setter = Arc::clone(&ended);
    let waiter = thread::Builder::new().name("ferropty-wait".into()).stack_size(WAITER_STACK_SIZE);
    let started = waiter.spawn(move || {
        let _ = peek_exit(libc::P_PID, pid.as_raw().unsigned_abs(), true);
        let _ = setter.set(());
    });
    if started.is_err() {
        let _ = ended.set(());
    }
    ended
}

/// Signals a process that is not our child, if `is_target` holds once the process is pinned.
pub fn signal_if(pid: Pid, signal: i32, is_target: impl Fn() -> bool) -> nix::Result<()> {
    let pidfd = open(pid);
    if matches!(pidfd, Err(Errno::ESRCH)) || !is_target() {
        return Err(Errno::ESRCH);
    }
    send(pid, pidfd.ok().as_ref(), signal)
}

/// `None` if there is no pidfd to tell.
pub fn has_ended(pid: Pid) -> Option<bool> {
    let pidfd = match open(pid) {
        Err(Errno::ESRCH) => return Some(true),
        pidfd => pidfd.ok()?,
    };
    let mut polled = [PollFd::new(pidfd.as_fd(), PollFlags::POLLIN)];
    poll(&mut polled, PollTimeout::ZERO).ok().map(|ready| ready > 0)
}

fn open(pid: Pid) -> nix::Result<OwnedFd> {
    // SAFETY: takes no pointer.
    let fd = Errno::result(unsafe { libc::syscall(libc::SYS_pidfd_open, pid.as_raw(), 0) })?;
    // SAFETY: the descriptor was just made, so nobody else owns it.
    Ok(unsafe { OwnedFd::from_raw_fd(fd as i32) })
}

fn send(pid: Pid, pidfd: Option<&OwnedFd>, signal: i32) -> nix::Result<()> {
    if let Some(pidfd) = pidfd {
        let no_info = ptr::null::<libc::siginfo_t>();
        // SAFETY: `pidfd` is open, and a null `siginfo_t` is allowed.
        let sent = unsafe {
            libc::syscall(libc::SYS_pidfd_send_signal, pidfd.as_raw_fd(), signal, no_info, 0)
        };
        // A sandbox that refuses the call answers with one of these two.
        match Errno::result(sent) {
            Err(Errno::ENOSYS | Errno::EPERM) => {}
            result => return result.map(drop),
        }
    }
    // SAFETY: takes no pointer, and `pid` is positive.
    Errno::result(unsafe { libc::kill(pid.as_raw(), signal) }).map(drop)
}
