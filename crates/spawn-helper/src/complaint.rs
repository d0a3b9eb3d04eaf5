//! The line that node-pty's child prints when it cannot become the program, word for word.

use std::ffi::c_int;

use nix::errno::Errno;

use crate::in_child::Step;

impl Step {
    pub const fn syscall(self) -> &'static str {
        match self {
            Self::Setsid => "setsid",
            Self::Ioctl => "ioctl",
            Self::Fork => "fork",
            Self::Setrlimit => "setrlimit",
            Self::Setgroups => "setgroups",
            Self::Setgid => "setgid",
            Self::Setuid => "setuid",
            Self::Chdir => "chdir",
            Self::Dup2 => "dup2",
            Self::Exec => "execvp",
        }
    }
}

/// In parts, since the child may not allocate. Nor may it call `strerror`, which takes a lock.
pub fn complaint(step: Step, errno: c_int) -> [&'static str; 5] {
    let manual_section = if step == Step::Exec { "(3)" } else { "(2)" };
    [step.syscall(), manual_section, " failed.: ", Errno::from_raw(errno).desc(), "\n"]
}
