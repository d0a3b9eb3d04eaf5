//! All that descends from a child, wherever it has gone and after the child has been reaped.
//!
//! The kernel keeps no such list for an ordinary user. So the child gets a mark that its descendants
//! inherit. A process without the mark is still a member if it is seen in the child's session or as
//! a member's child, and from then on it is known by an identity that, unlike a pid, is never reused.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use nix::errno::Errno;
use nix::unistd::Pid;
use tokio::time::timeout;

use super::scan::Member;
use super::session::Session;
use super::survey::{Sighting, Survey};
use super::{Census, Child, os};
use crate::error::Result;
use crate::lock::Lock;
use crate::reactor::blocking;
use crate::sys::{During, Family};

/// The exit waits for that look, and other work may have all the threads.
const LONGEST_LAST_LOOK: Duration = Duration::from_secs(1);

pub struct Tree {
    mark: os::Mark,
    /// The child's identity. Nothing older can be a member.
    pub(super) root: Option<u64>,
    /// The pid that the child got, and when.
    pub(super) launch: (Pid, Instant),
    known: Lock<BTreeMap<u64, Known>>,
    fork_watch: OnceLock<os::ForkWatch>,
}

struct Known {
    pid: Pid,
    has_ended: bool,
    /// A survey that began before this is too old to say more about it.
    noted_at: Instant,
}

impl Known {
    fn running(pid: Pid) -> Self {
        Self { pid, has_ended: false, noted_at: Instant::now() }
    }
}

/// What a survey has shown of a tree.
#[derive(Default)]
pub struct Found {
    pub members: Vec<Member>,
    is_inconclusive: bool,
}

impl Found {
    /// Fails where finding nobody to signal has proved nothing.
    pub fn check(&self) -> Result<()> {
        let is_known = !self.is_inconclusive || self.members.iter().any(|member| member.may_signal);
        is_known.then_some(()).ok_or(Errno::EAGAIN).during("listing processes")
    }
}

impl Tree {
    /// `child` must be unreaped. Needs the reactor's context.
    pub(super) fn new(child: Pid, mark: os::Mark) -> Arc<Self> {
        let root = os::Traces::of(child, None).identity;
        let tree = Arc::new(Self {
            mark,
            root,
            launch: (child, Instant::now()),
            known: Lock::new(root.map(|root| (root, Known::running(child))).into_iter().collect()),
            fork_watch: OnceLock::new(),
        });
        let _ = tree.fork_watch.set(os::ForkWatch::start(Arc::downgrade(&tree)));
        tree
    }

    /// Takes note of who is in the child's session, whose id means nothing once the child is reaped.
    pub async fn outlive(self: Arc<Self>, child: &Arc<Child>) {
        let _ = timeout(LONGEST_LAST_LOOK, self.look(Some(Arc::clone(child)))).await;
    }

    pub(in crate::sys) async fn look(self: Arc<Self>, child: Option<Arc<Child>>) -> Result<Found> {
        let census = Census::of(Family { child, tree: Some(self) });
        blocking(move || Ok(census.in_tree())).await
    }

    pub(super) fn find_in(&self, survey: &Survey, session: Option<&Session<'_>>) -> Found {
        let mut known = self.known.lock();
        let mut sightings = BTreeMap::new();
        // A parent may be listed after its child.
        let mut has_grown = true;
        while has_grown {
            has_grown = false;
            for (&pid, sighting) in &survey.processes {
                let Sighting { traces, .. } = sighting;
                let is_member = self.mark.is_on(traces)
                    || session.is_some_and(|session| sighting.session == Ok(session.id()))
                    || [traces.identity, traces.parent]
                        .iter()
                        .flatten()
                        .any(|id| known.contains_key(id));
                if is_member && sightings.insert(pid, sighting).is_none() {
                    known.extend(traces.identity.map(|identity| (identity, Known::running(pid))));
                    has_grown = true;
                }
            }
        }
        forget_the_ended(&mut known, survey);
        drop(known);
        let members = sightings
            .into_iter()
            .filter(|(_, sighting)| sighting.may_be_running)
            .map(|(pid, sighting)| Member::new(pid, sighting.group, sighting.seen_at));
        Found { members: members.collect(), is_inconclusive: !survey.is_conclusive }
    }

    /// Whether the process that has this pid now is a member.
    pub(super) fn has(&self, pid: Pid) -> bool {
        let traces = os::Traces::of(pid, self.root);
        self.mark.is_on(&traces)
            || traces.identity.is_some_and(|identity| self.known.lock().contains_key(&identity))
    }

    /// Signals those of `members` that are outside the session, which signals its own. Returns false
    /// if there are none, or none that we may signal.
    pub(super) fn signal(
        &self,
        members: &[Member],
        session: Option<&Session<'_>>,
        signal: i32,
    ) -> bool {
        let mut is_anyone_there = false;
        for &Member { pid, .. } in members {
            if !session.is_some_and(|session| session.has(pid)) {
                is_anyone_there |=
                    os::signal_if(pid, signal, || self.has(pid)) != Err(Errno::EPERM);
            }
        }
        is_anyone_there
    }
}

/// One that has ended is kept for one more survey, which will show any last child of its.
fn forget_the_ended(known: &mut BTreeMap<u64, Known>, survey: &Survey) {
    known.retain(|&identity, process| {
        let may_be_it = |seen: &Sighting| seen.traces.identity.is_none_or(|its| its == identity);
        if process.noted_at > survey.began
            || survey.processes.get(&process.pid).is_some_and(may_be_it)
        {
            return true;
        }
        process.noted_at = Instant::now();
        !std::mem::replace(&mut process.has_ended, true)
    });
}
