//! Listening TCP sockets: a process's socket inodes, matched with its network namespace's tables.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::net::{IpAddr, SocketAddr};

use nix::unistd::Pid;

use crate::sys::Port;

const LISTEN_STATE: &str = "0A";

pub fn listening_ports(pids: &[Pid]) -> Vec<Port> {
    let mut listeners_by_namespace = HashMap::new();
    let mut ports = Vec::new();
    for &pid in pids {
        let inodes = socket_inodes(pid);
        if inodes.is_empty() {
            continue;
        }
        let namespace = fs::read_link(format!("/proc/{pid}/ns/net")).ok();
        let known: &mut HashMap<_, _> = listeners_by_namespace.entry(namespace).or_default();
        // Empty also when the process that we last asked vanished first.
        if known.is_empty() {
            known.extend(listeners(pid));
        }
        let addresses = inodes.iter().filter_map(|inode| known.get(inode));
        ports.extend(addresses.map(|&address| Port { pid: pid.as_raw().unsigned_abs(), address }));
    }
    ports
}

fn socket_inodes(pid: Pid) -> Vec<u64> {
    let entries = fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten();
    let targets = entries.filter_map(|entry| fs::read_link(entry.path()).ok());
    targets
        .filter_map(|target| {
            target.to_str()?.strip_prefix("socket:[")?.strip_suffix(']')?.parse().ok()
        })
        .collect()
}

fn listeners(pid: Pid) -> impl Iterator<Item = (u64, SocketAddr)> {
    let tables = ["tcp", "tcp6"]
        .into_iter()
        .filter_map(move |name| File::open(format!("/proc/{pid}/net/{name}")).ok());
    tables
        .flat_map(|table| BufReader::new(table).lines().map_while(Result::ok))
        .filter_map(|row| parse_listener(&row))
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
