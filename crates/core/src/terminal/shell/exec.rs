//! Runs one command: waits for its turn and a prompt, has it loaded and entered, and waits for the
//! next prompt. A command that is cut short is stopped before the turn passes on.

use std::future;
use std::pin::pin;
use std::sync::Arc;

use tokio::sync::oneshot;
use tokio::time::{Instant, sleep_until};

use super::Shell;
use super::editor::ENTER;
use super::messages::{ExecEnding, ExecOutcome, ExecRequest};
use super::tracker::Phase;
use crate::error::{Error, Result};
use crate::reactor::{self, blocking};
use crate::sys::shell::EarlierJobs;
use crate::terminal::input::Gate;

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
    let (reply, outcome) = oneshot::channel();
    let task =
        reactor::handle().map(|reactor| reactor.spawn(run(shell, request, cut_short, reply)));
    async move {
        let _caller = caller;
        let outcome = async { task.and(outcome.await.map_err(|_| Error::internal())) };
        outcome.await.unwrap_or_else(|error| ExecEnding::Failed(error).into())
    }
}

async fn reach(deadline: Option<Instant>) {
    match deadline {
        Some(deadline) => sleep_until(deadline).await,
        None => future::pending().await,
    }
}

enum Stage {
    Waiting,
    /// The command may be in the line editor.
    Loading,
    Entered(Arc<EarlierJobs>),
}

async fn run(
    shell: Shell,
    request: ExecRequest,
    cut_short: impl Future<Output = ExecEnding>,
    reply: oneshot::Sender<ExecOutcome>,
) {
    if request.command.contains('\0') {
        let error = Error::invalid_argument("command must not contain a NUL byte");
        return drop(reply.send(ExecEnding::Failed(error).into()));
    }
    tokio::pin!(cut_short);
    let _turn = tokio::select! {
        biased;
        ending = &mut cut_short => return drop(reply.send(ending.into())),
        turn = shell.integration.turn.lock() => turn,
    };
    let mut stage = Stage::Waiting;
    let ending = tokio::select! {
        biased;
        // After the next prompt the tracker has the true ending, and this one goes unused.
        result = enter(&shell, request, &mut stage) => {
            ExecEnding::Failed(result.err().unwrap_or_else(Error::internal))
        }
        ending = cut_short => ending,
    };
    let outcome = shell.integration.tracker.lock().end_call(ending);
    let is_cut_short = matches!(outcome.ending, ExecEnding::TimedOut | ExecEnding::Aborted);
    let mut clean_up = pin!(async {
        match stage {
            Stage::Loading if is_cut_short => shell.empty_editor().await,
            Stage::Entered(earlier) if is_cut_short => shell.stop_command(&earlier).await,
            _ => {}
        }
    });
    // While a subscriber holds the output back, only the next call waits for the prompt.
    let is_clean = tokio::select! {
        biased;
        () = &mut clean_up => true,
        () = shell.until_held_back_for_long() => false,
    };
    let _ = reply.send(outcome);
    if !is_clean {
        clean_up.await;
    }
}

async fn enter(shell: &Shell, request: ExecRequest, stage: &mut Stage) -> Result<()> {
    let command: Arc<str> = request.command.into();
    loop {
        *stage = Stage::Waiting;
        shell.wait_for(|now| now.phase == Phase::Prompt).await?;
        let child = shell.child().await?;
        let earlier = blocking(move || EarlierJobs::of(&child)).await?;
        *stage = Stage::Loading;
        // A key would join the command. The other shells need an emulator's answers meanwhile.
        let gate = (!shell.setup()?.kind.asks_at_prompts()).then(|| Gate::close(&shell.shared));
        let Some((prompt, file)) = shell.load(&command).await? else { continue };

        *stage = Stage::Entered(Arc::new(earlier));
        shell.integration.tracker.lock().begin_call(command.to_string(), request.keep);
        shell.press(ENTER);
        drop(gate);
        // A key that was pressed twice may not have been read yet, and must load the same again.
        shell.wait_for(|now| now.phase != Phase::Prompt || now.prompt != prompt).await?;
        drop(file);
        return shell.wait_for(|now| now.prompt != prompt).await.map(drop);
    }
}
