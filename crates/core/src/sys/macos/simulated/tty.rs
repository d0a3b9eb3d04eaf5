//! What xnu knows about a terminal and Linux does not.

use std::collections::BTreeMap;
use std::ffi::c_int;
use std::os::fd::BorrowedFd;

use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::termios::{InputFlags, SpecialCharacterIndices as Key, tcgetattr};

use super::calls;
use crate::lock::Lock;

/// `TTYHOG`: the size of both queues.
pub const QUEUE_SIZE: usize = 1024;
/// More than Linux holds. Past it, descendants that keep writing no longer delay the leader's exit.
const MAX_OUTPUT_AT_EXIT: usize = 128 * 1024;

/// By the master's descriptor.
pub static TTYS: Lock<BTreeMap<c_int, Tty>> = Lock::new(BTreeMap::new());

#[derive(Default)]
pub struct Tty {
    pub master: c_int,
    pub slave: Option<c_int>,
    leader: Option<libc::pid_t>,
    /// The epoll instance that watches for output, and how.
    pub watcher: Option<(c_int, libc::epoll_event)>,
    /// `TS_TTSTOP`. The child can still write, but the master reads nothing.
    pub is_stopped: bool,
    pub read_since_exit: usize,
    is_revoked: bool,
}

pub fn with_master<T>(master: c_int, action: impl FnOnce(&mut Tty) -> T) -> Option<T> {
    TTYS.lock().get_mut(&master).map(action)
}

/// Whether `pid` leads a session and waits in `proc_exit` for its output to be read.
pub fn is_stuck_in_exit(pid: libc::pid_t) -> bool {
    let mut ttys = TTYS.lock();
    ttys.values_mut()
        .any(|tty| tty.leader == Some(pid) && tty.is_leader_exiting() && !tty.is_revoked())
}

impl Tty {
    pub fn new(master: c_int) -> Self {
        Self { master, ..Self::default() }
    }

    /// A helper that died before its first line never took the terminal, and so revoked nothing.
    pub fn set_leader(&mut self, pid: libc::pid_t) {
        (self.leader, self.is_revoked) = (Some(pid), false);
    }

    pub fn is_leader_exiting(&self) -> bool {
        !self.is_revoked && self.leader.is_some_and(calls::has_child_ended)
    }

    /// `proc_exit`: once `ttywait` has seen the output read, all access to the terminal is revoked.
    pub fn is_revoked(&mut self) -> bool {
        if self.is_leader_exiting()
            && (!self.has_output() || self.read_since_exit > MAX_OUTPUT_AT_EXIT)
        {
            self.is_revoked = true;
        }
        self.is_revoked
    }

    pub fn start_output(&mut self) {
        if std::mem::take(&mut self.is_stopped)
            && let Some((epoll, event)) = self.watcher
        {
            calls::report_readiness_again(epoll, self.master, event);
        }
    }

    /// `ttyinput`: acts on the keys that stop and start output. Returns whether `byte` was one.
    pub fn controls_flow(&mut self, byte: u8) -> bool {
        let Ok(modes) = tcgetattr(self.master()) else { return false };
        let is = |key: Key| {
            modes.input_flags.contains(InputFlags::IXON)
                && byte == modes.control_chars[key as usize]
        };
        if is(Key::VSTOP) {
            self.is_stopped = true;
        } else if is(Key::VSTART) || modes.input_flags.contains(InputFlags::IXANY) {
            self.start_output();
        }
        is(Key::VSTOP) || is(Key::VSTART)
    }

    /// `ptcwrite` stops two bytes short. In canonical mode only finished lines hold it up.
    pub fn input_room(&self) -> usize {
        let mut unread: c_int = 0;
        if let Some(slave) = self.slave {
            // SAFETY: FIONREAD writes one `c_int`.
            unsafe { libc::ioctl(slave, libc::FIONREAD, &mut unread) };
        }
        (QUEUE_SIZE - 2).saturating_sub(unread as usize)
    }

    fn has_output(&self) -> bool {
        let mut polled = [PollFd::new(self.master(), PollFlags::POLLIN)];
        let _ = poll(&mut polled, PollTimeout::ZERO);
        polled[0].revents().is_some_and(|events| events.contains(PollFlags::POLLIN))
    }

    fn master(&self) -> BorrowedFd<'_> {
        // SAFETY: closing the master removes this value first.
        unsafe { BorrowedFd::borrow_raw(self.master) }
    }
}
