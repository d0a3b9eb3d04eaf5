//! One look at the machine's processes, shared by all who asked before it began.
//!
//! A look costs as much as the machine has processes. Without sharing, asking about every terminal
//! at once would cost the square of their number.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::sync::{Arc, OnceLock, Weak};
use std::time::Instant;

use nix::unistd::Pid;

use super::scan::{Member, Members, Parentage};
use super::session::{Session, kill_groups_of};
use super::survey::Survey;
use super::tree::Found;
use super::{Tree, check_signal, os};
use crate::error::Result;
use crate::lock::Lock;
use crate::sys::{During, Family, Force, Port, ProcessInfo};

/// Asks about one family. The answers are never older than this value, and getting one may block.
pub struct Census {
    family: Family,
    look: Arc<Look>,
}

/// The look that has not begun yet, and so can still be joined.
static NEXT_LOOK: Lock<Weak<Look>> = Lock::new(Weak::new());

#[derive(Default)]
struct Look {
    /// The children asked about, and when each was launched.
    leaders: Lock<BTreeMap<Pid, Instant>>,
    trees: Lock<Vec<Arc<Tree>>>,
    members: OnceLock<Result<Members>>,
    parentage: OnceLock<Result<Parentage>>,
    survey: OnceLock<Survey>,
    listeners: os::Listeners,
}

/// Returns whether anybody got the signal. It shares no look, and so waits for no other thread.
pub fn signal_family(Family { child, tree }: &Family, signal: i32) -> Result<bool> {
    check_signal(signal)?;
    let signal_session = || child.as_ref().map_or(Ok(false), |child| child.signal_all(signal));
    let Some(tree) = tree else { return signal_session() };
    let session = child.as_ref().and_then(|child| child.session());
    // Found first, while those who are known only by their parents still have them.
    let found = tree.find_in(&Survey::take([&**tree].into_iter()), session.as_ref());
    let in_session = signal_session();
    let was_anyone_outside = tree.signal(&found.members, session.as_ref(), signal);
    found.check().and(in_session).map(|was_anyone_inside| was_anyone_inside || was_anyone_outside)
}

impl Census {
    pub fn of(family: Family) -> Self {
        let mut next = NEXT_LOOK.lock();
        let look = next.upgrade().unwrap_or_default();
        *next = Arc::downgrade(&look);
        look.leaders.lock().extend(family.child.as_ref().map(|child| child.as_leader()));
        look.trees.lock().extend(family.tree.clone());
        Self { family, look }
    }

    pub fn is_anyone_left(&self) -> Result<bool> {
        let guard = self.family.child.as_ref().and_then(|child| child.guard());
        let (in_session, in_tree) = (self.in_session()?, self.in_tree());
        in_tree.check()?;
        Ok(in_session.iter().chain(&in_tree.members).any(|member| Some(member.pid) != guard))
    }

    pub fn ask_all_to_end(&self, signal: i32) -> Result<()> {
        check_signal(signal)?;
        // A stopped job acts on the signal only once it runs again.
        self.signal_all(&[signal, libc::SIGCONT], Force::OneByOne).map(drop)
    }

    /// Returns whether anybody whom we may kill can still be there.
    pub fn kill_all(&self, force: Force) -> Result<bool> {
        self.signal_all(&[libc::SIGKILL], force)
    }

    fn signal_all(&self, signals: &[i32], force: Force) -> Result<bool> {
        let (session, tree) = (self.session(), self.family.tree.as_deref());
        let (in_session, in_tree) = (self.in_session(), self.in_tree());
        let members = in_session.as_deref().unwrap_or_default();
        if force == Force::WholeGroups {
            session.iter().for_each(|session| kill_groups_of(members, |pid| session.has(pid)));
            tree.iter().for_each(|tree| kill_groups_of(&in_tree.members, |pid| tree.has(pid)));
        }
        let mut was_anyone_there = false;
        for &signal in signals {
            was_anyone_there |=
                session.as_ref().is_some_and(|session| session.signal(members, signal));
            was_anyone_there |=
                tree.is_some_and(|tree| tree.signal(&in_tree.members, session.as_ref(), signal));
        }
        in_session.and(in_tree.check()).map(|()| was_anyone_there)
    }

    pub fn processes(&self) -> Result<Vec<ProcessInfo>> {
        let described = self.pids()?.into_iter().filter_map(|pid| os::describe(pid).transpose());
        described.collect::<io::Result<_>>().during("listing processes")
    }

    pub fn ports(&self) -> Result<Vec<Port>> {
        let mut ports = self.look.listeners.of(&self.pids()?).during("listing ports")?;
        ports.sort();
        ports.dedup();
        Ok(ports)
    }

    fn session(&self) -> Option<Session<'_>> {
        self.family.child.as_ref()?.session()
    }

    fn in_session(&self) -> Result<&[Member]> {
        let Some(session) = self.session() else { return Ok(&[]) };
        let members = self.look.members.get_or_init(|| {
            self.begin();
            Members::scan(&self.look.leaders.lock())
        });
        members.as_ref().map_err(Clone::clone)?.of(session.id())
    }

    pub(super) fn in_tree(&self) -> Found {
        let Some(tree) = &self.family.tree else { return Found::default() };
        let survey = self.look.survey.get_or_init(|| {
            self.begin();
            Survey::take(self.look.trees.lock().iter().map(Arc::as_ref))
        });
        tree.find_in(survey, self.session().as_ref())
    }

    /// The child first.
    fn pids(&self) -> Result<Vec<Pid>> {
        let mut pids = Vec::new();
        if let Some(session) = self.session() {
            let parentage = self.look.parentage.get_or_init(|| {
                self.begin();
                Parentage::scan()
            });
            pids = parentage.as_ref().map_err(Clone::clone)?.family_of(session.id());
        }
        let listed: BTreeSet<Pid> = pids.iter().copied().collect();
        let in_tree = self.in_tree().members.into_iter().map(|member| member.pid);
        pids.extend(in_tree.filter(|pid| !listed.contains(pid)));
        Ok(pids)
    }

    /// Whoever asks from now on needs a newer look.
    fn begin(&self) {
        let mut next = NEXT_LOOK.lock();
        if next.as_ptr() == Arc::as_ptr(&self.look) {
            *next = Weak::new();
        }
    }
}
