//! The child process, from launch until it is reaped.
//!
//! A pid is ours only until we reap it, so reaping is left to `Drop`: whoever holds a `Child` holds
//! its pid, and with it the ids of the group and the session that it leads. The exit status is read
//! without reaping.

use std::os::fd::OwnedFd;
use std::time::Duration;
use std::{mem, thread};

use nix::errno::Errno;
use nix::unistd::Pid;
use tokio::time::sleep;

use super::session::Session;
use super::{check_signal, os, retry};
use crate::error::Result;
use crate::process::Exit;
use crate::sys::{During, Port, ProcessInfo};

const LONGEST_POLL_INTERVAL: Duration = Duration::from_millis(50);

pub struct Child {
    pid: Pid,
    watch: os::ExitWatch,
    /// Both ends of a pipe whose closing kills the child's group. See `in_child::Settings`.
    _lifeline: Option<[OwnedFd; 2]>,
    is_exiting: bool,
}

impl Child {
    /// Needs the reactor's context. `is_exiting` says that the child has reported a failed launch.
    pub(super) fn new(pid: Pid, lifeline: Option<[OwnedFd; 2]>, is_exiting: bool) -> Self {
        Self { pid, watch: os::ExitWatch::new(pid), _lifeline: lifeline, is_exiting }
    }

    pub fn pid(&self) -> u32 {
        self.pid.as_raw().unsigned_abs()
    }

    pub async fn exited(&self) -> Exit {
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

    /// Returns whether the child was still there.
    pub fn signal(&self, signal: i32) -> Result<bool> {
        check_signal(signal)?;
        if self.peek().is_some() {
            return Ok(false);
        }
        match self.watch.signal(signal) {
            Err(Errno::ESRCH) => Ok(false),
            result => result.map(|()| true).during("kill"),
        }
    }

    /// `None` if someone else has reaped the child: its id may then be anybody's.
    pub(super) fn session(&self) -> Option<Session<'_>> {
        (self.peek() != Some(Exit::StatusUnavailable)).then(|| Session::led_by(&self.pid))
    }

    /// Returns whether anybody got the signal.
    pub fn signal_all(&self, signal: i32) -> Result<bool> {
        check_signal(signal)?;
        self.session().map_or(Ok(false), |session| session.signal(signal))
    }

    pub fn ask_all_to_end(&self, signal: i32) -> Result<bool> {
        // A stopped job acts on the signal only once it runs again.
        Ok(self.signal_all(signal)? && self.signal_all(libc::SIGCONT)?)
    }

    pub fn is_anyone_left(&self) -> Result<bool> {
        self.session().map_or(Ok(false), |session| Ok(!session.members()?.is_empty()))
    }

    pub fn processes(&self) -> Result<Vec<ProcessInfo>> {
        Ok(self.family()?.into_iter().filter_map(os::describe).collect())
    }

    pub fn ports(&self) -> Result<Vec<Port>> {
        let mut ports = os::listening_ports(&self.family()?);
        ports.sort();
        ports.dedup();
        Ok(ports)
    }

    fn family(&self) -> Result<Vec<Pid>> {
        self.session().map_or(Ok(Vec::new()), |session| session.members_and_descendants())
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
