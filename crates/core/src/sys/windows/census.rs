//! Questions about all of a child's processes. A job lists its own, so there is no scan to share.

use std::sync::Arc;

use super::{Child, SIGKILL};
use crate::error::Result;
use crate::sys::{Force, Port, ProcessInfo};

pub struct Census(Arc<Child>);

impl Census {
    pub fn of(child: &Arc<Child>) -> Self {
        Self(Arc::clone(child))
    }

    pub fn is_anyone_left(&self) -> Result<bool> {
        self.0.is_anyone_left()
    }

    pub fn ask_all_to_end(&self, signal: i32) -> Result<()> {
        self.0.ask_all_to_end(signal).map(drop)
    }

    /// Returns whether anybody can still be there. No fork outruns the end of a job.
    pub fn kill_all(&self, _force: Force) -> Result<bool> {
        self.0.signal_all(SIGKILL)
    }

    pub fn processes(&self) -> Result<Vec<ProcessInfo>> {
        self.0.processes()
    }

    pub fn ports(&self) -> Result<Vec<Port>> {
        self.0.ports()
    }
}
