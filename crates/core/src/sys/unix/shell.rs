//! What shell integration needs of the system: private files, and the processes of one command.

use std::collections::BTreeSet;
use std::fs::{DirBuilder, File, Permissions};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};
use std::{fs, io, iter};

pub use libc::SIGINT;
use nix::sys::termios::{LocalFlags, tcgetattr};
use nix::unistd::{Pid, Uid, getsid};

use super::scan::Member;
use super::{Child, Master, find_program, os};
use crate::error::Result;
use crate::process::Command;
use crate::sys::During;

/// Parents are read one by one, so a reused pid could close a loop among them.
const MAX_ANCESTORS: usize = 256;

/// The user that the shell will run as, if that is not ours.
pub fn other_user(command: &Command) -> Option<u32> {
    Some(os::identity_for(command).ok()??.uid).filter(|&uid| uid != Uid::effective().as_raw())
}

/// Where to try to put files for the shell. Another user may not be able to enter our TMPDIR.
pub fn temporary_folders(command: &Command) -> Vec<PathBuf> {
    let own =
        command.var("TMPDIR").filter(|path| path.starts_with('/') && other_user(command).is_none());
    own.into_iter().chain(["/tmp"]).map(PathBuf::from).collect()
}

/// It stays ours, so `reader` can open what is in it but cannot put anything there.
pub fn create_private_folder(path: &Path, reader: Option<u32>) -> io::Result<()> {
    DirBuilder::new().mode(0o700).create(path)?;
    fs::set_permissions(path, Permissions::from_mode(if reader.is_some() { 0o711 } else { 0o700 }))
}

/// Fails if anything is at `path`, a link included.
pub fn create_private_file(path: &Path) -> io::Result<File> {
    File::options().write(true).create_new(true).mode(0o600).open(path)
}

pub fn give_file(file: &File, reader: Option<u32>) -> io::Result<()> {
    reader.map_or(Ok(()), |uid| fchown(file, Some(uid), None))
}

/// Apple's bash reads its usual start-up files in POSIX mode too, and never `$ENV`.
pub fn bash_ignores_env(command: &Command) -> bool {
    cfg!(target_os = "macos")
        && find_program(&command.file, command).is_ok_and(|path| path == Path::new("/bin/bash"))
}

/// Whether the program only passes its arguments to a shell on another system.
pub fn is_launcher(_command: &Command) -> bool {
    false
}

/// Sends the signal that our scripts take as the order to give up the rest of a command line. Any
/// other program ignores it.
pub fn ask_to_abandon(shell: &Child) {
    let _ = shell.signal(libc::SIGURG);
}

/// Whether Ctrl-C would be a signal, and so would also discard input, and not a key for a program.
pub fn is_ctrl_c_a_signal(master: &Master) -> bool {
    let flags = master.with_slave(|slave| Ok(tcgetattr(slave).during("tcgetattr")?.local_flags));
    flags.is_ok_and(|flags| flags.contains(LocalFlags::ISIG))
}

/// The processes that were on a terminal before a command, and so are not that command's.
#[derive(Default)]
pub struct EarlierJobs {
    pids: BTreeSet<Pid>,
    groups: BTreeSet<Pid>,
}

impl EarlierJobs {
    pub fn of(shell: &Child) -> Result<Self> {
        let Some(session) = shell.session() else { return Ok(Self::default()) };
        let members = session.members()?;
        // Any command may put processes in the shell's own group.
        let is_job = |id: &Pid| *id != session.id();
        Ok(Self {
            pids: members.iter().map(|member| member.pid).filter(is_job).collect(),
            groups: members.iter().filter_map(|member| member.group).filter(is_job).collect(),
        })
    }

    /// Kills all on the terminal but the shell, these jobs and what they have started since. Returns
    /// whether there was anybody to kill.
    pub fn kill_others(&self, shell: &Child) -> Result<bool> {
        let Some(session) = shell.session() else { return Ok(false) };
        let mut others = session.members()?;
        others.retain(|member| member.pid != session.id() && !self.includes(member, session.id()));
        others.retain(|&Member { pid, .. }| {
            os::signal_if(pid, libc::SIGKILL, || getsid(Some(pid)) == Ok(session.id())).is_ok()
        });
        Ok(!others.is_empty())
    }

    fn includes(&self, member: &Member, shell: Pid) -> bool {
        let parent = |&pid: &Pid| os::parent_if_running(pid).ok()?.filter(|&pid| pid != shell);
        member.group.is_some_and(|group| self.groups.contains(&group))
            || iter::successors(Some(member.pid), parent)
                .take(MAX_ANCESTORS)
                .any(|pid| self.pids.contains(&pid))
    }
}
