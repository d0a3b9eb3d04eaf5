//! The three ways to get a process that runs `in_child`, and hearing back from it.

use std::ffi::CString;
use std::io::{self, Read};
use std::os::fd::{AsRawFd, OwnedFd};
use std::sync::{LazyLock, OnceLock};

use ferropty_spawn_helper::in_child::{self, Plan, Step};
use ferropty_spawn_helper::wire;
use nix::errno::Errno;
use nix::sys::signal::{SIGKILL, SigSet, SigmaskHow, kill};
use nix::unistd::{self, ForkResult, Pid};

use super::{helper, move_clear_of};
use crate::error::Result;
use crate::sys::During;
use crate::sys::unix::{os, reap};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Method {
    /// The quickest that the platform has.
    Native,
    Helper,
    Fork,
}

/// `FERROPTY_LAUNCH` lets macOS's ways be tested on Linux.
pub static METHOD: LazyLock<Method> =
    LazyLock::new(|| match std::env::var("FERROPTY_LAUNCH").as_deref() {
        Ok("helper") => Method::Helper,
        Ok("fork") => Method::Fork,
        _ => os::LAUNCH_METHOD,
    });

static HELPER_PATH: OnceLock<CString> = OnceLock::new();

pub fn set_helper_folder(folder: &str) {
    if let Ok(path) = CString::new(format!("{folder}/spawn-helper")) {
        let _ = HELPER_PATH.set(path);
    }
}

pub struct Started {
    pub pid: Pid,
    pub failure: Option<(Step, Errno)>,
    /// The process that watches the lifeline, if there is one.
    pub guard: Option<Pid>,
}

/// Returns once the child has become the program or has failed to.
pub fn start(plan: &mut Plan<'_>) -> Result<Started> {
    if *METHOD == Method::Helper
        && let Some(path) = HELPER_PATH.get()
        && let Ok((pid, report)) = start_with(plan, |plan| helper::start(path, plan))
    {
        match report.split_first() {
            Some((&wire::GREETING, report)) => return Ok(parse(pid, report)),
            // The helper died before its first line. Like a missing one, that costs only time.
            _ => reap(pid),
        }
    }
    // libc's `setuid` signals every thread that it knows of, so it needs a true fork.
    if *METHOD == Method::Native
        && plan.settings.identity.is_none()
        && let Some(started) = with_signals_blocked(|| os::start_in_our_memory(plan))?
    {
        return Ok(started);
    }
    let (pid, report) = start_with(plan, fork)?;
    Ok(parse(pid, &report))
}

fn fork(plan: &mut Plan<'_>) -> nix::Result<Pid> {
    // SAFETY: the child runs only `become_program`, which is written for this.
    match unsafe { unistd::fork() }? {
        // SAFETY: this is a new process, and the plan's strings were copied into it.
        ForkResult::Child => unsafe { in_child::become_program(plan) },
        ForkResult::Parent { child } => Ok(child),
    }
}

/// Starts a child that reports through a pipe, which its exec closes.
fn start_with(
    plan: &mut Plan<'_>,
    method: impl FnOnce(&mut Plan<'_>) -> nix::Result<Pid>,
) -> Result<(Pid, Vec<u8>)> {
    let (mut reader, writer) = io::pipe().during("pipe")?;
    let is_target = |fd| plan.moves.binary_search_by_key(&fd, |&[_, target]| target).is_ok();
    let writer = move_clear_of(OwnedFd::from(writer), is_target)?;
    plan.settings.report = writer.as_raw_fd();
    let pid = with_signals_blocked(|| method(plan))?;
    drop(writer);

    let mut report = Vec::new();
    reader.read_to_end(&mut report).during("read").inspect_err(|_| {
        let _ = kill(pid, SIGKILL);
        reap(pid);
    })?;
    Ok((pid, report))
}

/// So that no handler of the host's runs in the child.
fn with_signals_blocked<T>(start: impl FnOnce() -> nix::Result<T>) -> Result<T> {
    let hosts_mask = SigSet::all().thread_swap_mask(SigmaskHow::SIG_SETMASK).during("sigmask")?;
    let started = start();
    let _ = hosts_mask.thread_set_mask();
    started.during("fork")
}

fn parse(pid: Pid, report: &[u8]) -> Started {
    let (guard, rest) =
        match report.strip_prefix(&[wire::GUARD]).and_then(<[u8]>::split_first_chunk) {
            Some((&guard, rest)) => (Some(Pid::from_raw(i32::from_ne_bytes(guard))), rest),
            None => (None, report),
        };
    Started { pid, failure: parse_failure(rest), guard }
}

fn parse_failure(report: &[u8]) -> Option<(Step, Errno)> {
    use Step::*;
    let &[step, errno] = report else { return None };
    let steps = [Setsid, Ioctl, Fork, Setrlimit, Setgroups, Setgid, Setuid, Chdir, Dup2, Exec];
    Some((steps.into_iter().find(|&known| known as u8 == step)?, Errno::from_raw(errno.into())))
}
