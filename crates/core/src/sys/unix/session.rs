//! "Everything on the terminal": the processes that share the child's session id.

use std::collections::BTreeSet;

use nix::errno::Errno;
use nix::sys::signal::{SIGKILL, killpg};
use nix::unistd::{Pid, getpgid, getsid};

use super::scan::{Member, Members};
use super::{Child, os};
use crate::error::Result;
use crate::sys::ProcessInfo;

/// A shell starts a pipeline's members one after another, so their pids follow the group's id.
const NEARBY_PIDS: i32 = 32;

/// It borrows the unreaped leader, so its id cannot have been reused.
pub struct Session<'leader>(&'leader Child);

impl<'leader> Session<'leader> {
    pub fn led_by(leader: &'leader Child) -> Self {
        Self(leader)
    }

    pub fn id(&self) -> Pid {
        self.0.as_leader().0
    }

    fn has(&self, pid: Pid) -> bool {
        getsid(Some(pid)) == Ok(self.id())
    }

    fn has_in_group(&self, pid: Pid, group: Pid) -> bool {
        getpgid(Some(pid)) == Ok(group) && self.has(pid)
    }

    /// Scans for this session alone, and so waits for no other thread.
    pub fn members(&self) -> Result<Vec<Member>> {
        Ok(Members::scan(&[self.0.as_leader()].into())?.of(self.id()).to_vec())
    }

    /// Signals the leader's group and `members`, each process once. Returns false if there are no
    /// members, or none that we may signal.
    pub fn signal(&self, members: &[Member], signal: i32) -> bool {
        self.0.expect_exit();
        let own_group = self.id();
        // The leader's group takes one call, which no fork can outrun and which needs no scan.
        // SAFETY: takes no pointer. The id is positive, and reserved by the unreaped leader.
        unsafe { libc::killpg(own_group.as_raw(), signal) };
        // The newest first: they are the likeliest to be about to fork and exit.
        let refusals = members.iter().rev().filter(|member| {
            let is_done = self.has_in_group(member.pid, own_group);
            let signal = if is_done { 0 } else { signal };
            os::signal_if(member.pid, signal, || self.has(member.pid)) == Err(Errno::EPERM)
        });
        refusals.count() < members.len()
    }

    /// The last resort against jobs that fork faster than their members can be killed one by one.
    ///
    /// Nothing reserves the id of a job's group. But to reuse it, a process outside the session
    /// has to get it as its pid, and that is checked just before the signal.
    pub fn kill_groups_of(&self, members: &[Member]) {
        let groups: BTreeSet<Pid> = members.iter().filter_map(|member| member.group).collect();
        // To `killpg`, 0 is our own group and 1 is every process.
        for group in groups.into_iter().filter(|group| group.as_raw() > 1) {
            if [Ok(self.id()), Err(Errno::ESRCH)].contains(&getsid(Some(group))) {
                let _ = killpg(group, SIGKILL);
            }
        }
    }

    /// Nothing reserves the id of a job's group, so its members are signalled one by one.
    pub fn signal_group(&self, group: Pid, signal: i32) -> Result<bool> {
        self.0.expect_exit();
        let mut members = self.members()?;
        members.retain(|&Member { pid, .. }| {
            os::signal_if(pid, signal, || self.has_in_group(pid, group)).is_ok()
        });
        Ok(!members.is_empty())
    }

    /// The group's leader or, once that has ended, as in `cat log | less`, another member.
    pub fn describe_group(&self, group: Pid) -> Option<ProcessInfo> {
        let nearby = (0..NEARBY_PIDS).map(|offset| Pid::from_raw(group.as_raw() + offset));
        let everyone = std::iter::once_with(|| {
            let mut pids = Vec::new();
            let _ = os::for_each_pid(&mut |pid| pids.push(pid));
            pids
        });
        let mut members =
            nearby.chain(everyone.flatten()).filter(|&pid| self.has_in_group(pid, group));
        members.find_map(|pid| os::describe(pid).ok()?)
    }
}
