//! Reads a run's output, which ends when the pipe does, or else when the run's processes have.
//!
//! The child's end of a pipe must be inheritable during the launch. A process that another thread
//! starts in that time, with libuv's `spawn` for one, takes a copy and may keep it open for good.
//! So once the job is empty and the pipe is drained, we disconnect the pipe ourselves.

use std::os::windows::io::AsRawHandle;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::{io, ptr};

use tokio::io::{AsyncRead, ReadBuf};
use tokio::net::windows::named_pipe::NamedPipeServer;
use windows_sys::Win32::System::Pipes::{DisconnectNamedPipe, PeekNamedPipe};

use super::{Child, check};

pub struct PipeReader {
    pipe: NamedPipeServer,
    state: State,
}

enum State {
    /// The future completes once none of the run's processes is left to write.
    Open(Pin<Box<dyn Future<Output = ()> + Send + Sync>>),
    Draining,
    /// A read that completed earlier still gives its bytes. The next one fails, which is the end.
    Disconnected,
    Ended,
}

impl PipeReader {
    pub(super) fn new(pipe: NamedPipeServer, child: &Arc<Child>) -> Self {
        let child = Arc::clone(child);
        Self { pipe, state: State::Open(Box::pin(async move { child.job_emptied().await })) }
    }

    /// Disconnecting discards whatever the pipe still holds, so it has to wait for this.
    fn is_drained(&self) -> bool {
        let (pipe, mut unread) = (self.pipe.as_raw_handle(), 0);
        // SAFETY: the handle is open, `unread` is writable, and the other outputs are optional.
        let peeked = unsafe {
            PeekNamedPipe(pipe, ptr::null_mut(), 0, ptr::null_mut(), &mut unread, ptr::null_mut())
        };
        check(peeked).is_ok() && unread == 0
    }

    /// Not tokio's `disconnect`, which also discards a completed read that it has not handed out.
    fn disconnect(&self) -> io::Result<()> {
        // SAFETY: the handle is open.
        check(unsafe { DisconnectNamedPipe(self.pipe.as_raw_handle()) })
    }
}

impl AsyncRead for PipeReader {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        if matches!(self.state, State::Ended) {
            return Poll::Ready(Ok(()));
        }
        match Pin::new(&mut self.pipe).poll_read(context, buffer) {
            Poll::Ready(Err(_)) if matches!(self.state, State::Disconnected) => {
                self.state = State::Ended;
                return Poll::Ready(Ok(()));
            }
            Poll::Ready(result) => return Poll::Ready(result),
            Poll::Pending => {}
        }
        if let State::Open(job_emptied) = &mut self.state
            && job_emptied.as_mut().poll(context).is_ready()
        {
            self.state = State::Draining;
        }
        // The read that is under way wakes this task, with more bytes or with the disconnection.
        if matches!(self.state, State::Draining) && self.is_drained() && self.disconnect().is_ok() {
            self.state = State::Disconnected;
        }
        Poll::Pending
    }
}
