//! Signalling, ending and inspecting the processes on a terminal.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Terminal;
use crate::error::Result;
use crate::process::termination;
use crate::reactor::blocking;
use crate::sys::{self, Census, Child, Family, ModeChanges, Modes, Port, ProcessInfo};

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
        match (target, self.child()) {
            (Target::All, child) => {
                self.family(child).map_or(Ok(false), |family| sys::signal_family(&family, signal))
            }
            (_, None) => Ok(false),
            (Target::Process, Some(child)) => child.signal(signal),
            (Target::Foreground, Some(child)) => {
                self.master().map_or(Ok(false), |master| master.signal_foreground(&child, signal))
            }
        }
    }

    /// Ends everything in the terminal's scope. The future succeeds when they are all gone.
    pub fn terminate(
        &self,
        signal: i32,
        grace: Duration,
    ) -> Result<impl Future<Output = Result<()>> + use<>> {
        sys::check_signal(signal)?;
        // Also just after the child's exit, while its descendants keep the terminal open.
        let child = self.shared.state.lock().child.clone();
        let (family, shared) = (self.family(child), Arc::clone(&self.shared));
        Ok(async move {
            let Some(family) = family else { return Ok(()) };
            let ended = termination::terminate(&family, signal, grace).await;
            // A child that we may not signal, such as sudo, can still be hung up on.
            if family.child.is_some_and(|child| child.signal(sys::SIGKILL).is_err()) {
                shared.close();
            }
            ended
        })
    }

    /// It keeps the fields that it was released with, which callers compare as a whole.
    pub fn foreground(&self) -> Option<ProcessInfo> {
        let info = self.master()?.foreground(&*self.child()?)?;
        Some(ProcessInfo { state: None, pgid: None, started_at: None, ..info })
    }

    /// What node-pty calls `process`.
    pub fn title(&self) -> Option<String> {
        self.master()?.title()
    }

    pub fn modes(&self) -> Result<Option<Modes>> {
        self.master().map(|master| master.modes()).transpose()
    }

    pub fn set_modes(&self, changes: ModeChanges) -> Result<()> {
        self.master().map_or(Ok(()), |master| master.set_modes(changes))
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
        let census = self.family(self.child()).map(Census::of);
        blocking(move || census.as_ref().map_or(Ok(Vec::new()), list))
    }

    /// `None` if nothing is left to know it by.
    fn family(&self, child: Option<Arc<Child>>) -> Option<Family> {
        let tree = self.shared.state.lock().tree.clone();
        (child.is_some() || tree.is_some()).then_some(Family { child, tree })
    }
}
