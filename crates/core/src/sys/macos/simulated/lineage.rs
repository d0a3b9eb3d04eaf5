//! Who started whom. Linux forgets an orphan's first parent, so this knows it only if it has looked
//! in time. xnu always does, until the orphan's next `exec`.

use std::collections::BTreeMap;
use std::ffi::c_int;
use std::sync::LazyLock;
use std::{iter, process};

use super::libproc::{numbers_in, stat};
use crate::lock::Lock;

const LAUNCHD: c_int = 1;
const PID_BITS: u32 = 22;

/// By unique id.
static FIRST_PARENTS: Lock<BTreeMap<u64, u64>> = Lock::new(BTreeMap::new());

/// `fields` are those of `stat`.
pub fn unique_ids(pid: c_int, fields: &[String]) -> [u64; 2] {
    let own = unique_id(pid, fields);
    let current_parent = || {
        let parent = parent_in(fields);
        stat(parent).map_or(0, |(_, fields)| unique_id(parent, &fields))
    };
    [own, *FIRST_PARENTS.lock().entry(own).or_insert_with(current_parent)]
}

/// On Linux an orphan goes to whichever ancestor of the host's has asked for it.
pub fn parent_or_launchd(parent: c_int) -> c_int {
    static ANCESTORS: LazyLock<Vec<c_int>> = LazyLock::new(|| {
        let parent_of = |&pid: &c_int| Some(parent_in(&stat(pid)?.1));
        iter::successors(Some(process::id() as c_int), parent_of).skip(1).collect()
    });
    if ANCESTORS.contains(&parent) { LAUNCHD } else { parent }
}

/// The running and unreaped children of every process.
pub fn children() -> BTreeMap<c_int, Vec<u64>> {
    let mut children = BTreeMap::<_, Vec<_>>::new();
    for pid in numbers_in("/proc").into_iter().flatten() {
        if let Some((_, fields)) = stat(pid) {
            children.entry(parent_in(&fields)).or_default().push(unique_ids(pid, &fields)[0]);
        }
    }
    children
}

fn unique_id(pid: c_int, fields: &[String]) -> u64 {
    fields[19].parse::<u64>().unwrap_or_default() << PID_BITS | pid as u64
}

fn parent_in(fields: &[String]) -> c_int {
    fields[1].parse().unwrap_or_default()
}
