//! Asks every holder, and reads every record that has none.

use std::sync::Arc;
use std::time::Duration;

use ferropty_core::{Error, Result, reactor};
use tokio::sync::Semaphore;
use tokio::task::JoinSet;
use tokio::time::Instant;

use super::find::{Found, find};
use super::{Terminals, is_shortage};
use crate::protocol::Summary;
use crate::store::{Slot, Stored};

/// A holder that takes longer is listed as its record has it.
const PATIENCE: Duration = Duration::from_secs(1);
/// Each takes a descriptor.
const AT_ONCE: usize = 32;

pub struct Listed {
    pub terminal: Summary,
    pub state: State,
}

pub enum State {
    Running,
    Exited,
    Lost,
}

impl Terminals {
    /// Oldest first.
    pub async fn list(self) -> Result<Vec<Listed>> {
        let folder = self.folder;
        let slots = move || if folder.exists()? { folder.slots() } else { Ok(Default::default()) };
        let (mut tasks, turns) = (JoinSet::new(), Arc::new(Semaphore::new(AT_ONCE)));
        for slot in reactor::blocking(slots).await? {
            let turns = Arc::clone(&turns);
            tasks.spawn(async move {
                let _turn = turns.acquire().await;
                describe(slot).await
            });
        }
        let mut all = Vec::new();
        while let Some(listed) = tasks.join_next().await {
            all.extend(listed.map_err(|_| Error::internal())??);
        }
        all.sort_by_cached_key(|one| (one.terminal.started_at, one.terminal.id.clone()));
        Ok(all)
    }
}

/// Files that cannot be used make their own terminal lost, and spoil no other.
pub async fn describe(slot: Slot) -> Result<Option<Listed>> {
    let unusable =
        Listed { terminal: Summary { id: slot.key(), ..Summary::default() }, state: State::Lost };
    try_to_describe(slot)
        .await
        .or_else(|error| if is_shortage(&error) { Err(error) } else { Ok(Some(unusable)) })
}

async fn try_to_describe(slot: Slot) -> Result<Option<Listed>> {
    let alive = |terminal: Summary| {
        let state = if terminal.exit.is_some() { State::Exited } else { State::Running };
        Listed { terminal, state }
    };
    match find(&slot, Instant::now() + PATIENCE).await {
        Ok(Found::Holder(holder)) => Ok(Some(alive(holder.terminal))),
        Ok(Found::Nobody(claim)) => Ok(match reactor::blocking(move || claim.read()).await? {
            Stored::Nothing => None,
            Stored::Exited(record) => Some(alive(record.terminal)),
            Stored::Lost(terminal) => Some(Listed { terminal, state: State::Lost }),
        }),
        // Its lock is taken, so it lives.
        Err(error) if error.code == "ERR_PTY_TIMEOUT" => {
            reactor::blocking(move || Ok(slot.parse_record()?.map(|record| alive(record.terminal))))
                .await
        }
        Err(error) => Err(error),
    }
}
