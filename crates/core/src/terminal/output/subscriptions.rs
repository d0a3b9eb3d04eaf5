//! All who get a terminal's output.

use std::time::Instant;

use super::queue::OutputQueue;
use super::screen_watch::ScreenWatch;
use super::subscription::{Announce, Circumstances, Delivery, Due, Event, Role, Subscription};
use super::view::{View, ViewOptions};
use crate::process::Exit;
use crate::terminal::screen::ScreenEvent;

#[derive(Default)]
pub struct Subscriptions {
    /// Oldest first, and so in the order of their ids.
    all: Vec<Subscription>,
    last_id: u64,
    /// Set once the output is complete.
    exit: Option<Exit>,
}

impl Subscriptions {
    pub fn add(&mut self, delivery: Delivery) -> u64 {
        self.add_as(delivery, Role::Raw)
    }

    pub fn add_watcher(&mut self, delivery: Delivery) -> u64 {
        self.add_as(delivery, Role::Watcher(Box::new(ScreenWatch::new())))
    }

    pub fn add_view(&mut self, delivery: Delivery, options: ViewOptions, snapshot: &[u8]) -> u64 {
        let mut start = OutputQueue::decoding_at_once(delivery.is_text);
        start.push(snapshot);
        self.add_as(delivery, Role::View(Box::new(View::new(options, start))))
    }

    fn add_as(&mut self, delivery: Delivery, role: Role) -> u64 {
        self.last_id += 1;
        // Most terminals have one subscriber, and `push` alone would make room for four.
        self.all.reserve_exact(usize::from(self.all.is_empty()));
        self.all.push(Subscription::new(self.last_id, delivery, role));
        self.last_id
    }

    pub fn remove(&mut self, id: u64) -> Option<Subscription> {
        Some(self.all.remove(self.position(id)?))
    }

    pub fn get(&mut self, id: u64) -> Option<&mut Subscription> {
        self.position(id).map(|at| &mut self.all[at])
    }

    fn position(&self, id: u64) -> Option<usize> {
        self.all.binary_search_by_key(&id, |one| one.id).ok()
    }

    /// How much more may be read before the child has to wait for the slowest subscriber.
    pub fn room(&self) -> usize {
        self.all.iter().map(Subscription::room).min().unwrap_or(usize::MAX)
    }

    /// Queues raw output, for all but the views.
    pub fn push(&mut self, bytes: &[u8]) {
        for one in self.all.iter_mut().filter(|one| !matches!(one.role, Role::View(_))) {
            one.gather();
            one.queue.push(bytes);
        }
    }

    /// Returns the answers to the queries that a view was given and has now skipped.
    pub fn push_to_views(&mut self, bytes: &[u8]) -> Vec<u8> {
        self.push_to_other_views(bytes, None)
    }

    pub fn push_to_other_views(&mut self, bytes: &[u8], except: Option<u64>) -> Vec<u8> {
        let others = self.all.iter_mut().filter(|one| Some(one.id) != except);
        let answers = others.filter_map(|one| {
            one.gather();
            one.view().map(|(view, queue)| view.push(queue, bytes))
        });
        answers.flatten().collect()
    }

    /// Gives a query to the newest view that can answer it, if there is one, and returns its id.
    pub fn ask_a_view(&mut self, query: &[u8], answer: &[u8]) -> Option<u64> {
        self.all.iter_mut().rev().find_map(|one| {
            let (view, queue) = one.view().filter(|(view, _)| view.can_answer())?;
            view.push_query(queue, query, answer);
            Some(one.id)
        })
    }

    pub fn push_screen_event(&mut self, event: &ScreenEvent) {
        self.all.iter_mut().filter_map(Subscription::watch).for_each(|watch| watch.push(event));
    }

    /// Offers the output that has gathered, and tells watchers that the screen has changed.
    pub fn release(&mut self) {
        for one in &mut self.all {
            one.release();
            one.watch().into_iter().for_each(ScreenWatch::note_change);
        }
    }

    pub fn discard_output(&mut self) {
        self.all.iter_mut().for_each(|one| one.queue.clear());
    }

    pub fn set_drain_owed(&mut self, is_owed: bool) {
        self.all.iter_mut().for_each(|one| one.is_owed_drain = is_owed);
    }

    pub fn finish(&mut self, exit: Exit) {
        self.all.iter_mut().for_each(|one| one.queue.finish());
        self.release();
        self.exit = Some(exit);
    }

    /// Those who have an event to take, and have not been told so.
    pub fn newly_ready(&mut self, is_input_empty: bool) -> Vec<(u64, Announce)> {
        let circumstances = Circumstances { is_input_empty, exit: self.exit.as_ref() };
        let unannounced = self.all.iter_mut().filter(|one| !one.is_announced);
        unannounced
            .filter(|one| one.due(circumstances).is_some())
            .filter_map(|one| {
                let announce = one.announce.clone()?;
                one.is_announced = true;
                Some((one.id, announce))
            })
            .collect()
    }

    pub fn needs_snapshot(&self, id: u64) -> bool {
        let circumstances = Circumstances { is_input_empty: false, exit: self.exit.as_ref() };
        self.position(id)
            .is_some_and(|at| self.all[at].due(circumstances) == Some(Due::FreshSnapshot))
    }

    /// Lets a view that has skipped output go on from `snapshot`.
    pub fn redraw(&mut self, id: u64, snapshot: &[u8]) {
        if let Some((view, _)) = self.get(id).and_then(Subscription::view) {
            view.snapshot.push(snapshot);
            view.has_skipped = false;
        }
    }

    pub fn take(
        &mut self,
        id: u64,
        is_input_empty: bool,
        busy_at: Option<Instant>,
    ) -> Option<Event> {
        let at = self.position(id)?;
        self.all[at].take(Circumstances { is_input_empty, exit: self.exit.as_ref() }, busy_at)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::Chunk;

    fn take_all(subscriptions: &mut Subscriptions, id: u64) -> Vec<Event> {
        std::iter::from_fn(|| subscriptions.take(id, true, None)).collect()
    }

    fn data(bytes: &[u8]) -> Event {
        Event::Data(Chunk::Bytes(bytes.into()))
    }

    #[test]
    fn output_gathers_until_it_is_released() {
        let mut subscriptions = Subscriptions::default();
        let id = subscriptions.add(Delivery::default());
        subscriptions.push(b"a");
        assert_eq!(take_all(&mut subscriptions, id), []);
        subscriptions.push(b"b");
        subscriptions.release();
        assert_eq!(take_all(&mut subscriptions, id), [data(b"ab")]);
    }

    #[test]
    fn a_pause_holds_back_one_subscriber_and_only_while_the_child_lives() {
        let mut subscriptions = Subscriptions::default();
        let [paused, other] = [(); 2].map(|()| subscriptions.add(Delivery::default()));
        subscriptions.get(paused).unwrap().flow.set_paused(0, true);
        subscriptions.push(b"tail");
        subscriptions.release();
        assert_eq!(take_all(&mut subscriptions, paused), []);
        assert_eq!(take_all(&mut subscriptions, other), [data(b"tail")]);
        subscriptions.finish(Exit::Exited(0));
        assert_eq!(
            take_all(&mut subscriptions, paused),
            [data(b"tail"), Event::Exit(Exit::Exited(0))]
        );
    }
}
