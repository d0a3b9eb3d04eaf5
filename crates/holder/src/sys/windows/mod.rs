//! Windows: named pipes, and access lists that name this user alone.

mod files;
mod pipe;
mod security;
mod start;

use std::ffi::OsStr;
use std::io;
use std::os::windows::ffi::OsStrExt;

pub use self::files::{
    create_private_folder, is_being_deleted, make_executable, privacy_flaw, private_file,
    state_folder,
};
pub use self::pipe::{Listener, Stream, connect};
pub use self::start::{
    HostFacts, RUNS_HOLDER_IN_PLACE, Starter, become_holder, start, wait_for_stop_signal,
};

/// NUL-terminated UTF-16.
fn wide(text: impl AsRef<OsStr>) -> Vec<u16> {
    text.as_ref().encode_wide().chain([0]).collect()
}

fn check(succeeded: i32) -> io::Result<()> {
    if succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
