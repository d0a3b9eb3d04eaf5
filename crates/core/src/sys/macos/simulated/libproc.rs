//! libproc and `sysctl`, answered from `/proc`. The structs have only the fields that we read.

use std::ffi::{c_char, c_int, c_uint, c_void};
use std::fs;
use std::os::unix::ffi::OsStringExt;
use std::sync::LazyLock;
use std::time::Duration;

use nix::errno::Errno;
use nix::time::{ClockId, clock_gettime};

use super::{fail, fill, lineage};

pub const CTL_KERN: c_int = 1;
pub const KERN_PROCARGS2: c_int = 49;
pub const PROC_PIDLISTFDS: c_int = 1;
pub const PROC_PIDTBSDINFO: c_int = 3;
pub const PROC_PIDTASKINFO: c_int = 4;
pub const PROC_PIDVNODEPATHINFO: c_int = 9;
pub const PROC_PIDT_SHORTBSDINFO: c_int = 13;
const PROC_PIDUNIQIDENTIFIERINFO: c_int = 17;
pub const SSTOP: u32 = 4;
const SRUN: u32 = 2;
pub const PROX_FDTYPE_SOCKET: c_int = 2;
const PROX_FDTYPE_VNODE: c_int = 1;
/// Apple silicon's: a tick is 125/3 ns.
const TIMEBASE: [u32; 2] = [125, 3];
const TICKS_PER_JIFFY: u64 = 240_000;

static BOOT_TIME: LazyLock<Duration> = LazyLock::new(|| {
    let read = |clock| clock_gettime(clock).map(Duration::from).unwrap_or_default();
    read(ClockId::CLOCK_REALTIME) - read(ClockId::CLOCK_BOOTTIME)
});

pub struct proc_bsdshortinfo {
    pub pbsi_pid: u32,
    pub pbsi_ppid: u32,
    pub pbsi_pgid: u32,
    pub pbsi_status: u32,
    pub pbsi_comm: [c_char; 16],
}

pub struct proc_bsdinfo {
    pub pbi_name: [c_char; 32],
    pub pbi_start_tvsec: u64,
    pub pbi_start_tvusec: u64,
}

#[derive(Clone, Copy)]
pub struct proc_taskinfo {
    pub pti_resident_size: u64,
    pub pti_total_user: u64,
    pub pti_total_system: u64,
    pub pti_numrunning: i32,
}

pub struct proc_vnodepathinfo {
    pub pvi_cdir: vnode_info_path,
}

pub struct vnode_info_path {
    pub vip_path: [[c_char; 32]; 32],
}

#[derive(Clone, Copy)]
pub struct proc_fdinfo {
    pub proc_fd: i32,
    pub proc_fdtype: u32,
}

pub unsafe fn mach_timebase_info(ratio: &mut [u32; 2]) -> c_int {
    *ratio = TIMEBASE;
    0
}

/// The newest first, with zombies and `kernel_task`. Unlike the other calls, it returns a count.
pub unsafe fn proc_listallpids(buffer: *mut c_void, size: c_int) -> c_int {
    let Some(mut pids) = numbers_in("/proc") else { return fail(Errno::ENOMEM, -1) };
    pids.reverse();
    pids.push(0);
    if buffer.is_null() {
        return pids.len() as c_int + 20;
    }
    // SAFETY: the caller's buffer.
    unsafe { fill(buffer, size, &pids) / size_of::<c_int>() as c_int }
}

pub unsafe fn proc_pidinfo(
    pid: c_int,
    flavor: c_int,
    argument: u64,
    buffer: *mut c_void,
    size: c_int,
) -> c_int {
    let finds_zombies = flavor == PROC_PIDUNIQIDENTIFIERINFO && argument != 0;
    let Some((name, fields)) = stat(pid).filter(|_| finds_zombies || !is_zombie(pid)) else {
        return fail(Errno::ESRCH, 0);
    };
    // Numbered as in proc_pid_stat(5).
    let field = |position: usize| fields[position - 3].parse::<u64>().unwrap_or_default();
    match flavor {
        PROC_PIDT_SHORTBSDINFO => {
            let info = proc_bsdshortinfo {
                pbsi_pid: pid as u32,
                pbsi_ppid: lineage::parent_or_launchd(field(4) as c_int) as u32,
                pbsi_pgid: field(5) as u32,
                pbsi_status: if fields[0] == "T" { SSTOP } else { SRUN },
                pbsi_comm: c_text(name.as_bytes()),
            };
            // SAFETY: the caller's buffer.
            unsafe { fill(buffer, size, &[info]) }
        }
        PROC_PIDTBSDINFO => {
            let started_at = *BOOT_TIME + Duration::from_millis(field(22) * 10);
            let info = proc_bsdinfo {
                pbi_name: c_text(name.as_bytes()),
                pbi_start_tvsec: started_at.as_secs(),
                pbi_start_tvusec: started_at.subsec_micros().into(),
            };
            // SAFETY: as above.
            unsafe { fill(buffer, size, &[info]) }
        }
        PROC_PIDUNIQIDENTIFIERINFO => {
            let [own, parent] = lineage::unique_ids(pid, &fields);
            // SAFETY: as above.
            unsafe { fill(buffer, size, &[0, 0, own, parent, 0, 0, 0u64]) }
        }
        PROC_PIDTASKINFO => {
            let info = proc_taskinfo {
                pti_resident_size: field(24) * 4096,
                pti_total_user: field(14) * TICKS_PER_JIFFY,
                pti_total_system: field(15) * TICKS_PER_JIFFY,
                pti_numrunning: (fields[0] == "R").into(),
            };
            // SAFETY: as above.
            unsafe { fill(buffer, size, &[info]) }
        }
        // SAFETY: as above. The struct is its path alone.
        PROC_PIDVNODEPATHINFO => unsafe { fill(buffer, size, &c_text::<1024>(&link(pid, "cwd"))) },
        PROC_PIDLISTFDS if buffer.is_null() => {
            ((descriptors(pid).len() + 20) * size_of::<proc_fdinfo>()) as c_int
        }
        // SAFETY: as above.
        PROC_PIDLISTFDS => unsafe { fill(buffer, size, &descriptors(pid)) },
        _ => fail(Errno::EINVAL, 0),
    }
}

/// `sysctl_procargsx`: the count, the program's path, padding, the arguments and the environment.
pub unsafe fn sysctl(
    name: *mut c_int,
    parts: c_uint,
    buffer: *mut c_void,
    length: &mut usize,
    _new: *mut c_void,
    _new_length: usize,
) -> c_int {
    // SAFETY: the caller passes that many parts.
    let &[CTL_KERN, KERN_PROCARGS2, pid] =
        (unsafe { std::slice::from_raw_parts(name, parts as usize) })
    else {
        return fail(Errno::ENOENT, -1);
    };
    let [argv, env] = ["cmdline", "environ"]
        .map(|file| fs::read(format!("/proc/{pid}/{file}")).unwrap_or_default());
    if argv.is_empty() {
        return fail(Errno::EINVAL, -1);
    }
    let count = argv.iter().filter(|&&byte| byte == 0).count() as c_int;
    let data = [&count.to_ne_bytes()[..], &link(pid, "exe"), &[0; 5], &argv, &env].concat();
    // A buffer that is too short gets the end of the data.
    let end = &data[data.len().saturating_sub(*length)..];
    *length = if buffer.is_null() {
        data.len()
    } else {
        // SAFETY: the caller's buffer.
        unsafe { fill(buffer, *length as c_int, end) as usize }
    };
    0
}

pub(super) fn is_zombie(pid: c_int) -> bool {
    // A zombie has no program. That is quick to ask, and needs no descriptor.
    link(pid, "exe").is_empty()
        && stat(pid).is_none_or(|(_, fields)| ["Z", "X"].contains(&&*fields[0]))
}

/// The name, and the fields after it.
pub(super) fn stat(pid: c_int) -> Option<(String, Vec<String>)> {
    let line = String::from_utf8_lossy(&fs::read(format!("/proc/{pid}/stat")).ok()?).into_owned();
    let (name, fields) = line.split_once('(')?.1.rsplit_once(')')?;
    Some((name.to_owned(), fields.split_ascii_whitespace().map(String::from).collect()))
}

fn descriptors(pid: c_int) -> Vec<proc_fdinfo> {
    let describe = |fd| {
        let is_socket = link(pid, &format!("fd/{fd}")).starts_with(b"socket:");
        let kind = if is_socket { PROX_FDTYPE_SOCKET } else { PROX_FDTYPE_VNODE };
        proc_fdinfo { proc_fd: fd, proc_fdtype: kind as u32 }
    };
    numbers_in(&format!("/proc/{pid}/fd")).into_iter().flatten().map(describe).collect()
}

pub(super) fn numbers_in(folder: &str) -> Option<Vec<c_int>> {
    let names = fs::read_dir(folder).ok()?.map_while(Result::ok).map(|entry| entry.file_name());
    Some(names.filter_map(|name| name.to_str()?.parse().ok()).collect())
}

fn link(pid: c_int, name: &str) -> Vec<u8> {
    fs::read_link(format!("/proc/{pid}/{name}")).unwrap_or_default().into_os_string().into_vec()
}

fn c_text<const SIZE: usize>(text: &[u8]) -> [c_char; SIZE] {
    std::array::from_fn(|at| text.get(at).map_or(0, |&byte| byte as c_char))
}
