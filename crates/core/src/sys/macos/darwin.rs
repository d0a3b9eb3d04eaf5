//! Every name that this folder takes from the system, so that `simulated` can stand in for them.

use std::ffi::c_int;

pub use libc::{
    CTL_KERN, F_SETNOSIGPIPE, KERN_PROCARGS2, POSIX_SPAWN_CLOEXEC_DEFAULT, PROC_PIDLISTFDS,
    PROC_PIDT_SHORTBSDINFO, PROC_PIDTASKINFO, PROC_PIDTBSDINFO, PROC_PIDVNODEPATHINFO,
    PROX_FDTYPE_SOCKET, SSTOP, TIOCPTYGNAME, TIOCSTART, fcntl, ioctl, proc_bsdinfo,
    proc_bsdshortinfo, proc_fdinfo, proc_listallpids, proc_pidfdinfo, proc_pidinfo, proc_taskinfo,
    proc_vnodepathinfo, sysctl,
};
pub use nix::sys::event::{EvFlags, EventFilter, FilterFlag, KEvent, Kqueue};
use nix::sys::termios::SpecialCharacterIndices as Key;

pub const EXTRA_CONTROL_CHARACTERS: &[(Key, u8)] = &[(Key::VDSUSP, 25), (Key::VSTATUS, 20)];

// `libc` lacks these, or has deprecated them.
unsafe extern "C" {
    pub fn mach_timebase_info(numerator_and_denominator: *mut [u32; 2]) -> c_int;
    pub fn posix_spawn_file_actions_addinherit_np(
        actions: *mut libc::posix_spawn_file_actions_t,
        fd: c_int,
    ) -> c_int;
}
