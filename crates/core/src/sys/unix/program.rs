//! Where a program's name leads, by `execvp`'s rules but with the child's PATH.

use std::path::{Path, PathBuf};

use nix::errno::Errno;
use nix::unistd::{AccessFlags, access};

use super::{EXEC_SYSCALL, os};
use crate::error::{Error, Result};
use crate::process::Command;

/// The paths to try, in order. Relative ones start from the child's directory.
pub fn candidates(file: &str, command: &Command) -> impl Iterator<Item = String> {
    let is_path = file.contains('/');
    let search_path = command.var("PATH").unwrap_or(os::DEFAULT_PATH);
    let folders = (!is_path).then(|| search_path.split(':')).into_iter().flatten();
    let searched = folders
        .map(move |folder| format!("{}/{file}", if folder.is_empty() { "." } else { folder }));
    is_path.then(|| file.to_owned()).into_iter().chain(searched)
}

/// The first candidate that is an executable file.
pub fn find_program(file: &str, command: &Command) -> Result<PathBuf> {
    let mut cause = Errno::ENOENT;
    for candidate in candidates(file, command) {
        let path = Path::new(&command.cwd).join(candidate);
        if path.is_file() && access(&path, AccessFlags::X_OK).is_ok() {
            return Ok(path);
        }
        if path.exists() {
            cause = Errno::EACCES;
        }
    }
    Err(Error::os(EXEC_SYSCALL, cause).with_path(file))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_bare_names_are_searched_and_an_empty_entry_is_the_cwd() {
        let command = Command { env: vec![("PATH".into(), "/a::b".into())], ..Command::default() };
        assert_eq!(candidates("x", &command).collect::<Vec<_>>(), ["/a/x", "./x", "b/x"]);
        assert_eq!(candidates("d/x", &command).collect::<Vec<_>>(), ["d/x"]);
    }
}
