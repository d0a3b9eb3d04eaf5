//! A handle to one subscription.
//!
//! A subscriber pulls: it is told that there is something to take, and takes events one by one.

use std::sync::{Arc, Weak};
use std::time::Instant;

use super::screen_watch::ScreenInterest;
use super::subscription::{Announce, Delivery, Event, Subscription};
use super::subscriptions::{Affected, Subscriptions};
use crate::terminal::state::Shared;

/// Dropping it leaves.
pub struct Subscriber {
    shared: Arc<Shared>,
    id: u64,
}

/// A way to take a subscriber's events that does not keep its terminal.
pub struct Events {
    pub(in crate::terminal) shared: Weak<Shared>,
    pub(in crate::terminal) id: u64,
}

impl Events {
    /// `busy_at` is when the caller's thread was last too busy with other work to take an event.
    /// The more recent that is, the less is read ahead for it.
    pub fn take(&self, busy_at: Option<Instant>) -> Option<Event> {
        self.shared.upgrade()?.take(self.id, busy_at)
    }
}

impl Subscriber {
    pub(in crate::terminal) fn new(
        shared: &Arc<Shared>,
        add: impl FnOnce(&mut Subscriptions) -> u64,
    ) -> Self {
        let id = add(&mut shared.state.lock().subscriptions);
        Self { shared: Arc::clone(shared), id }
    }

    /// The one that is there before the first byte, and hears of any screen.
    pub(in crate::terminal) fn first(shared: &Arc<Shared>, delivery: Delivery) -> Self {
        Self::new(shared, |subscriptions| match shared.emulator {
            Some(_) => subscriptions.add_watcher(delivery),
            None => subscriptions.add(delivery),
        })
    }

    /// If an event is waiting already, it is announced at once.
    pub fn announce_with(&self, announce: Announce) {
        self.change(|own| own.announce = Some(announce));
    }

    /// No event is announced any more. `take` still works.
    pub fn stop_announcing(&self) {
        self.change(|own| own.announce = None);
    }

    pub fn take(&self) -> Option<Event> {
        self.shared.take(self.id, None)
    }

    /// Ends the backlog: it is offered now, and then all later output.
    pub fn listen(&self) {
        self.change(|own| {
            own.release();
            own.flow.listen();
        });
    }

    /// Output flows when nobody has it paused. `by` tells those who may pause it apart.
    pub fn set_paused(&self, by: u32, is_paused: bool) {
        self.change(|own| own.flow.set_paused(by, is_paused));
    }

    pub fn acknowledge(&self, length: f64) {
        self.change(|own| own.flow.acknowledge(length));
    }

    /// Whether anybody is there to acknowledge output. If not, the window holds nothing back.
    pub fn expect_acks(&self, expects_acks: bool) {
        self.change(|own| own.flow.expect_acks(expects_acks));
    }

    /// Says that the last chunk grew or shrank by `change` before it reached whoever acknowledges it.
    pub fn recount(&self, change: f64) {
        self.change(|own| own.flow.count(change));
    }

    /// Asks for a drain as soon as no input waits.
    pub fn ask_for_drain(&self) {
        self.change(|own| own.is_owed_drain = true);
    }

    /// For a remote view: its emulator has written what may be the answers to its queries.
    pub fn note_answer(&self) {
        self.change(|own| own.view().map(|(view, queue)| view.note_answer(queue)));
    }

    /// Passes output on as bytes from now on.
    pub fn stop_decoding(&self) {
        self.change(|own| own.queue.stop_decoding());
    }

    pub fn dropped_bytes(&self) -> u64 {
        self.change(|own| own.dropped_bytes)
    }

    /// How much output waits to be taken.
    pub fn unread_length(&self) -> usize {
        self.change(|own| own.queue.length())
    }

    /// Only a terminal's first subscriber hears of its screen.
    pub fn set_screen_interest(&self, interest: ScreenInterest) {
        self.change(|own| own.watch().map(|watch| watch.set_interest(interest)));
    }

    /// How many shell events wait to be taken.
    pub fn unread_shell_events(&self) -> usize {
        self.change(|own| own.watch().map_or(0, |watch| watch.shell.count()))
    }

    /// Frees the queue, which thus no longer holds the child back. Every later call does nothing.
    pub fn leave(&self) {
        drop(
            self.shared
                .update_for(Affected::One(self.id), |state| state.subscriptions.remove(self.id)),
        );
    }

    fn change<T: Default>(&self, change: impl FnOnce(&mut Subscription) -> T) -> T {
        self.shared
            .update_for(Affected::One(self.id), |state| {
                state.subscriptions.get(self.id).map(change)
            })
            .unwrap_or_default()
    }
}

impl Drop for Subscriber {
    fn drop(&mut self) {
        self.leave();
    }
}
