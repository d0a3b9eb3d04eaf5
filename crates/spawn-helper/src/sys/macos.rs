//! macOS's part of `in_child.rs`, under the same rules.

use std::ffi::c_int;

use super::in_child;

pub const LAST_SIGNAL: c_int = 31;

/// Never called: the kernel has no such service, so a launch here always asks for a guard.
pub fn kill_group_when_closed(_pipe: [c_int; 2]) {}

/// There is no `close_range`.
pub fn close_all_on_exec() -> bool {
    false
}

pub fn for_each_open_fd(mut action: impl FnMut(c_int)) {
    let mut entries = [libc::proc_fdinfo { proc_fd: 0, proc_fdtype: 0 }; 2048];
    let (buffer, capacity) = (entries.as_mut_ptr().cast(), size_of_val(&entries) as c_int);
    // SAFETY: takes no arguments.
    let pid = unsafe { libc::getpid() };
    // SAFETY: the buffer has that capacity. The function is a bare system call.
    let filled = unsafe { libc::proc_pidinfo(pid, libc::PROC_PIDLISTFDS, 0, buffer, capacity) };
    if filled <= 0 || filled == capacity {
        return in_child::for_each_possible_fd(action);
    }
    let count = filled as usize / size_of::<libc::proc_fdinfo>();
    entries.iter().take(count).for_each(|entry| action(entry.proc_fd));
}
