//! Listening TCP sockets, from the system's tables.

use std::io;
use std::net::{IpAddr, SocketAddr};

use windows_sys::Win32::Foundation::{
    ERROR_INSUFFICIENT_BUFFER, ERROR_NOT_SUPPORTED, FALSE, NO_ERROR,
};
use windows_sys::Win32::NetworkManagement::IpHelper::{
    GetExtendedTcpTable, TCP_TABLE_OWNER_PID_LISTENER,
};
use windows_sys::Win32::Networking::WinSock::{AF_INET, AF_INET6};

use crate::error::{Error, Result};
use crate::sys::Port;

/// Every process's.
pub fn listening_ports() -> Result<Vec<Port>> {
    // `MIB_TCPROW_OWNER_PID` and `MIB_TCP6ROW_OWNER_PID`, as 32-bit words.
    let v4 = rows(AF_INET)?
        .into_iter()
        .map(|[_, address, port, _, _, pid]| listener(pid, address.to_ne_bytes(), port));
    let v6 = rows(AF_INET6)?.into_iter().map(|[a, b, c, d, _, port, _, _, _, _, _, _, _, pid]| {
        let bytes = [a, b, c, d].map(u32::to_ne_bytes);
        listener(pid, std::array::from_fn::<u8, 16, _>(|at| bytes[at / 4][at % 4]), port)
    });
    Ok(v4.chain(v6).collect())
}

fn listener(pid: u32, address: impl Into<IpAddr>, port: u32) -> Port {
    Port { pid, address: SocketAddr::new(address.into(), u16::from_be(port as u16)) }
}

/// The table is a count, then the rows.
fn rows<const WORDS: usize>(family: u16) -> Result<Vec<[u32; WORDS]>> {
    let mut words = vec![0u32; 1024];
    loop {
        let (buffer, mut size) = (words.as_mut_ptr().cast(), size_of_val(&*words) as u32);
        // SAFETY: the pointer and the size are those of `words`.
        match unsafe {
            GetExtendedTcpTable(
                buffer,
                &mut size,
                FALSE,
                family.into(),
                TCP_TABLE_OWNER_PID_LISTENER,
                0,
            )
        } {
            NO_ERROR => {
                let rows = words[1..].as_chunks().0.iter().take(words[0] as usize);
                return Ok(rows.copied().collect());
            }
            ERROR_INSUFFICIENT_BUFFER => words.resize(size as usize / 2, 0),
            // The system has no such protocol.
            ERROR_NOT_SUPPORTED => return Ok(Vec::new()),
            code => {
                let cause = io::Error::from_raw_os_error(code.cast_signed());
                return Err(Error::os("GetExtendedTcpTable", cause));
            }
        }
    }
}
