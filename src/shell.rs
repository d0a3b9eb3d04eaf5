//! A terminal's shell, as `lib/shell/shell.js` sees it.

use std::time::Duration;

use ferropty_core::terminal::shell::{
    Abort, CommandEvent, ExecEnding, ExecOutcome, ExecRequest, Shell, ShellState,
};
use ferropty_core::{Chunk, Keep};
use napi::Env;
use napi::bindgen_prelude::Unknown;
use napi_derive::napi;

use crate::arguments::duration;
use crate::doorbell::Doorbell;
use crate::job::Job;
use crate::text::Text;
use crate::values::{ChunkValue, ErrorValue};

#[napi(js_name = "Shell")]
pub struct ShellObject {
    shell: Shell,
}

impl From<Shell> for ShellObject {
    fn from(shell: Shell) -> Self {
        Self { shell }
    }
}

#[napi]
impl ShellObject {
    #[napi(catch_unwind, ts_return_type = "'starting' | 'prompt' | 'running' | 'unavailable'")]
    pub fn state(&self) -> &'static str {
        match self.shell.state() {
            ShellState::Starting => "starting",
            ShellState::Prompt => "prompt",
            ShellState::Running => "running",
            ShellState::Unavailable => "unavailable",
        }
    }

    #[napi(catch_unwind)]
    pub fn cwd(&self) -> Option<String> {
        self.shell.cwd()
    }

    #[napi(catch_unwind)]
    pub fn exec(
        &self,
        env: &Env,
        doorbell: &Doorbell,
        id: f64,
        argument: ExecArgument,
    ) -> napi::Result<ExecObject> {
        let (abort, aborted) = Abort::new();
        let outcome = self.shell.exec(argument.into(), aborted);
        let job = Job::start(env, doorbell, id, async { Ok(ExecValue::from(outcome.await)) })?;
        Ok(ExecObject { job, abort: Some(abort) })
    }
}

#[napi(js_name = "Exec")]
pub struct ExecObject {
    job: Job,
    abort: Option<Abort>,
}

#[napi]
impl ExecObject {
    #[napi(catch_unwind, ts_return_type = "ExecValue")]
    pub fn take<'env>(&mut self, env: &'env Env) -> napi::Result<Unknown<'env>> {
        self.job.take(env)
    }

    #[napi(catch_unwind)]
    pub fn abort(&mut self) {
        self.abort = None;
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
