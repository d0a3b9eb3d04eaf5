//! Stands in for `darwin.rs` on Linux, so that the macOS back end can run the test suite there.
//!
//! Only `npm run test:matrix -- xnu` builds it. It follows the source of xnu 11417, and shows that
//! our code keeps those rules. It cannot show that macOS has no others.
//!
//! Each function takes what the system's function of that name takes, under the same promises.

#![allow(non_camel_case_types, clippy::missing_safety_doc)]

mod calls;
mod kqueue;
mod libproc;
mod lineage;
mod sockets;
mod tty;

use std::ffi::{c_int, c_uint, c_ulong};
use std::ptr;

use nix::errno::Errno;
use nix::sys::termios::SpecialCharacterIndices as Key;

pub use self::kqueue::*;
pub use self::libproc::*;
pub use self::sockets::proc_pidfdinfo;

/// Linux has no such keys, and no such flag: there the helper closes the descriptors.
pub const EXTRA_CONTROL_CHARACTERS: &[(Key, u8)] = &[];
pub const POSIX_SPAWN_CLOEXEC_DEFAULT: c_int = 0;
pub const F_SETNOSIGPIPE: c_int = 73;
pub const TIOCPTYGNAME: c_uint = 0x4080_7453;
pub const TIOCSTART: c_uint = 0x2000_746E;

pub unsafe fn ioctl(master: c_int, request: c_ulong, argument: *mut u8) -> c_int {
    if request == TIOCSTART.into() {
        tty::with_master(master, tty::Tty::start_output);
        return 0;
    }
    assert_eq!(request, TIOCPTYGNAME.into());
    let mut number: c_uint = 0;
    // SAFETY: TIOCGPTN writes one `c_uint`.
    let result = unsafe { libc::ioctl(master, libc::TIOCGPTN, &mut number) };
    // SAFETY: the caller has room for 128 bytes.
    unsafe { fill(argument.cast(), 128, format!("/dev/pts/{number}\0").as_bytes()) };
    result
}

pub unsafe fn fcntl(fd: c_int, command: c_int, value: c_int) -> c_int {
    assert_eq!((command, value), (F_SETNOSIGPIPE, 1));
    calls::spare_from_sigpipe(fd);
    0
}

pub unsafe fn posix_spawn_file_actions_addinherit_np(
    actions: *mut libc::posix_spawn_file_actions_t,
    fd: c_int,
) -> c_int {
    // SAFETY: the caller has initialized `actions`.
    unsafe { libc::posix_spawn_file_actions_adddup2(actions, fd, fd) }
}

/// Copies as many whole items as fit in `size` bytes, and returns their size.
unsafe fn fill<T>(buffer: *mut libc::c_void, size: c_int, items: &[T]) -> c_int {
    let count = items.len().min(size as usize / size_of::<T>());
    // SAFETY: the caller's buffer holds `size` bytes.
    unsafe {
        ptr::copy_nonoverlapping(items.as_ptr().cast::<u8>(), buffer.cast(), count * size_of::<T>())
    };
    (count * size_of::<T>()) as c_int
}

fn fail<T>(errno: Errno, result: T) -> T {
    errno.set();
    result
}
