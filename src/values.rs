//! The core's results, turned into JavaScript values.

use ferropty_core::process::{Exit, Port, ProcessInfo};
use ferropty_core::terminal::Event;
use ferropty_core::{Chunk, Error, Result};
use napi::bindgen_prelude::{BufferSlice, Either3, ToNapiValue};
use napi::sys::{napi_env, napi_value};
use napi::{Env, JsValue, Status};
use napi_derive::napi;

pub struct ChunkValue(pub Chunk);

impl ToNapiValue for ChunkValue {
    unsafe fn to_napi_value(env: napi_env, Self(chunk): Self) -> napi::Result<napi_value> {
        let env = Env::from_raw(env);
        let value = match &chunk {
            Chunk::Ascii(bytes) => env.create_string_latin1(bytes)?.raw(),
            Chunk::Utf16(units) => env.create_string_utf16(units)?.raw(),
            // A copy, because Electron forbids buffers that live outside its heap.
            Chunk::Bytes(bytes) => BufferSlice::copy_from(&env, bytes)?.raw(),
        };
        chunk.recycle();
        Ok(value)
    }
}

/// Output, `true` for a drain, or the exit.
pub struct EventValue(pub Event);

impl ToNapiValue for EventValue {
    unsafe fn to_napi_value(env: napi_env, Self(event): Self) -> napi::Result<napi_value> {
        let value = match event {
            Event::Data(chunk) => Either3::A(ChunkValue(chunk)),
            Event::Drain => Either3::B(true),
            Event::Exit(exit) => Either3::C(ExitValue::from(exit)),
        };
        // SAFETY: the caller vouches for the handle.
        unsafe { Either3::to_napi_value(env, value) }
    }
}

#[napi(object, object_from_js = false)]
pub struct ErrorValue {
    pub code: String,
    pub message: String,
    pub syscall: Option<&'static str>,
    pub path: Option<String>,
}

impl From<Error> for ErrorValue {
    fn from(Error { code, message, syscall, path }: Error) -> Self {
        Self { code, message, syscall, path }
    }
}

pub trait OrThrow<T> {
    /// Throws the error's fields, of which JavaScript makes a `PtyError`.
    fn or_throw(self, env: &Env) -> napi::Result<T>;
}

impl<T> OrThrow<T> for Result<T> {
    fn or_throw(self, env: &Env) -> napi::Result<T> {
        self.or_else(|error| {
            env.throw(ErrorValue::from(error))?;
            Err(napi::Error::from_status(Status::PendingException))
        })
    }
}

#[napi(object, object_from_js = false)]
pub struct ExitValue {
    pub exit_code: i32,
    pub signal: i32,
    pub shell_status: i32,
    /// Why the status is unknown, if it is.
    pub reason: Option<&'static str>,
    pub error: Option<ErrorValue>,
}

impl From<Exit> for ExitValue {
    fn from(exit: Exit) -> Self {
        let (exit_code, signal, shell_status) =
            (exit.exit_code(), exit.signal(), exit.shell_status());
        let (reason, error) = match exit {
            Exit::Exited(_) | Exit::Signaled(_) => (None, None),
            Exit::StatusUnavailable => (Some("host_status_unavailable"), None),
            Exit::StopUnverified => (Some("stop_unverified"), None),
            Exit::LaunchFailed(error) => (Some("spawn_failed"), Some((*error).into())),
        };
        Self { exit_code, signal, shell_status, reason, error }
    }
}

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

#[napi(object, object_from_js = false)]
pub struct ModesValue {
    pub echo: bool,
    pub canonical: bool,
}
