//! Listening TCP sockets, from each process's list of descriptors.

use std::ffi::c_int;
use std::mem::{self, offset_of};
use std::net::{IpAddr, SocketAddr};
use std::{io, ptr};

use nix::unistd::Pid;

use super::darwin;
use crate::sys::Port;

const PROC_PIDFDSOCKETINFO: c_int = 3;
const SOCKINFO_TCP: c_int = 2;
const TSI_S_LISTEN: c_int = 1;
const INI_IPV6: u8 = 2;

/// The parts that we read of `struct socket_fdinfo` in `<sys/proc_info.h>`, which `libc` lacks.
#[repr(C, align(8))]
struct SocketInfo {
    _head: [u8; 256],
    kind: c_int,
    _to_port: [u8; 8],
    /// In network byte order, in the low half.
    local_port: c_int,
    _to_flags: [u8; 16],
    version_flags: u8,
    _to_address: [u8; 23],
    /// An IPv4 address is in the last four bytes.
    local_address: [u8; 16],
    _to_state: [u8; 16],
    tcp_state: c_int,
    _tail: [u8; 444],
}

const _: () = {
    assert!(size_of::<SocketInfo>() == 792);
    assert!(
        offset_of!(SocketInfo, local_port) == 268 && offset_of!(SocketInfo, version_flags) == 288
    );
    assert!(
        offset_of!(SocketInfo, local_address) == 312 && offset_of!(SocketInfo, tcp_state) == 344
    );
};

/// Each process is asked for its own, so there is no table to share.
#[derive(Default)]
pub struct Listeners {}

impl Listeners {
    pub fn of(&self, pids: &[Pid]) -> io::Result<Vec<Port>> {
        let of_process = |&pid: &Pid| {
            let addresses = sockets(pid).filter_map(move |fd| listening_address(pid, fd));
            addresses.map(move |address| Port { pid: pid.as_raw().unsigned_abs(), address })
        };
        Ok(pids.iter().flat_map(of_process).collect())
    }
}

fn sockets(pid: Pid) -> impl Iterator<Item = c_int> {
    let count = |bytes: c_int| bytes.max(0) as usize / size_of::<darwin::proc_fdinfo>();
    // SAFETY: with no buffer, this only gives a generous size.
    let size = unsafe {
        darwin::proc_pidinfo(pid.as_raw(), darwin::PROC_PIDLISTFDS, 0, ptr::null_mut(), 0)
    };
    let mut entries = vec![darwin::proc_fdinfo { proc_fd: 0, proc_fdtype: 0 }; count(size)];
    let (buffer, size) = (entries.as_mut_ptr().cast(), size_of_val(&*entries) as c_int);
    // SAFETY: the pointer and the size are those of `entries`.
    entries.truncate(count(unsafe {
        darwin::proc_pidinfo(pid.as_raw(), darwin::PROC_PIDLISTFDS, 0, buffer, size)
    }));
    entries
        .into_iter()
        .filter(|entry| entry.proc_fdtype == darwin::PROX_FDTYPE_SOCKET as u32)
        .map(|entry| entry.proc_fd)
}

fn listening_address(pid: Pid, fd: c_int) -> Option<SocketAddr> {
    // SAFETY: it is a struct of integers.
    let mut info: SocketInfo = unsafe { mem::zeroed() };
    let size = size_of::<SocketInfo>() as c_int;
    // SAFETY: the pointer and the size are those of `info`.
    let filled = unsafe {
        darwin::proc_pidfdinfo(pid.as_raw(), fd, PROC_PIDFDSOCKETINFO, (&raw mut info).cast(), size)
    };
    if filled != size || info.kind != SOCKINFO_TCP || info.tcp_state != TSI_S_LISTEN {
        return None;
    }
    let ip = match info.version_flags & INI_IPV6 {
        0 => IpAddr::from(*info.local_address.last_chunk::<4>()?),
        _ => IpAddr::from(info.local_address),
    };
    Some(SocketAddr::new(ip, u16::from_be(info.local_port as u16)))
}
