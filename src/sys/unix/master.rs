//! Our side of a terminal.

use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use nix::errno::Errno;
use nix::sys::termios::{self, LocalFlags};
use nix::unistd::{self, Pid};
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;
use tokio::time::sleep;

use super::pair::{self, Pair};
use super::{Child, check_signal, os, retry, watch};
use crate::error::{During, Error, Result};
use crate::lock::Lock;
use crate::sys::{Modes, ProcessInfo, Size};

/// How often to try a descriptor whose readiness cannot be watched.
const POLL_INTERVAL: Duration = Duration::from_millis(10);

pub struct Master {
    /// Watched for reading only: every keystroke would otherwise wake the I/O thread for nothing.
    fd: AsyncFd<OwnedFd>,
    /// Held until the child exits, so that a child that closes its stdio does not end the output.
    /// Declared after `fd`: on macOS, closing the last slave first waits for a reader.
    slave: Lock<Option<OwnedFd>>,
    slave_path: String,
    /// tokio never forgets a hang-up, although a terminal can be opened again after one.
    is_always_ready: AtomicBool,
}

impl Master {
    /// Needs the reactor's context.
    pub(super) fn new(pair: Pair) -> Result<Self> {
        Ok(Self {
            fd: watch(pair.master, Interest::READABLE).during(os::WATCH_SYSCALL)?,
            slave: Lock::new(Some(pair.slave)),
            slave_path: pair.slave_path,
            is_always_ready: AtomicBool::new(false),
        })
    }

    pub(super) fn with_slave<T>(
        &self,
        action: impl FnOnce(BorrowedFd<'_>) -> Result<T>,
    ) -> Result<T> {
        action(self.slave.lock().as_ref().ok_or_else(Error::internal)?.as_fd())
    }

    pub fn fd(&self) -> i32 {
        self.fd.as_raw_fd()
    }

    pub fn name(&self) -> Option<String> {
        Some(self.slave_path.clone())
    }

    pub async fn readable(&self) {
        if self.is_always_ready.load(Relaxed) || self.fd.readable().await.is_err() {
            Box::pin(sleep(POLL_INTERVAL)).await;
        }
    }

    /// Adds to `bytes`. It asks the OS, whatever tokio believes, so `WouldBlock` means that nothing
    /// is left to read.
    pub fn try_read(&self, bytes: &mut Vec<u8>, max_length: usize) -> io::Result<usize> {
        let is_marked_ready = || self.fd.try_io(Interest::READABLE, |_| Ok(())).is_ok();
        let mut read = |fd: &OwnedFd| Ok(retry(|| read_onto(fd, bytes, max_length))?);
        if !is_marked_ready() {
            return read(self.fd.get_ref());
        }
        let result = self.fd.try_io(Interest::READABLE, read);
        let is_empty =
            result.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::WouldBlock);
        self.is_always_ready.store(is_empty && is_marked_ready(), Relaxed);
        result
    }

    /// Waits for new output before the next read, which saves finding out that there is none.
    /// Only after a read that did not fill its buffer.
    pub fn assume_empty(&self) {
        forget_readiness(&self.fd, Interest::READABLE);
    }

    pub fn try_write(&self, bytes: &[u8]) -> io::Result<usize> {
        Ok(retry(|| unistd::write(&self.fd, bytes))?)
    }

    /// Needs the reactor's context.
    pub fn watch_for_room(&self) -> RoomWatch {
        let duplicate = self.fd.get_ref().try_clone();
        RoomWatch(duplicate.and_then(|fd| watch(fd, Interest::WRITABLE)).ok())
    }

    /// Lets the output end, once no other process has the terminal open.
    pub fn release_child_side(&self) {
        if !os::EXIT_REVOKES_TERMINAL {
            self.slave.lock().take();
        }
    }

    pub fn resize(&self, size: Size) -> io::Result<()> {
        Ok(pair::resize(self.fd.as_fd(), size)?)
    }

    /// Only a Windows console keeps a screen of its own to clear.
    pub fn clear(&self) {}

    pub fn modes(&self) -> Result<Modes> {
        let flags = termios::tcgetattr(&self.fd).during("tcgetattr")?.local_flags;
        Ok(Modes {
            echo: flags.contains(LocalFlags::ECHO),
            canonical: flags.contains(LocalFlags::ICANON),
        })
    }

    pub fn title(&self) -> Option<String> {
        title(self.fd.as_fd())
    }

    pub fn foreground(&self, child: &Child) -> Option<ProcessInfo> {
        child.session()?.describe_group(foreground_group(self.fd.as_fd())?)
    }

    pub fn signal_foreground(&self, child: &Child, signal: i32) -> Result<bool> {
        check_signal(signal)?;
        match (child.session(), foreground_group(self.fd.as_fd())) {
            (Some(session), Some(group)) => session.signal_group(group, signal),
            _ => Ok(false),
        }
    }
}

/// Without a descriptor to spare for the watch, it falls back on a timer.
pub struct RoomWatch(Option<AsyncFd<OwnedFd>>);

impl RoomWatch {
    /// Completes when there may be more room than the last write found.
    pub async fn more_room(&self) {
        if let Some(fd) = &self.0 {
            forget_readiness(fd, Interest::WRITABLE);
            if fd.writable().await.is_ok_and(|guard| !guard.ready().is_write_closed()) {
                return;
            }
        }
        sleep(POLL_INTERVAL).await;
    }
}

fn read_onto(fd: &OwnedFd, bytes: &mut Vec<u8>, max_length: usize) -> nix::Result<usize> {
    bytes.reserve(max_length);
    let room = bytes.spare_capacity_mut().as_mut_ptr().cast();
    // SAFETY: `fd` is open, and that much room was just reserved.
    let count = Errno::result(unsafe { libc::read(fd.as_raw_fd(), room, max_length) })? as usize;
    // SAFETY: that many bytes were just written.
    unsafe { bytes.set_len(bytes.len() + count) };
    Ok(count)
}

fn forget_readiness(fd: &AsyncFd<OwnedFd>, interest: Interest) {
    let _ = fd.try_io(interest, |_| Err::<(), _>(io::ErrorKind::WouldBlock.into()));
}

fn foreground_group(master: BorrowedFd<'_>) -> Option<Pid> {
    // 0 means that there is none.
    unistd::tcgetpgrp(master).ok().filter(|group| group.as_raw() > 0)
}

pub(super) fn title(master: BorrowedFd<'_>) -> Option<String> {
    os::title(foreground_group(master)?).filter(|title| !title.is_empty())
}
