//! The app's side: starting, finding, listing and removing terminals.

mod find;
mod inbox;
mod input;
mod link;
mod list;
mod open;
mod receiver;
mod shell;
mod start;
mod terminal;

use std::path::{self, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use ferropty_core::{During, Error, Result, reactor};
use tokio::time::{Instant, timeout};

use self::find::{Found, Greeted, find};
pub use self::input::Write;
pub use self::list::{Listed, State};
pub use self::open::{ClientOptions, Opened};
pub use self::shell::RemoteShell;
pub use self::start::{HolderProgram, SpawnOptions};
pub use self::terminal::RemoteTerminal;
use crate::protocol::{Ending, ToClient, ToHolder};
use crate::store::{Folder, Slot, Stored};
use crate::sys::{self, HostFacts};

/// How long a holder may be silent before a call gives up on it.
const PATIENCE: Duration = Duration::from_secs(5);
/// How much longer than its grace period a holder may take to end its processes.
const TIME_TO_KILL: Duration = Duration::from_secs(20);
/// How long `remove` waits for the holder itself to go. Another client that is slow can keep it.
const TIME_TO_GO: Duration = Duration::from_millis(100);

/// A holder hangs up as it ends, and on the oldest of many new connections.
const MAX_HANG_UPS: usize = 100;

/// The terminals of one name. Making it touches no file. Its futures must run on the I/O thread.
#[derive(Clone)]
pub struct Terminals {
    folder: Folder,
    host: HostFacts,
    /// Whether a spawn has cleared out the records that are too old.
    has_tidied: Arc<AtomicBool>,
}

impl Terminals {
    /// Reads the host's environment, so call it on the thread that may change that.
    pub fn new(name: &str, dir: Option<PathBuf>) -> Result<Self> {
        let no_home =
            || Error::invalid_argument("dir must be given, as this user has no home folder");
        let dir =
            dir.or_else(|| Some(sys::state_folder()?.join("ferropty"))).ok_or_else(no_home)?;
        let dir = path::absolute(dir).during("getcwd")?;
        Ok(Self {
            folder: Folder::new(&dir, name),
            host: HostFacts::read(),
            has_tidied: Arc::default(),
        })
    }

    pub async fn attach(self, id: String, options: ClientOptions) -> Result<Opened> {
        if !self.folder_exists().await? {
            return Err(not_found(&id, "There is no terminal"));
        }
        let (slot, deadline) = (self.folder.slot(&id), Instant::now() + PATIENCE);
        loop {
            match find(&slot, deadline).await? {
                Found::Holder(holder) => {
                    let Greeted { incoming, .. } = *holder;
                    incoming.connection.send(&ToHolder::Attach(options.view));
                    if let Some(opened) = open::from_holder(incoming, options).await? {
                        return Ok(opened);
                    }
                }
                Found::Nobody(claim) => {
                    let read = reactor::blocking(move || match claim.read()? {
                        Stored::Exited(record) => Ok((claim.read_screen(&record)?, record)),
                        Stored::Lost(_) => {
                            Err(not_found(&id, "The holder has died, and lost the terminal"))
                        }
                        Stored::Nothing => Err(not_found(&id, "There is no terminal")),
                    });
                    let (screen, record) = read.await?;
                    return Ok(open::from_record(slot, record, &screen, options).await);
                }
            }
        }
    }

    /// Returns whether there was such a terminal.
    pub async fn remove(self, id: String, ending: Ending) -> Result<bool> {
        ferropty_core::check_signal(ending.signal)?;
        if !self.folder_exists().await? {
            return Ok(false);
        }
        if remove(&self.folder.slot(&id), ending).await? {
            return Ok(true);
        }
        let Some(slot) = self.folder.slot_by_key(&id) else { return Ok(false) };
        match list::describe(slot.clone()).await? {
            Some(Listed { terminal, state: State::Lost }) if terminal.id == id => {
                remove(&slot, ending).await
            }
            _ => Ok(false),
        }
    }

    async fn folder_exists(&self) -> Result<bool> {
        let folder = self.folder.clone();
        reactor::blocking(move || folder.exists()).await
    }
}

async fn remove(slot: &Slot, ending: Ending) -> Result<bool> {
    let mut was_there = false;
    for _ in 0..MAX_HANG_UPS {
        match find(slot, Instant::now() + PATIENCE).await? {
            Found::Holder(holder) => {
                if ask_to_remove(*holder, ending).await? {
                    return Ok(true);
                }
                was_there = true;
            }
            Found::Nobody(claim) => {
                return reactor::blocking(move || {
                    let is_stored = claim.read()? != Stored::Nothing;
                    claim.forget().map(|()| is_stored || was_there)
                })
                .await;
            }
        }
    }
    Err(timed_out())
}

/// Returns false if the holder hung up instead.
async fn ask_to_remove(Greeted { mut incoming, .. }: Greeted, ending: Ending) -> Result<bool> {
    incoming.connection.send(&ToHolder::Remove(ending));
    let answer = incoming.expect(|message| match message {
        ToClient::Removed => Some(Ok(())),
        ToClient::Refused { error } => Some(Err(error)),
        _ => None,
    });
    let limit = ending.grace().saturating_add(TIME_TO_KILL);
    let Ok(answer) = timeout(limit, answer).await.map_err(|_| timed_out())? else {
        return Ok(false);
    };
    answer?;
    let _ = timeout(TIME_TO_GO, incoming.expect(|_: ToClient| None::<()>)).await;
    Ok(true)
}

/// Such an error says nothing about the file or the program that was tried.
fn is_shortage(error: &Error) -> bool {
    matches!(&*error.code, "EAGAIN" | "EMFILE" | "ENFILE" | "ENOMEM")
}

fn not_found(id: &str, what: &str) -> Error {
    Error::new("ERR_PTY_NOT_FOUND", format!("{what} with the id {id:?}. Spawn a new one."))
}

fn timed_out() -> Error {
    Error::new(
        "ERR_PTY_TIMEOUT",
        "The terminal's holder does not answer. It may be stopped, or the machine too busy. Try again.",
    )
}
