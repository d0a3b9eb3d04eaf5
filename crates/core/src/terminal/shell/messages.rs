//! The plain data that a shell takes and gives.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::keep::Keep;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ShellState {
    Starting,
    Prompt,
    Running,
    /// Integration cannot work, or the shell has exited.
    Unavailable,
}

/// The state or the directory has changed, or a command has started or ended.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ShellEvent {
    /// Counts from 1. It tells which of two is newer, when they have come by different ways.
    pub number: u64,
    pub state: ShellState,
    /// Why it is unavailable, if it is.
    pub problem: Option<Error>,
    pub cwd: Option<String>,
    pub command: Option<CommandEvent>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CommandEvent {
    Start {
        command: String,
        cwd: Option<String>,
    },
    /// `cwd` is the directory after the command.
    End {
        command: String,
        cwd: Option<String>,
        status: i32,
        duration: Duration,
    },
}

impl CommandEvent {
    /// A copy that is small enough to keep.
    pub fn shortened(&self) -> Self {
        const MAX_CHARACTERS: usize = 1000;
        let mut copy = self.clone();
        let (Self::Start { command, .. } | Self::End { command, .. }) = &mut copy;
        *command = command.chars().take(MAX_CHARACTERS).collect();
        copy
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ExecRequest {
    pub command: String,
    /// From the call, so it includes the wait for a turn and a prompt.
    pub timeout: Option<Duration>,
    pub keep: Keep,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ExecOutcome {
    pub ending: ExecEnding,
    /// Plain text, up to the ending.
    pub output: String,
    /// Bytes that `keep` left out.
    pub omitted: u64,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ExecEnding {
    Finished {
        status: i32,
        cwd: Option<String>,
        duration: Duration,
    },
    TimedOut,
    Aborted,
    /// `ERR_PTY_EXITED`, `ERR_PTY_UNSUPPORTED`, a bad command or an error of the system.
    Failed(Error),
}

impl From<ExecEnding> for ExecOutcome {
    fn from(ending: ExecEnding) -> Self {
        Self { ending, output: String::new(), omitted: 0 }
    }
}
