//! What a holder's tasks share.

use std::sync::Arc;
use std::time::Duration;

use ferropty_core::process::{Exit, Scope};
use ferropty_core::terminal::screen::{Screen, snapshot_for_view};
use ferropty_core::terminal::{Size, Subscriber, Terminal};
use ferropty_core::{Error, Lock, Result};
use tokio::sync::{Notify, watch};

use crate::protocol::{Ending, Summary};
use crate::store::Claim;

pub struct Holder {
    pub terminal: Terminal,
    pub screen: Screen,
    pub status: watch::Sender<Status>,
    pub expires_after: Option<Duration>,
    /// As they were at the launch.
    facts: Summary,
    /// `None` once the terminal is stored or forgotten, and its id free.
    claim: Lock<Option<Claim>>,
}

#[derive(Default)]
pub struct Status {
    pub clients: u32,
    pub writable_clients: u32,
    /// Work that goes on although its client leaves, such as a `terminate`.
    pub tasks: u32,
    pub exit: Option<Exit>,
    /// Nothing is to be stored.
    pub is_removed: bool,
    pub has_let_go: bool,
}

/// Counts something in the status for as long as it lives.
pub struct Counted(Arc<Holder>, fn(&mut Status) -> &mut u32);

impl Drop for Counted {
    fn drop(&mut self) {
        self.0.status.send_modify(|status| *self.1(status) -= 1);
    }
}

impl Holder {
    pub fn new(
        terminal: Terminal,
        facts: Summary,
        claim: Claim,
        expires_after: Option<Duration>,
    ) -> Result<Arc<Self>> {
        let screen = terminal.screen().ok_or_else(Error::internal)?;
        let (status, claim) = (watch::Sender::default(), Lock::new(Some(claim)));
        Ok(Arc::new(Self { terminal, screen, status, expires_after, facts, claim }))
    }

    pub fn count(self: &Arc<Self>, counter: fn(&mut Status) -> &mut u32) -> Counted {
        self.status.send_modify(|status| *counter(status) += 1);
        Counted(Arc::clone(self), counter)
    }

    pub async fn until(&self, condition: impl FnMut(&Status) -> bool) {
        let _ = self.status.subscribe().wait_for(condition).await;
    }

    pub fn summary(&self) -> Summary {
        let Size { cols, rows, .. } = self.terminal.size();
        let labels = self.screen.read(|grid| (grid.title().into(), grid.cwd().map(String::from)));
        let (title, reported_cwd) = labels.unwrap_or_default();
        let shell = self.terminal.shell().map(|shell| shell.status());
        let cwd = (shell.as_ref().and_then(|shell| shell.cwd.clone()))
            .or(reported_cwd)
            .or_else(|| self.terminal.foreground()?.cwd)
            .or_else(|| self.facts.cwd.clone());
        let Status { clients, exit, .. } = &*self.status.borrow();
        Summary {
            cols,
            rows,
            title,
            shell,
            cwd,
            clients: *clients,
            exit: exit.clone(),
            ..self.facts.clone()
        }
    }

    pub async fn terminate(&self, ending: Ending) -> Result<()> {
        self.terminal.terminate(ending.signal, ending.grace())?.await
    }

    /// After the exit.
    pub async fn has_survivors(&self) -> bool {
        self.facts.scope == Scope::Tree
            && self.terminal.processes().await.is_ok_and(|all| !all.is_empty())
    }

    /// So that a terminal which is lost can be started again where it was.
    pub fn record_cwd(&self, cwd: Option<String>) {
        if let Some(claim) = &*self.claim.lock() {
            let _ = claim.write_running(Summary { cwd, ..self.facts.clone() });
        }
    }

    /// Deletes the terminal's files, and frees its id.
    pub fn forget(&self) -> Result<()> {
        self.let_go().map_or(Ok(()), |claim| claim.forget())
    }

    /// Writes the exit and the last screen, and frees the id.
    pub fn store(&self) {
        let Some(claim) = self.let_go() else { return };
        let screen = self.screen.read(snapshot_for_view).flatten().unwrap_or_default();
        let _ = claim.write_exit(Summary { clients: 0, ..self.summary() }, &screen);
    }

    fn let_go(&self) -> Option<Claim> {
        self.status.send_modify(|status| status.has_let_go = true);
        self.claim.lock().take()
    }
}

/// Is notified whenever `subscriber` has something to take.
pub fn news_of(subscriber: &Subscriber) -> Arc<Notify> {
    let news = Arc::new(Notify::new());
    let announcer = Arc::clone(&news);
    subscriber.announce_with(Arc::new(move |_| announcer.notify_one()));
    news
}
