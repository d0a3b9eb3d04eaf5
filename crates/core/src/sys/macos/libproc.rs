//! Processes, as libproc shows them. Of another user's, little more than the name can be known.

use std::ffi::{c_char, c_int};
use std::{io, mem, ptr};

use nix::errno::Errno;
use nix::unistd::{Pid, getsid};

use super::darwin;
use crate::sys::{ProcessInfo, ProcessState};

/// Room for processes that start between asking for the count and asking for the list.
const MARGIN: usize = 64;
const PROC_PIDUNIQIDENTIFIERINFO: c_int = 17;
/// As the argument of that flavor.
const ZOMBIES_TOO: u64 = 1;

/// `struct proc_uniqidentifierinfo` of `<sys/proc_info_private.h>`, whose size xnu declares to be API.
#[repr(C)]
struct UniqueIds {
    _program: [u8; 16],
    own: u64,
    parent: u64,
    _rest: [u64; 3],
}

const _: () = assert!(size_of::<UniqueIds>() == 56);

pub fn for_each_pid(visit: &mut impl FnMut(Pid)) -> io::Result<()> {
    // SAFETY: with no buffer, this only counts.
    let count = unsafe { darwin::proc_listallpids(ptr::null_mut(), 0) };
    let mut pids: Vec<c_int> = vec![0; count.max(0) as usize + MARGIN];
    loop {
        let (buffer, size) = (pids.as_mut_ptr().cast(), size_of_val(&*pids) as c_int);
        // SAFETY: the pointer and the size in bytes are those of `pids`.
        match unsafe { darwin::proc_listallpids(buffer, size) } {
            ..=0 => return Err(io::Error::last_os_error()),
            count if (count as usize) < pids.len() => break pids.truncate(count as usize),
            // A list that fills the buffer may have been cut short.
            _ => pids.resize(pids.len() * 2, 0),
        }
    }
    // 0 is `kernel_task` here, and "myself" to the calls that these pids go to.
    pids.into_iter().filter(|&pid| pid > 0).map(Pid::from_raw).for_each(visit);
    Ok(())
}

pub fn parent_if_running(pid: Pid) -> io::Result<Option<Pid>> {
    Ok(short_info(pid).map(|info| Pid::from_raw(info.pbsi_ppid.cast_signed())))
}

/// Whether a process is gone or exiting. Unlike libproc, `getsid` is never refused.
pub fn has_ended(pid: Pid) -> bool {
    getsid(Some(pid)) == Err(Errno::ESRCH)
}

pub fn title(pid: Pid) -> Option<String> {
    short_info(pid).map(|info| text(&info.pbsi_comm))
}

pub fn describe(pid: Pid) -> io::Result<Option<ProcessInfo>> {
    let Some(short) = short_info(pid) else { return Ok(None) };
    // SAFETY: this flavor gives this plain struct.
    let long = unsafe { info::<darwin::proc_bsdinfo>(pid, darwin::PROC_PIDTBSDINFO) };
    // SAFETY: as above.
    let task = unsafe { info::<darwin::proc_taskinfo>(pid, darwin::PROC_PIDTASKINFO) };
    // SAFETY: as above.
    let folders = unsafe { info::<darwin::proc_vnodepathinfo>(pid, darwin::PROC_PIDVNODEPATHINFO) };
    let long_name = long.as_ref().map(|long| text(&long.pbi_name)).filter(|name| !name.is_empty());
    Ok(Some(ProcessInfo {
        pid: short.pbsi_pid,
        ppid: short.pbsi_ppid,
        name: long_name.unwrap_or_else(|| text(&short.pbsi_comm)),
        argv: argv(pid),
        cwd: folders.map(|folders| text(folders.pvi_cdir.vip_path.as_flattened())),
        cpu_ms: task.map(|task| milliseconds(task.pti_total_user + task.pti_total_system)),
        rss_bytes: task.map(|task| task.pti_resident_size),
        // The status of a process is "running" even while all of its threads sleep.
        state: match task {
            _ if short.pbsi_status == darwin::SSTOP => Some(ProcessState::Stopped),
            Some(task) if task.pti_numrunning > 0 => Some(ProcessState::Running),
            Some(_) => Some(ProcessState::Sleeping),
            None => None,
        },
        pgid: Some(short.pbsi_pgid),
        started_at: long.map(|long| long.pbi_start_tvsec * 1000 + long.pbi_start_tvusec / 1000),
    }))
}

/// The process's own and its parent's. No two processes get the same one.
pub fn unique_ids(pid: Pid) -> Option<[u64; 2]> {
    // SAFETY: this flavor gives this plain struct.
    let ids: UniqueIds = unsafe { info_with(pid, PROC_PIDUNIQIDENTIFIERINFO, ZOMBIES_TOO) }?;
    Some([ids.own, ids.parent])
}

/// `None` for zombies too.
fn short_info(pid: Pid) -> Option<darwin::proc_bsdshortinfo> {
    // SAFETY: this flavor gives this plain struct.
    unsafe { info(pid, darwin::PROC_PIDT_SHORTBSDINFO) }
}

/// # Safety
///
/// `T` must be the struct of integers that `flavor` fills in.
unsafe fn info<T>(pid: Pid, flavor: c_int) -> Option<T> {
    // SAFETY: the caller's promise.
    unsafe { info_with(pid, flavor, 0) }
}

/// # Safety
///
/// As for `info`.
unsafe fn info_with<T>(pid: Pid, flavor: c_int, argument: u64) -> Option<T> {
    // SAFETY: the caller promises a struct of integers.
    let mut value: T = unsafe { mem::zeroed() };
    let size = size_of::<T>() as c_int;
    // SAFETY: the pointer and the size are those of `value`.
    let filled = unsafe {
        darwin::proc_pidinfo(pid.as_raw(), flavor, argument, (&raw mut value).cast(), size)
    };
    (filled == size).then_some(value)
}

fn argv(pid: Pid) -> Option<Vec<String>> {
    let (count, mut words) = startup_strings(pid)?;
    words.truncate(count);
    Some(words)
}

/// From the environment that the program started with, unless it has overwritten that.
pub fn variable(pid: Pid, name: &str) -> Option<String> {
    let (count, words) = startup_strings(pid)?;
    let value = |word: &String| Some(word.strip_prefix(name)?.strip_prefix('=')?.to_owned());
    words.iter().skip(count).find_map(value)
}

/// The count of the arguments, and the arguments followed by the environment. After the count, the
/// kernel puts the program's path and NULs as padding, which are skipped.
fn startup_strings(pid: Pid) -> Option<(usize, Vec<String>)> {
    let mut name = [darwin::CTL_KERN, darwin::KERN_PROCARGS2, pid.as_raw()];
    let mut length = 0;
    // SAFETY: the name has three parts. With no buffer, this only gives the length.
    unsafe {
        darwin::sysctl(name.as_mut_ptr(), 3, ptr::null_mut(), &mut length, ptr::null_mut(), 0)
    };
    // A buffer that is too short would be given the end of the data, so leave some slack.
    let mut bytes = vec![0u8; length + MARGIN];
    length = bytes.len();
    // SAFETY: as above, and `length` is that of `bytes`.
    if unsafe {
        darwin::sysctl(
            name.as_mut_ptr(),
            3,
            bytes.as_mut_ptr().cast(),
            &mut length,
            ptr::null_mut(),
            0,
        )
    } != 0
    {
        return None;
    }
    let (count, strings) = bytes.get(..length)?.split_first_chunk()?;
    let words = strings.split(|&byte| byte == 0).skip(1).skip_while(|word| word.is_empty());
    let count = usize::try_from(c_int::from_ne_bytes(*count)).ok()?;
    Some((count, words.map(|word| String::from_utf8_lossy(word).into_owned()).collect()))
}

/// Task times are in Mach ticks, which are nanoseconds only on Intel.
fn milliseconds(ticks: u64) -> f64 {
    let mut ratio = [1, 1];
    // SAFETY: the struct that it fills in is two `u32`s.
    unsafe { darwin::mach_timebase_info(&mut ratio) };
    ticks as f64 * f64::from(ratio[0]) / f64::from(ratio[1]) / 1e6
}

fn text(field: &[c_char]) -> String {
    let bytes: Vec<u8> =
        field.iter().map(|&byte| byte as u8).take_while(|&byte| byte != 0).collect();
    String::from_utf8_lossy(&bytes).into_owned()
}
