//! `proc_pidfdinfo`, answered from a copy of the process's socket.
//!
//! The structs follow `<sys/proc_info.h>` field by field, so they check the offsets in `ports.rs`.

use std::ffi::{c_int, c_long, c_void};
use std::mem;
use std::net::{IpAddr, TcpStream};
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};

use nix::errno::Errno;

use super::{fail, fill};

const PROC_PIDFDSOCKETINFO: c_int = 3;
const SOCKINFO_TCP: c_int = 2;
const TSI_S_LISTEN: c_int = 1;
const TSI_S_ESTABLISHED: c_int = 4;
const INI_IPV4: u8 = 1;
const INI_IPV6: u8 = 2;

#[repr(C)]
struct socket_fdinfo {
    proc_fileinfo: [u64; 3],
    soi_stat: [u64; 17],
    soi_so_and_pcb: [u64; 2],
    soi_type_protocol_and_family: [c_int; 3],
    soi_options_to_error: [i16; 8],
    soi_oobmark: u32,
    soi_rcv_and_snd: [[u32; 6]; 2],
    soi_kind: c_int,
    rfu_1: u32,
    pri_tcp: tcp_sockinfo,
    /// The union's largest member is `un_sockinfo`.
    rest_of_union: [u8; 528 - size_of::<tcp_sockinfo>()],
}

#[repr(C)]
struct tcp_sockinfo {
    tcpsi_ini: in_sockinfo,
    tcpsi_state: c_int,
    tcpsi_timer_to_rfu: [c_int; 7],
    tcpsi_tp: u64,
}

#[repr(C)]
struct in_sockinfo {
    insi_fport: c_int,
    insi_lport: c_int,
    insi_gencnt: u64,
    insi_flags_and_flow: [u32; 2],
    insi_vflag: u8,
    insi_ip_ttl: u8,
    rfu_1: u32,
    insi_faddr: [u8; 16],
    insi_laddr: [u8; 16],
    insi_v4: u8,
    insi_v6: [c_int; 3],
}

pub unsafe fn proc_pidfdinfo(
    pid: c_int,
    fd: c_int,
    flavor: c_int,
    buffer: *mut c_void,
    size: c_int,
) -> c_int {
    assert_eq!(flavor, PROC_PIDFDSOCKETINFO);
    let Some(socket) = copy_of(pid, fd).map(TcpStream::from) else { return fail(Errno::EBADF, 0) };
    // SAFETY: it is a struct of integers.
    let mut info: socket_fdinfo = unsafe { mem::zeroed() };
    // Only TCP has this option.
    if let (Ok(address), Ok(_)) = (socket.local_addr(), socket.nodelay()) {
        let tcp = &mut info.pri_tcp;
        info.soi_kind = SOCKINFO_TCP;
        tcp.tcpsi_state = if socket.peer_addr().is_ok() { TSI_S_ESTABLISHED } else { TSI_S_LISTEN };
        tcp.tcpsi_ini.insi_lport = address.port().to_be().into();
        (tcp.tcpsi_ini.insi_vflag, tcp.tcpsi_ini.insi_laddr) = match address.ip() {
            IpAddr::V4(ip) => (INI_IPV4, ip.to_ipv6_compatible().octets()),
            IpAddr::V6(ip) => (INI_IPV6, ip.octets()),
        };
    }
    // SAFETY: the caller's buffer.
    unsafe { fill(buffer, size, &[info]) }
}

fn copy_of(pid: c_int, fd: c_int) -> Option<OwnedFd> {
    let open = |call: c_long, first: c_int, second: c_int| {
        // SAFETY: both calls take only integers.
        let fd = Errno::result(unsafe { libc::syscall(call, first, second, 0) }).ok()?;
        // SAFETY: the descriptor was just made, so nobody else owns it.
        Some(unsafe { OwnedFd::from_raw_fd(fd as c_int) })
    };
    let pidfd = open(libc::SYS_pidfd_open, pid, 0)?;
    open(libc::SYS_pidfd_getfd, pidfd.as_raw_fd(), fd)
}
