//! What a terminal's users and the I/O thread share.

use std::mem;
use std::sync::Arc;
use std::time::Instant;

use tokio::sync::Notify;
use tokio::task::AbortHandle;

use super::input::{self, InputQueue};
use super::output::{Affected, Event, Events, OutputQueue, Subscriptions};
use super::screen::{Answers, Emulator, snapshot_for_view};
use crate::lock::Lock;
use crate::sys::{Child, Master, Size, Tree};

pub struct Shared {
    pub state: Lock<State>,
    /// Tells the reader to look at the state again.
    pub wake_reader: Notify,
    pub emulator: Option<Box<Emulator>>,
}

pub struct State {
    /// `None` once the terminal is closed. The OS reuses descriptor numbers, and this is the only
    /// way to ours, so a late call cannot reach whatever has that number next.
    pub master: Option<Arc<Master>>,
    /// `None` once the exit is known and the output complete. The same holds for the child's pid.
    pub child: Option<Arc<Child>>,
    /// With `Scope::Tree`. It stays after the exit.
    pub tree: Option<Arc<Tree>>,
    pub has_child_exited: bool,
    /// The size that was last asked for.
    pub size: Size,
    pub subscriptions: Subscriptions,
    pub input: InputQueue,
    /// The task that empties the input queue. There is one only while input waits.
    pub writer: Option<AbortHandle>,
    /// Set by typing: the next output is probably its echo, which someone is waiting for.
    pub expects_echo: bool,
    /// The reader has stopped because a subscriber's queue is full.
    pub reader_needs_room: bool,
    /// The reader is not watching for output, so it would not notice an echo by itself.
    pub is_reader_on_timer: bool,
}

impl Shared {
    pub fn new(state: State, emulator: Option<Box<Emulator>>) -> Self {
        Self { state: Lock::new(state), wake_reader: Notify::new(), emulator }
    }

    /// Changes the state, and then wakes whoever was waiting for that change.
    pub fn update<T>(self: &Arc<Self>, change: impl FnOnce(&mut State) -> T) -> T {
        self.update_for(Affected::All, change)
    }

    /// With many subscribers, looking at all of them after each one's take would cost their square.
    pub fn update_for<T>(
        self: &Arc<Self>,
        affected: Affected,
        change: impl FnOnce(&mut State) -> T,
    ) -> T {
        let mut state = self.state.lock();
        let result = change(&mut state);
        if let Some(emulator) = &self.emulator {
            let answers = state.subscriptions.take_answers(affected);
            match &emulator.answers {
                Answers::ToChild => input::queue_answers(self, &mut state, answers),
                Answers::Through { send, unless_heard } => {
                    if !(answers.is_empty()
                        || *unless_heard && state.subscriptions.is_anyone_listening())
                    {
                        send(answers);
                    }
                }
                Answers::Dropped => {}
            }
        }
        let is_input_empty = state.input.is_empty();
        let ready = state.subscriptions.newly_ready(affected, is_input_empty);
        let has_news_for_reader = state.take_news_for_reader();
        drop(state);
        if has_news_for_reader {
            self.wake_reader.notify_one();
        }
        for (id, announce) in ready {
            announce(Events { shared: Arc::downgrade(self), id });
        }
        result
    }

    pub fn take(self: &Arc<Self>, id: u64, busy_at: Option<Instant>) -> Option<Event> {
        let needs_snapshot =
            self.emulator.as_ref().and_then(|_| self.state.lock().subscriptions.needs_snapshot(id));
        if let Some(is_text) = needs_snapshot {
            // With no snapshot to be had, all that the view can do is go on from here.
            let redraw = |snapshot| self.state.lock().subscriptions.redraw(id, snapshot);
            let redrawn = self.with_screen(|grid| {
                redraw(
                    snapshot_for_view(grid).ok().map(|bytes| OutputQueue::holding(&bytes, is_text)),
                )
            });
            redrawn.unwrap_or_else(|_| redraw(None));
        }
        self.update_for(Affected::One(id), |state| {
            state.subscriptions.take(id, state.input.is_empty(), busy_at)
        })
    }

    /// Closes our side of the terminal, upon which the OS hangs up on the child.
    pub fn close(self: &Arc<Self>) {
        let master = self.update(|state| {
            state.drop_input();
            state.subscriptions.release();
            state.master.take()
        });
        if master.is_some() {
            self.wake_reader.notify_one();
        }
    }
}

impl State {
    /// With no terminal and no child yet.
    pub fn new(size: Size, input: InputQueue) -> Self {
        Self {
            master: None,
            child: None,
            tree: None,
            has_child_exited: false,
            size,
            subscriptions: Subscriptions::default(),
            input,
            writer: None,
            expects_echo: false,
            reader_needs_room: false,
            is_reader_on_timer: false,
        }
    }

    /// The terminal, while there is a child on it to act on.
    pub fn live_master(&self) -> Option<Arc<Master>> {
        self.master.clone().filter(|_| !self.has_child_exited)
    }

    pub fn live_child(&self) -> Option<Arc<Child>> {
        self.child.clone().filter(|_| !self.has_child_exited)
    }

    /// For a terminal that will take no more.
    pub fn drop_input(&mut self) {
        self.clear_input();
        self.subscriptions.set_drain_owed(false);
    }

    /// Also what the OS holds. Returns how much of ours there was.
    pub fn discard_input(&mut self) -> usize {
        let count = self.input.waiting();
        self.clear_input();
        self.live_master().inspect(|master| master.discard_input());
        count
    }

    fn clear_input(&mut self) {
        self.input.clear();
        if let Some(writer) = self.writer.take() {
            writer.abort();
        }
    }

    fn take_news_for_reader(&mut self) -> bool {
        let has_room = self.reader_needs_room && self.subscriptions.has_room();
        self.reader_needs_room &= !has_room;
        has_room || (self.expects_echo && mem::take(&mut self.is_reader_on_timer))
    }
}
