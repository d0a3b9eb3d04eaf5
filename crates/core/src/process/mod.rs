//! A child process apart from its terminal or pipes: how it starts, how it ends, and how to end it.

mod command;
mod exit;
pub mod memory;
pub(crate) mod termination;

pub(crate) use self::command::MAX_PATH_LENGTH;
pub use self::command::{Command, Groups, OpenMode, Purpose, Redirect, Scope, merge_env};
pub use self::exit::Exit;
pub use crate::sys::{Port, ProcessInfo, ProcessState};
