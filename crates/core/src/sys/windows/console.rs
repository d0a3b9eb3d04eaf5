//! Controls a pseudoconsole without ever blocking the caller.
//!
//! Resizing, clearing and closing all block while the console's output is unread. So they are left
//! as requests, which a thread carries out. That thread exists only while there are some.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;
use std::{io, mem, thread};

use tokio::runtime::Handle;
use tokio::sync::SetOnce;

use super::PipeWriter;
use super::conpty::PseudoConsole;
use super::process::Process;
use crate::lock::Lock;
use crate::sys::Size;

/// A child that outlives its closed console by this long was not attached to it, and is killed.
const HANG_UP_GRACE: Duration = Duration::from_secs(1);

pub struct Console {
    requests: Lock<Requests>,
    pub input: Arc<PipeWriter>,
    pub has_output: AtomicBool,
    /// An older console hangs, even in its close, until it is told where the cursor is.
    pub awaits_cursor: AtomicBool,
    pub closing: SetOnce<()>,
    runtime: Handle,
}

#[derive(Default)]
struct Requests {
    /// `None` while the thread has it, and once it is closed.
    console: Option<PseudoConsole>,
    /// Only the latest matters.
    size: Option<Size>,
    clear: bool,
    close: bool,
    victim: Option<Arc<Process>>,
}

impl Console {
    /// Needs the reactor's context.
    pub fn new(console: PseudoConsole, input: PipeWriter, inherits_cursor: bool) -> Arc<Self> {
        Arc::new(Self {
            requests: Lock::new(Requests { console: Some(console), ..Requests::default() }),
            input: Arc::new(input),
            has_output: AtomicBool::new(false),
            awaits_cursor: AtomicBool::new(inherits_cursor),
            closing: SetOnce::new(),
            runtime: Handle::current(),
        })
    }

    pub fn resize(self: &Arc<Self>, size: Size) {
        self.request(|requests| requests.size = Some(size));
    }

    pub fn clear(self: &Arc<Self>) {
        self.request(|requests| requests.clear = true);
    }

    /// Ends the output, and asks every attached program to exit.
    pub fn close(self: &Arc<Self>) {
        if self.awaits_cursor.swap(false, Relaxed) {
            self.inject(b"\x1b[1;1R");
        }
        let _ = self.closing.set(());
        self.request(|requests| requests.close = true);
    }

    /// Closes the console and sees to it that `child` ends.
    pub fn hang_up(self: &Arc<Self>, child: &Arc<Process>) {
        // A program that loses its console while it is still starting shows an error dialog.
        if !self.has_output.load(Relaxed) {
            child.kill();
        }
        self.requests.lock().victim = Some(Arc::clone(child));
        self.close();
    }

    /// Sends a few bytes of our own, ahead of any queued input.
    pub fn inject(&self, bytes: &'static [u8]) {
        let input = Arc::clone(&self.input);
        self.runtime.spawn(async move {
            let is_full = |error: io::Error| error.kind() == io::ErrorKind::WouldBlock;
            while input.writable().await.is_ok() && input.try_write(bytes).is_err_and(is_full) {}
        });
    }

    fn request(self: &Arc<Self>, change: impl FnOnce(&mut Requests)) {
        let mut requests = self.requests.lock();
        change(&mut requests);
        if requests.console.is_some() {
            let this = Arc::clone(self);
            // If there is no thread to be had, the next request tries again.
            let _ =
                thread::Builder::new().name("ferropty-console".into()).spawn(move || this.serve());
        }
    }

    fn serve(&self) {
        let mut requests = self.requests.lock();
        let Some(console) = requests.console.take() else { return };
        while !requests.close {
            let (size, clear) = (requests.size.take(), mem::take(&mut requests.clear));
            if size.is_none() && !clear {
                requests.console = Some(console);
                return;
            }
            drop(requests);
            size.into_iter().for_each(|size| console.resize(size));
            if clear {
                console.clear();
            }
            requests = self.requests.lock();
        }
        let victim = requests.victim.take();
        drop(requests);
        drop(console);
        if let Some(victim) = victim.filter(|victim| !victim.has_exited_within(HANG_UP_GRACE)) {
            victim.kill();
        }
    }
}
