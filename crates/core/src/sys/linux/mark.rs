//! Marks a tree with a random value in a resource limit that Linux no longer enforces.
//!
//! A limit is inherited across `fork`, `exec`, `setsid` and a change of user, whatever a program does
//! to its environment and descriptors, and anybody can read it. Only root can raise a hard limit.
//!
//! A host may itself run in a tree, whose mark its children must keep. So there are four places for
//! a mark, the hard and the soft value of two limits, and a new mark takes the first that is free.

use std::sync::Weak;
use std::{fs, ptr};

use ferropty_spawn_helper::in_child::Limit;
use nix::errno::Errno;
use nix::sys::resource::{RLIM_INFINITY, Resource, getrlimit, setrlimit};
use nix::unistd::Pid;

use super::procfs::{self, Birth};
use crate::error::{Error, Result};
use crate::sys::unix::{Tree, random_number};

/// Each with the start of its row in `/proc/PID/limits`.
const RESOURCES: [(Resource, &str); 2] =
    [(Resource::RLIMIT_LOCKS, "Max file locks"), (Resource::RLIMIT_RSS, "Max resident set")];
/// A mark is from this to twice this, so every soft mark fits under every hard one.
const LOWEST_SOFT_MARK: u64 = 1 << 61;
const LOWEST_HARD_MARK: u64 = 1 << 62;
/// No pid has more.
const PID_BITS: u32 = 22;

/// A soft and a hard value.
type Values = [u64; 2];
const SOFT: usize = 0;
const HARD: usize = 1;

#[derive(Clone, Copy)]
pub struct Mark {
    /// In `RESOURCES`.
    index: usize,
    values: Values,
    /// Which of `values` is the mark.
    side: usize,
}

impl Mark {
    pub fn new() -> Result<Self> {
        Self::beside(RESOURCES.map(|(resource, _)| own_if_settable(resource))).ok_or_else(|| {
            let message = "scope: 'tree' needs a host whose limit on file locks (ulimit -x) or on \
                           resident memory (ulimit -m) is unlimited, and may be changed";
            Error::new("ERR_PTY_UNSUPPORTED", message)
        })
    }

    fn beside(inherited: [Option<Values>; 2]) -> Option<Self> {
        let from = |lowest: u64| lowest + random_number() % lowest;
        let mut last_resort = None;
        for (index, values) in inherited.into_iter().enumerate() {
            let Some([soft, hard]) = values else { continue };
            let as_soft = Self { index, values: [from(LOWEST_SOFT_MARK), hard], side: SOFT };
            if hard == RLIM_INFINITY {
                let mark = from(LOWEST_HARD_MARK);
                return Some(Self { index, values: [soft.min(mark), mark], side: HARD });
            } else if soft >= LOWEST_HARD_MARK {
                return Some(as_soft);
            } else if soft >= LOWEST_SOFT_MARK && hard >= LOWEST_HARD_MARK {
                // With every place taken, the innermost mark gives way.
                last_resort = Some(as_soft);
            }
        }
        last_resort
    }

    pub fn limit(self) -> Option<Limit> {
        let [soft, hard] = self.values;
        Some(Limit { resource: RESOURCES[self.index].0 as _, soft, hard })
    }

    pub fn is_on(self, traces: &Traces) -> bool {
        traces.limits[self.index].is_some_and(|values| values[self.side] == self.values[self.side])
    }
}

/// The mark is not in the environment here.
pub fn marked_env(
    env: &[(String, String)],
    _mark: Option<Mark>,
) -> impl Iterator<Item = &(String, String)> {
    env.iter()
}

/// gVisor lets only some limits be set. Setting one to what it is changes nothing.
fn own_if_settable(resource: Resource) -> Option<Values> {
    let (soft, hard) = getrlimit(resource).ok()?;
    setrlimit(resource, soft, hard).ok().map(|()| [soft, hard])
}

/// What tells which tree a process is in. Whatever cannot be read is `None`.
#[derive(Default)]
pub struct Traces {
    /// Its start time and its pid.
    pub identity: Option<u64>,
    /// The identity of its parent.
    pub parent: Option<u64>,
    pub is_too_old: bool,
    limits: [Option<Values>; 2],
}

impl Traces {
    /// Of a process that is older than the one with the identity `oldest`, nothing more is read.
    pub fn of(pid: Pid, oldest: Option<u64>) -> Self {
        let identify = |pid: Pid, birth: Birth| birth.ticks << PID_BITS | pid.as_raw() as u64;
        let birth = procfs::birth(pid);
        let identity = birth.map(|birth| identify(pid, birth));
        if birth.zip(oldest).is_some_and(|(birth, oldest)| birth.ticks < oldest >> PID_BITS) {
            return Self { identity, is_too_old: true, ..Self::default() };
        }
        let parent = birth.and_then(|Birth { parent, ticks }| {
            // One that is younger has only inherited the parent's pid.
            Some(identify(parent, procfs::birth(parent).filter(|its| its.ticks <= ticks)?))
        });
        Self {
            identity,
            parent,
            is_too_old: false,
            limits: RESOURCES.map(|(resource, row)| limit_of(pid, resource, row)),
        }
    }
}

/// The system call needs no descriptor, but is refused for another user's process.
fn limit_of(pid: Pid, resource: Resource, row: &str) -> Option<Values> {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: with no new limit, this only writes to `limit`.
    match Errno::result(unsafe {
        libc::prlimit(pid.as_raw(), resource as _, ptr::null(), &mut limit)
    }) {
        Ok(_) => return Some([limit.rlim_cur, limit.rlim_max]),
        Err(Errno::ESRCH) => return None,
        Err(_) => procfs::check_mount().ok()?,
    }
    let table = fs::read_to_string(format!("/proc/{pid}/limits")).ok()?;
    let words = table.lines().find_map(|line| line.strip_prefix(row))?.split_ascii_whitespace();
    let mut values = words.map(|word| word.parse().unwrap_or(RLIM_INFINITY));
    Some([values.next()?, values.next()?])
}

/// The mark needs no help: nothing runs between one look and the next.
pub struct ForkWatch;

impl ForkWatch {
    pub fn start(_tree: Weak<Tree>) -> Self {
        Self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// For each of some trees, each inside the one before, whether it knows the innermost's child.
    fn nest(mut limits: [Option<Values>; 2], depth: usize) -> Option<Vec<bool>> {
        let mut marks = Vec::new();
        for _ in 0..depth {
            let mark = Mark::beside(limits)?;
            let ([soft, hard], [_, inherited_hard]) = (mark.values, limits[mark.index]?);
            assert!(soft <= hard && hard <= inherited_hard);
            limits[mark.index] = Some(mark.values);
            marks.push(mark);
        }
        Some(marks.iter().map(|mark| mark.is_on(&Traces { limits, ..Traces::default() })).collect())
    }

    #[test]
    fn four_trees_nest_and_a_fifth_displaces_the_fourth() {
        let unlimited = [Some([RLIM_INFINITY; 2]); 2];
        assert_eq!(nest(unlimited, 4).unwrap(), [true; 4]);
        assert_eq!(nest(unlimited, 5).unwrap(), [true, true, true, false, true]);
    }

    #[test]
    fn a_limit_that_somebody_has_set_is_left_alone() {
        assert_eq!(Mark::beside([Some([9, 9]), Some([7, RLIM_INFINITY])]).unwrap().values[SOFT], 7);
        assert!(nest([Some([9, 9]), None], 1).is_none());
    }
}
