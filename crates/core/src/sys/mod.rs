//! Everything that differs by platform. Each back end offers the same names, so nothing above this
//! module needs a `cfg`.

#[cfg(all(target_os = "linux", not(feature = "simulated-xnu")))]
mod linux;
#[cfg(any(target_os = "macos", feature = "simulated-xnu"))]
mod macos;
mod os_error;
mod types;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;
#[cfg(any(windows, test))]
mod windows_text;

#[cfg(unix)]
use unix as platform;
#[cfg(windows)]
use windows as platform;

pub use self::os_error::During;
pub use self::platform::{
    Census, Child, EXEC_SYSCALL, InterruptWatch, LINGER, MAX_TAIL_LENGTH, Master, PipeReader,
    PipeWriter, SIGHUP, SIGKILL, Tree, UNREAD_ROOM, check_signal, env_key, find_program,
    is_env_name, launch_on_pipes, launch_on_terminal, prepare_io_thread, raw, real_folder,
    same_path, set_helper_folder, shell, signal_family,
};
pub use self::types::{
    Family, Force, ModeChanges, Modes, OnPipes, OnTerminal, Port, ProcessInfo, ProcessState, Size,
    TerminalSpec,
};
