//! A kqueue for `EVFILT_PROC`. It is an eventfd, set by a thread that waits for one child's exit, or
//! by one that polls any number of processes for forks and exits.

use std::collections::BTreeMap;
use std::ffi::c_int;
use std::fs::File;
use std::io::{Read, Write};
use std::ops::BitOr;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd};
use std::sync::{Arc, Weak};
use std::thread;
use std::time::Duration;

use nix::errno::Errno;
use nix::unistd::{Pid, getsid};

use super::calls::wait_for_end_of_exit;
use super::lineage;
use crate::lock::Lock;

const FORK_POLL_INTERVAL: Duration = Duration::from_millis(10);

/// The child that each open queue watches.
static WATCHED: Lock<BTreeMap<c_int, libc::pid_t>> = Lock::new(BTreeMap::new());

pub enum EventFilter {
    EVFILT_PROC,
}

pub enum EvFlags {
    EV_ADD,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct FilterFlag(u32);

impl FilterFlag {
    pub const NOTE_EXIT: Self = Self(1);
    pub const NOTE_FORK: Self = Self(2);
}

impl BitOr for FilterFlag {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

#[derive(Clone, Copy)]
pub struct KEvent(libc::pid_t, FilterFlag);

impl KEvent {
    pub fn new(
        id: usize,
        _: EventFilter,
        _: EvFlags,
        notes: FilterFlag,
        _data: isize,
        _user_data: isize,
    ) -> Self {
        Self(id as libc::pid_t, notes)
    }
}

/// The children that each watched process was last seen with.
type Forkers = Lock<BTreeMap<c_int, Vec<u64>>>;

pub struct Kqueue {
    counter: File,
    forkers: Arc<Forkers>,
}

impl Kqueue {
    pub fn new() -> nix::Result<Self> {
        // SAFETY: takes no pointer.
        let fd =
            Errno::result(unsafe { libc::eventfd(0, libc::EFD_CLOEXEC | libc::EFD_NONBLOCK) })?;
        // SAFETY: the descriptor was just made, so nobody else owns it.
        Ok(Self { counter: unsafe { File::from_raw_fd(fd) }, forkers: Arc::default() })
    }

    /// It takes either one change or room for events, and counts all that has happened as one event.
    pub fn kevent(
        &self,
        changes: &[KEvent],
        _events: &mut [KEvent],
        _timeout: Option<libc::timespec>,
    ) -> nix::Result<usize> {
        let &[KEvent(pid, notes)] = changes else {
            return Ok((&self.counter).read(&mut [0; 8]).is_ok().into());
        };
        // `filt_procattach` too gives ESRCH from the start of the exit.
        getsid(Some(Pid::from_raw(pid)))?;
        match notes {
            FilterFlag::NOTE_EXIT => self.watch_exit(pid),
            _ => self.watch_forks(pid),
        }
        .map_or(Err(Errno::ENOMEM), |()| Ok(0))
    }

    fn watch_exit(&self, pid: c_int) -> std::io::Result<()> {
        let fd = self.counter.as_raw_fd();
        WATCHED.lock().insert(fd, pid);
        let waiter = thread::Builder::new().spawn(move || {
            wait_for_end_of_exit(pid);
            let watched = WATCHED.lock();
            if watched.get(&fd) == Some(&pid) {
                // SAFETY: takes no pointer, and the lock keeps the queue from being closed.
                unsafe { libc::eventfd_write(fd, 1) };
            }
        });
        waiter.map(drop)
    }

    fn watch_forks(&self, pid: c_int) -> std::io::Result<()> {
        self.forkers.lock().entry(pid).or_default();
        if Arc::weak_count(&self.forkers) == 0 {
            let (forkers, counter) = (Arc::downgrade(&self.forkers), self.counter.try_clone()?);
            thread::Builder::new().spawn(move || poll_forkers(&forkers, counter))?;
        }
        Ok(())
    }
}

fn poll_forkers(forkers: &Weak<Forkers>, mut counter: File) {
    while let Some(forkers) = forkers.upgrade() {
        let (mut children, mut has_news) = (lineage::children(), false);
        forkers.lock().retain(|&pid, before| {
            let now = children.remove(&pid).unwrap_or_default();
            let is_running = getsid(Some(Pid::from_raw(pid))).is_ok();
            has_news |= !is_running || now.iter().any(|child| !before.contains(child));
            *before = now;
            is_running
        });
        if has_news {
            let _ = counter.write(&1u64.to_ne_bytes());
        }
        thread::sleep(FORK_POLL_INTERVAL);
    }
}

impl AsFd for Kqueue {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.counter.as_fd()
    }
}

impl From<Kqueue> for OwnedFd {
    fn from(queue: Kqueue) -> Self {
        queue.counter.into()
    }
}

pub(super) fn forget(fd: c_int) {
    WATCHED.lock().remove(&fd);
}
