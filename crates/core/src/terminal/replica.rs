//! The output side of a terminal whose child is in another process.
//!
//! Its owner does what the reader and the supervisor do here: it offers output, and reports the exit.
//! Queues, windows, the screen and its views are the same as for a terminal of our own.

use std::mem;
use std::sync::Arc;

use super::input::InputQueue;
use super::screen::{self, Answers, Emulator, Screen, ScreenOptions};
use super::shell::ShellEvent;
use super::state::{Shared, State};
use super::{Delivery, Size, Subscriber};
use crate::buffer_pool::CHUNK_LENGTH;
use crate::process::Exit;

#[derive(Debug, Clone, Copy)]
pub struct ReplicaOptions {
    pub size: Size,
    pub delivery: Delivery,
    pub screen: Option<ScreenOptions>,
    /// Whether that screen leaves the queries to whoever listens to the output, once somebody does.
    pub answers_only_unheard: bool,
}

#[derive(Clone)]
pub struct Replica(Arc<Shared>);

impl Replica {
    /// `answer` gets what the screen has to say to the child. It must not call the replica.
    pub fn new(
        ReplicaOptions { size, delivery, screen, answers_only_unheard }: ReplicaOptions,
        answer: impl Fn(Vec<u8>) + Send + Sync + 'static,
    ) -> (Self, Subscriber) {
        let mut emulator = screen.map(|options| Box::new(Emulator::new(size, options, None)));
        if let Some(Emulator { answers: answers @ Answers::ToChild, .. }) = emulator.as_deref_mut()
        {
            *answers =
                Answers::Through { send: Box::new(answer), unless_heard: answers_only_unheard };
        }
        let shared = Arc::new(Shared::new(State::new(size, InputQueue::new(0)), emulator));
        let subscriber = Subscriber::first(&shared, delivery);
        (Self(shared), subscriber)
    }

    pub fn screen(&self) -> Option<Screen> {
        Screen::of(&self.0)
    }

    /// Delivers as much as the subscribers have room for, and returns how much that was.
    pub fn offer(&self, bytes: &[u8]) -> usize {
        let mut state = self.0.state.lock();
        let room = state.subscriptions.room();
        state.reader_needs_room = room == 0;
        drop(state);
        if room == 0 { 0 } else { self.offer_regardless(&bytes[..bytes.len().min(room)]) }
    }

    /// Like `offer`, whether or not there is room. It may still take only a part, or nothing.
    pub fn offer_regardless(&self, bytes: &[u8]) -> usize {
        let turn = &bytes[..bytes.len().min(CHUNK_LENGTH)];
        let drawn = &turn[..self.0.feed_screen(turn)];
        self.0.update(|state| {
            state.subscriptions.push(drawn);
            state.subscriptions.release();
        });
        drawn.len()
    }

    /// Completes when an offer of which nothing was taken is worth making again.
    pub async fn may_take_more(&self) {
        self.0.wake_reader.notified().await;
    }

    /// The output from here on is for `size`.
    pub fn resize(&self, size: Size) {
        let _ = self.0.with_screen(|grid| screen::resize(&self.0, grid, size));
        self.0.update(|state| {
            state.subscriptions.push_resize(mem::replace(&mut state.size, size), size)
        });
    }

    /// It follows the output so far. Only a replica with a screen passes it on.
    pub fn push_shell_event(&self, event: &ShellEvent) {
        self.0.update(|state| state.subscriptions.push_shell_event(event, 0));
    }

    /// The child has read all input.
    pub fn drain(&self) {
        self.0.update(|state| state.subscriptions.set_drain_owed(true));
    }

    pub fn discard_output(&self) {
        self.0.update(|state| state.subscriptions.discard_output());
    }

    /// The output is complete.
    pub fn finish(&self, exit: Exit) {
        self.0.finish_screen();
        self.0.update(|state| {
            state.reader_needs_room = false;
            state.subscriptions.finish(exit);
        });
    }
}
