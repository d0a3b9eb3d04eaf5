//! The child process, from launch until it is reaped.
//!
//! A pid is ours only until we reap it, so reaping is left to `Drop`: whoever holds a `Child` holds
//! its pid, and with it the ids of the group and the session that it leads. The exit status is read
//! without reaping.

use std::os::fd::OwnedFd;
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{mem, thread};

use nix::errno::Errno;
use nix::unistd::Pid;
use tokio::time::sleep;

use super::session::Session;
use super::stopped_output::StoppedOutput;
use super::{Tree, check_signal, os, retry};
use crate::error::Result;
use crate::process::Exit;
use crate::sys::During;

const LONGEST_POLL_INTERVAL: Duration = Duration::from_millis(50);

pub struct Child {
    pid: Pid,
    launched_at: Instant,
    watch: os::ExitWatch,
    lifeline: Option<Lifeline>,
    tree: Option<Arc<Tree>>,
    stopped_output: Option<Arc<StoppedOutput>>,
    is_exiting: bool,
}

/// Kills the child's group when it is dropped, or the host dies. See `in_child::Settings`.
pub(super) struct Lifeline {
    pub _pipe: [OwnedFd; 2],
    pub guard: Option<Pid>,
}

impl Child {
    /// Needs the reactor's context. `is_exiting` says that the child has reported a failed launch.
    pub(super) fn new(
        pid: Pid,
        lifeline: Option<Lifeline>,
        tree: Option<Arc<Tree>>,
        stopped_output: Option<Arc<StoppedOutput>>,
        is_exiting: bool,
    ) -> Self {
        let watch = os::ExitWatch::new(pid);
        os::prepare_to_list_pids();
        Self { pid, launched_at: Instant::now(), watch, lifeline, tree, stopped_output, is_exiting }
    }

    pub fn pid(&self) -> u32 {
        self.pid.as_raw().unsigned_abs()
    }

    pub fn tree(&self) -> Option<Arc<Tree>> {
        self.tree.clone()
    }

    /// The id of its session, and when that began.
    pub(super) fn as_leader(&self) -> (Pid, Instant) {
        (self.pid, self.launched_at)
    }

    /// A process of ours in the child's group, which only SIGKILL ends.
    pub(super) fn guard(&self) -> Option<Pid> {
        self.lifeline.as_ref()?.guard
    }

    pub async fn exited(&self) -> Exit {
        let Some(output) = &self.stopped_output else { return self.wait_for_exit().await };
        // Boxed, so that a child that never needs this does not carry its state.
        Box::pin(async {
            tokio::select! {
                exit = self.wait_for_exit() => exit,
                never = output.restart_at_exit_of(self.pid) => match never {},
            }
        })
        .await
    }

    async fn wait_for_exit(&self) -> Exit {
        self.watch.exit_is_near().await;
        let mut interval = Duration::from_millis(1);
        loop {
            if let Some(exit) = self.peek() {
                return exit;
            }
            Box::pin(sleep(interval)).await;
            interval = LONGEST_POLL_INTERVAL.min(interval * 2);
        }
    }

    /// Completes if the child cannot finish exiting until its output is read.
    pub async fn stuck_in_exit(&self) {
        self.watch.stuck_in_exit().await;
    }

    fn peek(&self) -> Option<Exit> {
        self.watch.peek()
    }

    /// Also true of a child whose exit waits for its output to be read.
    pub fn has_ended(&self) -> bool {
        self.peek().is_some() || (os::EXIT_WAITS_FOR_OUTPUT && os::has_ended(self.pid))
    }

    /// Returns whether the child was still there.
    pub fn signal(&self, signal: i32) -> Result<bool> {
        check_signal(signal)?;
        if self.peek().is_some() {
            return Ok(false);
        }
        self.expect_exit();
        match self.watch.signal(signal) {
            Err(Errno::ESRCH) => Ok(false),
            result => result.map(|()| true).during("kill"),
        }
    }

    /// Call it with every signal that may end the child.
    pub(super) fn expect_exit(&self) {
        self.stopped_output.iter().for_each(|output| output.suspect());
    }

    /// `None` if someone else has reaped the child: its id may then be anybody's.
    pub(super) fn session(&self) -> Option<Session<'_>> {
        (self.peek() != Some(Exit::StatusUnavailable)).then(|| Session::led_by(self))
    }

    /// Returns whether anybody got the signal.
    pub fn signal_all(&self, signal: i32) -> Result<bool> {
        check_signal(signal)?;
        let Some(session) = self.session() else { return Ok(false) };
        let members = session.members();
        let was_anyone_there = session.signal(members.as_deref().unwrap_or_default(), signal);
        members.map(|_| was_anyone_there)
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        let pid = self.pid;
        match self.peek() {
            Some(Exit::StatusUnavailable) => {}
            Some(_) => reap(pid),
            None if self.is_exiting => reap(pid),
            // Nobody is left to wait for it, so it must not run on. Dying may take it a while.
            None => {
                let _ = self.watch.signal(libc::SIGKILL);
                let _ = thread::Builder::new().spawn(move || reap(pid));
            }
        }
    }
}

pub fn reap(pid: Pid) {
    // SAFETY: a null status pointer is allowed.
    let _ =
        retry(|| Errno::result(unsafe { libc::waitpid(pid.as_raw(), std::ptr::null_mut(), 0) }));
}

/// The exit of the child that `kind` and `id` name, if it has ended. It stays unreaped.
pub fn peek_exit(kind: libc::idtype_t, id: libc::id_t, wait: bool) -> nix::Result<Option<Exit>> {
    let options = libc::WEXITED | libc::WNOWAIT | if wait { 0 } else { libc::WNOHANG };
    // SAFETY: all zeros is a valid `siginfo_t`, and is how "no news" reads afterwards.
    let mut info: libc::siginfo_t = unsafe { mem::zeroed() };
    // SAFETY: `info` is writable and outlives the call.
    match retry(|| Errno::result(unsafe { libc::waitid(kind, id, &mut info, options) })) {
        Err(Errno::ECHILD) => return Ok(Some(Exit::StatusUnavailable)),
        result => result?,
    };
    // SAFETY: `waitid` fills in the fields of SIGCHLD, or leaves them zero.
    let status = unsafe { info.si_status() };
    Ok(match info.si_code {
        libc::CLD_EXITED => Some(Exit::Exited(status & 0xFF)),
        libc::CLD_KILLED | libc::CLD_DUMPED => Some(Exit::Signaled(status)),
        _ => None,
    })
}
