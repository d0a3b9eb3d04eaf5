//! A terminal's lock. A holder has it for its whole life, and a client for a moment, when none does.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Seek, Write};

use ferropty_core::Result;
use same_file::Handle;

use super::{About, Slot};
use crate::sys;

/// More than the longest id takes.
const MAX_LABEL_LENGTH: u64 = 1024;

pub struct Claim {
    pub(super) slot: Slot,
    lock: Handle,
}

impl Claim {
    /// `None` if someone else has it, or has just let it go.
    pub fn try_take(slot: &Slot) -> Result<Option<Self>> {
        let path = slot.lock();
        let file = match sys::private_file().read(true).write(true).create(true).open(&path) {
            Err(error) if sys::is_being_deleted(&error) => return Ok(None),
            file => file.about("open", &path)?,
        };
        match file.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => return Ok(None),
            Err(TryLockError::Error(error)) => return Err(error).about("flock", &path),
        }
        let claim =
            Self { slot: slot.clone(), lock: Handle::from_file(file).about("stat", &path)? };
        Ok(claim.is_current().then_some(claim))
    }

    /// A lock on a file that has been deleted proves nothing: the id may have a new holder by now.
    pub(super) fn is_current(&self) -> bool {
        Handle::from_path(self.slot.lock()).is_ok_and(|current| current == self.lock)
    }

    /// Notes the id in the lock file, so that a damaged record can still be told by it.
    pub(crate) fn label(&self, id: &str) -> io::Result<()> {
        let mut file: &File = self.lock.as_file();
        file.rewind()?;
        file.write_all(id.as_bytes())?;
        file.set_len(id.len() as u64)
    }

    pub(super) fn labelled_id(&self) -> Option<String> {
        let mut file: &File = self.lock.as_file();
        file.rewind().ok()?;
        io::read_to_string(file.take(MAX_LABEL_LENGTH)).ok().filter(|id| self.slot.is_of(id))
    }

    /// Deletes all that is stored of the terminal.
    pub(crate) fn forget(&self) -> Result<()> {
        if !self.is_current() {
            return Ok(());
        }
        for path in [self.slot.screen(), self.slot.next_record(), self.slot.record()] {
            match fs::remove_file(&path) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                result => result.about("unlink", &path)?,
            }
        }
        Ok(())
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        if self.is_current() {
            let _ = fs::remove_file(self.slot.socket());
            if fs::symlink_metadata(self.slot.record()).is_err() {
                let _ = self.forget();
                let _ = fs::remove_file(self.slot.lock());
            }
        }
        // Closing is not enough: a process that the host has just forked shares the lock.
        let _ = self.lock.as_file().unlock();
    }
}
