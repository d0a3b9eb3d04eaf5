//! What shell integration needs of the system: private files, and the processes of one command.
//!
//! The user's temporary folder is private, and what is made in it inherits that.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, io, iter};

use super::process::Process;
use super::{Census, Child, Master, find_program};
use crate::error::Result;
use crate::process::Command;

pub const SIGINT: i32 = super::SIGINT;

pub fn other_user(_command: &Command) -> Option<u32> {
    None
}

pub fn temporary_folders(_command: &Command) -> Vec<PathBuf> {
    vec![env::temp_dir()]
}

pub fn create_private_folder(path: &Path, _reader: Option<u32>) -> io::Result<()> {
    fs::create_dir(path)
}

pub fn create_private_file(path: &Path) -> io::Result<File> {
    File::create_new(path)
}

pub fn give_file(_file: &File, _reader: Option<u32>) -> io::Result<()> {
    Ok(())
}

pub fn bash_ignores_env(_command: &Command) -> bool {
    false
}

/// Whether the program only passes its arguments to a shell on another system, as WSL's does.
pub fn is_launcher(command: &Command) -> bool {
    find_program(&command.file, command).is_ok_and(|path| {
        let path = path.to_string_lossy().to_ascii_lowercase();
        path.ends_with(r"\system32\bash.exe") || path.ends_with(r"\windowsapps\bash.exe")
    })
}

/// There is no signal for it. PowerShell gives up a command line on Ctrl-C alone.
pub fn ask_to_abandon(_shell: &Child) {}

/// A console has no other way to interrupt.
pub fn is_ctrl_c_a_signal(_master: &Master) -> bool {
    false
}

/// The processes that were on a terminal before a command, and so are not that command's.
pub struct EarlierJobs(BTreeSet<u32>);

impl EarlierJobs {
    pub fn of(shell: &Arc<Child>) -> Result<Self> {
        let pids = Census::of(shell.into()).processes()?.into_iter().map(|process| process.pid);
        Ok(Self(pids.filter(|&pid| pid != shell.pid()).collect()))
    }

    /// Kills all on the terminal but the shell, these jobs and what they have started since. Returns
    /// whether there was anybody to kill.
    pub fn kill_others(&self, shell: &Arc<Child>) -> Result<bool> {
        // An open process keeps its id, so one that is listed again afterwards is the same one.
        let opened: Vec<Process> = Census::of(shell.into())
            .processes()?
            .iter()
            .filter_map(|info| Process::open(info.pid).ok()?)
            .collect();
        let parents: BTreeMap<u32, u32> = Census::of(shell.into())
            .processes()?
            .iter()
            .map(|info| (info.pid, info.ppid))
            .collect();
        let is_earlier = |pid| {
            let ancestors = iter::successors(Some(pid), |pid| parents.get(pid).copied());
            ancestors.take(parents.len()).any(|pid| self.0.contains(&pid))
        };
        let others = opened.iter().filter(|process| {
            process.pid != shell.pid()
                && parents.contains_key(&process.pid)
                && !is_earlier(process.pid)
        });
        Ok(others.inspect(|process| process.kill()).count() > 0)
    }
}
