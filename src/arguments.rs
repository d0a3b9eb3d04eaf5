//! JavaScript's arguments, turned into the core's.

use std::time::Duration;

use ferropty_core::Result;
use ferropty_core::process::{Command, OpenMode, Purpose, Redirect};
use ferropty_core::terminal::{
    AckWindow, Backlog, Delivery, Options, Overflow, Size, Target, TerminalSpec,
};
use napi_derive::napi;

use crate::environment::Environment;
use crate::screen::ScreenArgument;
use crate::text::Text;

#[napi(object, object_to_js = false)]
pub struct CommandArgument {
    #[napi(ts_type = "string")]
    pub file: Text,
    #[napi(ts_type = "Array<string>")]
    pub args: Vec<Text>,
    #[napi(ts_type = "string")]
    pub command_line: Option<Text>,
    #[napi(ts_type = "string")]
    pub argv0: Option<Text>,
    /// Objects, each with the names to read from it. Later ones win, and `undefined` removes a name.
    #[napi(ts_type = "Array<readonly [values: object, names: readonly string[]]>")]
    pub env: Environment,
    #[napi(ts_type = "string")]
    pub cwd: Text,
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
            file: file.0,
            args: args.into_iter().map(|arg| arg.0).collect(),
            command_line: command_line.map(|line| line.0),
            argv0: argv0.map(|name| name.0),
            env,
            cwd: cwd.0,
            redirects,
            uid,
            gid,
            purpose,
            resolved: None,
        }
        .validated()
    }
}

#[napi(discriminant = "type", discriminant_case = "camelCase", object_to_js = false)]
pub enum RedirectArgument {
    Open {
        fd: i32,
        #[napi(ts_type = "string")]
        path: Text,
        mode: OpenModeArgument,
    },
    Duplicate {
        fd: i32,
        source: i32,
    },
    Close {
        fd: i32,
    },
}

#[napi(string_enum = "lowercase")]
pub enum OpenModeArgument {
    Read,
    Write,
    Append,
    ReadWrite,
}

impl From<RedirectArgument> for Redirect {
    fn from(argument: RedirectArgument) -> Self {
        match argument {
            RedirectArgument::Open { fd, path, mode } => {
                Self::Open { fd, path: path.0, mode: mode.into() }
            }
            RedirectArgument::Duplicate { fd, source } => Self::Duplicate { fd, source },
            RedirectArgument::Close { fd } => Self::Close { fd },
        }
    }
}

impl From<OpenModeArgument> for OpenMode {
    fn from(argument: OpenModeArgument) -> Self {
        match argument {
            OpenModeArgument::Read => Self::Read,
            OpenModeArgument::Write => Self::Write,
            OpenModeArgument::Append => Self::Append,
            OpenModeArgument::ReadWrite => Self::ReadWrite,
        }
    }
}

#[napi(string_enum = "lowercase")]
pub enum TargetArgument {
    Process,
    Foreground,
    All,
}

impl From<TargetArgument> for Target {
    fn from(argument: TargetArgument) -> Self {
        match argument {
            TargetArgument::Process => Self::Process,
            TargetArgument::Foreground => Self::Foreground,
            TargetArgument::All => Self::All,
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

#[napi(string_enum = "kebab-case")]
pub enum OverflowArgument {
    DropOldest,
    Block,
}

#[napi(object, object_to_js = false)]
pub struct AckWindowArgument {
    pub high: f64,
    pub low: f64,
}

impl From<AckWindowArgument> for AckWindow {
    fn from(AckWindowArgument { high, low }: AckWindowArgument) -> Self {
        Self { high, low }
    }
}

#[napi(object, object_to_js = false)]
pub struct SpawnArgument {
    pub spec: TerminalArgument,
    pub is_text: bool,
    pub backlog_bytes: f64,
    pub overflow: OverflowArgument,
    pub ack_window: Option<AckWindowArgument>,
    pub max_pending_input: f64,
    pub screen: Option<ScreenArgument>,
}

/// The casts saturate, which is how `Infinity` comes to mean no limit.
impl From<SpawnArgument> for Options {
    fn from(argument: SpawnArgument) -> Self {
        let overflow = match argument.overflow {
            OverflowArgument::DropOldest => Overflow::DropOldest,
            OverflowArgument::Block => Overflow::Block,
        };
        Self {
            spec: argument.spec.into(),
            max_pending_input: argument.max_pending_input as usize,
            screen: argument.screen.map(Into::into),
            delivery: Delivery {
                is_text: argument.is_text,
                backlog: Some(Backlog { bytes: argument.backlog_bytes as usize, overflow }),
                ack_window: argument.ack_window.map(AckWindow::from),
            },
        }
    }
}

pub fn duration(milliseconds: f64) -> Duration {
    Duration::try_from_secs_f64(milliseconds / 1000.0).unwrap_or(Duration::MAX)
}
