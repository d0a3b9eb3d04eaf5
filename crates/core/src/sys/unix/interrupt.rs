//! Notices Ctrl-C while the JavaScript thread is blocked and so cannot run its own listener.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, sigaction};

static WAS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Stands in for the host's SIGINT handler, and passes the signal on to it when dropped.
///
/// For the main thread only, while it is blocked: nobody else then changes the handler.
pub struct InterruptWatch(Option<SigAction>);

impl InterruptWatch {
    pub fn start() -> Self {
        extern "C" fn note(_signal: libc::c_int) {
            WAS_INTERRUPTED.store(true, SeqCst);
        }
        WAS_INTERRUPTED.store(false, SeqCst);
        let ours = SigAction::new(SigHandler::Handler(note), SaFlags::SA_RESTART, SigSet::empty());
        // SAFETY: the handler only stores to an atomic.
        Self(unsafe { sigaction(Signal::SIGINT, &ours) }.ok())
    }

    pub fn was_interrupted(&self) -> bool {
        WAS_INTERRUPTED.load(SeqCst)
    }
}

impl Drop for InterruptWatch {
    fn drop(&mut self) {
        let Some(hosts) = &self.0 else { return };
        // SAFETY: this is the action that the host had installed.
        let _ = unsafe { sigaction(Signal::SIGINT, hosts) };
        if self.was_interrupted() {
            let _ = nix::sys::signal::raise(Signal::SIGINT);
        }
    }
}
