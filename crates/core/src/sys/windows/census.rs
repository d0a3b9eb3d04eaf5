//! Questions about a family. A job lists its own processes, so there is no scan to share.

use std::sync::Arc;

use super::job::Job;
use super::process::Process;
use super::{SIGKILL, SIGTERM, check_signal, ports};
use crate::error::Result;
use crate::sys::{Family, Force, Port, ProcessInfo};

pub struct Census(Family);

/// Returns whether anybody was there.
pub fn signal_family(family: &Family, signal: i32) -> Result<bool> {
    if let Some(child) = &family.child {
        return child.signal_all(signal);
    }
    check_signal(signal)?;
    let Some(job) = job_of_tree(family) else { return Ok(false) };
    let is_empty = job.is_empty();
    // The other signals act on the console, which has gone with the child.
    if matches!(signal, SIGTERM | SIGKILL) {
        job.kill()?;
    }
    Ok(!is_empty?)
}

fn job_of_tree(family: &Family) -> Option<Arc<Job>> {
    family.tree.as_ref()?.job()
}

impl Census {
    pub fn of(family: Family) -> Self {
        Self(family)
    }

    pub fn is_anyone_left(&self) -> Result<bool> {
        signal_family(&self.0, 0)
    }

    pub fn ask_all_to_end(&self, signal: i32) -> Result<()> {
        signal_family(&self.0, signal).map(drop)
    }

    /// Returns whether anybody can still be there. No fork outruns the end of a job.
    pub fn kill_all(&self, _force: Force) -> Result<bool> {
        signal_family(&self.0, SIGKILL)
    }

    /// The child first.
    pub fn processes(&self) -> Result<Vec<ProcessInfo>> {
        let mut processes: Vec<_> = self.members()?.iter().filter_map(Process::describe).collect();
        let child = self.0.child.as_ref().map(|child| child.pid());
        processes.sort_by_key(|process| Some(process.pid) != child);
        Ok(processes)
    }

    pub fn ports(&self) -> Result<Vec<Port>> {
        let members = self.members()?;
        let mut ports = ports::listening_ports()?;
        ports.retain(|port| members.iter().any(|member| member.pid == port.pid));
        ports.sort();
        Ok(ports)
    }

    fn members(&self) -> Result<Vec<Process>> {
        match &self.0.child {
            Some(child) => child.members(),
            None => job_of_tree(&self.0).map_or(Ok(Vec::new()), |job| job.members()),
        }
    }
}
