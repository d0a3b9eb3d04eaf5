//! Signalling, ending and inspecting the processes on a terminal.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Terminal;
use crate::error::Result;
use crate::process::termination;
use crate::reactor::blocking;
use crate::sys::{self, Census, Modes, Port, ProcessInfo};

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Target {
    Process,
    Foreground,
    All,
}

impl Terminal {
    /// Returns whether anybody was there to get the signal.
    pub fn signal(&self, signal: i32, target: Target) -> Result<bool> {
        let Some(child) = self.child() else { return Ok(false) };
        match target {
            Target::Process => child.signal(signal),
            Target::All => child.signal_all(signal),
            Target::Foreground => {
                self.master().map_or(Ok(false), |master| master.signal_foreground(&child, signal))
            }
        }
    }

    /// Ends everything on the terminal. The future succeeds when they are all gone.
    pub fn terminate(
        &self,
        signal: i32,
        grace: Duration,
    ) -> Result<impl Future<Output = Result<()>> + use<>> {
        sys::check_signal(signal)?;
        // Also just after the child's exit, while its descendants keep the terminal open.
        let child = self.shared.state.lock().child.clone();
        let shared = Arc::clone(&self.shared);
        Ok(async move {
            let Some(child) = child else { return Ok(()) };
            let ended = termination::terminate(&child, signal, grace).await;
            // A child that we may not signal, such as sudo, can still be hung up on.
            if child.signal(sys::SIGKILL).is_err() {
                shared.close();
            }
            ended
        })
    }

    pub fn foreground(&self) -> Option<ProcessInfo> {
        self.master()?.foreground(&*self.child()?)
    }

    /// What node-pty calls `process`.
    pub fn title(&self) -> Option<String> {
        self.master()?.title()
    }

    pub fn modes(&self) -> Result<Option<Modes>> {
        self.master().map(|master| master.modes()).transpose()
    }

    pub fn processes(&self) -> impl Future<Output = Result<Vec<ProcessInfo>>> + use<> {
        self.scan(Census::processes)
    }

    pub fn ports(&self) -> impl Future<Output = Result<Vec<Port>>> + use<> {
        self.scan(Census::ports)
    }

    fn scan<T: Send + 'static>(
        &self,
        list: fn(&Census) -> Result<Vec<T>>,
    ) -> impl Future<Output = Result<Vec<T>>> + use<T> {
        let census = self.child().as_ref().map(Census::of);
        blocking(move || census.as_ref().map_or(Ok(Vec::new()), list))
    }
}
