//! A terminal's shell, as `lib/shell/shell.js` sees it.

use std::sync::Arc;
use std::time::Duration;

use ferropty_core::terminal::shell::{
    Abort, CommandEvent, ExecEnding, ExecOutcome, ExecRequest, Shell, ShellState,
};
use ferropty_core::{Chunk, Keep};
use ferropty_holder::client::RemoteShell;
use napi::Env;
use napi::bindgen_prelude::Unknown;
use napi_derive::napi;

use crate::arguments::duration;
use crate::doorbell::Doorbell;
use crate::job::Job;
use crate::text::Text;
use crate::values::{ChunkValue, ErrorValue};

enum AnyShell {
    Own(Shell),
    Held(Arc<RemoteShell>),
}

#[napi(js_name = "Shell")]
pub struct ShellObject {
    shell: AnyShell,
}

impl ShellObject {
    pub fn own(shell: Shell) -> Self {
        Self { shell: AnyShell::Own(shell) }
    }

    pub fn held(shell: Arc<RemoteShell>) -> Self {
        Self { shell: AnyShell::Held(shell) }
    }
}

#[napi]
impl ShellObject {
    #[napi(catch_unwind, ts_return_type = "'starting' | 'prompt' | 'running' | 'unavailable'")]
    pub fn state(&self) -> &'static str {
        let state = match &self.shell {
            AnyShell::Own(shell) => shell.state(),
            AnyShell::Held(shell) => shell.state(),
        };
        match state {
            ShellState::Starting => "starting",
            ShellState::Prompt => "prompt",
            ShellState::Running => "running",
            ShellState::Unavailable => "unavailable",
        }
    }

    #[napi(catch_unwind)]
    pub fn cwd(&self) -> Option<String> {
        match &self.shell {
            AnyShell::Own(shell) => shell.cwd(),
            AnyShell::Held(shell) => shell.cwd(),
        }
    }

    #[napi(catch_unwind)]
    pub fn last_command(&self) -> Option<CommandEventValue> {
        let last = match &self.shell {
            AnyShell::Own(shell) => shell.status().command,
            AnyShell::Held(shell) => shell.last_command(),
        };
        last.map(CommandEventValue::from)
    }

    #[napi(catch_unwind)]
    pub fn exec(
        &self,
        env: &Env,
        doorbell: &Doorbell,
        id: f64,
        argument: ExecArgument,
    ) -> napi::Result<ExecObject> {
        match &self.shell {
            AnyShell::Own(shell) => {
                let (abort, aborted) = Abort::new();
                let outcome = shell.exec(argument.into(), aborted);
                ExecObject::start(env, doorbell, id, outcome, move || drop(abort))
            }
            AnyShell::Held(shell) => {
                let ((token, outcome), shell) = (shell.exec(argument.into()), Arc::clone(shell));
                ExecObject::start(env, doorbell, id, outcome, move || shell.abort(token))
            }
        }
    }
}

#[napi(js_name = "Exec")]
pub struct ExecObject {
    job: Job,
    abort: Option<Box<dyn FnOnce()>>,
}

impl ExecObject {
    fn start(
        env: &Env,
        doorbell: &Doorbell,
        id: f64,
        outcome: impl Future<Output = ExecOutcome> + Send + 'static,
        abort: impl FnOnce() + 'static,
    ) -> napi::Result<Self> {
        let job = Job::start(env, doorbell, id, async { Ok(ExecValue::from(outcome.await)) })?;
        Ok(Self { job, abort: Some(Box::new(abort)) })
    }
}

#[napi]
impl ExecObject {
    #[napi(catch_unwind, ts_return_type = "ExecValue")]
    pub fn take<'env>(&mut self, env: &'env Env) -> napi::Result<Unknown<'env>> {
        self.job.take(env)
    }

    #[napi(catch_unwind)]
    pub fn abort(&mut self) {
        if let Some(abort) = self.abort.take() {
            abort();
        }
    }
}

#[napi(object, object_to_js = false)]
pub struct ExecArgument {
    #[napi(ts_type = "string")]
    pub command: Text,
    pub timeout_ms: f64,
    pub head: f64,
    pub tail: f64,
}

impl From<ExecArgument> for ExecRequest {
    fn from(ExecArgument { command, timeout_ms, head, tail }: ExecArgument) -> Self {
        Self {
            command: command.0,
            timeout: timeout_ms.is_finite().then(|| duration(timeout_ms)),
            keep: Keep { head: head as usize, tail: tail as usize },
        }
    }
}

#[napi(object, object_from_js = false)]
pub struct ExecValue {
    pub ending: ExecEndingValue,
    #[napi(ts_type = "string")]
    pub output: ChunkValue,
    pub omitted: f64,
}

#[napi(discriminant = "type", discriminant_case = "camelCase", object_from_js = false)]
pub enum ExecEndingValue {
    Finished { status: i32, cwd: Option<String>, duration_ms: f64 },
    TimedOut,
    Aborted,
    Failed { error: ErrorValue },
}

impl From<ExecOutcome> for ExecValue {
    fn from(ExecOutcome { ending, output, omitted }: ExecOutcome) -> Self {
        let ending = match ending {
            ExecEnding::Finished { status, cwd, duration } => {
                ExecEndingValue::Finished { status, cwd, duration_ms: milliseconds(duration) }
            }
            ExecEnding::TimedOut => ExecEndingValue::TimedOut,
            ExecEnding::Aborted => ExecEndingValue::Aborted,
            ExecEnding::Failed(error) => ExecEndingValue::Failed { error: error.into() },
        };
        Self { ending, output: ChunkValue(Chunk::decode(output.into())), omitted: omitted as f64 }
    }
}

#[napi(discriminant = "phase", discriminant_case = "camelCase", object_from_js = false)]
pub enum CommandEventValue {
    Start { command: String, cwd: Option<String> },
    End { command: String, cwd: Option<String>, status: i32, duration_ms: f64 },
}

impl From<CommandEvent> for CommandEventValue {
    fn from(event: CommandEvent) -> Self {
        match event {
            CommandEvent::Start { command, cwd } => Self::Start { command, cwd },
            CommandEvent::End { command, cwd, status, duration } => {
                Self::End { command, cwd, status, duration_ms: milliseconds(duration) }
            }
        }
    }
}

fn milliseconds(duration: Duration) -> f64 {
    duration.as_secs_f64() * 1000.0
}
