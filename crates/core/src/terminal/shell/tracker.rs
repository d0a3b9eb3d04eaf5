//! Follows the marks: where the shell is, and which command runs.
//!
//! Ctrl-C discards output, so any mark may be lost. A new prompt therefore ends whatever came before.

use std::mem;
use std::sync::Arc;
use std::time::{Duration, Instant};

use ferropty_screen::Mark;

use super::echo::Echo;
use super::marks::Message;
use super::{exited, unavailable};
use crate::error::Error;
use crate::terminal::commands::{CommandEvent, ExecEnding, ShellEvent, ShellState};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Phase {
    #[default]
    Starting,
    Prompt,
    Running,
    /// Until the next prompt, if one ever comes.
    Unavailable(Error),
}

const INTERRUPTED: i32 = 130;

/// Grows with each new prompt.
pub type PromptId = (u64, u64);

/// What a mark means for the command in hand.
#[derive(Debug, PartialEq, Eq)]
pub enum Change {
    /// The shell has read the offered command, and will run it unless the offer is gone.
    Loaded,
    /// It was gone.
    Unloaded,
    /// The offered command has a syntax error, and none of it runs.
    Refused {
        ending: ExecEnding,
        message: String,
    },
    Began {
        is_offered: bool,
    },
    /// What came since the start was a hook's output.
    BeganAgain,
    /// The command's output is over.
    Paused,
    /// It goes on after all, as when bash takes the next line of a paste.
    Resumed,
    /// The shell waits for us to release it.
    Waits,
    Released,
    /// With the ending of the command that ran, if one did.
    Prompted(Option<ExecEnding>),
}

#[derive(Default)]
pub struct Tracker {
    pub phase: Phase,
    pub prompt: PromptId,
    pub prompted_at: Option<Instant>,
    /// How often the shell has told its directory, as it does at a prompt and for our key alone.
    pub announcements: u64,
    /// How often our key has reached a command's question.
    pub questions: u64,
    /// The line editor has handed a line over, and the command has yet to start.
    pub is_line_accepted: bool,
    cwd: Option<String>,
    /// The highest number of a prompt that any mark has had.
    newest_prompt: u64,
    next_cwd: Option<String>,
    lacks_editor: bool,
    /// The id that the shell has told us, on Windows.
    pub own_pid: Option<u32>,
    echo: Echo,
    offer: Option<Offer>,
    running: Option<Running>,
    events: Vec<ShellEvent>,
    event_count: u64,
    last_command: Option<CommandEvent>,
}

struct Offer {
    id: u64,
    text: Arc<str>,
    is_loaded: bool,
}

struct Running {
    /// `None` if it was typed.
    id: Option<u64>,
    command: String,
    started: Instant,
    /// When the hooks before the next prompt began.
    paused: Option<Instant>,
    /// That of the job, before the shell interrupted itself to drop the rest of the command.
    job_status: Option<i32>,
    /// When it last set out to do that.
    abandoned_at: Option<Instant>,
    interrupted: Interrupted,
}

/// Whom a Ctrl-C of ours has reached.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Interrupted {
    Nobody,
    Shell,
    /// With processes in its own group.
    ShellAndJob,
    Job,
}

impl Tracker {
    /// Numbered as the newest event.
    pub fn status(&self) -> ShellEvent {
        let (state, problem) = match &self.phase {
            Phase::Starting => (ShellState::Starting, None),
            Phase::Prompt => (ShellState::Prompt, None),
            Phase::Running => (ShellState::Running, None),
            Phase::Unavailable(error) => (ShellState::Unavailable, Some(error.clone())),
        };
        let (cwd, command) = (self.cwd.clone(), self.last_command.clone());
        let command_id = self.running.as_ref().and_then(|running| running.id);
        ShellEvent { number: self.event_count, state, problem, cwd, command, command_id }
    }

    pub fn take_events(&mut self) -> Vec<ShellEvent> {
        mem::take(&mut self.events)
    }

    /// When the command that runs began, and whether its output is over.
    pub fn running(&self) -> Option<(Instant, bool)> {
        self.running.as_ref().map(|running| (running.started, running.paused.is_some()))
    }

    pub fn abandoned_at(&self) -> Option<Instant> {
        self.running.as_ref()?.abandoned_at
    }

    pub fn note_interrupt(&mut self, whom: Interrupted) {
        self.running
            .iter_mut()
            .for_each(|running| running.interrupted = running.interrupted.max(whom));
    }

    /// Says that the shell is about to be told to load this command.
    pub fn offer(&mut self, id: u64, text: &Arc<str>) {
        self.offer = Some(Offer { id, text: Arc::clone(text), is_loaded: false });
    }

    pub fn forget_offer(&mut self) {
        self.offer = None;
    }

    /// For a command of which there is nothing to run.
    pub fn pass_over(&mut self, command: &str, status: i32) -> ExecEnding {
        let (command, cwd, duration) = (String::from(command), self.cwd.clone(), Duration::ZERO);
        self.report(Some(CommandEvent::Start { command: command.clone(), cwd: cwd.clone() }));
        self.report(Some(CommandEvent::End { command, cwd: cwd.clone(), status, duration }));
        ExecEnding::Finished { status, cwd, duration }
    }

    pub fn see_output(&mut self, bytes: &[u8]) {
        self.echo.feed(bytes);
    }

    pub fn give_up(&mut self, error: Error) {
        if !matches!(
            mem::replace(&mut self.phase, Phase::Unavailable(error)),
            Phase::Unavailable(_)
        ) {
            self.report(None);
        }
    }

    pub fn see_exit(&mut self) {
        // A shell that never had integration keeps its reason.
        if self.prompt > (0, 0) || self.phase == Phase::Starting {
            self.give_up(exited());
        }
    }

    pub fn follow(
        &mut self,
        prompt: u64,
        message: Message,
        mark: Mark<'_>,
        now: Instant,
    ) -> Option<Change> {
        if prompt < self.newest_prompt {
            return None;
        }
        self.newest_prompt = prompt;
        match message {
            Message::Hello => {}
            Message::Pid(pid) => self.own_pid = Some(pid),
            Message::Constrained => self.give_up(unavailable(
                "PowerShell is in ConstrainedLanguage mode, which a policy of the machine may demand",
            )),
            Message::Cwd(cwd) => {
                self.next_cwd = Some(cwd).filter(|cwd| !cwd.is_empty());
                self.announcements += 1;
            }
            Message::NoEditor => self.lacks_editor = true,
            Message::Ready { count, status } if (prompt, count) > self.prompt => {
                (self.prompt, self.prompted_at) = ((prompt, count), Some(now));
                return Some(Change::Prompted(self.finish_command(status, now)));
            }
            Message::Ready { .. } => {}
            Message::Input if self.running.is_none() => self.echo.begin_line(mark),
            Message::Input => {}
            Message::More => self.echo.end_line(),
            Message::Loaded(id) => {
                self.offer.as_mut().filter(|offer| offer.id == id)?.is_loaded = true;
                return Some(Change::Loaded);
            }
            Message::Unloaded(id) => {
                self.offer.as_mut().filter(|offer| offer.id == id)?.is_loaded = false;
                return Some(Change::Unloaded);
            }
            Message::Refused { id, status, message } => {
                let Offer { text, .. } = self.offer.take_if(|offer| offer.id == id)?;
                return Some(Change::Refused { ending: self.pass_over(&text, status), message });
            }
            Message::Start(text) => return self.start_command(text, now),
            Message::Restart => return self.running.as_ref().map(|_| Change::BeganAgain),
            Message::JobStatus(status) => {
                let running = self.running.as_mut()?;
                running.job_status.get_or_insert(status);
                running.abandoned_at = Some(now);
            }
            Message::Asks => self.questions += 1,
            Message::Pause => return self.pause(now),
            Message::Wait => return Some(Change::Waits),
            Message::Released => return Some(Change::Released),
        }
        None
    }

    fn pause(&mut self, now: Instant) -> Option<Change> {
        self.echo.close();
        match &mut self.running {
            None => self.is_line_accepted = true,
            Some(Running { paused: paused @ None, .. }) => {
                *paused = Some(now);
                return Some(Change::Paused);
            }
            Some(_) => {}
        }
        None
    }

    fn start_command(&mut self, text: Option<String>, now: Instant) -> Option<Change> {
        if let Some(running) = &mut self.running {
            return running.paused.take().map(|_| Change::Resumed);
        }
        let offer = self.offer.take_if(|offer| offer.is_loaded);
        let id = offer.as_ref().map(|offer| offer.id);
        let command = offer.map(|offer| String::from(&*offer.text)).or(text);
        let command = command.unwrap_or_else(|| self.echo.command());
        self.echo = Echo::default();
        if self.phase == Phase::Prompt {
            self.phase = Phase::Running;
        }
        let event = CommandEvent::Start { command: command.clone(), cwd: self.cwd.clone() };
        self.running = Some(Running {
            id,
            command,
            started: now,
            paused: None,
            job_status: None,
            abandoned_at: None,
            interrupted: Interrupted::Nobody,
        });
        self.report(Some(event));
        Some(Change::Began { is_offered: id.is_some() })
    }

    fn finish_command(&mut self, status: i32, now: Instant) -> Option<ExecEnding> {
        let phase = match mem::take(&mut self.lacks_editor) {
            true => Phase::Unavailable(unavailable("the shell's line editor is turned off")),
            false => Phase::Prompt,
        };
        let cwd = self.next_cwd.clone();
        let has_changed = (&phase, &cwd) != (&self.phase, &self.cwd);
        (self.phase, self.cwd, self.echo) = (phase, cwd.clone(), Echo::default());
        self.is_line_accepted = false;
        let Some(Running { command, started, paused, job_status, interrupted, .. }) =
            self.running.take()
        else {
            if has_changed {
                self.report(None);
            }
            return None;
        };
        let duration = paused.unwrap_or(now).saturating_duration_since(started);
        let status = match interrupted {
            Interrupted::Job => job_status.unwrap_or(status),
            // fish and PowerShell keep the status of the last thing that they got to run.
            Interrupted::Shell => INTERRUPTED,
            Interrupted::ShellAndJob if status == 0 => INTERRUPTED,
            Interrupted::ShellAndJob | Interrupted::Nobody => status,
        };
        self.report(Some(CommandEvent::End { command, cwd: cwd.clone(), status, duration }));
        Some(ExecEnding::Finished { status, cwd, duration })
    }

    fn report(&mut self, command: Option<CommandEvent>) {
        self.event_count += 1;
        self.last_command =
            command.as_ref().map(CommandEvent::shortened).or(self.last_command.take());
        self.events.push(ShellEvent { command, ..self.status() });
    }
}
