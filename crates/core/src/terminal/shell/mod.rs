//! Shell integration: where a shell is, and commands with their own output and status.
//!
//! `launch` starts the shell with one of our `scripts`, whose hooks print `marks`. The screen finds
//! those in the output, and the `tracker` follows them. `exec` puts its command in a private file and
//! presses a key that makes the script load it into the line editor, so no byte of it is taken for a
//! key. All of this works with no subscriber.
//!
//! The tracker's lock is taken after the emulator's and before the state's.

mod arguments;
mod capture;
mod echo;
mod editor;
mod exec;
mod files;
mod launch;
mod marks;
mod messages;
mod stop;
#[cfg(test)]
mod tests;
mod tracker;

use std::sync::Arc;
use std::time::{Duration, Instant};

use ferropty_screen::Mark;
use tokio::sync::{Mutex, watch};
use tokio::time::timeout;

pub use self::exec::Abort;
use self::launch::Setup;
pub(super) use self::launch::prepare;
pub use self::messages::{
    CommandEvent, ExecEnding, ExecOutcome, ExecRequest, ShellEvent, ShellState,
};
use self::tracker::{Phase, Progress, Tracker};
use super::state::Shared;
use crate::error::{Error, Result};
use crate::lock::Lock;
use crate::sys::{Child, Master, Size};

/// How long start-up files may take before the shell counts as unavailable. A later prompt undoes that.
const START_UP_PATIENCE: Duration = Duration::from_secs(10);

/// A handle to a terminal's shell. It stays readable after the exit.
#[derive(Clone)]
pub struct Shell {
    shared: Arc<Shared>,
    integration: Arc<Integration>,
}

impl Shell {
    pub(super) fn of(shared: &Arc<Shared>) -> Option<Self> {
        let integration = shared.emulator.as_ref()?.shell.clone()?;
        Some(Self { shared: Arc::clone(shared), integration })
    }

    pub fn state(&self) -> ShellState {
        self.integration.progress.borrow().phase.state()
    }

    /// The shell's directory at its last prompt.
    pub fn cwd(&self) -> Option<String> {
        self.integration.progress.borrow().cwd.clone()
    }

    /// The state, the directory and the last command, numbered as the newest event.
    pub fn status(&self) -> ShellEvent {
        self.integration.tracker.lock().status()
    }

    /// Takes its turn now, and runs the command when that comes. `cancel` aborts it, and so does
    /// dropping the future.
    pub fn exec<Cancel: Future<Output = ()> + Send + 'static>(
        &self,
        request: ExecRequest,
        cancel: Cancel,
    ) -> impl Future<Output = ExecOutcome> + Send + use<Cancel> {
        exec::start(self.clone(), request, cancel)
    }

    /// Gives up on a shell that shows no prompt. Needs the reactor's context.
    pub(super) fn start_watching(self) {
        let mut progress = self.integration.progress.subscribe();
        tokio::spawn(async move {
            let started = progress.wait_for(|progress| progress.phase != Phase::Starting);
            if timeout(START_UP_PATIENCE, started).await.is_err() {
                self.give_up(&format!(
                    "it showed no prompt of ours within {} s. A start-up file may be waiting for \
                     input, or may have started another program in its place",
                    START_UP_PATIENCE.as_secs()
                ));
            }
        });
    }

    pub(super) fn follow_resize(&self, size: Size) {
        self.integration.tracker.lock().grow(size.cols, size.rows);
    }

    /// Fails once the shell is unavailable.
    async fn wait_for(&self, is_wanted: impl Fn(&Progress) -> bool) -> Result<Progress> {
        let mut progress = self.integration.progress.subscribe();
        let is_over = |now: &Progress| is_wanted(now) || matches!(now.phase, Phase::Unavailable(_));
        let now = progress.wait_for(is_over).await.map_err(|_| Error::internal())?;
        match &now.phase {
            Phase::Unavailable(error) => Err(error.clone()),
            _ => Ok(now.clone()),
        }
    }

    /// If the shell has exited, this fails when its output has ended.
    async fn child(&self) -> Result<Arc<Child>> {
        let child = self.shared.state.lock().live_child();
        match child {
            Some(child) => Ok(child),
            None => self.wait_for(|_| false).await.and(Err(Error::internal())),
        }
    }

    fn now(&self) -> Progress {
        self.integration.progress.borrow().clone()
    }

    fn setup(&self) -> Result<&Setup> {
        self.integration.setup.as_ref().ok_or_else(Error::internal)
    }

    fn master(&self) -> Option<Arc<Master>> {
        self.shared.state.lock().live_master()
    }

    fn give_up(&self, reason: &str) {
        self.integration.change(&self.shared, 0, |tracker| tracker.give_up(unavailable(reason)));
        self.shared.update(|state| state.subscriptions.release());
    }
}

/// What a terminal holds for its shell.
pub struct Integration {
    /// `None` if the shell was started without our script.
    setup: Option<Setup>,
    tracker: Lock<Tracker>,
    /// A copy of the tracker's, which can be read and waited for without its lock.
    progress: watch::Sender<Progress>,
    turn: Mutex<()>,
}

impl Integration {
    fn new(setup: Option<Setup>, mut tracker: Tracker) -> Self {
        // Nobody has seen an earlier state.
        tracker.take_events();
        let progress = watch::Sender::new(tracker.progress().clone());
        Self { setup, tracker: Lock::new(tracker), progress, turn: Mutex::new(()) }
    }

    pub(super) fn see_output(&self, bytes: &[u8]) {
        self.tracker.lock().see_output(bytes);
    }

    pub(super) fn see_mark(&self, shared: &Shared, mark: Mark<'_>) {
        let Some(setup) = &self.setup else { return };
        let Some((prompt, message)) = marks::parse(mark.payload, &setup.secret) else { return };
        // A shell that prints a mark has opened its script.
        setup.remove_script();
        self.change(shared, mark.end, |tracker| {
            tracker.follow(prompt, message, mark, Instant::now())
        });
    }

    pub(super) fn lose_screen(&self, shared: &Shared) {
        self.change(shared, 0, |tracker| tracker.give_up(Error::internal()));
    }

    /// The output has ended.
    pub(super) fn finish(&self, shared: &Shared) {
        self.setup.iter().for_each(Setup::remove_script);
        self.change(shared, 0, Tracker::see_exit);
    }

    /// The events that `change` causes follow the first `after` bytes of the output being read.
    fn change<T>(
        &self,
        shared: &Shared,
        after: usize,
        change: impl FnOnce(&mut Tracker) -> T,
    ) -> T {
        let mut tracker = self.tracker.lock();
        let result = change(&mut tracker);
        self.progress.send_replace(tracker.progress().clone());
        for event in tracker.take_events() {
            shared.state.lock().subscriptions.push_shell_event(&event, after);
        }
        result
    }
}

fn unavailable(reason: &str) -> Error {
    Error::new("ERR_PTY_UNSUPPORTED", format!("Shell integration is unavailable: {reason}."))
}
