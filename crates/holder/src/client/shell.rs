//! The shell of a terminal that a holder keeps. The holder does the work, and we keep its last word.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};
use std::time::Duration;

use ferropty_core::terminal::shell::{
    CommandEvent, ExecEnding, ExecOutcome, ExecRequest, ShellEvent, ShellState,
};
use ferropty_core::{Error, Lock};
use tokio::sync::watch;
use tokio::time::timeout;

use super::link::Link;
use crate::protocol::{Call, Executed};

/// How long a command's result waits for its events, which an app that has paused holds back.
const TIME_TO_CATCH_UP: Duration = Duration::from_millis(250);

pub struct RemoteShell {
    link: Weak<Link>,
    newest: Lock<ShellEvent>,
    /// The number of the last event that has been passed on.
    passed_on: watch::Sender<u64>,
    last_token: AtomicU64,
}

impl RemoteShell {
    pub(super) fn new(link: Weak<Link>, status: ShellEvent) -> Arc<Self> {
        let passed_on = watch::Sender::new(status.number);
        Arc::new(Self { link, newest: Lock::new(status), passed_on, last_token: AtomicU64::new(0) })
    }

    pub fn state(&self) -> ShellState {
        self.live_link().map_or(ShellState::Unavailable, |_| self.newest.lock().state)
    }

    pub fn cwd(&self) -> Option<String> {
        self.newest.lock().cwd.clone()
    }

    pub fn last_command(&self) -> Option<CommandEvent> {
        self.newest.lock().command.clone()
    }

    /// Takes its turn now. The number is for `abort`. Nothing else ends the command early.
    pub fn exec(
        self: &Arc<Self>,
        request: ExecRequest,
    ) -> (u64, impl Future<Output = ExecOutcome> + use<>) {
        let token = self.last_token.fetch_add(1, Relaxed);
        let reply = self
            .live_link()
            .map(|link| link.ask::<Option<Executed>>(Call::Exec { token, request }));
        let shell = Arc::clone(self);
        (token, async move {
            let Some(reply) = reply else { return shell.gone() };
            match reply.await {
                Ok(Some(Executed { outcome, shell: status })) => {
                    shell.note(&status);
                    let mut passed_on = shell.passed_on.subscribe();
                    let _ = timeout(
                        TIME_TO_CATCH_UP,
                        passed_on.wait_for(|&last| last >= status.number),
                    )
                    .await;
                    outcome
                }
                Ok(None) => shell.gone(),
                Err(error) => {
                    // Or a holder that was only slow would run it after all.
                    shell.abort(token);
                    ExecEnding::Failed(error).into()
                }
            }
        })
    }

    pub fn abort(&self, token: u64) {
        self.live_link().map(|link| link.tell(Call::AbortExec { token }));
    }

    /// As soon as it has come.
    pub(super) fn note(&self, event: &ShellEvent) {
        let mut newest = self.newest.lock();
        if event.number >= newest.number {
            let command =
                event.command.as_ref().map(CommandEvent::shortened).or(newest.command.take());
            *newest = ShellEvent { command, ..event.clone() };
        }
    }

    pub(super) fn note_passed_on(&self, event: &ShellEvent) {
        self.passed_on.send_replace(event.number);
    }

    fn live_link(&self) -> Option<Arc<Link>> {
        self.link.upgrade().filter(|link| !link.is_over())
    }

    fn gone(&self) -> ExecOutcome {
        let error = match self.link.upgrade().is_some_and(|link| link.is_detached()) {
            true => Error::new(
                "ERR_PTY_DETACHED",
                "The client has detached. A command that has been sent runs on.",
            ),
            false => self
                .newest
                .lock()
                .problem
                .clone()
                .unwrap_or_else(|| Error::new("ERR_PTY_EXITED", "The shell has exited.")),
        };
        ExecEnding::Failed(error).into()
    }
}
