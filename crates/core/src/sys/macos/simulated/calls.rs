//! The calls that macOS shares with Linux, held to xnu's rules.
//!
//! The linker's `--wrap=NAME` sends the addon's calls of NAME to `__wrap_NAME`, and ours of
//! `__real_NAME` to libc. Node and the children are not affected.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicUsize};
use std::time::Duration;
use std::{mem, process, slice, thread};

use libc::{epoll_event, pid_t, siginfo_t};
use nix::errno::Errno;

use super::tty::{QUEUE_SIZE, TTYS, Tty, is_stuck_in_exit, with_master};
use super::{fail, kqueue, libproc};
use crate::lock::Lock;
use crate::sys::unix::retry;

const EREDRIVEOPEN: c_int = -6;
pub const POLL_INTERVAL: Duration = Duration::from_millis(1);

unsafe extern "C" {
    fn __real_open(path: *const c_char, flags: c_int, ...) -> c_int;
    fn __real_close(fd: c_int) -> c_int;
    fn __real_read(fd: c_int, buffer: *mut c_void, length: usize) -> isize;
    fn __real_write(fd: c_int, bytes: *const c_void, length: usize) -> isize;
    fn __real_epoll_ctl(epoll: c_int, action: c_int, fd: c_int, event: *mut epoll_event) -> c_int;
    fn __real_fork() -> pid_t;
    fn __real_posix_spawn(
        pid: *mut pid_t,
        path: Opaque,
        actions: Opaque,
        attributes: Opaque,
        argv: Opaque,
        envp: Opaque,
    ) -> c_int;
    fn __real_waitid(kind: c_uint, id: c_uint, info: *mut siginfo_t, options: c_int) -> c_int;
    fn __real_waitpid(pid: pid_t, status: *mut c_int, options: c_int) -> pid_t;
    safe fn __real_getsid(pid: pid_t) -> pid_t;
}

type Opaque = *const c_void;

static HOST: AtomicU32 = AtomicU32::new(0);
static WITHOUT_SIGPIPE: Lock<BTreeSet<c_int>> = Lock::new(BTreeSet::new());

thread_local! {
    /// A launch opens its terminal and starts its child on one thread.
    static NEWEST_MASTER: Cell<c_int> = const { Cell::new(-1) };
}

/// A forked child must not touch our locks. The first caller is always the host.
fn is_host() -> bool {
    let pid = process::id();
    HOST.compare_exchange(0, pid, Relaxed, Relaxed).err().is_none_or(|host| host == pid)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_open(path: *const c_char, flags: c_int, mode: c_uint) -> c_int {
    static OPENED: AtomicUsize = AtomicUsize::new(0);
    // SAFETY: the caller passes a C string.
    let name = unsafe { CStr::from_ptr(path) }.to_bytes();
    let is_master = name == b"/dev/ptmx";
    // `ptmx_get_ioctl` loses a race with a close at a multiple of 16 terminals, or with an open.
    match is_master.then(|| OPENED.fetch_add(1, Relaxed) % 16) {
        Some(15) => return fail(Errno::ENXIO, -1),
        Some(7) => {
            Errno::set_raw(EREDRIVEOPEN);
            return -1;
        }
        _ => {}
    }
    // SAFETY: the caller's arguments.
    let fd = unsafe { __real_open(path, flags, mode) };
    if fd >= 0 && is_master {
        TTYS.lock().insert(fd, Tty::new(fd));
        NEWEST_MASTER.set(fd);
    } else if fd >= 0 && name.starts_with(b"/dev/pts/") {
        with_master(NEWEST_MASTER.get(), |tty| tty.slave = tty.slave.or(Some(fd)));
    }
    fd
}

/// Closing the master discards its output, which frees a leader that waits for it.
#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_close(fd: c_int) -> c_int {
    if is_host() {
        let mut ttys = TTYS.lock();
        ttys.remove(&fd);
        ttys.values_mut().for_each(|tty| tty.slave = tty.slave.filter(|&slave| slave != fd));
        WITHOUT_SIGPIPE.lock().remove(&fd);
        kqueue::forget(fd);
    }
    // SAFETY: the caller's argument.
    unsafe { __real_close(fd) }
}

/// `ptcread`.
#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_read(fd: c_int, buffer: *mut c_void, length: usize) -> isize {
    // SAFETY: the caller's arguments, with at most the caller's length.
    let read = |length| unsafe { __real_read(fd, buffer, length) };
    let read_master = |tty: &mut Tty| match tty.is_revoked() {
        true => Ok(0),
        false if tty.is_stopped => Err(Errno::EAGAIN),
        false => Errno::result(read(length.min(QUEUE_SIZE))).inspect(|&count| {
            tty.read_since_exit += if tty.is_leader_exiting() { count as usize } else { 0 };
        }),
    };
    match is_host().then(|| with_master(fd, read_master)).flatten() {
        Some(result) => result.unwrap_or_else(|errno| fail(errno, -1)),
        None => read(length),
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_write(fd: c_int, bytes: *const c_void, length: usize) -> isize {
    // SAFETY: the caller's arguments, with at most the caller's length.
    let write = |length| unsafe { __real_write(fd, bytes, length) };
    if !is_host() || length == 0 {
        return write(length);
    }
    // SAFETY: the caller passes that many bytes.
    let input = unsafe { slice::from_raw_parts(bytes.cast::<u8>(), length) };
    let result = with_master(fd, |tty| write_master(tty, input, write)).unwrap_or_else(|| {
        if is_revoked_slave(fd) { Err(Errno::EIO) } else { Errno::result(write(length)) }
    });
    // `dofilewrite` signals the whole process, so it is of no use to block SIGPIPE in one thread.
    if result == Err(Errno::EPIPE) && !WITHOUT_SIGPIPE.lock().contains(&fd) {
        let _ = nix::sys::signal::kill(nix::unistd::Pid::this(), nix::sys::signal::SIGPIPE);
    }
    result.unwrap_or_else(|errno| fail(errno, -1))
}

/// `ptcwrite`. A key that may control the flow is written alone, and kept from Linux if it does.
fn write_master(tty: &mut Tty, input: &[u8], write: impl Fn(usize) -> isize) -> nix::Result<isize> {
    const CTRL_Q_AND_S: [u8; 2] = [17, 19];
    let room = tty.input_room();
    if room == 0 {
        return Err(Errno::EAGAIN);
    }
    if tty.controls_flow(input[0]) {
        return Ok(1);
    }
    let others = input[1..].iter().take(room - 1).take_while(|byte| !CTRL_Q_AND_S.contains(byte));
    Errno::result(write(1 + others.count()))
}

/// The host loses every race with a leader that is about to exit.
fn is_revoked_slave(fd: c_int) -> bool {
    let is_revoked =
        || TTYS.lock().values_mut().find(|tty| tty.slave == Some(fd)).map(Tty::is_revoked);
    is_revoked().is_some() && {
        thread::sleep(50 * POLL_INTERVAL);
        is_revoked() == Some(true)
    }
}

pub fn spare_from_sigpipe(fd: c_int) {
    WITHOUT_SIGPIPE.lock().insert(fd);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_epoll_ctl(
    epoll: c_int,
    action: c_int,
    fd: c_int,
    event: *mut epoll_event,
) -> c_int {
    // SAFETY: the caller passes an event or a null.
    let watcher = unsafe { event.as_ref() }.map(|&event| (epoll, event));
    with_master(fd, |tty| tty.watcher = watcher);
    // SAFETY: the caller's arguments.
    unsafe { __real_epoll_ctl(epoll, action, fd, event) }
}

pub fn report_readiness_again(epoll: c_int, fd: c_int, mut event: epoll_event) {
    // SAFETY: `event` outlives the call.
    unsafe { __real_epoll_ctl(epoll, libc::EPOLL_CTL_MOD, fd, &mut event) };
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_fork() -> pid_t {
    // SAFETY: the caller's promises.
    let pid = unsafe { __real_fork() };
    if pid > 0 && is_host() {
        note_leader(pid);
    }
    pid
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_posix_spawn(
    pid: &mut pid_t,
    path: Opaque,
    actions: Opaque,
    attributes: Opaque,
    argv: Opaque,
    envp: Opaque,
) -> c_int {
    // SAFETY: the caller's arguments.
    let errno = unsafe { __real_posix_spawn(pid, path, actions, attributes, argv, envp) };
    if errno == 0 {
        note_leader(*pid);
    }
    errno
}

fn note_leader(pid: pid_t) {
    with_master(NEWEST_MASTER.get(), |tty| tty.set_leader(pid));
}

/// By Linux's account. Without `WNOHANG` in `options`, it waits for that.
pub fn wait_for_child(pid: pid_t, options: c_int) -> bool {
    // SAFETY: all zeros is a valid `siginfo_t`.
    let mut info: siginfo_t = unsafe { mem::zeroed() };
    let options = options | libc::WEXITED | libc::WNOWAIT;
    let waited = retry(|| {
        // SAFETY: `info` is writable.
        Errno::result(unsafe { __real_waitid(libc::P_PID, pid as c_uint, &mut info, options) })
    });
    waited.is_err() || info.si_code != 0
}

pub fn has_child_ended(pid: pid_t) -> bool {
    wait_for_child(pid, libc::WNOHANG)
}

/// Returns when xnu would have made a zombie of the child.
pub fn wait_for_end_of_exit(pid: pid_t) {
    wait_for_child(pid, 0);
    while is_stuck_in_exit(pid) {
        thread::sleep(POLL_INTERVAL);
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_waitid(
    kind: c_uint,
    id: c_uint,
    info: *mut siginfo_t,
    options: c_int,
) -> c_int {
    assert!(kind == libc::P_PID && options & libc::WNOHANG != 0);
    if !has_child_ended(id as pid_t) || is_stuck_in_exit(id as pid_t) {
        return 0;
    }
    // SAFETY: the caller's arguments.
    unsafe { __real_waitid(kind, id, info, options) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_waitpid(pid: pid_t, status: *mut c_int, options: c_int) -> pid_t {
    if is_host() {
        wait_for_end_of_exit(pid);
    }
    // SAFETY: the caller's arguments.
    unsafe { __real_waitpid(pid, status, options) }
}

/// `proc_find` finds no process that has begun to exit.
#[unsafe(no_mangle)]
extern "C" fn __wrap_getsid(pid: pid_t) -> pid_t {
    match __real_getsid(pid) {
        // 0 is the session of the kernel's threads, which are most of the processes.
        session @ (-1 | 0) => session,
        _ if libproc::is_zombie(pid) => fail(Errno::ESRCH, -1),
        session => session,
    }
}
