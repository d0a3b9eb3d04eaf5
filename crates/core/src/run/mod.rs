//! Runs one command to its end, within a deadline and an output cap.
//!
//! There is one way out: whatever ends the run, everything that it started is killed and the child
//! is reaped before the outcome is reported. Only what hangs in the kernel is not waited for.

mod allow;
mod capture;
mod decode;
mod pipe;
mod source;

use std::convert::Infallible;
use std::future;
use std::sync::{Arc, Weak};
use std::time::Duration;

use tokio::sync::SetOnce;
use tokio::time::{Instant, sleep, sleep_until, timeout};

pub use self::allow::Allowlist;
use self::capture::Capture;
use self::decode::decode;
use self::source::Started;
use crate::error::Error;
use crate::lock::Lock;
use crate::process::{Command, Exit, termination};
use crate::reactor::launching;
use crate::sys::{self, Child, PipeWriter, TerminalSpec};
use crate::text::Chunk;

/// After the kill, how long to wait for pipes that a process out of our reach may hold open.
const LAST_OUTPUT_WAIT: Duration = Duration::from_millis(100);
/// How long a launch or a killed process may go on after the run was stopped, before it counts as hung.
const HANG_WAIT: Duration = Duration::from_secs(1);
/// Time enough to read what waits in a pipe.
const SHORTEST_CATCH_UP: Duration = Duration::from_millis(5);

pub struct Request {
    pub command: Command,
    pub terminal: Option<TerminalSpec>,
    pub input: Option<Vec<u8>>,
    pub allow: Option<Allowlist>,
    pub timeout: Duration,
    pub max_output: usize,
    pub is_text: bool,
}

/// Why a run was cut short.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    Timeout,
    OutputLimit,
    Aborted,
}

#[derive(Debug)]
pub struct Outcome {
    pub exit: Exit,
    pub stop: Option<Stop>,
    /// What went wrong on our side: memory ran out, or what the child left behind would not die.
    pub error: Option<Error>,
    pub stdout: Chunk,
    pub stderr: Chunk,
    pub duration: Duration,
}

#[derive(Default)]
struct Control {
    abort: SetOnce<()>,
    child: Lock<Weak<Child>>,
}

/// The owner's handle. Dropping it aborts the run.
pub struct Run(Arc<Control>);

impl Run {
    /// The future does the run, and must be polled on the I/O thread.
    pub fn new(request: Request) -> (Self, impl Future<Output = Outcome>) {
        let control = Arc::<Control>::default();
        (Self(Arc::clone(&control)), execute(request, control))
    }

    pub fn abort(&self) {
        let _ = self.0.abort.set(());
    }

    /// Kills from the calling thread, for a host that will not live to see an abort through.
    pub fn kill_now<'a>(runs: impl IntoIterator<Item = &'a Self>) {
        let abort = |run: &Self| {
            run.abort();
            run.0.child.lock().upgrade()
        };
        termination::kill_now(runs.into_iter().filter_map(abort).collect());
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        self.abort();
    }
}

async fn execute(request: Request, control: Arc<Control>) -> Outcome {
    let began = Instant::now();
    let deadline = Deadline {
        at: sleep(request.timeout).deadline(),
        is_on_terminal: request.terminal.is_some(),
    };
    let Request { mut command, terminal, input, allow, max_output, is_text, .. } = request;
    let has_input = input.is_some();
    let queued = Arc::clone(&control);
    let mut launch = Box::pin(launching(move || {
        if queued.abort.initialized() {
            return Err(Error::new("ABORT_ERR", "The run was aborted before it started"));
        }
        command.check_size()?;
        command.resolved = allow.map(|list| list.approve(&command)).transpose()?;
        source::start(&command, terminal.as_ref(), has_input)
    }));

    let capture = Capture::new(max_output);
    let stopped = || async {
        tokio::select! {
            biased;
            _ = control.abort.wait() => Stop::Aborted,
            () = capture.overflowed() => Stop::OutputLimit,
            () = sleep_until(deadline.at) => Stop::Timeout,
        }
    };
    let hung = async {
        let stop = stopped().await;
        sleep(HANG_WAIT).await;
        stop
    };
    let Ending { exit, stop, error } = tokio::select! {
        biased;
        launched = &mut launch => match launched {
            Ok(started) => {
                *control.child.lock() = Arc::downgrade(&started.child);
                supervise(started, input, &capture, deadline, stopped()).await
            }
            Err(error) => Ending {
                exit: Exit::LaunchFailed(Box::new(error)),
                stop: control.abort.get().map(|()| Stop::Aborted),
                error: None,
            },
        },
        stop = hung => {
            let _ = control.abort.set(());
            tokio::spawn(kill_once_started(launch, deadline));
            Ending { exit: Exit::StopUnverified, stop: Some(stop), error: None }
        }
    };
    let (duration, error) = (began.elapsed(), capture.error().or(error));
    match decode(capture.into_streams(), is_text, stop.is_some()).await {
        Ok([stdout, stderr]) => Outcome { exit, stop, error, stdout, stderr, duration },
        Err(error) => {
            let (stdout, stderr) = (Chunk::Ascii(Vec::new()), Chunk::Ascii(Vec::new()));
            Outcome { exit, stop, error: Some(error), stdout, stderr, duration }
        }
    }
}

async fn kill_once_started(
    launch: impl Future<Output = Result<Started, Error>>,
    deadline: Deadline,
) {
    if let Ok(started) = launch.await {
        supervise(started, None, &Capture::new(0), deadline, future::ready(Stop::Aborted)).await;
    }
}

#[derive(Clone, Copy)]
struct Deadline {
    at: Instant,
    is_on_terminal: bool,
}

impl Deadline {
    /// How long the output of a child that has exited may take to end, once the deadline has passed.
    ///
    /// A host that was stopped finds the exit and the deadline waiting together, and has yet to read
    /// the pipes. A terminal's output always ends soon after the exit.
    fn catch_up(self) -> Duration {
        match self.is_on_terminal {
            true => HANG_WAIT,
            false => self.at.elapsed().clamp(SHORTEST_CATCH_UP, HANG_WAIT),
        }
    }

    /// How long killed processes get to disappear.
    fn patience(self, stop: Option<Stop>) -> Duration {
        match stop {
            Some(_) => HANG_WAIT,
            None => (self.at - Instant::now()).clamp(HANG_WAIT, termination::PATIENCE),
        }
    }
}

struct Ending {
    exit: Exit,
    stop: Option<Stop>,
    error: Option<Error>,
}

async fn supervise(
    Started { child, stdin, mut source }: Started,
    input: Option<Vec<u8>>,
    capture: &Capture,
    deadline: Deadline,
    stopped: impl Future<Output = Stop>,
) -> Ending {
    let finished = async { tokio::join!(child.exited(), source.read_into(capture)) };
    let stopped = async {
        let stop = stopped.await;
        if stop == Stop::Timeout && child.has_ended() {
            sleep(deadline.catch_up()).await;
        }
        stop
    };
    let stop = tokio::select! {
        biased;
        stop = stopped => Some(stop),
        never = feed(stdin, input) => match never {},
        _ = finished => capture.has_overflowed().then_some(Stop::OutputLimit),
    };
    let killed = termination::kill(&child, deadline.patience(stop)).await;
    if matches!(stop, Some(Stop::Timeout | Stop::Aborted)) {
        let _ = timeout(LAST_OUTPUT_WAIT, source.read_into(capture)).await;
    }
    if child.signal(sys::SIGKILL).is_err() || (killed.is_err() && stop.is_some()) {
        return Ending { exit: Exit::StopUnverified, stop, error: None };
    }
    source.close().await;
    Ending { exit: child.exited().await, stop, error: killed.err() }
}

/// Never completes: the run does not wait for its input to be read.
async fn feed(stdin: Option<PipeWriter>, input: Option<Vec<u8>>) -> Infallible {
    if let (Some(stdin), Some(input)) = (stdin, input) {
        pipe::write(stdin, input).await;
    }
    future::pending().await
}
