//! A terminal that a holder keeps, with the methods of one of our own.

use std::sync::{Arc, mpsc};
use std::time::Duration;

use ferropty_core::process::{Port, ProcessInfo, Scope};
use ferropty_core::terminal::screen::{self, InputModes, Screen};
use ferropty_core::terminal::{ModeChanges, Modes, Replica, Size, Target};
use ferropty_core::{Error, Lock, Result, check_signal, reactor};
use serde::de::DeserializeOwned;
use tokio::time::{Instant, sleep};

use super::PATIENCE;
use super::find::{Found, find};
use super::input::Write;
use super::link::{BLOCKING_PATIENCE, Link};
use super::receiver::Receiver;
use super::shell::RemoteShell;
use crate::protocol::{Call, Ending, KeyModes, Summary, milliseconds, survivor_check_intervals};
use crate::store::{Slot, Stored};

pub enum Source {
    /// The receiver is here until `follow` starts it.
    Holder { link: Arc<Link>, receiver: Lock<Option<Box<Receiver>>> },
    /// The child has exited, and the holder has gone.
    Record(Slot),
}

/// Dropping it detaches.
pub struct RemoteTerminal {
    /// As it was at the attach.
    pub summary: Summary,
    pub shell: Option<Arc<RemoteShell>>,
    pub(super) name: Option<String>,
    pub(super) replica: Replica,
    pub(super) source: Source,
    pub(super) is_read_only: bool,
}

impl RemoteTerminal {
    /// Lets in the output after the snapshot. Until then it waits in the holder, so none is dropped
    /// from the backlog while the app has had no chance to listen.
    pub fn follow(&self) -> Result<()> {
        if let Source::Holder { receiver, .. } = &self.source
            && let Some(receiver) = receiver.lock().take()
        {
            reactor::handle()?.spawn(receiver.run());
        }
        Ok(())
    }

    pub fn pid(&self) -> u32 {
        self.summary.pid
    }

    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// As it was at the attach. Later ones come as events.
    pub fn size(&self) -> Size {
        self.summary.size()
    }

    pub fn screen(&self) -> Option<Screen> {
        self.replica.screen()
    }

    pub fn input_modes(&self) -> InputModes {
        let own = self.screen().and_then(|screen| screen.read(|grid| grid.input_modes()).ok());
        own.or_else(|| Some(self.ask_blocking::<KeyModes>(Call::KeyModes).ok()??.0))
            .unwrap_or_default()
    }

    /// `None` if the child is gone.
    pub fn begin_write(&self, max_length: usize) -> Result<Option<Write>> {
        self.writable_link()?.map(|link| Write::begin(link, max_length)).transpose()
    }

    pub fn pending_input(&self) -> Result<usize> {
        self.live_link().map_or(Ok(0), |link| link.pending_input())
    }

    pub fn discard_input(&self) -> Result<usize> {
        self.writable_link()?.map_or(Ok(0), |link| link.discard_input())
    }

    pub fn set_modes(&self, changes: ModeChanges) -> Result<()> {
        self.writable_link()?;
        self.ask_blocking::<()>(Call::SetModes(changes)).map(drop)
    }

    pub fn resize(&self, size: Size) -> Result<()> {
        screen::check_size(size)?;
        self.tell(Call::Resize(size))
    }

    pub fn clear(&self) {
        let _ = self.tell(Call::Clear);
    }

    pub fn close(&self) {
        if self.tell(Call::Close).is_ok() {
            self.link().inspect(|link| link.discard_output());
            self.replica.discard_output();
        }
    }

    pub fn signal(&self, signal: i32, target: Target) -> Result<bool> {
        check_signal(signal)?;
        self.writable_link()?;
        let Some(link) = self.link() else { return Ok(false) };
        Ok(link.ask_blocking(Call::Signal { signal, target })?.unwrap_or(false))
    }

    pub fn terminate(
        &self,
        signal: i32,
        grace: Duration,
    ) -> Result<impl Future<Output = Result<()>> + use<>> {
        check_signal(signal)?;
        self.writable_link()?;
        let ended =
            self.ask::<()>(Call::Terminate(Ending { signal, grace_ms: milliseconds(grace) }));
        let link = self.link().cloned();
        Ok(async move {
            ended.await?;
            link.filter(|link| link.has_seen_exit()).inspect(|link| link.close_when_answered());
            Ok(())
        })
    }

    pub fn foreground(&self) -> Option<ProcessInfo> {
        self.ask_blocking(Call::Foreground).ok()??
    }

    pub fn title(&self) -> Option<String> {
        self.ask_blocking(Call::Title).ok()??
    }

    pub fn modes(&self) -> Result<Option<Modes>> {
        Ok(self.ask_blocking(Call::Modes)?.flatten())
    }

    pub fn processes(&self) -> impl Future<Output = Result<Vec<ProcessInfo>>> + use<> {
        self.ask(Call::Processes)
    }

    pub fn ports(&self) -> impl Future<Output = Result<Vec<Port>>> + use<> {
        self.ask(Call::Ports)
    }

    /// The future succeeds once the holder has all the input. The link closes even if it fails.
    pub fn detach(&self) -> impl Future<Output = Result<()>> + use<> {
        or_default(self.link().map(Link::detach))
    }

    /// For a host that is exiting. Blocks until all input is on its way, or the holder takes no more.
    pub fn flush(&self) {
        self.link()
            .and_then(|link| link.connection.upgrade())
            .inspect(|connection| connection.flush(BLOCKING_PATIENCE));
    }

    /// Call it just before the app hears of the exit. It blocks for the moment that it takes to delete
    /// the record, so that the app does not find the terminal again, even if it quits right then.
    pub fn note_exit_seen(&self) {
        let forgets = !self.is_read_only && !self.summary.keeps_after_exit;
        match &self.source {
            Source::Holder { link, .. } => {
                if forgets {
                    let _ = link.ask_blocking::<()>(Call::ExitSeen);
                }
                link.set_exit_seen();
                match self.summary.scope {
                    Scope::Session => link.close_when_answered(),
                    Scope::Tree => {
                        drop(reactor::spawn_job(close_when_all_are_gone(Arc::clone(link)), drop))
                    }
                }
            }
            Source::Record(_) if !forgets => {}
            Source::Record(slot) => {
                let (done, wait) = mpsc::channel();
                let forgotten = forget_record(slot.clone(), self.summary.clone());
                let _ = reactor::spawn_job(forgotten, move |_| drop(done));
                let _: std::result::Result<(), _> = wait.recv_timeout(BLOCKING_PATIENCE);
            }
        }
    }

    fn link(&self) -> Option<&Arc<Link>> {
        match &self.source {
            Source::Holder { link, .. } => Some(link).filter(|link| !link.is_detached()),
            Source::Record(_) => None,
        }
    }

    fn live_link(&self) -> Option<&Arc<Link>> {
        self.link().filter(|link| !link.is_over())
    }

    fn writable_link(&self) -> Result<Option<&Arc<Link>>> {
        if self.is_read_only && self.live_link().is_some() {
            let message =
                "This client is readOnly, so it cannot write, resize or signal. Attach without it.";
            return Err(Error::new("ERR_PTY_NOT_ALLOWED", message));
        }
        Ok(self.live_link())
    }

    fn tell(&self, call: Call) -> Result<()> {
        self.writable_link()?.map_or(Ok(()), |link| link.tell(call))
    }

    fn ask_blocking<T: DeserializeOwned>(&self, call: Call) -> Result<Option<T>> {
        self.live_link().map_or(Ok(None), |link| link.ask_blocking(call))
    }

    fn ask<T: DeserializeOwned + Default>(
        &self,
        call: Call,
    ) -> impl Future<Output = Result<T>> + use<T> {
        or_default(self.link().map(|link| link.ask(call)))
    }
}

async fn or_default<T: Default>(reply: Option<impl Future<Output = Result<T>>>) -> Result<T> {
    match reply {
        Some(reply) => reply.await,
        None => Ok(T::default()),
    }
}

impl Drop for RemoteTerminal {
    fn drop(&mut self) {
        if self.link().is_some_and(|link| link.connection.strong_count() > 0) {
            let _ = reactor::spawn_job(self.detach(), drop);
        }
    }
}

/// What is left of a tree is reached through its holder, which stays for as long as the link does.
async fn close_when_all_are_gone(link: Arc<Link>) -> Result<()> {
    for interval in survivor_check_intervals() {
        if link.ask::<Vec<ProcessInfo>>(Call::Processes).await.is_ok_and(|all| all.is_empty()) {
            break;
        }
        sleep(interval).await;
    }
    link.close_when_answered();
    Ok(())
}

/// Unless the id has become another terminal's.
async fn forget_record(slot: Slot, terminal: Summary) -> Result<()> {
    let Found::Nobody(claim) = find(&slot, Instant::now() + PATIENCE).await? else { return Ok(()) };
    reactor::blocking(move || match claim.read()? {
        Stored::Exited(record) if record.terminal == terminal => claim.forget(),
        _ => Ok(()),
    })
    .await
}
