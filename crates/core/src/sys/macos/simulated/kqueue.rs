//! A kqueue that takes one `EVFILT_PROC` filter. It is an eventfd, set by a thread that waits.

use std::collections::BTreeMap;
use std::ffi::c_int;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::thread;

use nix::errno::Errno;
use nix::unistd::{Pid, getsid};

use super::calls::wait_for_end_of_exit;
use crate::lock::Lock;

/// The child that each open queue watches.
static WATCHED: Lock<BTreeMap<c_int, libc::pid_t>> = Lock::new(BTreeMap::new());

pub enum EventFilter {
    EVFILT_PROC,
}

pub enum EvFlags {
    EV_ADD,
}

pub enum FilterFlag {
    NOTE_EXIT,
}

pub struct KEvent(libc::pid_t);

impl KEvent {
    pub fn new(
        id: usize,
        _: EventFilter,
        _: EvFlags,
        _: FilterFlag,
        _data: isize,
        _user_data: isize,
    ) -> Self {
        Self(id as libc::pid_t)
    }
}

pub struct Kqueue(OwnedFd);

impl Kqueue {
    pub fn new() -> nix::Result<Self> {
        // SAFETY: takes no pointer.
        let fd = Errno::result(unsafe { libc::eventfd(0, libc::EFD_CLOEXEC) })?;
        // SAFETY: the descriptor was just made, so nobody else owns it.
        Ok(Self(unsafe { OwnedFd::from_raw_fd(fd) }))
    }

    pub fn kevent(
        &self,
        &[KEvent(pid)]: &[KEvent; 1],
        _events: &mut [KEvent; 0],
        _timeout: Option<libc::timespec>,
    ) -> nix::Result<usize> {
        // `filt_procattach` too gives ESRCH from the start of the exit.
        getsid(Some(Pid::from_raw(pid)))?;
        let fd = self.0.as_raw_fd();
        WATCHED.lock().insert(fd, pid);
        let waiter = thread::Builder::new().spawn(move || {
            wait_for_end_of_exit(pid);
            let watched = WATCHED.lock();
            if watched.get(&fd) == Some(&pid) {
                // SAFETY: takes no pointer, and the lock keeps the queue from being closed.
                unsafe { libc::eventfd_write(fd, 1) };
            }
        });
        waiter.map(|_| 0).map_err(|_| Errno::ENOMEM)
    }
}

impl From<Kqueue> for OwnedFd {
    fn from(queue: Kqueue) -> Self {
        queue.0
    }
}

pub(super) fn forget(fd: c_int) {
    WATCHED.lock().remove(&fd);
}
