//! What the consumer's thread and the I/O thread share about one terminal.

use std::sync::{Arc, Weak};

use tokio::sync::Notify;
use tokio::task::AbortHandle;

use super::input::queue::Inbox;
use super::output::queue::Outbox;
use super::{Announce, Event};
use crate::lock::Lock;
use crate::process::Exit;
use crate::sys::{Child, Master};

/// A way to a terminal's events that does not keep the terminal.
pub struct Events(Weak<Shared>);

impl Events {
    pub fn take(&self) -> Option<Event> {
        self.0.upgrade()?.take()
    }
}

pub struct Shared {
    pub state: Lock<State>,
    /// Tells the reader to look at the state again.
    pub changed: Notify,
    announce: Announce,
}

pub struct State {
    /// `None` once closed. With the descriptor goes every way of reaching whoever gets its number.
    pub master: Option<Arc<Master>>,
    /// `None` once the exit is known and the output complete. Likewise for the pid.
    pub child: Option<Arc<Child>>,
    pub has_child_exited: bool,
    pub outbox: Outbox,
    pub max_chunk_length: usize,
    pub inbox: Inbox,
    /// The task that empties the inbox. There is one only while input waits.
    pub writer: Option<AbortHandle>,
    /// Set by a write: the output that follows is probably an echo, which someone is waiting for.
    pub expects_echo: bool,
    /// Whether the reader is not watching for output, and so has to be told of a write.
    pub is_reader_away: bool,
    pub exit: Option<Exit>,
    pub is_exit_due: bool,
    is_announced: bool,
}

impl Shared {
    pub fn new(state: State, announce: Announce) -> Self {
        Self { state: Lock::new(state), changed: Notify::new(), announce }
    }

    /// Changes the state, and tells the consumer if that leaves something new to take.
    pub fn update<T>(self: &Arc<Self>, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.state.lock();
        let result = change(&mut state);
        let is_news = !state.is_announced && state.has_event();
        state.is_announced |= is_news;
        drop(state);
        if is_news {
            (self.announce)(Events(Arc::downgrade(self)));
        }
        result
    }

    /// Wakes the reader if `change` made room for it.
    pub fn change_flow<T>(self: &Arc<Self>, change: impl FnOnce(&mut State) -> T) -> T {
        self.update(|state| {
            let was_full = state.outbox.room() == 0;
            let result = change(state);
            if was_full && state.outbox.room() > 0 {
                self.changed.notify_one();
            }
            result
        })
    }

    pub fn take(self: &Arc<Self>) -> Option<Event> {
        self.change_flow(State::take_event)
    }

    /// Closes our side of the terminal, upon which the OS hangs up on the child.
    pub fn close(self: &Arc<Self>) {
        let master = self.update(|state| {
            state.drop_input();
            state.master.take()
        });
        if master.is_some() {
            self.changed.notify_one();
        }
    }
}

impl State {
    pub fn new(master: Arc<Master>, child: Arc<Child>, outbox: Outbox, inbox: Inbox) -> Self {
        Self {
            master: Some(master),
            child: Some(child),
            has_child_exited: false,
            outbox,
            max_chunk_length: usize::MAX,
            inbox,
            writer: None,
            expects_echo: false,
            is_reader_away: false,
            exit: None,
            is_exit_due: false,
            is_announced: false,
        }
    }

    /// The terminal, while there is a child on it to act on.
    pub fn live_master(&self) -> Option<Arc<Master>> {
        self.master.clone().filter(|_| !self.has_child_exited)
    }

    pub fn live_child(&self) -> Option<Arc<Child>> {
        self.child.clone().filter(|_| !self.has_child_exited)
    }

    pub fn drop_input(&mut self) {
        self.inbox.clear();
        if let Some(writer) = self.writer.take() {
            writer.abort();
        }
    }

    pub fn repeat_exit(&mut self) {
        self.is_exit_due = self.exit.is_some();
        // The last announcement may have come while nobody was there to hear it.
        self.is_announced = false;
    }

    fn has_event(&self) -> bool {
        self.inbox.is_drain_due() || self.outbox.can_take() || self.is_exit_due
    }

    fn take_event(&mut self) -> Option<Event> {
        self.is_announced = false;
        if self.inbox.take_drain() {
            return Some(Event::Drain);
        }
        if let Some(chunk) = self.outbox.take(self.max_chunk_length) {
            return Some(Event::Data(chunk));
        }
        let is_exit_due = std::mem::take(&mut self.is_exit_due);
        self.exit.clone().filter(|_| is_exit_due).map(Event::Exit)
    }
}
