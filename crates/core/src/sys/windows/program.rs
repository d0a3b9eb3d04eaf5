//! Finds the file to launch.

use std::env;
use std::path::{self, Path, PathBuf};

use super::EXEC_SYSCALL;
use crate::error::{Error, Result};
use crate::process::{Command, Purpose};
use crate::sys::windows_text::search::candidates;

/// An absolute path.
pub fn find_program(file: &str, command: &Command) -> Result<PathBuf> {
    let mut folders = command.var("PATH").unwrap_or_default().to_owned();
    // node-pty searches the host's PATH, so a terminal falls back on that.
    if command.purpose == Purpose::Terminal {
        folders = format!("{folders};{}", env::var("PATH").unwrap_or_default());
    }
    let candidates = candidates(file, &folders, command.var("PATHEXT")).into_iter();
    let mut paths =
        candidates.filter_map(|name| path::absolute(Path::new(&command.cwd).join(name)).ok());
    // Links are not followed, since a Store program's alias leads nowhere that can be opened.
    paths.find(|path| path.symlink_metadata().is_ok_and(|found| !found.is_dir())).ok_or_else(|| {
        Error {
            syscall: Some(EXEC_SYSCALL.into()),
            path: Some(file.to_owned()),
            // node-pty's words, which programs look for.
            ..Error::new("ENOENT", format!("File not found: {file}"))
        }
    })
}
