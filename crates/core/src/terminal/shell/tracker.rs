//! Follows the marks: where the shell is, which command runs, and what of the output is its own.
//!
//! Ctrl-C discards output, so any mark may be lost. A new prompt therefore ends whatever came before.

use std::mem;
use std::time::Instant;

use ferropty_screen::Mark;

use super::capture::Capture;
use super::echo::Echo;
use super::marks::Message;
use super::messages::{CommandEvent, ExecEnding, ExecOutcome, ShellEvent, ShellState};
use super::unavailable;
use crate::error::Error;
use crate::keep::Keep;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Phase {
    #[default]
    Starting,
    Prompt,
    Running,
    /// Until the next prompt, if one ever comes.
    Unavailable(Error),
}

impl Phase {
    pub fn state(&self) -> ShellState {
        match self {
            Self::Starting => ShellState::Starting,
            Self::Prompt => ShellState::Prompt,
            Self::Running => ShellState::Running,
            Self::Unavailable(_) => ShellState::Unavailable,
        }
    }
}

/// Grows with each new prompt.
pub type PromptId = (u64, u64);

/// What others read and wait for.
#[derive(Debug, Clone, Default)]
pub struct Progress {
    pub phase: Phase,
    pub cwd: Option<String>,
    pub prompt: PromptId,
    /// The shell is in the middle of a command that lacks its end.
    pub wants_more: bool,
    /// The id of the command file that was last loaded at this prompt.
    pub loaded: Option<u64>,
}

#[derive(Default)]
pub struct Tracker {
    progress: Progress,
    /// The highest number of a prompt that any mark has had.
    newest_prompt: u64,
    next_cwd: Option<String>,
    shell_name: String,
    lacks_editor: bool,
    echo: Echo,
    running: Option<Running>,
    call: Option<Call>,
    /// Of the last call, until it is collected.
    outcome: Option<ExecOutcome>,
    events: Vec<ShellEvent>,
    event_count: u64,
    last_command: Option<CommandEvent>,
}

struct Running {
    command: String,
    started: Instant,
    /// When the hooks before the next prompt began.
    paused: Option<Instant>,
}

/// A command of `exec` that has been entered.
struct Call {
    command: String,
    /// It has only comments, if anything.
    is_blank: bool,
    keep: Keep,
    /// `None` once the caller has taken the output so far.
    capture: Option<Capture>,
}

impl Tracker {
    pub fn progress(&self) -> &Progress {
        &self.progress
    }

    /// Numbered as the newest event.
    pub fn status(&self) -> ShellEvent {
        let Progress { phase, cwd, .. } = &self.progress;
        let problem =
            if let Phase::Unavailable(error) = phase { Some(error.clone()) } else { None };
        ShellEvent {
            number: self.event_count,
            state: phase.state(),
            problem,
            cwd: cwd.clone(),
            command: self.last_command.clone(),
        }
    }

    pub fn take_events(&mut self) -> Vec<ShellEvent> {
        mem::take(&mut self.events)
    }

    /// Says that Enter is about to be pressed on `command`.
    pub fn begin_call(&mut self, command: String, keep: Keep) {
        let is_blank = command
            .lines()
            .all(|line| matches!(line.trim_start().chars().next(), None | Some('#')));
        self.call = Some(Call { command, is_blank, keep, capture: Some(Capture::new(keep)) });
        self.outcome = None;
    }

    /// The call's outcome if it has finished, and else its output so far with `ending`.
    pub fn end_call(&mut self, ending: ExecEnding) -> ExecOutcome {
        let capture = self.call.as_mut().and_then(|call| call.capture.take());
        match capture {
            Some(capture) if self.running.is_some() => capture.finish(ending),
            // All that an incomplete command has caused is a prompt for more.
            Some(_) => ending.into(),
            None => self.outcome.take().unwrap_or_else(|| ending.into()),
        }
    }

    /// Says that the line editor has dropped a call's command, or never got to run it.
    pub fn forget_call(&mut self) {
        self.call = None;
    }

    pub fn grow(&mut self, cols: u16, rows: u16) {
        self.capture().into_iter().for_each(|capture| capture.grow(cols, rows));
    }

    pub fn see_output(&mut self, bytes: &[u8]) {
        self.echo.feed(bytes);
        self.capture().into_iter().for_each(|capture| capture.feed(bytes));
    }

    pub fn give_up(&mut self, error: Error) {
        let was_available = self.progress.phase.state() != ShellState::Unavailable;
        self.progress.phase = Phase::Unavailable(error);
        if was_available {
            self.report(None);
        }
    }

    pub fn see_exit(&mut self) {
        // A shell that never had integration keeps its reason.
        if self.newest_prompt > 0 || self.progress.phase == Phase::Starting {
            self.give_up(Error::new("ERR_PTY_EXITED", "The shell has exited."));
        }
    }

    pub fn follow(&mut self, prompt: u64, message: Message, mark: Mark<'_>, now: Instant) {
        if prompt < self.newest_prompt {
            return;
        }
        self.newest_prompt = prompt;
        match message {
            Message::Hello => {}
            Message::Cwd(cwd) => self.next_cwd = Some(cwd).filter(|cwd| !cwd.is_empty()),
            Message::NoEditor => self.lacks_editor = true,
            Message::Ready { count, status } if (prompt, count) > self.progress.prompt => {
                self.finish_command(status, mark, now);
                self.progress.prompt = (prompt, count);
            }
            Message::Ready { .. } => {}
            Message::Input if self.running.is_none() => self.echo.begin_line(mark),
            Message::Input => {}
            Message::More => {
                self.progress.wants_more = true;
                self.echo.end_line();
                self.capture().into_iter().for_each(Capture::pause);
            }
            Message::Loaded { id, name } => {
                (self.progress.loaded, self.shell_name) = (Some(id), name)
            }
            Message::Start(text) => {
                self.start_command(text, mark, now);
                self.resume(mark);
            }
            Message::Pause => {
                self.echo.close();
                self.running.iter_mut().for_each(|running| _ = running.paused.get_or_insert(now));
                self.capture().into_iter().for_each(Capture::pause);
            }
            Message::Resume => self.resume(mark),
        }
    }

    fn capture(&mut self) -> Option<&mut Capture> {
        self.call.as_mut()?.capture.as_mut()
    }

    fn resume(&mut self, mark: Mark<'_>) {
        self.capture().into_iter().for_each(|capture| capture.resume(mark));
    }

    /// bash marks a start for each line of a command.
    fn start_command(&mut self, text: Option<String>, mark: Mark<'_>, now: Instant) {
        self.progress.wants_more = false;
        if let Some(running) = &mut self.running {
            running.paused = None;
            return;
        }
        if let Some(Call { keep, capture: Some(capture), .. }) = &mut self.call {
            // What came since Enter was the output of hooks.
            *capture = Capture::new(*keep);
        }
        self.capture_complaints(mark);
        let called = self.call.as_mut().map(|call| mem::take(&mut call.command));
        let command = called.or(text).unwrap_or_else(|| self.echo.command());
        self.echo = Echo::default();
        self.begin_running(command, now);
    }

    fn begin_running(&mut self, command: String, now: Instant) {
        if self.progress.phase == Phase::Prompt {
            self.progress.phase = Phase::Running;
        }
        let cwd = self.progress.cwd.clone();
        self.report(Some(CommandEvent::Start { command: command.clone(), cwd }));
        self.running = Some(Running { command, started: now, paused: None });
    }

    fn capture_complaints(&mut self, mark: Mark<'_>) {
        if let Some(Call { capture: Some(capture), .. }) = &mut self.call {
            capture.resume(mark);
            capture.feed(self.echo.complaints(&self.shell_name));
        }
    }

    fn finish_command(&mut self, mut status: i32, mark: Mark<'_>, now: Instant) {
        if self.call.as_ref().is_some_and(|call| call.is_blank) {
            // The shell still has the status of the command before.
            status = 0;
        }
        // A comment or a syntax error has no start of its own.
        if self.running.is_none()
            && let Some(Call { command, capture: Some(_), .. }) = &mut self.call
        {
            let command = mem::take(command);
            self.capture_complaints(mark);
            self.begin_running(command, now);
        }
        let cwd = self.next_cwd.clone();
        let phase = match mem::take(&mut self.lacks_editor) {
            true => Phase::Unavailable(unavailable(
                "the shell's line editor is turned off, or its stderr is not the terminal",
            )),
            false => Phase::Prompt,
        };
        let has_changed = (&phase, &cwd) != (&self.progress.phase, &self.progress.cwd);
        self.progress = Progress { phase, cwd: cwd.clone(), ..Progress::default() };
        self.echo = Echo::default();

        let capture = self.call.take().and_then(|call| call.capture);
        if let Some(Running { command, started, paused }) = self.running.take() {
            let duration = paused.unwrap_or(now).saturating_duration_since(started);
            let ending = ExecEnding::Finished { status, cwd: cwd.clone(), duration };
            if let Some(capture) = capture {
                self.outcome = Some(capture.finish(ending));
            }
            self.report(Some(CommandEvent::End { command, cwd, status, duration }));
        } else if has_changed {
            self.report(None);
        }
    }

    fn report(&mut self, command: Option<CommandEvent>) {
        self.event_count += 1;
        self.last_command =
            command.as_ref().map(CommandEvent::shortened).or(self.last_command.take());
        self.events.push(ShellEvent { command, ..self.status() });
    }
}
