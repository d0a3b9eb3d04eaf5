//! Reads the machine's list of processes, which changes while it is read.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use nix::errno::Errno;
use nix::sys::signal::kill;
use nix::unistd::{Pid, getpgid, getsid};

use super::{os, peek_exit};
use crate::error::Result;
use crate::sys::During;

/// On a very busy machine some stranger vanishes from every listing, so a scan has to give up.
pub const MAX_LISTINGS: usize = 12;

#[derive(Debug, Clone, Copy)]
pub struct Member {
    pub pid: Pid,
    pub group: Option<Pid>,
    pub seen_at: Instant,
    pub may_signal: bool,
}

impl Member {
    pub fn new(pid: Pid, group: Option<Pid>, seen_at: Instant) -> Self {
        Self { pid, group, seen_at, may_signal: kill(pid, None) != Err(Errno::EPERM) }
    }
}

/// Who ran in each of some sessions during a scan. A session with no members is empty for good.
pub struct Members {
    by_session: BTreeMap<Pid, Vec<Member>>,
    is_conclusive: bool,
}

impl Members {
    /// Takes the sessions' leaders, which are unreaped children of ours, and their launch times.
    ///
    /// One listing cannot show that a session is empty: a member may fork and exit while it is
    /// read. So the processes are listed again, until no newcomer vanished before we saw its session.
    pub fn scan(leaders: &BTreeMap<Pid, Instant>) -> Result<Self> {
        // A sandbox that refuses this call would make every session look empty.
        getsid(Some(Pid::this())).during("getsid")?;
        let by_session = leaders.keys().map(|&id| (id, Vec::new())).collect();
        let mut members = Self { by_session, is_conclusive: false };
        // The leaders come first, because a listing may hide one that has changed its user.
        for &leader in leaders.keys() {
            members.note(leader, true);
        }
        let mut seen: BTreeSet<Pid> = leaders.keys().copied().collect();
        for listing in 0..MAX_LISTINGS {
            let mut is_conclusive = listing > 0;
            let mut visit = |pid| {
                if seen.insert(pid) {
                    is_conclusive &= members.note(pid, listing == 0);
                }
            };
            os::for_each_pid(&mut visit).unwrap_or_else(|_| try_every_pid(leaders, &mut visit));
            members.is_conclusive = is_conclusive;
            if is_conclusive
                || members
                    .by_session
                    .values()
                    .all(|found| found.iter().any(|member| member.may_signal))
            {
                break;
            }
        }
        // Parents before their children, or a script would go on to its next command.
        members.by_session.values_mut().for_each(|found| found.sort_by_key(|member| member.pid));
        Ok(members)
    }

    /// Fails where finding nobody to signal has proved nothing.
    pub fn of(&self, session: Pid) -> Result<&[Member]> {
        let found = self.by_session.get(&session).map_or(&[][..], Vec::as_slice);
        let is_known = self.is_conclusive || found.iter().any(|member| member.may_signal);
        is_known.then_some(found).ok_or(Errno::EAGAIN).during("listing processes")
    }

    /// Returns false if the process has vanished.
    fn note(&mut self, pid: Pid, is_first_listing: bool) -> bool {
        let session = match getsid(Some(pid)) {
            Ok(session) => session,
            Err(errno) => return errno != Errno::ESRCH,
        };
        if let Some(found) = self.by_session.get_mut(&session) {
            let group = getpgid(Some(pid)).ok();
            // A newcomer counts even if it has ended, since it may have forked first.
            if !is_first_listing || !has_ended(pid, session) {
                found.push(Member::new(pid, group, Instant::now()));
            }
        }
        true
    }
}

fn has_ended(pid: Pid, session: Pid) -> bool {
    // The leader is our child, which we can ask about with no descriptor and no `/proc`.
    let exit = (pid == session).then(|| peek_exit(libc::P_PID, pid.as_raw().unsigned_abs(), false));
    match exit {
        Some(Ok(exit)) => exit.is_some(),
        _ => os::has_ended(pid),
    }
}

/// The slow way, for a system that will not list its processes.
pub fn try_every_pid(leaders: &BTreeMap<Pid, Instant>, visit: &mut impl FnMut(Pid)) {
    os::possible_pids(leaders)
        .map(Pid::from_raw)
        .filter(|&pid| getsid(Some(pid)).is_ok())
        .for_each(visit);
}

/// Every running process, by its session and by its parent.
#[derive(Default)]
pub struct Parentage {
    by_session: BTreeMap<Pid, Vec<Pid>>,
    by_parent: BTreeMap<Pid, Vec<Pid>>,
}

impl Parentage {
    pub fn scan() -> Result<Self> {
        let mut pids = Vec::new();
        os::for_each_pid(&mut |pid| pids.push(pid)).during("listing processes")?;
        pids.sort();
        let mut all = Self::default();
        for pid in pids {
            let parent = os::parent_if_running(pid).during("listing processes")?;
            if let (Some(parent), Ok(session)) = (parent, getsid(Some(pid))) {
                all.by_session.entry(session).or_default().push(pid);
                all.by_parent.entry(parent).or_default().push(pid);
            }
        }
        Ok(all)
    }

    /// The leader first. Descendants that have started sessions of their own are included.
    pub fn family_of(&self, session: Pid) -> Vec<Pid> {
        let mut family = self.by_session.get(&session).cloned().unwrap_or_default();
        family.sort_by_key(|&pid| pid != session);
        let mut included: BTreeSet<Pid> = family.iter().copied().collect();
        let mut visited = 0;
        while let Some(parent) = family.get(visited) {
            let children = self.by_parent.get(parent).into_iter().flatten();
            family.extend(children.filter(|&&child| included.insert(child)));
            visited += 1;
        }
        family
    }
}
