//! What the core knows of processes, turned into JavaScript values.

use ferropty_core::process::{Port, ProcessInfo, ProcessState};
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
    pub state: Option<ProcessStateValue>,
    pub pgid: Option<u32>,
    pub started_at: Option<f64>,
}

impl From<ProcessInfo> for ProcessValue {
    fn from(info: ProcessInfo) -> Self {
        let ProcessInfo { pid, ppid, name, argv, cwd, cpu_ms, pgid, .. } = info;
        let rss_bytes = info.rss_bytes.map(|bytes| bytes as f64);
        let (state, started_at) = (info.state.map(Into::into), info.started_at.map(|ms| ms as f64));
        Self { pid, ppid, name, argv, cwd, cpu_ms, rss_bytes, state, pgid, started_at }
    }
}

#[napi(string_enum = "lowercase")]
pub enum ProcessStateValue {
    Running,
    Sleeping,
    Stopped,
    Zombie,
}

impl From<ProcessState> for ProcessStateValue {
    fn from(state: ProcessState) -> Self {
        match state {
            ProcessState::Running => Self::Running,
            ProcessState::Sleeping => Self::Sleeping,
            ProcessState::Stopped => Self::Stopped,
            ProcessState::Zombie => Self::Zombie,
        }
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
