//! The child's descriptor table, worked out in the parent as a shell would work it out.
//!
//! It is all or nothing. Files are opened without truncation, and those that had to be created are
//! removed again, unless `commit` is reached.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd, RawFd};
use std::path::{Path, PathBuf};

use nix::errno::Errno;
use nix::fcntl::{self, F_DUPFD_CLOEXEC, F_SETFL, OFlag};
use nix::sys::resource::{Resource, getrlimit};
use nix::sys::stat::Mode;

use crate::error::{Error, Result};
use crate::process::{OpenMode, Redirect};
use crate::sys::During;
use crate::sys::unix::retry;

const LOWEST_SPARE: RawFd = libc::STDERR_FILENO + 1;

#[derive(Default)]
pub struct Descriptors {
    /// For each descriptor of the child's, ours that it is a copy of.
    table: BTreeMap<RawFd, RawFd>,
    owned: Vec<OwnedFd>,
    to_truncate: Vec<File>,
    created: Vec<PathBuf>,
}

impl Descriptors {
    /// `stdio` must stay open until the child has started.
    pub fn new(stdio: [BorrowedFd<'_>; 3]) -> Self {
        let mut descriptors = Self::default();
        descriptors.table.extend((0..).zip(stdio.map(|fd| fd.as_raw_fd())));
        descriptors
    }

    pub fn apply(
        &mut self,
        redirect: &Redirect,
        cwd: &Path,
        terminal: Option<BorrowedFd<'_>>,
    ) -> Result<()> {
        let (fd, source) = match *redirect {
            Redirect::Close { fd } => {
                self.table.remove(&fd);
                return Ok(());
            }
            Redirect::Duplicate { fd, source } => (fd, self.source_of(source)?),
            // Opened here, these paths would lead to the host's descriptors and the host's terminal.
            Redirect::Open { fd, ref path, mode } => match (descriptor_named_by(path), terminal) {
                (Some(source), _) => (fd, self.source_of(source)?),
                (_, Some(terminal)) if path == "/dev/tty" => (fd, terminal.as_raw_fd()),
                _ if path == "/dev/tty" => {
                    return Err(Error::os("open", Errno::ENXIO).with_path(path));
                }
                _ => (fd, self.open(&cwd.join(path), mode).map_err(|error| error.with_path(path))?),
            },
        };
        let (limit, _) = getrlimit(Resource::RLIMIT_NOFILE).during("getrlimit")?;
        if u64::from(fd.unsigned_abs()) >= limit {
            return Err(bad_descriptor(fd, "is past the limit on open files"));
        }
        self.table.insert(fd, source);
        Ok(())
    }

    fn source_of(&self, fd: RawFd) -> Result<RawFd> {
        let source = self.table.get(&fd).copied();
        source.ok_or_else(|| bad_descriptor(fd, "is not open in the child at that point"))
    }

    fn open(&mut self, path: &Path, mode: OpenMode) -> Result<RawFd> {
        let access = match mode {
            OpenMode::Read => OFlag::O_RDONLY,
            OpenMode::Write => OFlag::O_WRONLY,
            OpenMode::Append => OFlag::O_WRONLY | OFlag::O_APPEND,
            OpenMode::ReadWrite => OFlag::O_RDWR,
        };
        // Non-blocking only for the open itself, which on a FIFO would wait for the other side.
        let flags = access | OFlag::O_CLOEXEC | OFlag::O_NOCTTY | OFlag::O_NONBLOCK;
        let open = |flags| retry(|| fcntl::open(path, flags, Mode::from_bits_truncate(0o666)));
        let file = match open(flags) {
            Err(Errno::ENOENT) if mode != OpenMode::Read => {
                let file = open(flags | OFlag::O_CREAT).during("open")?;
                // The real path, since a dangling link creates its target.
                self.created.extend(fs::canonicalize(path));
                file
            }
            result => result.during("open")?,
        };
        fcntl::fcntl(&file, F_SETFL(access & OFlag::O_APPEND)).during("fcntl")?;
        let (source, file) = (file.as_raw_fd(), File::from(file));
        if mode == OpenMode::Write && file.metadata().during("fstat")?.is_file() {
            self.to_truncate.push(file);
        } else {
            self.owned.push(file.into());
        }
        Ok(source)
    }

    /// A number for `fd` that no move overwrites. Call it after the last `apply`.
    pub fn out_of_the_way(&mut self, fd: BorrowedFd<'_>) -> Result<RawFd> {
        if !self.table.contains_key(&fd.as_raw_fd()) {
            return Ok(fd.as_raw_fd());
        }
        let copy = copy_clear_of(fd, LOWEST_SPARE, |fd| self.table.contains_key(&fd))?;
        let number = copy.as_raw_fd();
        self.owned.push(copy);
        Ok(number)
    }

    /// Truncates what is to be written, and returns the child's moves in the order of their targets.
    pub fn commit(&mut self) -> Result<Vec<[RawFd; 2]>> {
        let mut moves = Vec::with_capacity(self.table.len());
        let mut copies = BTreeMap::new();
        let mut lowest = LOWEST_SPARE;
        for (&target, &source) in &self.table {
            // A source that is also a target would be overwritten, so the child gets a copy of it.
            if self.table.contains_key(&source) && !copies.contains_key(&source) {
                // SAFETY: a source is either owned by us or kept open by the caller of `new`.
                let original = unsafe { BorrowedFd::borrow_raw(source) };
                let copy = copy_clear_of(original, lowest, |fd| self.table.contains_key(&fd))?;
                lowest = copy.as_raw_fd() + 1;
                copies.insert(source, copy.as_raw_fd());
                self.owned.push(copy);
            }
            moves.push([copies.get(&source).copied().unwrap_or(source), target]);
        }
        for file in &self.to_truncate {
            file.set_len(0).during("ftruncate")?;
        }
        self.created.clear();
        Ok(moves)
    }
}

impl Drop for Descriptors {
    fn drop(&mut self) {
        for path in &self.created {
            let _ = fs::remove_file(path);
        }
    }
}

fn descriptor_named_by(path: &str) -> Option<RawFd> {
    let standard =
        (0..).zip(["/dev/stdin", "/dev/stdout", "/dev/stderr"]).find(|&(_, name)| name == path);
    let numbered =
        || path.strip_prefix("/dev/fd/").or(path.strip_prefix("/proc/self/fd/"))?.parse().ok();
    standard.map(|(fd, _)| fd).or_else(numbered)
}

fn bad_descriptor(fd: RawFd, problem: &str) -> Error {
    Error {
        syscall: Some("dup2".into()),
        ..Error::new("EBADF", format!("EBADF: descriptor {fd} {problem}"))
    }
}

/// The same open file, under a number that is not taken.
pub fn move_clear_of(fd: OwnedFd, is_taken: impl Fn(RawFd) -> bool) -> Result<OwnedFd> {
    if is_taken(fd.as_raw_fd()) {
        copy_clear_of(fd.as_fd(), LOWEST_SPARE, is_taken)
    } else {
        Ok(fd)
    }
}

fn copy_clear_of(
    fd: BorrowedFd<'_>,
    mut lowest: RawFd,
    is_taken: impl Fn(RawFd) -> bool,
) -> Result<OwnedFd> {
    loop {
        while is_taken(lowest) {
            lowest += 1;
        }
        let number = match fcntl::fcntl(fd, F_DUPFD_CLOEXEC(lowest)) {
            // `lowest` has reached the limit on open files.
            Err(Errno::EINVAL) => Err(Errno::EMFILE),
            result => result,
        }
        .during("fcntl")?;
        // SAFETY: the descriptor was just made, so nobody else owns it.
        let copy = unsafe { OwnedFd::from_raw_fd(number) };
        if !is_taken(number) {
            return Ok(copy);
        }
        lowest = number + 1;
    }
}
