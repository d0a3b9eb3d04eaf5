//! Listening TCP sockets: a process's socket inodes, matched with its network namespace's tables.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;

use nix::unistd::Pid;

use super::procfs::if_visible;
use crate::lock::Lock;
use crate::sys::Port;

const LISTEN_STATE: &str = "0A";

type AddressByInode = BTreeMap<u64, SocketAddr>;

/// Reads each namespace's tables once: the kernel walks all of its connections to print one.
#[derive(Default)]
pub struct Listeners(Lock<BTreeMap<Option<PathBuf>, AddressByInode>>);

impl Listeners {
    pub fn of(&self, pids: &[Pid]) -> io::Result<Vec<Port>> {
        let mut ports = Vec::new();
        for &pid in pids {
            let inodes = socket_inodes(pid)?;
            if inodes.is_empty() {
                continue;
            }
            let namespace = fs::read_link(format!("/proc/{pid}/ns/net")).ok();
            let mut by_namespace = self.0.lock();
            let known = match by_namespace.entry(namespace) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(unknown) => match listeners_seen_by(pid)? {
                    Some(listeners) => unknown.insert(listeners),
                    None => continue,
                },
            };
            let pid = pid.as_raw().unsigned_abs();
            let addresses = inodes.iter().filter_map(|inode| known.get(inode));
            ports.extend(addresses.map(|&address| Port { pid, address }));
        }
        Ok(ports)
    }
}

fn socket_inodes(pid: Pid) -> io::Result<Vec<u64>> {
    let entries = if_visible(fs::read_dir(format!("/proc/{pid}/fd")))?.into_iter().flatten();
    let targets =
        entries.map_while(Result::ok).filter_map(|entry| fs::read_link(entry.path()).ok());
    let inode = |target: PathBuf| {
        target.to_str()?.strip_prefix("socket:[")?.strip_suffix(']')?.parse().ok()
    };
    Ok(targets.filter_map(inode).collect())
}

/// `None` if the process has vanished.
fn listeners_seen_by(pid: Pid) -> io::Result<Option<AddressByInode>> {
    let open = |name| if_visible(File::open(format!("/proc/{pid}/net/{name}")));
    // IPv6 may be turned off. So it is the other table, opened last, that shows the process is there.
    let (v6, Some(v4)) = (open("tcp6")?, open("tcp")?) else { return Ok(None) };
    let mut listeners = BTreeMap::new();
    for row in v6.into_iter().chain([v4]).flat_map(|table| BufReader::new(table).lines()) {
        let Some(row) = if_visible(row)? else { return Ok(None) };
        listeners.extend(parse_listener(&row));
    }
    Ok(Some(listeners))
}

fn parse_listener(row: &str) -> Option<(u64, SocketAddr)> {
    let fields: Vec<&str> = row.split_ascii_whitespace().collect();
    let &[_, local, _, LISTEN_STATE, _, _, _, _, _, inode, ..] = fields.as_slice() else {
        return None;
    };
    let (address, port) = local.split_once(':')?;
    // The address is printed as 32-bit words in the machine's byte order.
    let word = |at| Some(u32::from_str_radix(address.get(at..at + 8)?, 16).ok()?.to_ne_bytes());
    let bytes = (0..address.len()).step_by(8).map(word).collect::<Option<Vec<_>>>()?.concat();
    let ip = match <[u8; 4]>::try_from(bytes) {
        Ok(v4) => IpAddr::from(v4),
        Err(bytes) => IpAddr::from(<[u8; 16]>::try_from(bytes).ok()?),
    };
    Some((inode.parse().ok()?, SocketAddr::new(ip, u16::from_str_radix(port, 16).ok()?)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_listening_rows_count() {
        let row = |local: &str, state: &str| {
            format!("0: {local} 00000000:0000 {state} 0:0 00:0 0 0 0 555 1")
        };
        let v6 = "00000000000000000000000001000000:0050";
        assert_eq!(
            parse_listener(&row("0100007F:1F90", "0A")),
            Some((555, "127.0.0.1:8080".parse().unwrap()))
        );
        assert_eq!(parse_listener(&row(v6, "0A")), Some((555, "[::1]:80".parse().unwrap())));
        assert_eq!(parse_listener(&row("0100007F:1F90", "01")), None);
    }
}
