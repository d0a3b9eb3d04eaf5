//! Terminals whose descriptors the caller owns, for node-pty's `open` and `native`.

use std::os::fd::{BorrowedFd, IntoRawFd};

use super::pair::{self, Pair};
use super::{Master, master};
use crate::error::{Error, Result};
use crate::sys::{During, Size};

/// Returns the master, the slave and the slave's path.
pub fn open(size: Size) -> Result<(i32, i32, String)> {
    let Pair { master, slave, slave_path } = Pair::open(size)?;
    pair::set_nonblocking(&slave)?;
    Ok((master.into_raw_fd(), slave.into_raw_fd(), slave_path))
}

pub fn duplicate(master: &Master) -> Result<i32> {
    with_fd(master.lend_fd(), |fd| fd.try_clone_to_owned())?
        .during("dup")
        .map(IntoRawFd::into_raw_fd)
}

pub fn resize(fd: i32, size: Size) -> Result<()> {
    with_fd(fd, |fd| pair::resize(fd, size))?.during("ioctl")
}

pub fn title(fd: i32) -> Result<Option<String>> {
    with_fd(fd, master::title)
}

fn with_fd<T>(fd: i32, action: impl FnOnce(BorrowedFd<'_>) -> T) -> Result<T> {
    if fd < 0 {
        return Err(Error::os("ioctl", nix::errno::Errno::EBADF));
    }
    // SAFETY: it is not -1, and the caller vouches that it is open. If not, the call gets EBADF.
    Ok(action(unsafe { BorrowedFd::borrow_raw(fd) }))
}
