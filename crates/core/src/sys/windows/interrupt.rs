//! Notices Ctrl-C while the JavaScript thread is blocked and so cannot run its own listener.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use windows_sys::Win32::Foundation::{FALSE, TRUE};
use windows_sys::Win32::System::Console::{CTRL_C_EVENT, SetConsoleCtrlHandler};

static WAS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Handlers run newest first. Ours declines the event, so the host's gets it as well.
extern "system" fn note(event: u32) -> i32 {
    WAS_INTERRUPTED.fetch_or(event == CTRL_C_EVENT, SeqCst);
    FALSE
}

pub struct InterruptWatch(());

impl InterruptWatch {
    pub fn start() -> Self {
        WAS_INTERRUPTED.store(false, SeqCst);
        // SAFETY: the handler only stores to an atomic.
        unsafe { SetConsoleCtrlHandler(Some(note), TRUE) };
        Self(())
    }

    pub fn was_interrupted(&self) -> bool {
        WAS_INTERRUPTED.load(SeqCst)
    }
}

impl Drop for InterruptWatch {
    fn drop(&mut self) {
        // SAFETY: this removes the handler that `start` added.
        unsafe { SetConsoleCtrlHandler(Some(note), FALSE) };
    }
}
