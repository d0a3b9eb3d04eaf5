//! JavaScript's descriptions of a launch, turned into the core's.

use std::ptr;
use std::time::Duration;

use ferropty_core::Result;
use ferropty_core::process::{Command, OpenMode, Purpose, Redirect};
use ferropty_core::terminal::{Backlog, Options, Size, TerminalSpec};
use napi::bindgen_prelude::FromNapiValue;
use napi::check_status;
use napi::sys::{napi_env, napi_get_value_string_utf8, napi_get_value_string_utf16, napi_value};
use napi_derive::napi;

use crate::environment::Environment;

#[napi(object, object_to_js = false)]
pub struct CommandArgument {
    pub file: String,
    pub args: Vec<String>,
    pub command_line: Option<String>,
    pub argv0: Option<String>,
    pub env: Environment,
    pub cwd: String,
    pub redirects: Option<Vec<RedirectArgument>>,
    pub uid: Option<u32>,
    pub gid: Option<u32>,
}

impl CommandArgument {
    pub fn into_command(self, purpose: Purpose) -> Result<Command> {
        let Self { file, args, command_line, argv0, env, cwd, redirects, uid, gid } = self;
        let env = env.0?;
        let redirects = redirects.into_iter().flatten().map(Redirect::from).collect();
        Command {
            file,
            args,
            command_line,
            argv0,
            env,
            cwd,
            redirects,
            uid,
            gid,
            purpose,
            resolved: None,
        }
        .validated()
    }
}

/// A string's UTF-8. `String` has the engine count the bytes first, which doubles the cost of a paste.
pub struct Utf8(pub Vec<u8>);

impl FromNapiValue for Utf8 {
    unsafe fn from_napi_value(env: napi_env, value: napi_value) -> napi::Result<Self> {
        let (mut units, mut length) = (0, 0);
        // SAFETY: the caller vouches for both handles. With no buffer, this only gives the length.
        check_status!(unsafe {
            napi_get_value_string_utf16(env, value, ptr::null_mut(), 0, &mut units)
        })?;
        // Three bytes a unit at most, and a NUL. Pages that stay untouched cost nothing.
        let mut bytes = Vec::<u8>::new();
        if bytes.try_reserve_exact(units * 3 + 1).is_err() {
            // SAFETY: as above.
            return unsafe { String::from_napi_value(env, value) }.map(|text| Self(text.into()));
        }
        let (buffer, capacity) = (bytes.as_mut_ptr().cast(), bytes.capacity());
        // SAFETY: as above, and the buffer has that capacity.
        check_status!(unsafe {
            napi_get_value_string_utf8(env, value, buffer, capacity, &mut length)
        })?;
        // SAFETY: that many bytes were just written.
        unsafe { bytes.set_len(length) };
        bytes.shrink_to_fit();
        Ok(Self(bytes))
    }
}

#[napi(object, object_to_js = false)]
pub struct RedirectArgument {
    pub fd: i32,
    pub path: Option<String>,
    pub mode: Option<String>,
    pub dup: Option<i32>,
}

impl From<RedirectArgument> for Redirect {
    fn from(RedirectArgument { fd, path, mode, dup }: RedirectArgument) -> Self {
        let mode = match mode.as_deref() {
            Some("write") => OpenMode::Write,
            Some("append") => OpenMode::Append,
            Some("readwrite") => OpenMode::ReadWrite,
            _ => OpenMode::Read,
        };
        match (path, dup) {
            (Some(path), _) => Self::Open { fd, path, mode },
            (None, Some(source)) => Self::Duplicate { fd, source },
            (None, None) => Self::Close { fd },
        }
    }
}

#[napi(object, object_to_js = false)]
pub struct TerminalArgument {
    pub cols: u16,
    pub rows: u16,
    pub is_utf8: bool,
    pub inherits_cursor: bool,
    pub conpty_dll: Option<String>,
}

impl From<TerminalArgument> for TerminalSpec {
    fn from(argument: TerminalArgument) -> Self {
        let TerminalArgument { cols, rows, is_utf8, inherits_cursor, conpty_dll } = argument;
        Self { size: Size { cols, rows, ..Size::default() }, is_utf8, inherits_cursor, conpty_dll }
    }
}

#[napi(object, object_to_js = false)]
pub struct FlowArgument {
    pub is_text: bool,
    pub backlog_bytes: f64,
    pub backlog_blocks: bool,
    pub max_pending_input: f64,
}

/// The casts saturate, which is how `Infinity` comes to mean no limit.
impl From<FlowArgument> for Options {
    fn from(flow: FlowArgument) -> Self {
        Self {
            is_text: flow.is_text,
            backlog: Backlog { bytes: flow.backlog_bytes as usize, blocks: flow.backlog_blocks },
            max_pending_input: flow.max_pending_input as usize,
        }
    }
}

pub fn duration(milliseconds: f64) -> Duration {
    Duration::try_from_secs_f64(milliseconds / 1000.0).unwrap_or(Duration::MAX)
}
