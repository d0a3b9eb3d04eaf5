//! Which pids are in use, also for a host that has no descriptor left or no `/proc`.

use std::collections::BTreeMap;
use std::ffi::CStr;
use std::time::{Duration, Instant};
use std::{fs, io, iter, thread};

use nix::dir::Dir;
use nix::errno::Errno;
use nix::fcntl::OFlag;
use nix::sys::stat::Mode;
use nix::unistd::{Pid, gettid};

use super::procfs::check_mount;
use crate::lock::Lock;

/// `kernel.pid_max` cannot be set higher.
const HIGHEST_PID: i32 = 4 * 1024 * 1024;
/// Up to here, trying every pid is quick. It covers the kernel's default `pid_max`.
const LOW_PIDS: i32 = 64 * 1024;
/// With a `pid_max` above `LOW_PIDS`, pids take longer than this to wrap round.
const SHORTEST_LAP: Duration = Duration::from_secs(10);
/// Room for the processes that start while the pids are tried.
const MARGIN: i32 = 1024;

static SPARE_FOLDER: Lock<Option<Dir>> = Lock::new(None);

/// Keeps `/proc` open from now on, so that a host at its descriptor limit can still end its children.
pub fn prepare_to_list_pids() {
    let mut spare = SPARE_FOLDER.lock();
    if spare.is_none() && check_mount().is_ok() {
        *spare = open_folder().ok();
    }
}

pub fn for_each_pid(visit: &mut impl FnMut(Pid)) -> io::Result<()> {
    check_mount()?;
    let listed = match open_folder() {
        Ok(mut folder) => list(&mut folder, visit),
        Err(errno) => list(SPARE_FOLDER.lock().as_mut().ok_or(errno)?, visit),
    };
    Ok(listed?)
}

fn open_folder() -> nix::Result<Dir> {
    Dir::open("/proc", OFlag::O_RDONLY | OFlag::O_DIRECTORY | OFlag::O_CLOEXEC, Mode::empty())
}

fn list(folder: &mut Dir, visit: &mut impl FnMut(Pid)) -> Result<(), Errno> {
    let parse = |name: &CStr| name.to_str().ok()?.parse().ok().map(Pid::from_raw);
    for entry in folder.iter() {
        parse(entry?.file_name()).into_iter().for_each(&mut *visit);
    }
    Ok(())
}

/// Every number that a descendant of these leaders, each with the time of its launch, could have.
pub fn possible_pids(leaders: &BTreeMap<Pid, Instant>) -> impl Iterator<Item = i32> {
    // Worked out after the low pids were tried, so that it covers the processes started meanwhile.
    let high_pids = iter::once_with(move || {
        let [first, last] = given_out_since(leaders).unwrap_or_else(|| [1, pid_max()]);
        first.max(LOW_PIDS + 1)..=last
    });
    (1..=LOW_PIDS).chain(high_pids.flatten())
}

/// `None` if the numbers may have come round in the meantime.
fn given_out_since(leaders: &BTreeMap<Pid, Instant>) -> Option<[i32; 2]> {
    // Threads are numbered along with processes.
    let newest = thread::Builder::new().spawn(gettid).ok()?.join().ok()?;
    let is_recent =
        |(&pid, launch): (&Pid, &Instant)| pid < newest && launch.elapsed() < SHORTEST_LAP;
    let oldest = leaders.keys().min()?;
    leaders.iter().all(is_recent).then(|| [oldest.as_raw(), newest.as_raw() + MARGIN])
}

fn pid_max() -> i32 {
    let setting = fs::read_to_string("/proc/sys/kernel/pid_max").ok();
    setting.and_then(|text| text.trim().parse().ok()).unwrap_or(HIGHEST_PID)
}
