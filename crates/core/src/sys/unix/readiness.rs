//! Hearing that a terminal has output, or room for input. The two are watched apart: every
//! keystroke would otherwise wake the I/O thread for nothing.

use std::os::fd::{AsRawFd, OwnedFd};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Context, Poll};
use std::time::Duration;
use std::{future, io};

use tokio::io::Interest;
use tokio::io::unix::AsyncFd;
use tokio::time::{sleep, timeout};

use super::{os, watch};
use crate::lock::Lock;

/// How often to try a descriptor whose readiness cannot be watched.
const POLL_INTERVAL: Duration = Duration::from_millis(10);

pub struct OutputWatch {
    /// `None` while output is to wake nobody.
    registration: Lock<Option<AsyncFd<Arc<OwnedFd>>>>,
    /// tokio never forgets a hang-up, although a terminal can be opened again after one.
    is_always_ready: AtomicBool,
}

impl OutputWatch {
    /// Needs the reactor's context.
    pub fn new(fd: &Arc<OwnedFd>) -> io::Result<Self> {
        let registration = Lock::new(Some(watch(Arc::clone(fd), Interest::READABLE)?));
        Ok(Self { registration, is_always_ready: AtomicBool::new(false) })
    }

    /// Until the next `readable`.
    pub fn suspend(&self) {
        self.registration.lock().take();
    }

    pub async fn readable(&self, fd: &Arc<OwnedFd>) {
        let is_watchable = !self.is_always_ready.load(Relaxed);
        if !is_watchable || future::poll_fn(|context| self.poll(fd, context)).await.is_err() {
            Box::pin(sleep(POLL_INTERVAL)).await;
        }
    }

    fn poll(&self, fd: &Arc<OwnedFd>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        let registered = &mut *self.registration.lock();
        let registered = match registered {
            Some(registered) => registered,
            None => registered.insert(watch(Arc::clone(fd), Interest::READABLE)?),
        };
        registered.poll_read_ready(context).map_ok(drop)
    }

    /// Calls `read` whatever tokio believes, and tells it if nothing was left.
    pub fn try_read(&self, read: impl FnOnce() -> io::Result<usize>) -> io::Result<usize> {
        let is_marked_ready = |fd: &AsyncFd<_>| fd.try_io(Interest::READABLE, |_| Ok(())).is_ok();
        let registration = self.registration.lock();
        let Some(fd) = registration.as_ref().filter(|fd| is_marked_ready(fd)) else {
            self.is_always_ready.store(false, Relaxed);
            return read();
        };
        let result = fd.try_io(Interest::READABLE, |_| read());
        let is_empty =
            result.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::WouldBlock);
        self.is_always_ready.store(is_empty && is_marked_ready(fd), Relaxed);
        result
    }

    pub fn assume_empty(&self) {
        if let Some(fd) = &*self.registration.lock() {
            forget_readiness(fd, Interest::READABLE);
        }
    }
}

/// Without a descriptor to spare for the watch, it falls back on a timer.
pub struct RoomWatch(Option<AsyncFd<OwnedFd>>);

impl RoomWatch {
    /// Needs the reactor's context.
    pub fn new(fd: &OwnedFd) -> Self {
        Self(fd.try_clone().and_then(|fd| watch(fd, Interest::WRITABLE)).ok())
    }

    /// Completes when there may be more room than the last write found.
    pub async fn more_room(&self) {
        match os::ROOM_CHECK_INTERVAL {
            Some(interval) => drop(timeout(interval, self.writable()).await),
            None => self.writable().await,
        }
    }

    async fn writable(&self) {
        if let Some(fd) = &self.0 {
            forget_readiness(fd, Interest::WRITABLE);
            if fd.writable().await.is_ok_and(|guard| !guard.ready().is_write_closed()) {
                return;
            }
        }
        sleep(POLL_INTERVAL).await;
    }
}

fn forget_readiness(fd: &AsyncFd<impl AsRawFd>, interest: Interest) {
    let _ = fd.try_io(interest, |_| Err::<(), _>(io::ErrorKind::WouldBlock.into()));
}
