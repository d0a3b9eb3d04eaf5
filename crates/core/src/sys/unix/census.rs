//! One look at the machine's processes, shared by all who asked before it began.
//!
//! A look costs as much as the machine has processes. Without sharing, asking about every terminal
//! at once would cost the square of their number.

use std::collections::BTreeMap;
use std::io;
use std::sync::{Arc, OnceLock, Weak};
use std::time::Instant;

use nix::unistd::Pid;

use super::scan::{Member, Members, Tree};
use super::session::Session;
use super::{Child, check_signal, os};
use crate::error::Result;
use crate::lock::Lock;
use crate::sys::{During, Force, Port, ProcessInfo};

/// Asks about one child. The answers are never older than this value, and getting one may block.
pub struct Census {
    child: Arc<Child>,
    look: Arc<Look>,
}

/// The look that has not begun yet, and so can still be joined.
static NEXT_LOOK: Lock<Weak<Look>> = Lock::new(Weak::new());

#[derive(Default)]
struct Look {
    /// The children asked about, and when each was launched.
    leaders: Lock<BTreeMap<Pid, Instant>>,
    members: OnceLock<Result<Members>>,
    tree: OnceLock<Result<Tree>>,
    listeners: os::Listeners,
}

impl Census {
    pub fn of(child: &Arc<Child>) -> Self {
        let mut next = NEXT_LOOK.lock();
        let look = next.upgrade().unwrap_or_default();
        *next = Arc::downgrade(&look);
        look.leaders.lock().extend([child.as_leader()]);
        Self { child: Arc::clone(child), look }
    }

    pub fn is_anyone_left(&self) -> Result<bool> {
        let Some(session) = self.child.session() else { return Ok(false) };
        Ok(self.members(&session)?.iter().any(|member| Some(member.pid) != self.child.guard()))
    }

    pub fn ask_all_to_end(&self, signal: i32) -> Result<()> {
        check_signal(signal)?;
        let Some(session) = self.child.session() else { return Ok(()) };
        let members = self.members(&session);
        // A stopped job acts on the signal only once it runs again.
        for signal in [signal, libc::SIGCONT] {
            session.signal(members.as_deref().unwrap_or_default(), signal);
        }
        members.map(drop)
    }

    /// Returns whether anybody whom we may kill can still be there.
    pub fn kill_all(&self, force: Force) -> Result<bool> {
        let Some(session) = self.child.session() else { return Ok(false) };
        let members = self.members(&session);
        let found = members.as_deref().unwrap_or_default();
        if force == Force::WholeGroups {
            session.kill_groups_of(found);
        }
        let was_anyone_there = session.signal(found, libc::SIGKILL);
        members.map(|_| was_anyone_there)
    }

    pub fn processes(&self) -> Result<Vec<ProcessInfo>> {
        let described = self.family()?.into_iter().filter_map(|pid| os::describe(pid).transpose());
        described.collect::<io::Result<_>>().during("listing processes")
    }

    pub fn ports(&self) -> Result<Vec<Port>> {
        let mut ports = self.look.listeners.of(&self.family()?).during("listing ports")?;
        ports.sort();
        ports.dedup();
        Ok(ports)
    }

    fn members(&self, session: &Session<'_>) -> Result<&[Member]> {
        let members = self.look.members.get_or_init(|| {
            self.begin();
            Members::scan(&self.look.leaders.lock())
        });
        members.as_ref().map_err(Clone::clone)?.of(session.id())
    }

    fn family(&self) -> Result<Vec<Pid>> {
        let Some(session) = self.child.session() else { return Ok(Vec::new()) };
        let tree = self.look.tree.get_or_init(|| {
            self.begin();
            Tree::scan()
        });
        Ok(tree.as_ref().map_err(Clone::clone)?.family_of(session.id()))
    }

    /// Whoever asks from now on needs a newer look.
    fn begin(&self) {
        let mut next = NEXT_LOOK.lock();
        if next.as_ptr() == Arc::as_ptr(&self.look) {
            *next = Weak::new();
        }
    }
}
