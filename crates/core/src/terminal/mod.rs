//! One terminal and the child on it.
//!
//! The consumer pulls: it is told that there is something to take, and takes events one by one.
//! Once the child is gone, every method here is a no-op that makes no system call.

mod control;
mod input;
mod output;
mod state;
mod supervisor;
pub mod unmanaged;

use std::mem;
use std::sync::Arc;

pub use self::control::Target;
use self::input::queue::Inbox;
use self::input::writer;
pub use self::output::queue::Backlog;
use self::output::queue::Outbox;
pub use self::state::Events;
use self::state::{Shared, State};
use crate::error::Result;
use crate::process::{Command, Exit};
use crate::reactor;
use crate::sys::{self, Child, During, Master, OnTerminal};
pub use crate::sys::{Modes, Size, TerminalSpec};
use crate::text::Chunk;

/// Called, from any thread, when there is an event to take. Not called again until one is taken.
pub type Announce = Box<dyn Fn(Events) + Send + Sync>;

#[derive(Debug, PartialEq, Eq)]
pub enum Event {
    Data(Chunk),
    /// The input that made `write` return false has all been written.
    Drain,
    Exit(Exit),
}

#[derive(Debug, Clone, Copy)]
pub struct Options {
    /// Whether output is decoded as UTF-8 or passed on as bytes.
    pub is_text: bool,
    pub backlog: Backlog,
    pub max_pending_input: usize,
}

/// The owner's handle. Dropping it hangs up on a child that still lives; the reaping goes on.
pub struct Terminal {
    shared: Arc<Shared>,
    pid: u32,
    name: Option<String>,
}

impl Terminal {
    /// Launches `command`. A program that cannot be started is reported through the exit event.
    pub fn spawn(
        command: &Command,
        spec: &TerminalSpec,
        options: Options,
        announce: Announce,
    ) -> Result<Self> {
        let _context = reactor::handle()?.enter();
        Ok(Self::drive(sys::launch_on_terminal(command, spec, false)?, options, announce))
    }

    /// Launches `command`, and fails if the program cannot be started.
    pub fn try_spawn(
        command: &Command,
        spec: &TerminalSpec,
        options: Options,
        announce: Announce,
    ) -> Result<Self> {
        let _context = reactor::handle()?.enter();
        Ok(Self::drive(
            sys::launch_on_terminal(command, spec, false)?.running()?,
            options,
            announce,
        ))
    }

    /// Takes charge of a launched child. Needs the reactor's context.
    pub(crate) fn drive(launched: OnTerminal, options: Options, announce: Announce) -> Self {
        let OnTerminal { child, master, failure, .. } = launched;
        let (pid, name) = (child.pid(), master.name());
        let master = Arc::new(master);
        let state = State::new(
            Arc::clone(&master),
            Arc::clone(&child),
            Outbox::new(options.backlog, options.is_text),
            Inbox::new(options.max_pending_input),
        );
        let shared = Arc::new(Shared::new(state, announce));
        tokio::spawn(supervisor::supervise(
            Arc::clone(&shared),
            master,
            child,
            failure.map(Box::new),
        ));
        Self { shared, pid, name }
    }

    pub fn pid(&self) -> u32 {
        self.pid
    }

    /// The path of the child's side, where there is one.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    pub fn fd(&self) -> i32 {
        self.shared.state.lock().master.as_ref().map_or(-1, |master| master.fd())
    }

    pub fn dropped_bytes(&self) -> u64 {
        self.shared.state.lock().outbox.dropped_bytes()
    }

    /// How much output waits to be taken.
    pub fn unread_length(&self) -> usize {
        self.shared.state.lock().outbox.length()
    }

    pub fn take(&self) -> Option<Event> {
        self.shared.take()
    }

    /// Cuts data to about `max_length` from now on.
    pub fn limit_chunks(&self, max_length: usize) {
        self.shared.state.lock().max_chunk_length = max_length;
    }

    /// Ends the backlog: from now on output is offered to the consumer.
    pub fn listen(&self) {
        self.shared.change_flow(|state| state.outbox.listen());
    }

    /// Offers the exit once more, after any output that is left, for a listener that came late.
    pub fn repeat_exit(&self) {
        self.shared.update(State::repeat_exit);
    }

    pub fn set_paused(&self, is_paused: bool) {
        self.shared.change_flow(|state| state.outbox.set_paused(is_paused));
    }

    /// Passes output on as bytes from now on.
    pub fn stop_decoding(&self) {
        self.shared.update(|state| state.outbox.is_text = false);
    }

    /// The most that a write may hold.
    pub fn input_room(&self) -> usize {
        self.shared.state.lock().inbox.room()
    }

    /// Writes what fits at once and queues the rest. Returns whether more is welcome.
    ///
    /// There must be one writing thread. The lock is not held over the system call, whose echo may
    /// reach the I/O thread before it returns.
    pub fn write(&self, bytes: Vec<u8>) -> Result<bool> {
        let mut state = self.shared.state.lock();
        let Some(master) = state.live_master() else { return Ok(false) };
        state.inbox.check_room(bytes.len())?;
        let is_first_in_line = state.inbox.is_empty() && !bytes.is_empty();
        state.expects_echo |= is_first_in_line;
        if state.expects_echo && mem::take(&mut state.is_reader_away) {
            self.shared.changed.notify_one();
        }
        drop(state);

        // Whatever is not written now, for whatever reason, is the writer task's to retry.
        let written =
            if is_first_in_line { writer::write_some(&master, &bytes).unwrap_or(0) } else { 0 };

        self.shared.update(|state| {
            if written < bytes.len() && state.live_master().is_some() {
                state.inbox.push(bytes, written);
                if state.writer.is_none() {
                    let task = writer::empty_inbox(Arc::clone(&self.shared), master);
                    state.writer = Some(reactor::handle()?.spawn(task).abort_handle());
                }
            }
            Ok(state.inbox.invites_more())
        })
    }

    pub fn resize(&self, size: Size) -> Result<()> {
        self.master().map_or(Ok(()), |master| master.resize(size).during("resize"))
    }

    pub fn clear(&self) {
        if let Some(master) = self.master() {
            master.clear();
        }
    }

    /// Closes the terminal and discards its unread output. The exit is still reported.
    pub fn close(&self) {
        self.shared.close();
        self.shared.update(|state| state.outbox.clear());
    }

    /// The child, while it lives. Holding it keeps its pid from being reused.
    pub(crate) fn child(&self) -> Option<Arc<Child>> {
        self.shared.state.lock().live_child()
    }

    fn master(&self) -> Option<Arc<Master>> {
        self.shared.state.lock().live_master()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.signal(sys::SIGHUP, Target::Process);
        self.close();
    }
}
