//! One terminal and the child on it.
//!
//! Once the child has exited, nothing here acts on the terminal or on the child's pid, with one
//! exception: until the exit is reported, `terminate` still ends the jobs that the child left.

mod control;
mod input;
mod output;
mod replica;
pub mod screen;
pub mod shell;
mod state;
mod supervisor;
pub mod unmanaged;

use std::sync::Arc;

pub use self::control::Target;
use self::input::InputQueue;
pub use self::input::{InputKind, Write, input_full, input_high_water};
pub use self::output::{
    AckWindow, Announce, Backlog, Delivery, Event, Events, Lag, Overflow, ScreenInterest,
    Subscriber, TimeSlices, ViewOptions,
};
pub use self::replica::{Replica, ReplicaOptions};
use self::screen::{Emulator, InputModes, Screen, ScreenOptions};
use self::shell::{Integration, Shell};
use self::state::{Shared, State};
use crate::error::Result;
use crate::process::Command;
use crate::reactor;
use crate::sys::{self, Child, During, Master, OnTerminal};
pub use crate::sys::{ModeChanges, Modes, Size, TerminalSpec};

#[derive(Debug, Clone, Default)]
pub struct Options {
    pub spec: TerminalSpec,
    pub max_pending_input: usize,
    /// For the first subscriber, which is there before the first byte.
    pub delivery: Delivery,
    pub screen: Option<ScreenOptions>,
    /// It implies a screen.
    pub shell_integration: bool,
}

impl Options {
    fn screen(&self) -> Option<ScreenOptions> {
        self.screen.or_else(|| self.shell_integration.then(ScreenOptions::default))
    }

    fn launch(&self, command: &Command) -> Result<(OnTerminal, Option<Integration>)> {
        self.screen().map_or(Ok(()), |_| screen::check_size(self.spec.size))?;
        let (shell, changed) = self.shell_integration.then(|| shell::prepare(command)).unzip();
        let command = changed.as_ref().and_then(Option::as_ref).unwrap_or(command);
        Ok((sys::launch_on_terminal(command, &self.spec, false)?, shell))
    }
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
        let (launched, shell) = options.launch(command)?;
        Ok(Self::drive_with(launched, shell, options))
    }

    /// Launches `command`, and fails if the program cannot be started. A caller on the I/O thread can
    /// subscribe before any output is read.
    pub fn spawn_or_fail(command: &Command, options: &Options) -> Result<(Self, Subscriber)> {
        let _context = reactor::handle()?.enter();
        let (launched, shell) = options.launch(command)?;
        Ok(Self::drive_with(launched.running()?, shell, options))
    }

    /// `spawn_or_fail` on another thread.
    pub async fn spawn_async(command: Command, options: Options) -> Result<(Self, Subscriber)> {
        reactor::launching(move || Self::spawn_or_fail(&command, &options)).await
    }

    /// Takes charge of a launched child. Needs the reactor's context.
    pub(crate) fn drive(launched: OnTerminal, options: &Options) -> (Self, Subscriber) {
        Self::drive_with(launched, None, options)
    }

    fn drive_with(
        launched: OnTerminal,
        shell: Option<Integration>,
        options: &Options,
    ) -> (Self, Subscriber) {
        let OnTerminal { child, master, failure, .. } = launched;
        let (pid, name) = (child.pid(), master.name());
        let master = Arc::new(master);
        let input = InputQueue::new(options.max_pending_input);
        let state = State {
            master: Some(Arc::clone(&master)),
            child: Some(Arc::clone(&child)),
            tree: child.tree(),
            ..State::new(options.spec.size, input)
        };
        let emulator = options
            .screen()
            .map(|screen| Box::new(Emulator::new(options.spec.size, screen, shell)));
        let terminal = Self { shared: Arc::new(Shared::new(state, emulator)), pid, name };
        let subscriber = Subscriber::first(&terminal.shared, options.delivery);
        let shared = Arc::clone(&terminal.shared);
        tokio::spawn(supervisor::supervise(shared, master, child, failure.map(Box::new)));
        terminal.shell().into_iter().for_each(Shell::start_watching);
        (terminal, subscriber)
    }

    /// The subscriber gets the output that is read from now on, and then the exit.
    pub fn subscribe(&self, delivery: Delivery) -> Subscriber {
        Subscriber::new(&self.shared, |subscriptions| subscriptions.add(delivery))
    }

    pub fn screen(&self) -> Option<Screen> {
        Screen::of(&self.shared)
    }

    pub fn shell(&self) -> Option<Shell> {
        Shell::of(&self.shared)
    }

    /// How the program wants keys and pastes. With no screen to tell, the defaults.
    pub fn input_modes(&self) -> InputModes {
        self.screen()
            .and_then(|screen| screen.read(|grid| grid.input_modes()).ok())
            .unwrap_or_default()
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

    /// Passes on another screen's answers. Like our own, they are dropped if the child reads none.
    pub fn answer(&self, answers: Vec<u8>) {
        self.shared.update(|state| input::queue_answers(&self.shared, state, answers));
    }

    /// How many bytes of input wait for the child to make room.
    pub fn pending_input(&self) -> usize {
        self.shared.state.lock().input.waiting()
    }

    /// Drops that input, and what the OS holds. Returns how much of ours there was. A drain that is
    /// owed still comes.
    pub fn discard_input(&self) -> usize {
        self.shared.update(State::discard_input)
    }

    /// The size that was last asked for.
    pub fn size(&self) -> Size {
        self.shared.state.lock().size
    }

    pub fn resize(&self, size: Size) -> Result<()> {
        if self.shared.emulator.is_none() {
            return self.resize_in_os(size);
        }
        screen::check_size(size)?;
        // With the screen locked, what the program draws for its new size cannot get there first.
        let resized = self.shared.with_screen(|grid| {
            self.resize_in_os(size).map(|()| screen::resize(&self.shared, grid, size))
        });
        resized.unwrap_or_else(|_| self.resize_in_os(size))
    }

    fn resize_in_os(&self, size: Size) -> Result<()> {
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

    /// Closes the terminal. Subscribers still get what has been read, and the exit.
    pub fn hang_up(&self) {
        self.shared.close();
    }

    /// Like `hang_up`, but discards the output that has not been taken.
    pub fn close(&self) {
        self.hang_up();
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
