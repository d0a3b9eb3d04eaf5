//! A terminal's record and last screen, which outlive its holder.

use std::fs::{self, File, Metadata};
use std::io::ErrorKind::{NotFound, PermissionDenied};
use std::io::{self, Read, Write};
use std::path::Path;
use std::time::{Duration, SystemTime};

use ferropty_core::Result;
use ferropty_core::process::memory;
use serde::{Deserialize, Serialize};

use super::{About, Claim, Folder, Slot};
use crate::protocol::Summary;
use crate::sys;

const FORMAT: u32 = 1;
const KEPT_FOR: Duration = Duration::from_secs(7 * 24 * 60 * 60);
const MAX_LENGTH: u64 = 1024 * 1024;
/// What the exit, the title, the directories and the last command may add to a record.
const GROWTH: usize = 24 * 1024;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub format: u32,
    pub terminal: Summary,
    /// 0 if no screen is stored. A file of another length is torn.
    pub screen_length: usize,
}

/// What the files say of a terminal that has no holder.
#[derive(Debug, PartialEq)]
pub enum Stored {
    Nothing,
    Exited(Record),
    /// Of a damaged record, only the id is known.
    Lost(Summary),
}

impl Folder {
    pub(crate) fn forget_expired(&self) {
        for slot in self.slots().into_iter().flatten() {
            if fs::metadata(slot.record()).is_ok_and(|record| has_expired(&record)) {
                let _ = Claim::try_take(&slot).map(|claim| claim.map(|claim| claim.read()));
            }
        }
    }
}

fn has_expired(record: &Metadata) -> bool {
    record.modified().ok().and_then(|time| time.elapsed().ok()) > Some(KEPT_FOR)
}

impl Slot {
    /// `None` if it is missing, torn or foreign. Records are replaced whole, so this needs no lock.
    pub(crate) fn parse_record(&self) -> Result<Option<Record>> {
        let (path, mut bytes) = (self.record(), Vec::new());
        if !path.is_file() {
            return Ok(None);
        }
        match File::open(&path).and_then(|file| file.take(MAX_LENGTH).read_to_end(&mut bytes)) {
            Err(error) if matches!(error.kind(), NotFound | PermissionDenied) => return Ok(None),
            result => result.about("read", &path)?,
        };
        let record = serde_json::from_slice::<Record>(&bytes).ok();
        Ok(record.filter(|record| record.format == FORMAT && self.is_of(&record.terminal.id)))
    }
}

impl Claim {
    /// A record that is too old is deleted instead.
    pub fn read(&self) -> Result<Stored> {
        let path = self.slot.record();
        if fs::symlink_metadata(self.slot.socket()).is_ok() {
            // Only a holder that was killed leaves its socket. The seven days count from now.
            let _ = File::options()
                .write(true)
                .open(&path)
                .and_then(|file| file.set_modified(SystemTime::now()));
        }
        let metadata = match fs::metadata(&path) {
            Err(error) if error.kind() == NotFound => return Ok(Stored::Nothing),
            metadata => metadata.about("stat", &path)?,
        };
        if has_expired(&metadata) && self.forget().is_ok() {
            return Ok(Stored::Nothing);
        }
        Ok(match self.slot.parse_record()? {
            Some(record) if record.terminal.exit.is_some() => Stored::Exited(record),
            Some(record) => Stored::Lost(record.terminal),
            None => {
                let id = self.labelled_id().unwrap_or_else(|| self.slot.key());
                Stored::Lost(Summary { id, ..Summary::default() })
            }
        })
    }

    /// Empty if it was not stored whole.
    pub fn read_screen(&self, record: &Record) -> Result<Vec<u8>> {
        let (path, mut screen) = (self.slot.screen(), Vec::new());
        if fs::metadata(&path).is_ok_and(|file| file.len() == record.screen_length as u64) {
            memory::reserve(&mut screen, record.screen_length, "the stored screen")?;
            File::open(&path)
                .and_then(|mut file| file.read_to_end(&mut screen))
                .about("read", &path)?;
        }
        Ok(screen)
    }

    /// Replaces all that was stored.
    pub(crate) fn write_start(&self, terminal: Summary) -> io::Result<()> {
        let _ = self.forget();
        let _ = self.label(&terminal.id);
        self.write_running(terminal)
    }

    /// It also takes the room for the record of the exit, so that a disk that fills up cannot lose that.
    pub(crate) fn write_running(&self, terminal: Summary) -> io::Result<()> {
        if !self.is_current() {
            return Ok(());
        }
        let length =
            self.write(&Record { format: FORMAT, terminal, screen_length: 0 }, |_| Ok(()))?;
        overwrite(&self.slot.next_record(), &vec![b' '; length + GROWTH]).map(drop)
    }

    pub(crate) fn write_exit(&self, terminal: Summary, screen: &[u8]) -> io::Result<()> {
        if !self.is_current() {
            return Ok(());
        }
        let mut screen_length = screen.len();
        if overwrite(&self.slot.screen(), screen).and_then(|file| file.sync_data()).is_err() {
            let _ = fs::remove_file(self.slot.screen());
            screen_length = 0;
        }
        self.write(&Record { format: FORMAT, terminal, screen_length }, File::sync_data).map(drop)
    }

    /// Atomically. Returns the record's length.
    fn write(&self, record: &Record, sync: fn(&File) -> io::Result<()>) -> io::Result<usize> {
        let bytes = serde_json::to_vec(record)?;
        sync(&overwrite(&self.slot.next_record(), &bytes)?)?;
        fs::rename(self.slot.next_record(), self.slot.record())?;
        Ok(bytes.len())
    }
}

/// Cuts the file only afterwards, and so uses the blocks that it has.
fn overwrite(path: &Path, bytes: &[u8]) -> io::Result<File> {
    let mut file = sys::private_file().write(true).create(true).open(path)?;
    file.write_all(bytes)?;
    file.set_len(bytes.len() as u64)?;
    Ok(file)
}
