//! What the core knows of processes, turned into JavaScript values.

use ferropty_core::process::{Port, ProcessInfo};
use napi_derive::napi;

#[napi(object, object_from_js = false)]
pub struct ProcessValue {
    pub pid: u32,
    pub ppid: u32,
    pub name: String,
    pub argv: Option<Vec<String>>,
    pub cwd: Option<String>,
    pub cpu_ms: Option<f64>,
    pub rss_bytes: Option<f64>,
}

impl From<ProcessInfo> for ProcessValue {
    fn from(ProcessInfo { pid, ppid, name, argv, cwd, cpu_ms, rss_bytes }: ProcessInfo) -> Self {
        Self { pid, ppid, name, argv, cwd, cpu_ms, rss_bytes: rss_bytes.map(|bytes| bytes as f64) }
    }
}

#[napi(object, object_from_js = false)]
pub struct PortValue {
    pub pid: u32,
    pub address: String,
    pub port: u16,
}

impl From<Port> for PortValue {
    fn from(Port { pid, address }: Port) -> Self {
        Self { pid, address: address.ip().to_string(), port: address.port() }
    }
}
