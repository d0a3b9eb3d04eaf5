//! The three ways to get a process that runs `in_child`, and hearing back from it.

use std::ffi::CString;
use std::io::{self, PipeReader, Read};
use std::os::fd::{AsRawFd, OwnedFd};
use std::sync::{LazyLock, OnceLock};

use nix::errno::Errno;
use nix::fcntl::{F_SETFL, OFlag, fcntl};
use nix::sys::signal::{SIGKILL, SigSet, SigmaskHow, kill};
use nix::unistd::{self, ForkResult, Pid};

use super::in_child::{self, Plan, Step};
use super::{helper, move_clear_of, wire};
use crate::error::{During, Result};
use crate::sys::unix::child::reap;
use crate::sys::unix::os;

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

pub fn set_addon_folder(folder: &str) {
    if let Ok(path) = CString::new(format!("{folder}/spawn-helper")) {
        let _ = HELPER_PATH.set(path);
    }
}

pub struct Started {
    pub pid: Pid,
    pub failure: Option<(Step, Errno)>,
}

/// Returns once the child has become the program or has failed to.
pub fn start(plan: &mut Plan<'_>) -> Result<Started> {
    if *METHOD == Method::Helper
        && let Some(path) = HELPER_PATH.get()
        && let Ok((pid, report)) = start_with(plan, |plan| Ok((helper::start(path, plan)?, false)))
    {
        match report.split_first() {
            Some((&wire::GREETING, report)) => return Ok(Started { pid, failure: parse(report) }),
            // The helper died before its first line. Like a missing one, that costs only time.
            _ => reap(pid),
        }
    }
    // libc's `setuid` signals every thread that it knows of, so it needs a true fork.
    let may_share_memory = *METHOD == Method::Native && plan.settings.identity.is_none();
    let (pid, report) = start_with(plan, if may_share_memory { os::start_natively } else { fork })?;
    Ok(Started { pid, failure: parse(&report) })
}

/// The `bool` says whether the child is known to be past its last chance to report.
pub fn fork(plan: &mut Plan<'_>) -> nix::Result<(Pid, bool)> {
    // SAFETY: the child runs only `become_program`, which is written for this.
    match unsafe { unistd::fork() }? {
        // SAFETY: this is a new process, and the plan's strings were copied into it.
        ForkResult::Child => unsafe { in_child::become_program(plan) },
        ForkResult::Parent { child } => Ok((child, false)),
    }
}

/// A pipe rather than shared memory carries the report: QEMU and WSL1 share none.
fn start_with(
    plan: &mut Plan<'_>,
    method: impl FnOnce(&mut Plan<'_>) -> nix::Result<(Pid, bool)>,
) -> Result<(Pid, Vec<u8>)> {
    let (reader, writer) = io::pipe().during("pipe")?;
    let is_target = |fd| plan.moves.iter().any(|&[_, target]| target == fd);
    let writer = move_clear_of(OwnedFd::from(writer), is_target)?;
    plan.settings.report = writer.as_raw_fd();

    let hosts_mask = SigSet::all().thread_swap_mask(SigmaskHow::SIG_SETMASK).during("sigmask")?;
    let started = method(plan);
    let _ = hosts_mask.thread_set_mask();
    let (pid, has_reported) = started.during("fork")?;
    drop(writer);

    read_report(reader, has_reported).map(|report| (pid, report)).during("read").inspect_err(|_| {
        let _ = kill(pid, SIGKILL);
        reap(pid);
    })
}

fn read_report(mut reader: PipeReader, has_reported: bool) -> io::Result<Vec<u8>> {
    if has_reported {
        // The pipe closes only once the kernel has loaded the program. No need to wait for that.
        fcntl(&reader, F_SETFL(OFlag::O_NONBLOCK))?;
    }
    let mut report = Vec::new();
    match reader.read_to_end(&mut report) {
        Err(error) if error.kind() != io::ErrorKind::WouldBlock => Err(error),
        _ => Ok(report),
    }
}

fn parse(report: &[u8]) -> Option<(Step, Errno)> {
    use Step::*;
    let &[step, errno] = report else { return None };
    let steps = [Setsid, Ioctl, Fork, Setgroups, Setgid, Setuid, Chdir, Dup2, Exec];
    Some((steps.into_iter().find(|&known| known as u8 == step)?, Errno::from_raw(errno.into())))
}
