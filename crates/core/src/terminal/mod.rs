//! One terminal and the child on it.
//!
//! Once the child has exited, nothing here acts on the terminal or on the child's pid, with one
//! exception: until the exit is reported, `terminate` still ends the jobs that the child left.

mod control;
mod input;
mod output;
mod state;
mod supervisor;
pub mod unmanaged;

use std::sync::Arc;

pub use self::control::Target;
use self::input::InputQueue;
pub use self::input::{InputKind, Write};
pub use self::output::{
    AckWindow, Announce, Backlog, Delivery, Event, Events, Overflow, Subscriber,
};
use self::state::{Shared, State};
use crate::error::Result;
use crate::process::Command;
use crate::reactor;
use crate::sys::{self, Child, During, Master, OnTerminal};
pub use crate::sys::{Modes, Size, TerminalSpec};

#[derive(Debug, Clone, Default)]
pub struct Options {
    pub spec: TerminalSpec,
    pub max_pending_input: usize,
    /// For the first subscriber, which is there before the first byte.
    pub delivery: Delivery,
}

/// The owner's handle. Dropping it hangs up on a child that still lives; the reaping goes on.
pub struct Terminal {
    shared: Arc<Shared>,
    pid: u32,
    name: Option<String>,
}

impl Terminal {
    /// Launches `command`. A program that cannot be started is reported through the exit event.
    pub fn spawn(command: &Command, options: &Options) -> Result<(Self, Subscriber)> {
        let _context = reactor::handle()?.enter();
        Ok(Self::drive(sys::launch_on_terminal(command, &options.spec, false)?, options))
    }

    /// Launches `command` on another thread, and fails if the program cannot be started.
    pub async fn spawn_async(command: Command, options: Options) -> Result<(Self, Subscriber)> {
        reactor::launching(move || {
            let _context = reactor::handle()?.enter();
            let launched = sys::launch_on_terminal(&command, &options.spec, false)?;
            Ok(Self::drive(launched.running()?, &options))
        })
        .await
    }

    /// Takes charge of a launched child. Needs the reactor's context.
    pub(crate) fn drive(launched: OnTerminal, options: &Options) -> (Self, Subscriber) {
        let OnTerminal { child, master, failure, .. } = launched;
        let (pid, name) = (child.pid(), master.name());
        let master = Arc::new(master);
        let input = InputQueue::new(options.max_pending_input);
        let state = State::new(Arc::clone(&master), Arc::clone(&child), options.spec.size, input);
        let terminal = Self { shared: Arc::new(Shared::new(state)), pid, name };
        let subscriber = terminal.subscribe(options.delivery);
        let shared = Arc::clone(&terminal.shared);
        tokio::spawn(supervisor::supervise(shared, master, child, failure.map(Box::new)));
        (terminal, subscriber)
    }

    /// The subscriber gets the output that is read from now on, and then the exit.
    pub fn subscribe(&self, delivery: Delivery) -> Subscriber {
        Subscriber::new(&self.shared, delivery)
    }

    pub fn pid(&self) -> u32 {
        self.pid
    }

    /// The path of the child's side, where there is one.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The descriptor of our side, for the caller to use as it likes. -1 once it is closed.
    pub fn lend_fd(&self) -> i32 {
        self.shared.state.lock().master.as_ref().map_or(-1, |master| master.lend_fd())
    }

    /// Writes what fits at once and queues the rest. Returns whether more is welcome.
    pub fn write(&self, bytes: Vec<u8>, kind: InputKind) -> Result<bool> {
        let Some(mut write) = self.begin_write(bytes.len(), kind)? else { return Ok(false) };
        write.add(bytes);
        Ok(write.finish())
    }

    /// Starts a write of at most `max_length` bytes. `None` if the child is gone.
    pub fn begin_write(&self, max_length: usize, kind: InputKind) -> Result<Option<Write>> {
        Write::begin(&self.shared, max_length, kind)
    }

    /// The size that was last asked for.
    pub fn size(&self) -> Size {
        self.shared.state.lock().size
    }

    pub fn resize(&self, size: Size) -> Result<()> {
        // Under the lock, so that of two calls at once the same one wins here and in the OS.
        let mut state = self.shared.state.lock();
        if let Some(master) = state.live_master() {
            master.resize(size).during("resize")?;
        }
        state.size = size;
        Ok(())
    }

    pub fn clear(&self) {
        if let Some(master) = self.master() {
            master.clear();
        }
    }

    /// Closes the terminal and discards its unread output. The exit is still reported.
    pub fn close(&self) {
        self.shared.close();
        self.shared.update(|state| state.subscriptions.discard_output());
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
