//! Where a run's output comes from: two pipes, or a terminal.

use std::sync::Arc;

use tokio::sync::Notify;

use super::capture::{Capture, Stream};
use super::pipe;
use crate::error::Result;
use crate::process::Command;
use crate::reactor;
use crate::sys::{self, Child, PipeReader, PipeWriter, TerminalSpec};
use crate::terminal::{self, Backlog, Event, Terminal};
use crate::text::Chunk;

pub struct Started {
    pub child: Arc<Child>,
    pub stdin: Option<PipeWriter>,
    pub source: Source,
}

pub enum Source {
    Pipes { stdout: PipeReader, stderr: PipeReader },
    Terminal { terminal: Terminal, announced: Arc<Notify> },
}

/// Launches `command`. This blocks until the program runs.
pub fn start(
    command: &Command,
    terminal: Option<&TerminalSpec>,
    has_input: bool,
) -> Result<Started> {
    let _context = reactor::handle()?.enter();
    let Some(spec) = terminal else {
        let sys::OnPipes { child, stdin, stdout, stderr } =
            sys::launch_on_pipes(command, has_input)?;
        return Ok(Started { child, stdin, source: Source::Pipes { stdout, stderr } });
    };
    let mut launched = sys::launch_on_terminal(command, spec, has_input)?.running()?;
    let (child, stdin) = (Arc::clone(&launched.child), launched.stdin.take());
    let options = terminal::Options {
        is_text: false,
        backlog: Backlog { bytes: 0, blocks: true },
        max_pending_input: 0,
    };
    let announced = Arc::new(Notify::new());
    let announcer = Arc::clone(&announced);
    let terminal = Terminal::drive(launched, options, Box::new(move |_| announcer.notify_one()));
    terminal.listen();
    Ok(Started { child, stdin, source: Source::Terminal { terminal, announced } })
}

impl Source {
    /// Captures output until it ends or passes the cap. It can be cancelled and called again.
    pub async fn read_into(&mut self, capture: &Capture) {
        match self {
            Self::Pipes { stdout, stderr } => {
                tokio::join!(
                    pipe::read(stdout, Stream::Stdout, capture),
                    pipe::read(stderr, Stream::Stderr, capture)
                );
            }
            Self::Terminal { terminal, announced } => loop {
                match terminal.take() {
                    Some(Event::Data(Chunk::Bytes(bytes)))
                        if capture.keep(Stream::Stdout, &bytes) => {}
                    Some(_) => return terminal.repeat_exit(),
                    None => announced.notified().await,
                }
            },
        }
    }

    /// Stops reading, and returns once the source has let go of the dead child.
    pub async fn close(self) {
        if let Self::Terminal { terminal, announced } = self {
            terminal.close();
            while !matches!(terminal.take(), Some(Event::Exit(_))) {
                announced.notified().await;
            }
        }
    }
}
