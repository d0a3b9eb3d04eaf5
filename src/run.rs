//! A run, as `lib/run/run.js` sees it. Finalizing it, as the end of a worker does, aborts the run.

use std::time::Duration;

use ferropty_core::InterruptWatch;
use ferropty_core::process::{Purpose, memory};
use ferropty_core::run::{Allowlist, Outcome, Request, Run, Stop};
use napi::Env;
use napi::bindgen_prelude::{ClassInstance, Unknown};
use napi_derive::napi;

use crate::arguments::{TerminalArgument, duration};
use crate::command_argument::CommandArgument;
use crate::doorbell::Doorbell;
use crate::job::Job;
use crate::run_output::{OutputValue, output_value};
use crate::values::{ErrorValue, ExitValue, OrThrow};

/// How long `wait` keeps a worker from noticing that it is being terminated.
const WAIT_SLICE: Duration = Duration::from_millis(25);

#[napi(object, object_to_js = false)]
pub struct RunArgument {
    pub command: CommandArgument,
    pub terminal: Option<TerminalArgument>,
    /// The allowed programs as `args`, with the host's own directory and search variables.
    pub allow: Option<CommandArgument>,
    pub timeout_ms: f64,
    pub max_output: f64,
    pub is_text: bool,
}

#[napi(string_enum = "camelCase")]
pub enum StopValue {
    Timeout,
    OutputLimit,
    Aborted,
}

#[napi(object, object_from_js = false)]
pub struct OutcomeValue {
    pub exit: ExitValue,
    pub stop: Option<StopValue>,
    /// A failure of ours, which makes the run reject whatever the exit was.
    pub error: Option<ErrorValue>,
    #[napi(ts_type = "string | Buffer | LargeOutput")]
    pub stdout: OutputValue,
    #[napi(ts_type = "string | Buffer | LargeOutput")]
    pub stderr: OutputValue,
    pub duration_ms: f64,
}

impl From<Outcome> for OutcomeValue {
    fn from(Outcome { exit, stop, error, stdout, stderr, duration }: Outcome) -> Self {
        let stop = stop.map(|stop| match stop {
            Stop::Timeout => StopValue::Timeout,
            Stop::OutputLimit => StopValue::OutputLimit,
            Stop::Aborted => StopValue::Aborted,
        });
        Self {
            exit: exit.into(),
            stop,
            error: error.map(Into::into),
            stdout: output_value(stdout),
            stderr: output_value(stderr),
            duration_ms: duration.as_secs_f64() * 1000.0,
        }
    }
}

#[napi(js_name = "Run")]
pub struct RunObject {
    run: Run,
    job: Job,
}

#[napi(catch_unwind)]
pub fn run(
    env: &Env,
    doorbell: Option<&Doorbell>,
    id: f64,
    argument: RunArgument,
    input: Option<&[u8]>,
) -> napi::Result<RunObject> {
    let host =
        argument.allow.map(|host| host.into_command(Purpose::Run)).transpose().or_throw(env)?;
    let (run, outcome) = Run::new(Request {
        command: argument.command.into_command(Purpose::Run).or_throw(env)?,
        terminal: argument.terminal.map(Into::into),
        input: input.map(copy_input).transpose().or_throw(env)?,
        allow: host.map(|mut host| Allowlist { entries: std::mem::take(&mut host.args), host }),
        timeout: duration(argument.timeout_ms),
        max_output: argument.max_output as usize,
        is_text: argument.is_text,
    });
    let job = Job::start(env, doorbell, id, async { Ok(OutcomeValue::from(outcome.await)) })?;
    Ok(RunObject { run, job })
}

fn copy_input(input: &[u8]) -> ferropty_core::Result<Vec<u8>> {
    let mut copy = Vec::new();
    memory::reserve(&mut copy, input.len(), "the command's input")?;
    copy.extend_from_slice(input);
    Ok(copy)
}

/// For a host that is exiting. It takes all runs at once, so that they share their scans.
#[napi(catch_unwind, ts_args_type = "runs: Array<Run>")]
pub fn kill_runs(runs: Vec<ClassInstance<'_, RunObject>>) {
    Run::kill_now(runs.iter().map(|object| &object.run));
}

#[napi]
impl RunObject {
    #[napi(catch_unwind, ts_return_type = "OutcomeValue")]
    pub fn take<'env>(&mut self, env: &'env Env) -> napi::Result<Unknown<'env>> {
        self.job.take(env)
    }

    /// Blocks for a moment. Returns whether the run is over.
    #[napi(catch_unwind)]
    pub fn wait(&mut self) -> bool {
        self.job.wait(WAIT_SLICE)
    }

    /// Blocks until the run is over, and aborts it on Ctrl-C. For the main thread only.
    #[napi(catch_unwind)]
    pub fn wait_unless_interrupted(&mut self) {
        let watch = InterruptWatch::start();
        while !self.wait() {
            if watch.was_interrupted() {
                self.abort();
            }
        }
    }

    #[napi(catch_unwind)]
    pub fn abort(&self) {
        self.run.abort();
    }
}
