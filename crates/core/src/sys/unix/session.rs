//! "Everything on the terminal": the processes that share the child's session id.

use std::collections::HashMap;

use nix::unistd::{Pid, getpgid, getsid};

use super::os;
use crate::error::Result;
use crate::sys::{During, ProcessInfo};

/// A shell starts a pipeline's members one after another, so their pids follow the group's id.
const NEARBY_PIDS: i32 = 32;

/// It borrows its id from the unreaped leader, so the id cannot have been reused.
pub struct Session<'leader>(&'leader Pid);

impl<'leader> Session<'leader> {
    pub fn led_by(leader: &'leader Pid) -> Self {
        Self(leader)
    }

    fn has(&self, pid: Pid) -> bool {
        getsid(Some(pid)) == Ok(*self.0)
    }

    fn has_in_group(&self, pid: Pid, group: Pid) -> bool {
        getpgid(Some(pid)) == Ok(group) && self.has(pid)
    }

    /// The members that still run, zombies left out.
    pub fn members(&self) -> Result<Vec<Pid>> {
        let mut pids = os::all_pids().during("listing processes")?;
        pids.retain(|&pid| self.has(pid) && os::parent_if_running(pid).is_some());
        Ok(pids)
    }

    /// The leader first. Descendants that have started sessions of their own are included.
    pub fn members_and_descendants(&self) -> Result<Vec<Pid>> {
        let mut family = Vec::new();
        let mut outsiders_by_parent = HashMap::<Pid, Vec<Pid>>::new();
        for pid in os::all_pids().during("listing processes")? {
            match os::parent_if_running(pid) {
                Some(_) if self.has(pid) => family.push(pid),
                Some(parent) => outsiders_by_parent.entry(parent).or_default().push(pid),
                None => {}
            }
        }
        family.sort_by_key(|pid| (pid != self.0, *pid));
        let mut visited = 0;
        while let Some(parent) = family.get(visited) {
            family.extend(outsiders_by_parent.remove(parent).unwrap_or_default());
            visited += 1;
        }
        Ok(family)
    }

    /// Signals each member once. Returns whether any could be signalled.
    pub fn signal(&self, signal: i32) -> Result<bool> {
        let own_group = *self.0;
        let members = self.members();
        // The leader's group takes one call, which no fork can outrun and which needs no scan.
        // SAFETY: takes no pointer. The id is positive, and reserved by the unreaped leader.
        unsafe { libc::killpg(own_group.as_raw(), signal) };
        let reached = members?.into_iter().filter(|&pid| {
            let is_done = self.has_in_group(pid, own_group);
            os::signal_if(pid, if is_done { 0 } else { signal }, || self.has(pid))
                || os::parent_if_running(pid).is_none()
        });
        Ok(reached.count() > 0)
    }

    /// Nothing reserves the id of a job's group, so its members are signalled one by one.
    pub fn signal_group(&self, group: Pid, signal: i32) -> Result<bool> {
        let mut members = self.members()?;
        members.retain(|&pid| os::signal_if(pid, signal, || self.has_in_group(pid, group)));
        Ok(!members.is_empty())
    }

    /// The group's leader or, once that has ended, as in `cat log | less`, another member.
    pub fn describe_group(&self, group: Pid) -> Option<ProcessInfo> {
        let nearby = (0..NEARBY_PIDS).map(|offset| Pid::from_raw(group.as_raw() + offset));
        let everyone = std::iter::once_with(|| os::all_pids().unwrap_or_default()).flatten();
        nearby.chain(everyone).filter(|&pid| self.has_in_group(pid, group)).find_map(os::describe)
    }
}
