//! Marks a tree with a random word in an environment variable.
//!
//! It is the one inherited thing that another process can read here. A program can drop it, and the
//! kernel hides the environment of the system's own programs, so `ForkWatch` follows the tree as well.

use std::borrow::Cow;
use std::env;

use ferropty_spawn_helper::in_child::Limit;
use nix::unistd::Pid;

use super::libproc;
use crate::error::Result;
use crate::sys::unix::random_number;

/// It lists the trees that a process is in, the outermost first.
const VARIABLE: &str = "FERROPTY_TREE";
const LAUNCHD: Pid = Pid::from_raw(1);

#[derive(Clone, Copy)]
pub struct Mark(u64);

impl Mark {
    pub fn new() -> Result<Self> {
        Ok(Self(random_number()))
    }

    pub fn limit(self) -> Option<Limit> {
        None
    }

    pub fn is_on(self, traces: &Traces) -> bool {
        traces.marks.contains(&self.0)
    }
}

/// `env` may have been copied from another terminal, whose tree the child must not join. So the
/// variable lists only the host's own trees, and the new one.
pub fn marked_env(
    env: &[(String, String)],
    mark: Option<Mark>,
) -> impl Iterator<Item = Cow<'_, (String, String)>> {
    let is_wanted = mark.is_some() || env.iter().any(|(name, _)| name == VARIABLE);
    let hosts = is_wanted.then(|| env::var(VARIABLE).ok()).flatten();
    let marks: Vec<String> = hosts.into_iter().chain(mark.map(|mark| mark.0.to_string())).collect();
    let entry = (!marks.is_empty()).then(|| Cow::Owned((VARIABLE.to_owned(), marks.join(":"))));
    env.iter().filter(|(name, _)| name != VARIABLE).map(Cow::Borrowed).chain(entry)
}

/// What tells which tree a process is in. Whatever cannot be read is `None`.
#[derive(Default)]
pub struct Traces {
    /// The kernel's count of the processes before it.
    pub identity: Option<u64>,
    /// The identity of its parent, which stays after that parent's exit until the next `exec`.
    pub parent: Option<u64>,
    pub is_too_old: bool,
    marks: Vec<u64>,
}

impl Traces {
    /// Of a process that is older than the one with the identity `oldest`, nothing more is read.
    pub fn of(pid: Pid, oldest: Option<u64>) -> Self {
        let Some([identity, parent]) = libproc::unique_ids(pid) else { return Self::default() };
        if Some(identity) < oldest {
            return Self { identity: Some(identity), is_too_old: true, ..Self::default() };
        }
        // Only orphans: an editor that is handed a terminal's environment passes it to its own children.
        let is_orphan = libproc::parent_if_running(pid).ok() == Some(Some(LAUNCHD));
        let list = is_orphan.then(|| libproc::variable(pid, VARIABLE)).flatten();
        let marks =
            list.iter().flat_map(|list| list.split(':')).filter_map(|mark| mark.parse().ok());
        // A debugger stands in for the parent of whatever it attaches to.
        let parent = (parent < identity).then_some(parent);
        Self { identity: Some(identity), parent, is_too_old: false, marks: marks.collect() }
    }
}
