//! Starts a child in our own memory, so that the cost does not grow with the host's heap.

use std::ffi::{c_int, c_void};

use nix::errno::Errno;
use nix::unistd::Pid;

use crate::sys::unix::launch::in_child::{self, Plan};
use crate::sys::unix::launch::start::fork;

const STACK_SIZE: usize = 64 * 1024;

struct Handoff<'a, 'plan> {
    plan: &'a mut Plan<'plan>,
    /// Stays false under QEMU and WSL1, which quietly make a fork of it.
    is_memory_shared: bool,
}

/// The `bool` says whether the child is known to have reached its exec or its exit.
pub fn start_natively(plan: &mut Plan<'_>) -> nix::Result<(Pid, bool)> {
    extern "C" fn enter(handoff: *mut c_void) -> c_int {
        // SAFETY: this is the `Handoff` below, whose thread is suspended until we exec or exit.
        let handoff = unsafe { &mut *handoff.cast::<Handoff<'_, '_>>() };
        handoff.is_memory_shared = true;
        // SAFETY: this is a new process, and that thread keeps the plan's strings alive.
        unsafe { in_child::become_program(handoff.plan) }
    }

    if !is_clone_sound() {
        return fork(plan);
    }
    let mut stack = Vec::<u128>::with_capacity(STACK_SIZE / size_of::<u128>());
    let stack_top = stack.spare_capacity_mut().as_mut_ptr_range().end;
    let mut handoff = Handoff { plan, is_memory_shared: false };
    let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
    // SAFETY: the stack is aligned, and both it and `handoff` outlive the child's use of them,
    // because CLONE_VFORK holds us until then. All signals are blocked.
    let pid = Errno::result(unsafe {
        libc::clone(enter, stack_top.cast(), flags, (&raw mut handoff).cast())
    })?;
    Ok((Pid::from_raw(pid), handoff.is_memory_shared))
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
