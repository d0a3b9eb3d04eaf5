//! The messages, which travel as JSON.

use std::time::Duration;

use ferropty_core::Error;
use ferropty_core::process::{Command, Exit, Scope};
use ferropty_core::terminal::screen::InputModes;
use ferropty_core::terminal::shell::{ExecOutcome, ExecRequest, ShellEvent};
use ferropty_core::terminal::{ModeChanges, Size, Target, TerminalSpec, ViewOptions};
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ToHolder {
    /// Answers `Ready`.
    Launch(Box<Launch>),
    /// This or `Remove` answers `Greeting`.
    Attach(ViewOptions),
    Remove(Ending),
    Request {
        id: u64,
        call: Call,
    },
    /// So much output has been passed on.
    Ack {
        length: u32,
    },
    /// What the client's own screen has to say to the child.
    Answer {
        text: String,
    },
    AskForDrain,
    #[serde(other)]
    Unknown,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ToClient {
    /// A new holder's first words, to the client that started it.
    Ready {
        version: u32,
    },
    /// Answers `Launch` if someone else has the id's lock.
    Busy,
    /// Its first words to every other client.
    Greeting {
        version: u32,
        terminal: Summary,
    },
    Attached(Attached),
    Removed,
    /// Answers `Launch`, `Attach` or `Remove`.
    Refused {
        error: Error,
    },
    Reply {
        id: u64,
        #[serde(default, skip_serializing_if = "Value::is_null")]
        value: Value,
        #[serde(skip_serializing_if = "Option::is_none")]
        error: Option<Error>,
    },
    Resized(Size),
    /// All input from before `AskForDrain` has gone to the child.
    Drained,
    Shell(ShellEvent),
    Exited {
        exit: Exit,
    },
    #[serde(other)]
    Unknown,
}

/// What an attached client may ask. Each gets one reply.
#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "name", rename_all = "snake_case")]
pub enum Call {
    Ping,
    Title,
    Foreground,
    Modes,
    KeyModes,
    PendingInput,
    Processes,
    Ports,
    Detach,
    Resize(Size),
    Clear,
    Close,
    SetModes(ModeChanges),
    /// Also drops what has come of the client's unfinished write.
    DiscardInput,
    Signal {
        signal: i32,
        target: Target,
    },
    Terminate(Ending),
    /// The command runs on if its client leaves. `token` is the client's name for it.
    Exec {
        token: u64,
        request: ExecRequest,
    },
    AbortExec {
        token: u64,
    },
    /// The app is being told of the exit, so the terminal can be forgotten.
    ExitSeen,
    /// A newer client's, or one with a newer value in it.
    #[serde(untagged)]
    Unknown(Value),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Launch {
    /// The folder of the terminal's files.
    pub folder: String,
    pub id: String,
    /// JSON text.
    pub meta: Option<String>,
    pub command: Command,
    pub spec: TerminalSpec,
    #[serde(default)]
    pub shell_integration: bool,
    pub scrollback: usize,
    /// The default colours, each as red, green and blue.
    pub foreground: [u8; 3],
    pub background: [u8; 3],
    pub expire_after_ms: Option<u64>,
    #[serde(default)]
    pub keeps_after_exit: bool,
    pub view: ViewOptions,
}

/// What `list` tells of a terminal.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub id: String,
    pub pid: u32,
    pub holder_pid: u32,
    pub file: String,
    pub cols: u16,
    pub rows: u16,
    pub scrollback: usize,
    pub title: String,
    pub cwd: Option<String>,
    pub clients: u32,
    /// In milliseconds since 1970.
    pub started_at: u64,
    /// JSON text.
    pub meta: Option<String>,
    pub exit: Option<Exit>,
    #[serde(default)]
    pub scope: Scope,
    /// Whether it stays although a writable client has had its exit.
    #[serde(default)]
    pub keeps_after_exit: bool,
    /// With shell integration.
    pub shell: Option<ShellEvent>,
}

impl Summary {
    pub fn size(&self) -> Size {
        Size { cols: self.cols, rows: self.rows, ..Size::default() }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Attached {
    pub terminal: Summary,
    pub pts_name: Option<String>,
    /// So much of the output that follows is a snapshot, which is not acknowledged.
    pub snapshot_length: usize,
    /// What the child has not read of earlier clients' input.
    pub pending_input: usize,
}

/// The reply to `Exec`, which may overtake the shell's events.
#[derive(Debug, Serialize, Deserialize)]
pub struct Executed {
    pub outcome: ExecOutcome,
    pub shell: ShellEvent,
}

/// How to end a terminal's processes.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Ending {
    pub signal: i32,
    pub grace_ms: u64,
}

impl Ending {
    pub fn grace(self) -> Duration {
        Duration::from_millis(self.grace_ms)
    }
}

pub fn milliseconds(duration: Duration) -> u64 {
    duration.as_millis().try_into().unwrap_or(u64::MAX)
}

#[derive(Default, Serialize, Deserialize)]
pub struct KeyModes(#[serde(with = "KeyModesFields")] pub InputModes);

#[derive(Serialize, Deserialize)]
#[serde(remote = "InputModes")]
struct KeyModesFields {
    application_cursor: bool,
    bracketed_paste: bool,
    kitty_flags: u8,
    modify_other_keys: u8,
}
