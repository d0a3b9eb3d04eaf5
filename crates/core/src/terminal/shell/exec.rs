//! Runs one command: waits for its turn and a prompt, has it loaded and entered, and waits for the
//! next prompt. A command that is cut short is stopped before the turn passes on.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;
use std::{future, mem};

use tokio::sync::oneshot;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use super::arguments::Kind;
use super::files::PrivateFile;
use super::launch::Setup;
use super::messages::{ExecEnding, ExecOutcome, ExecRequest};
use super::tracker::{Phase, Progress, Tracker};
use super::{Shell, unavailable};
use crate::error::{Error, Result};
use crate::keep::Keep;
use crate::reactor::{self, blocking};
use crate::sys::Child;
use crate::sys::shell::{EarlierJobs, ask_to_abandon};
use crate::terminal::input;

/// Ctrl+Alt+Shift+F12, which each script binds.
const LOAD_KEY: &[u8] = b"\x1b[24;8~";
const ENTER: &[u8] = b"\r";
const CTRL_C: &[u8] = b"\x03";

/// How long an interrupted command has to end by itself.
const GRACE: Duration = Duration::from_secs(1);
const KILL_INTERVAL: Duration = Duration::from_millis(100);
/// How long a shell may take to come back to its prompt, or its line editor to load a command.
const PATIENCE: Duration = Duration::from_secs(10);
/// A search or a half-typed key sequence swallows the key, so it is pressed again after this long.
const KEY_INTERVAL: Duration = Duration::from_secs(1);
/// A shell may mark its prompt just before it stops the terminal from echoing keys.
const ECHO_POLLS: usize = 200;
const POLL_INTERVAL: Duration = Duration::from_millis(1);

/// A way to cancel a call. Dropping it completes the future that came with it.
pub struct Abort {
    _sender: oneshot::Sender<()>,
}

impl Abort {
    pub fn new() -> (Self, impl Future<Output = ()> + Send) {
        let (sender, receiver) = oneshot::channel();
        (Self { _sender: sender }, async { drop(receiver.await) })
    }
}

/// The work is a task of its own, so that it is never dropped with a command half stopped.
pub fn start(
    shell: Shell,
    request: ExecRequest,
    cancel: impl Future<Output = ()> + Send + 'static,
) -> impl Future<Output = ExecOutcome> + Send {
    let deadline = request.timeout.and_then(|timeout| Instant::now().checked_add(timeout));
    let (caller, caller_left) = Abort::new();
    let cut_short = async move {
        tokio::select! {
            biased;
            () = cancel => ExecEnding::Aborted,
            () = caller_left => ExecEnding::Aborted,
            () = reach(deadline) => ExecEnding::TimedOut,
        }
    };
    let task = reactor::handle().map(|reactor| reactor.spawn(run(shell, request, cut_short)));
    async move {
        let _caller = caller;
        let outcome = async { task?.await.map_err(|_| Error::internal()) };
        outcome.await.unwrap_or_else(|error| ExecEnding::Failed(error).into())
    }
}

async fn reach(deadline: Option<Instant>) {
    match deadline {
        Some(deadline) => sleep_until(deadline).await,
        None => future::pending().await,
    }
}

async fn run(
    shell: Shell,
    request: ExecRequest,
    cut_short: impl Future<Output = ExecEnding>,
) -> ExecOutcome {
    if request.command.contains('\0') {
        let error = Error::invalid_argument("command must not contain a NUL byte");
        return ExecEnding::Failed(error).into();
    }
    tokio::pin!(cut_short);
    let _turn = tokio::select! {
        biased;
        ending = &mut cut_short => return ending.into(),
        turn = shell.integration.turn.lock() => turn,
    };
    let mut turn = Turn { shell: &shell, stage: Stage::Waiting };
    let ending = tokio::select! {
        biased;
        // After the next prompt the tracker has the true ending, and this one goes unused.
        result = turn.enter(request.command, request.keep) => {
            ExecEnding::Failed(result.err().unwrap_or_else(Error::internal))
        }
        ending = cut_short => ending,
    };
    let outcome = turn.change(|tracker| tracker.end_call(ending));
    if matches!(outcome.ending, ExecEnding::TimedOut | ExecEnding::Aborted) {
        turn.clean_up().await;
    }
    outcome
}

struct Turn<'a> {
    shell: &'a Shell,
    stage: Stage,
}

enum Stage {
    Waiting,
    /// The command may be in the line editor.
    Loading,
    Entered(Arc<EarlierJobs>),
}

impl Turn<'_> {
    async fn enter(&mut self, command: String, keep: Keep) -> Result<()> {
        let command: Arc<str> = command.into();
        loop {
            self.wait_for(|now| now.phase == Phase::Prompt).await?;
            let child = self.child().await?;
            self.stage = Stage::Loading;
            let earlier = blocking(move || EarlierJobs::of(&child)).await?;
            if let Some(prompt) = self.load(&command).await? {
                self.stage = Stage::Entered(Arc::new(earlier));
                self.change(|tracker| tracker.begin_call(command.to_string(), keep));
                self.press(ENTER);
                return self.wait_for(|now| now.prompt != prompt).await.map(drop);
            }
            self.stage = Stage::Waiting;
        }
    }

    /// Replaces what is in the line editor. Returns the prompt at which it did, or `None` if the
    /// shell left its prompt first, for a line that someone typed.
    async fn load(&self, command: &Arc<str>) -> Result<Option<(u64, u64)>> {
        static LAST_ID: AtomicU64 = AtomicU64::new(0);
        let id = LAST_ID.fetch_add(1, Relaxed) + 1;
        let prompt = self.now().prompt;
        let has_left = |now: &Progress| now.phase != Phase::Prompt || now.prompt != prompt;
        let _file = self.write_file(id, command).await?;
        self.wait_for_echo_to_stop().await;

        let began = Instant::now();
        while began.elapsed() < PATIENCE {
            let before = self.now();
            if has_left(&before) {
                return Ok(None);
            }
            // The lines that were typed so far would become the start of the command.
            if before.wants_more {
                self.interrupt().await?;
            } else {
                self.press(LOAD_KEY);
            }
            let answer = self.wait_for(|now| {
                has_left(now) || (!before.wants_more && (now.wants_more || now.loaded == Some(id)))
            });
            if let Ok(now) = timeout(KEY_INTERVAL, answer).await {
                let now = now?;
                if !has_left(&now) && !now.wants_more {
                    return Ok(Some(prompt));
                }
            }
        }
        Err(unavailable(&format!(
            "the shell's line editor did not answer within {} s",
            PATIENCE.as_secs()
        )))
    }

    /// The secret tells the script that the file is ours.
    async fn write_file(&self, id: u64, command: &Arc<str>) -> Result<PrivateFile> {
        let Setup { secret, command_path, reader, .. } = self.setup()?;
        let (header, path, reader) = (format!("{secret} {id}\n"), command_path.clone(), *reader);
        let command = Arc::clone(command);
        blocking(move || {
            PrivateFile::create(path, &[&header, command.trim_end_matches('\n')], reader)
        })
        .await
    }

    async fn wait_for_echo_to_stop(&self) {
        for _ in 0..ECHO_POLLS {
            let master = self.shell.shared.state.lock().live_master();
            if !master.is_some_and(|master| master.modes().is_ok_and(|modes| modes.canonical)) {
                return;
            }
            sleep(POLL_INTERVAL).await;
        }
    }

    /// Leaves the shell at an empty prompt, with nothing left of the command.
    async fn clean_up(&mut self) {
        match mem::replace(&mut self.stage, Stage::Waiting) {
            Stage::Waiting => {}
            Stage::Loading => drop(timeout(GRACE, self.load(&"".into())).await),
            Stage::Entered(earlier) => {
                if timeout(PATIENCE, self.stop(&earlier)).await.is_err() {
                    self.shell.give_up(
                        "the shell did not come back to its prompt after a command was stopped. \
                         The command may have replaced the shell, or its hooks",
                    );
                }
                self.change(Tracker::forget_call);
            }
        }
    }

    async fn stop(&self, earlier: &Arc<EarlierJobs>) -> Result<()> {
        let prompt = self.now().prompt;
        self.interrupt().await?;
        // An incomplete command never started, and not every shell prompts anew when it is dropped.
        let _ = timeout(KILL_INTERVAL, self.wait_for(|now| now.prompt != prompt)).await;
        let mut patience = GRACE;
        loop {
            match timeout(patience, self.wait_for(|now| now.phase == Phase::Prompt)).await {
                Ok(now) => drop(now?),
                Err(_) => {
                    self.interrupt().await?;
                    self.kill_jobs(earlier).await?;
                    patience = KILL_INTERVAL;
                    continue;
                }
            }
            while self.kill_jobs(earlier).await? {
                sleep(POLL_INTERVAL).await;
            }
            // An empty line uses up any signal still on its way, and the shell's notices of killed jobs.
            if let Some(prompt) = self.load(&"".into()).await? {
                self.change(Tracker::forget_call);
                self.press(ENTER);
                return self.wait_for(|now| now.prompt != prompt).await.map(drop);
            }
        }
    }

    /// Ctrl-C alone lets a shell go on with the next command of a list or a loop.
    async fn interrupt(&self) -> Result<()> {
        let child = self.child().await?;
        let Progress { phase, wants_more, .. } = self.now();
        if self.setup()?.kind != Kind::PowerShell && (phase == Phase::Running || wants_more) {
            ask_to_abandon(&child);
        }
        self.press(CTRL_C);
        Ok(())
    }

    /// Returns whether any may be left.
    async fn kill_jobs(&self, earlier: &Arc<EarlierJobs>) -> Result<bool> {
        let (child, earlier) = (self.child().await?, Arc::clone(earlier));
        Ok(blocking(move || earlier.kill_others(&child)).await.unwrap_or(true))
    }

    /// Our keys are few, and so are not refused for want of room.
    fn press(&self, key: &[u8]) {
        let shared = &self.shell.shared;
        shared.update(|state| {
            state.expects_echo = true;
            input::queue_answers(shared, state, key.into());
        });
    }

    /// Fails once the shell is unavailable.
    async fn wait_for(&self, is_wanted: impl Fn(&Progress) -> bool) -> Result<Progress> {
        let mut progress = self.shell.integration.progress.subscribe();
        let is_over = |now: &Progress| is_wanted(now) || matches!(now.phase, Phase::Unavailable(_));
        let now = progress.wait_for(is_over).await.map_err(|_| Error::internal())?;
        match &now.phase {
            Phase::Unavailable(error) => Err(error.clone()),
            _ => Ok(now.clone()),
        }
    }

    /// If the shell has exited, this fails when its output has ended.
    async fn child(&self) -> Result<Arc<Child>> {
        let child = self.shell.shared.state.lock().live_child();
        match child {
            Some(child) => Ok(child),
            None => self.wait_for(|_| false).await.and(Err(Error::internal())),
        }
    }

    fn now(&self) -> Progress {
        self.shell.integration.progress.borrow().clone()
    }

    fn setup(&self) -> Result<&Setup> {
        self.shell.integration.setup.as_ref().ok_or_else(Error::internal)
    }

    fn change<T>(&self, change: impl FnOnce(&mut Tracker) -> T) -> T {
        change(&mut self.shell.integration.tracker.lock())
    }
}
