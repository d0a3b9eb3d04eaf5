//! What shell integration needs of the system: private files, signals and the terminal's settings.

use std::fs::{DirBuilder, File, Permissions};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use nix::sys::termios::{
    InputFlags, LocalFlags, OutputFlags, SetArg, SpecialCharacterIndices as Key, Termios,
    tcgetattr, tcsetattr,
};
use nix::unistd::{Pid, Uid};

pub use super::image::Image;
pub use super::jobs::EarlierJobs;
use super::launch::identity_for;
use super::master::foreground_group;
use super::{Child, Master, find_program, os, retry};
use crate::process::Command;
use crate::sys::ProcessInfo;
use crate::sys::TerminalSpec;

/// Whether a shell that has stopped itself can be made to go on.
pub const CAN_CONTINUE: bool = true;
/// Whether `ask_to_abandon` reaches a shell.
pub const CAN_ASK_TO_ABANDON: bool = true;
/// How long after a write its output may still be unreadable to us.
pub const OUTPUT_LAG: Duration = Duration::ZERO;
const CTRL_C: u8 = 3;

/// The user that the shell will run as, if that is not ours.
pub fn other_user(command: &Command) -> Option<u32> {
    Some(identity_for(command).ok()??.uid).filter(|&uid| uid != Uid::effective().as_raw())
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

/// Any terminal passes marks on in their place.
pub fn check_terminal(_spec: &TerminalSpec) -> Result<(), &'static str> {
    Ok(())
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

pub fn interrupt_shell(shell: &Child) {
    let _ = shell.signal(libc::SIGINT);
}

pub fn continue_shell(shell: &Child) {
    let _ = shell.signal(libc::SIGCONT);
}

/// For a shell that a script has started in its own group. It may block.
pub fn continue_foreground(master: &Master, shell: &Child) {
    let _ = master.signal_foreground(shell, libc::SIGCONT);
}

/// Does what Ctrl-C would. Returns the keys that have to be typed for that.
pub fn interrupt_foreground(master: &Master) -> Vec<u8> {
    let Some(settings) = Settings::of(master).filter(Settings::raises_signals) else {
        return vec![CTRL_C];
    };
    if !os::interrupt_foreground(master.fd()) {
        return vec![settings.key(Key::VINTR)];
    }
    settings.keys_to_start_output()
}

/// The key, if the terminal would pass it to a program and raise no signal.
pub fn raw_ctrl_c(master: &Master) -> Option<u8> {
    (!Settings::of(master)?.raises_signals()).then_some(CTRL_C)
}

/// As `interrupt_foreground`, but no job gets the signal.
pub fn interrupt_only_shell(master: &Master, shell: &Child) -> Vec<u8> {
    interrupt_shell(shell);
    Settings::of(master).map(|settings| settings.keys_to_start_output()).unwrap_or_default()
}

/// The id of the process group that has the terminal.
pub fn foreground_job(master: &Master, _shell: &Child) -> Option<u32> {
    foreground_group(master.fd()).map(|group| group.as_raw().unsigned_abs())
}

pub fn describe(pid: u32) -> Option<ProcessInfo> {
    os::describe(Pid::from_raw(pid.try_into().ok()?)).ok()?
}

/// All of a terminal's modes, to be put back later.
#[derive(Clone)]
pub struct Settings(Termios);

impl Settings {
    pub fn of(master: &Master) -> Option<Self> {
        tcgetattr(master.fd()).ok().map(Self)
    }

    /// As a shell has them for a command, and as no editor does.
    pub fn are_usual(&self) -> bool {
        self.0.local_flags.contains(LocalFlags::ICANON | LocalFlags::ECHO | LocalFlags::ISIG)
            && self.0.output_flags.contains(OutputFlags::OPOST)
    }

    fn raises_signals(&self) -> bool {
        self.0.local_flags.contains(LocalFlags::ISIG)
    }

    fn key(&self, key: Key) -> u8 {
        self.0.control_chars[key as usize]
    }

    /// Ctrl-C would also have undone a Ctrl-S.
    fn keys_to_start_output(&self) -> Vec<u8> {
        Vec::from_iter(self.0.input_flags.contains(InputFlags::IXON).then(|| self.key(Key::VSTART)))
    }

    pub fn restore(&self, master: &Master) {
        let _ = retry(|| tcsetattr(master.fd(), SetArg::TCSANOW, &self.0));
    }
}
