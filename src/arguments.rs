//! JavaScript's arguments, turned into the core's.

use std::time::Duration;

use ferropty_core::terminal::{
    AckWindow, Backlog, Delivery, Options, Overflow, Size, Target, TerminalSpec,
};
use napi_derive::napi;

use crate::screen::ScreenArgument;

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
    pub shell_integration: bool,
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
            shell_integration: argument.shell_integration,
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
