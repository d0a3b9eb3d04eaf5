//! Runs one command to its end, within a deadline and an output cap.
//!
//! There is one way out: whatever ends the run, everything that it started is killed and the child
//! is reaped before the outcome is reported. Only a launch that hangs is not waited for.

mod allow;
mod capture;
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
use self::source::Started;
use crate::error::Error;
use crate::lock::Lock;
use crate::process::{Command, Exit, termination};
use crate::reactor::{blocking, launching};
use crate::sys::{self, Child, PipeWriter, TerminalSpec};
use crate::text::{self, Chunk};

/// After the kill, how long to wait for pipes that a process out of our reach may hold open.
const LAST_OUTPUT_WAIT: Duration = Duration::from_millis(100);
/// How long a launch may go on after the run was stopped, before it counts as hung.
const LAUNCH_WAIT: Duration = Duration::from_secs(1);
/// Output up to this size is decoded on the I/O thread, as a terminal's is.
const QUICK_DECODE_LENGTH: usize = 64 * 1024;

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
    pub fn kill_now(&self) {
        self.abort();
        let child = self.0.child.lock().upgrade();
        if let Some(child) = child {
            let _ = child.signal_all(sys::SIGKILL);
        }
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        self.abort();
    }
}

async fn execute(request: Request, control: Arc<Control>) -> Outcome {
    let began = Instant::now();
    let deadline = sleep(request.timeout).deadline();
    let Request { mut command, terminal, input, allow, max_output, is_text, .. } = request;
    let has_input = input.is_some();
    let queued = Arc::clone(&control);
    let mut launch = Box::pin(launching(move || {
        if queued.abort.initialized() {
            return Err(Error::new("ABORT_ERR", "The run was aborted before it started"));
        }
        command.resolved = allow.map(|list| list.approve(&command)).transpose()?;
        source::start(&command, terminal.as_ref(), has_input)
    }));

    let capture = Capture::new(max_output);
    let stopped = || async {
        tokio::select! {
            biased;
            _ = control.abort.wait() => Stop::Aborted,
            () = capture.overflowed() => Stop::OutputLimit,
            () = sleep_until(deadline) => Stop::Timeout,
        }
    };
    let hung = async {
        let stop = stopped().await;
        sleep(LAUNCH_WAIT).await;
        stop
    };
    let (exit, stop) = tokio::select! {
        biased;
        launched = &mut launch => match launched {
            Ok(started) => {
                *control.child.lock() = Arc::downgrade(&started.child);
                supervise(started, input, &capture, stopped()).await
            }
            Err(error) => {
                (Exit::LaunchFailed(Box::new(error)), control.abort.get().map(|()| Stop::Aborted))
            }
        },
        stop = hung => {
            let _ = control.abort.set(());
            tokio::spawn(kill_once_started(launch));
            (Exit::StopUnverified, Some(stop))
        }
    };
    let duration = began.elapsed();
    match decode(capture.into_streams(), is_text, stop.is_some()).await {
        Ok([stdout, stderr]) => Outcome { exit, stop, stdout, stderr, duration },
        Err(error) => {
            let (stdout, stderr) = (Chunk::Bytes(Vec::new()), Chunk::Bytes(Vec::new()));
            Outcome { exit: Exit::LaunchFailed(Box::new(error)), stop, stdout, stderr, duration }
        }
    }
}

async fn kill_once_started(launch: impl Future<Output = Result<Started, Error>>) {
    if let Ok(started) = launch.await {
        supervise(started, None, &Capture::new(0), future::ready(Stop::Aborted)).await;
    }
}

async fn supervise(
    Started { child, stdin, mut source }: Started,
    input: Option<Vec<u8>>,
    capture: &Capture,
    stopped: impl Future<Output = Stop>,
) -> (Exit, Option<Stop>) {
    let finished = async { tokio::join!(child.exited(), source.read_into(capture)) };
    let stop = tokio::select! {
        biased;
        stop = stopped => Some(stop),
        never = feed(stdin, input) => match never {},
        _ = finished => capture.has_overflowed().then_some(Stop::OutputLimit),
    };
    termination::kill(&child).await;
    if child.signal(sys::SIGKILL).is_err() {
        return (Exit::StopUnverified, stop);
    }
    if matches!(stop, Some(Stop::Timeout | Stop::Aborted)) {
        let _ = timeout(LAST_OUTPUT_WAIT, source.read_into(capture)).await;
    }
    source.close().await;
    (child.exited().await, stop)
}

/// Never completes: the run does not wait for its input to be read.
async fn feed(stdin: Option<PipeWriter>, input: Option<Vec<u8>>) -> Infallible {
    if let (Some(stdin), Some(input)) = (stdin, input) {
        pipe::write(stdin, input).await;
    }
    future::pending().await
}

async fn decode(streams: [Vec<u8>; 2], is_text: bool, was_cut: bool) -> Result<[Chunk; 2], Error> {
    if !is_text {
        return Ok(streams.map(Chunk::Bytes));
    }
    let is_quick = streams.iter().all(|bytes| bytes.len() <= QUICK_DECODE_LENGTH);
    let work = move || {
        Ok(streams.map(|mut bytes| {
            // A character that we cut in half is not the child's mistake.
            if was_cut {
                bytes.truncate(text::complete_length(&bytes));
            }
            Chunk::decode(bytes)
        }))
    };
    if is_quick { work() } else { blocking(work).await }
}
