//! Reads from every process on the machine the traces by which a tree knows its members.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::time::Instant;

use nix::errno::Errno;
use nix::unistd::{Pid, getpgid, getsid};

use super::scan::{MAX_LISTINGS, try_every_pid};
use super::{Tree, os};

pub struct Survey {
    pub began: Instant,
    pub processes: BTreeMap<Pid, Sighting>,
    /// Whether a tree with no members in it is empty for good. See `Members::scan`.
    pub is_conclusive: bool,
}

pub struct Sighting {
    pub traces: os::Traces,
    pub session: nix::Result<Pid>,
    pub group: Option<Pid>,
    pub seen_at: Instant,
    /// False only if it had ended before the second listing, which shows any child that it left.
    pub may_be_running: bool,
}

impl Survey {
    pub fn take<'a>(trees: impl Iterator<Item = &'a Tree> + Clone) -> Self {
        let oldest = trees.clone().map(|tree| tree.root).min().flatten();
        let launches = trees.map(|tree| tree.launch).collect();
        let mut survey =
            Self { began: Instant::now(), processes: BTreeMap::new(), is_conclusive: false };
        for listing in 0..MAX_LISTINGS {
            let is_newcomer = listing > 0;
            survey.is_conclusive = is_newcomer;
            let mut visit = |pid| {
                let Entry::Vacant(unseen) = survey.processes.entry(pid) else { return };
                let group = getpgid(Some(pid)).ok();
                let traces = os::Traces::of(pid, oldest);
                let may_be_running = !traces.is_too_old && (is_newcomer || !os::has_ended(pid));
                // Asked last, since it also tells whether the process was there for all the rest.
                let session = getsid(Some(pid));
                survey.is_conclusive &= session != Err(Errno::ESRCH);
                unseen.insert(Sighting {
                    traces,
                    session,
                    group,
                    seen_at: Instant::now(),
                    may_be_running,
                });
            };
            os::for_each_pid(&mut visit).unwrap_or_else(|_| try_every_pid(&launches, &mut visit));
            if survey.is_conclusive {
                break;
            }
        }
        survey
    }
}
