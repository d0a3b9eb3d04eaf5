//! Opens a terminal's two sides and sets them up.

use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::thread;

use nix::errno::Errno;
use nix::fcntl::{self, OFlag};
use nix::sys::stat::Mode;
use nix::sys::termios::{
    self, BaudRate, ControlFlags, InputFlags, LocalFlags, OutputFlags, SetArg,
    SpecialCharacterIndices as Key, Termios,
};

use super::launch::move_clear_of;
use super::{os, retry};
use crate::error::{Error, Result};
use crate::sys::{During, ModeChanges, Size, TerminalSpec};

/// An open that lost a race succeeds at once the next time, unless it loses another.
const OPEN_ATTEMPTS: usize = 16;
const CONTROL_CHARACTERS: [(Key, u8); 15] = [
    (Key::VEOF, 4),
    (Key::VEOL, 255),
    (Key::VEOL2, 255),
    (Key::VERASE, 127),
    (Key::VWERASE, 23),
    (Key::VKILL, 21),
    (Key::VREPRINT, 18),
    (Key::VINTR, 3),
    (Key::VQUIT, 28),
    (Key::VSUSP, 26),
    (Key::VSTART, 17),
    (Key::VSTOP, 19),
    (Key::VLNEXT, 22),
    (Key::VDISCARD, 15),
    (Key::VMIN, 1),
];

pub struct Pair {
    /// Non-blocking.
    pub master: OwnedFd,
    pub slave: OwnedFd,
    pub slave_path: String,
}

impl Pair {
    pub fn open(size: Size) -> Result<Self> {
        Self::open_unexplained(size).map_err(|mut error| {
            if error.code == os::OUT_OF_TERMINALS {
                let limit = os::TERMINAL_LIMIT_SETTING;
                error.message += &format!(". The system has no terminal left: raise {limit}.");
            }
            error.prefixed(os::NO_TERMINAL_PREFIX)
        })
    }

    fn open_unexplained(size: Size) -> Result<Self> {
        let master = open_master()?;
        // SAFETY: `master` is open, and the call takes nothing else.
        Errno::result(unsafe { libc::grantpt(master.as_raw_fd()) }).during("grantpt")?;
        // SAFETY: as above.
        Errno::result(unsafe { libc::unlockpt(master.as_raw_fd()) }).during("unlockpt")?;
        let slave_path = os::slave_path(&master).during("ptsname")?;
        let slave = open_device(&slave_path)?;
        // On the slave: macOS refuses most ioctls on a master whose slave was never opened.
        resize(slave.as_fd(), size).during("ioctl")?;
        set_nonblocking(&master)?;
        Ok(Self { master, slave, slave_path })
    }

    /// Applies node-pty's modes, and then the caller's. Every flag that is not named is off.
    pub fn set_modes(&self, spec: &TerminalSpec) -> Result<()> {
        let mut modes = termios::tcgetattr(&self.slave).during("tcgetattr")?;
        modes.input_flags = InputFlags::ICRNL
            | InputFlags::IXON
            | InputFlags::IXANY
            | InputFlags::IMAXBEL
            | InputFlags::BRKINT;
        modes.input_flags.set(InputFlags::IUTF8, spec.is_utf8);
        modes.output_flags = OutputFlags::OPOST | OutputFlags::ONLCR;
        modes.control_flags = ControlFlags::CREAD | ControlFlags::CS8 | ControlFlags::HUPCL;
        modes.local_flags = LocalFlags::ICANON
            | LocalFlags::ISIG
            | LocalFlags::IEXTEN
            | LocalFlags::ECHO
            | LocalFlags::ECHOE
            | LocalFlags::ECHOK
            | LocalFlags::ECHOKE
            | LocalFlags::ECHOCTL;
        modes.control_chars.fill(0);
        for &(key, byte) in CONTROL_CHARACTERS.iter().chain(os::EXTRA_CONTROL_CHARACTERS) {
            modes.control_chars[key as usize] = byte;
        }
        apply(spec.modes, &mut modes);
        termios::cfsetspeed(&mut modes, BaudRate::B38400).during("cfsetspeed")?;
        retry(|| termios::tcsetattr(&self.slave, SetArg::TCSANOW, &modes)).during("tcsetattr")
    }
}

/// The other modes stay as the child has set them.
pub fn change_modes(master: BorrowedFd<'_>, changes: ModeChanges) -> Result<()> {
    let mut modes = termios::tcgetattr(master).during("tcgetattr")?;
    apply(changes, &mut modes);
    retry(|| termios::tcsetattr(master, SetArg::TCSANOW, &modes)).during("tcsetattr")
}

fn apply(ModeChanges { echo, canonical, utf8 }: ModeChanges, modes: &mut Termios) {
    echo.inspect(|&is_on| modes.local_flags.set(LocalFlags::ECHO, is_on));
    canonical.inspect(|&is_on| modes.local_flags.set(LocalFlags::ICANON, is_on));
    utf8.inspect(|&is_on| modes.input_flags.set(InputFlags::IUTF8, is_on));
}

fn open_master() -> Result<OwnedFd> {
    let open = || open_device("/dev/ptmx");
    let is_race = |error: &Error| os::RACING_OPEN_ERRORS.contains(&&*error.code);
    for _ in 1..OPEN_ATTEMPTS {
        match open() {
            Err(error) if is_race(&error) => thread::yield_now(),
            result => return result,
        }
    }
    open()
}

fn open_device(path: &str) -> Result<OwnedFd> {
    let flags = OFlag::O_RDWR | OFlag::O_NOCTTY | OFlag::O_CLOEXEC;
    let device = retry(|| fcntl::open(path, flags, Mode::empty()))
        .map_err(|cause| Error::os("open", cause).with_path(path))?;
    // A host that has closed its stdout must not print into this terminal.
    move_clear_of(device, |fd| fd <= libc::STDERR_FILENO)
}

pub fn set_nonblocking(fd: &OwnedFd) -> Result<()> {
    fcntl::fcntl(fd, fcntl::F_SETFL(OFlag::O_NONBLOCK)).during("fcntl").map(drop)
}

pub fn resize(terminal: BorrowedFd<'_>, size: Size) -> nix::Result<()> {
    let size = libc::winsize {
        ws_col: size.cols,
        ws_row: size.rows,
        ws_xpixel: size.pixel_width,
        ws_ypixel: size.pixel_height,
    };
    // SAFETY: the borrow keeps `terminal` open, and TIOCSWINSZ only reads the `winsize` it is given.
    Errno::result(unsafe { libc::ioctl(terminal.as_raw_fd(), libc::TIOCSWINSZ, &size) }).map(drop)
}
