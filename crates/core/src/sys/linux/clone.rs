//! Starts a child in our own memory, so that the cost does not grow with the host's heap.

use std::ffi::{c_int, c_void};
use std::sync::OnceLock;

use ferropty_spawn_helper::in_child::{self, Plan};
use nix::errno::Errno;
use nix::unistd::Pid;

use super::stack::with_stack;
use crate::sys::unix::launch::start::Started;
use crate::sys::unix::reap;

/// `None` where that cannot be done. All signals must be blocked.
pub fn start_in_our_memory(plan: &mut Plan<'_>) -> nix::Result<Option<Started>> {
    if !can_share_memory()? {
        return Ok(None);
    }
    let mut failure = None;
    let pid = clone(&mut || {
        // SAFETY: this is a new process, and the suspended thread keeps the plan's strings alive.
        let Err((step, errno)) = unsafe { in_child::attempt(plan) };
        failure = Some((step, Errno::from_raw(errno)));
    })?;
    Ok(Some(Started { pid, failure, guard: None }))
}

/// QEMU, valgrind and WSL1 quietly make a fork of it, from which no failure would reach us.
fn can_share_memory() -> nix::Result<bool> {
    static ANSWER: OnceLock<bool> = OnceLock::new();
    if let Some(&answer) = ANSWER.get() {
        return Ok(answer);
    }
    let mut is_shared = false;
    if is_clone_sound() {
        reap(clone(&mut || is_shared = true)?);
    }
    Ok(*ANSWER.get_or_init(|| is_shared))
}

/// Runs `work` in a new process, under `in_child`'s rules. Returns once that has called exec, or
/// has come to the end of `work`, where it exits with 1.
fn clone(mut work: &mut dyn FnMut()) -> nix::Result<Pid> {
    extern "C" fn enter(work: *mut c_void) -> c_int {
        // SAFETY: this is the `work` below, whose thread is suspended until we exec or exit.
        (unsafe { &mut *work.cast::<&mut dyn FnMut()>() })();
        in_child::exit(1)
    }

    let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
    // SAFETY: the stack is aligned, and both it and `work` outlive the child's use of them, because
    // CLONE_VFORK holds us until then. All signals are blocked.
    let clone_on =
        |top| Errno::result(unsafe { libc::clone(enter, top, flags, (&raw mut work).cast()) });
    with_stack(clone_on)?.map(Pid::from_raw)
}

/// Before 2.24, glibc's `clone` overwrites the calling thread's cached ids when memory is shared.
#[cfg(target_env = "gnu")]
fn is_clone_sound() -> bool {
    // SAFETY: takes no arguments.
    let version = unsafe { libc::gnu_get_libc_version() };
    // SAFETY: that is a static C string.
    let version = unsafe { std::ffi::CStr::from_ptr(version) }.to_string_lossy();
    version.split('.').map_while(|part| part.parse::<u32>().ok()).ge([2, 24])
}

#[cfg(not(target_env = "gnu"))]
fn is_clone_sound() -> bool {
    true
}
