//! Who gets a terminal's output, and what each of them is still owed.

use std::mem;
use std::sync::Arc;
use std::time::Instant;

use super::flow::{AckWindow, Backlog, Flow};
use super::queue::OutputQueue;
use super::subscriber::Events;
use crate::process::Exit;
use crate::text::Chunk;

/// Called, from any thread, when there is an event to take. Not called again until one is taken.
pub type Announce = Arc<dyn Fn(Events) + Send + Sync>;

#[derive(Debug, PartialEq, Eq)]
pub enum Event {
    Data(Chunk),
    /// The input that made `write` return false has all been written.
    Drain,
    /// It comes once. If the subscriber listens by then, it is the last event.
    Exit(Exit),
}

/// How a subscriber wants its output.
#[derive(Debug, Default, Clone, Copy)]
pub struct Delivery {
    /// Whether output is decoded as UTF-8 or passed on as bytes.
    pub is_text: bool,
    /// With a backlog, no output is offered until `Subscriber::listen`.
    pub backlog: Option<Backlog>,
    pub ack_window: Option<AckWindow>,
}

pub struct Subscription {
    id: u64,
    pub queue: OutputQueue,
    pub flow: Flow,
    pub dropped_bytes: u64,
    pub announce: Option<Announce>,
    is_announced: bool,
    /// False while the reader lets a flood gather in the queue.
    is_released: bool,
    is_owed_drain: bool,
    has_had_exit: bool,
}

#[derive(Default)]
pub struct Subscriptions {
    all: Vec<Subscription>,
    last_id: u64,
    /// Set once the output is complete.
    exit: Option<Exit>,
}

impl Subscriptions {
    pub fn add(&mut self, delivery: Delivery) -> u64 {
        self.last_id += 1;
        // Most terminals have one subscriber, and `push` alone would make room for four.
        self.all.reserve_exact(usize::from(self.all.is_empty()));
        self.all.push(Subscription {
            id: self.last_id,
            queue: OutputQueue::new(delivery.is_text),
            flow: Flow::new(delivery.backlog, delivery.ack_window),
            dropped_bytes: 0,
            announce: None,
            is_announced: false,
            is_released: true,
            is_owed_drain: false,
            has_had_exit: false,
        });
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
        let room_of =
            |one: &Subscription| one.flow.queue_limit().saturating_sub(one.queue.length());
        self.all.iter().map(room_of).min().unwrap_or(usize::MAX)
    }

    /// Queues output. A subscriber with nothing else to take gets it only after `release`.
    pub fn push(&mut self, bytes: &[u8]) {
        for one in &mut self.all {
            one.is_released &= one.queue.length() > 0;
            one.queue.push(bytes);
        }
    }

    pub fn release(&mut self) {
        self.all.iter_mut().for_each(Subscription::release);
    }

    pub fn discard_output(&mut self) {
        self.all.iter_mut().for_each(|one| one.queue.clear());
    }

    pub fn set_drain_owed(&mut self, is_owed: bool) {
        self.all.iter_mut().for_each(|one| one.is_owed_drain = is_owed);
    }

    /// Ends the output. From now on nothing holds it back: the exit must not wait for a resume.
    pub fn finish(&mut self, exit: Exit) {
        self.all.iter_mut().for_each(|one| one.queue.finish());
        self.release();
        self.exit = Some(exit);
    }

    /// Those who have an event to take, and have not been told so.
    pub fn newly_ready(&mut self, is_input_empty: bool) -> Vec<(u64, Announce)> {
        let has_ended = self.exit.is_some();
        let unannounced = self.all.iter_mut().filter(|one| !one.is_announced);
        unannounced
            .filter(|one| one.next(is_input_empty, has_ended).is_some())
            .filter_map(|one| {
                let announce = one.announce.clone()?;
                one.is_announced = true;
                Some((one.id, announce))
            })
            .collect()
    }

    pub fn take(
        &mut self,
        id: u64,
        is_input_empty: bool,
        busy_at: Option<Instant>,
    ) -> Option<Event> {
        let at = self.position(id)?;
        let one = &mut self.all[at];
        one.is_announced = false;
        match one.next(is_input_empty, self.exit.is_some())? {
            Due::Drain => mem::take(&mut one.is_owed_drain).then_some(Event::Drain),
            Due::Data => {
                let chunk = one.queue.take(one.flow.max_chunk_length())?;
                one.flow.after_take(chunk.len(), busy_at, Instant::now());
                Some(Event::Data(chunk))
            }
            Due::Exit => {
                one.has_had_exit = true;
                self.exit.clone().map(Event::Exit)
            }
        }
    }
}

enum Due {
    Drain,
    Data,
    Exit,
}

impl Subscription {
    pub fn release(&mut self) {
        self.is_released = true;
        if let Some(keep) = self.flow.length_to_keep() {
            self.dropped_bytes += self.queue.drop_oldest(keep) as u64;
        }
    }

    fn next(&self, is_input_empty: bool, has_ended: bool) -> Option<Due> {
        let has_data = self.queue.length() > 0 && self.is_released && self.flow.is_listening();
        if self.is_owed_drain && is_input_empty {
            Some(Due::Drain)
        } else if has_data && (has_ended || !self.flow.is_held()) {
            Some(Due::Data)
        } else {
            (has_ended && !self.has_had_exit).then_some(Due::Exit)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
