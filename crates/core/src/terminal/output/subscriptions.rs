//! All who get a terminal's output.

use std::mem;
use std::ops::Range;
use std::time::Instant;

use super::queue::OutputQueue;
use super::screen_watch::ScreenWatch;
use super::subscription::{Announce, Circumstances, Delivery, Due, Event, Role, Subscription};
use super::view::{View, ViewOptions};
use crate::process::Exit;
use crate::sys::Size;
use crate::terminal::screen::ScreenEvent;
use crate::terminal::shell::ShellEvent;

/// Whom a change may have given something to take.
#[derive(Clone, Copy)]
pub enum Affected {
    All,
    One(u64),
}

#[derive(Default)]
pub struct Subscriptions {
    /// Oldest first, and so in the order of their ids.
    all: Vec<Subscription>,
    last_id: u64,
    /// Set once the output is complete.
    exit: Option<Exit>,
    answers: Vec<u8>,
}

impl Subscriptions {
    pub fn add(&mut self, delivery: Delivery) -> u64 {
        self.add_as(delivery, Role::Raw)
    }

    pub fn add_watcher(&mut self, delivery: Delivery) -> u64 {
        self.add_as(delivery, Role::Watcher(Box::new(ScreenWatch::new())))
    }

    pub fn add_view(
        &mut self,
        delivery: Delivery,
        options: ViewOptions,
        snapshot: OutputQueue,
    ) -> u64 {
        self.add_as(delivery, Role::View(Box::new(View::new(options, snapshot))))
    }

    pub fn add_remote_view(&mut self, delivery: Delivery, options: ViewOptions) -> u64 {
        self.add_as(delivery, Role::View(Box::new(View::remote(options))))
    }

    fn add_as(&mut self, delivery: Delivery, role: Role) -> u64 {
        self.last_id += 1;
        // Most terminals have one subscriber, and `push` alone would make room for four.
        self.all.reserve_exact(usize::from(self.all.is_empty()));
        self.all.push(Subscription::new(self.last_id, delivery, role));
        self.last_id
    }

    pub fn remove(&mut self, id: u64) -> Option<Subscription> {
        let mut one = self.all.remove(self.position(id)?);
        self.answers.extend(one.view().into_iter().flat_map(|(view, queue)| view.leave(queue)));
        Some(one)
    }

    pub fn get(&mut self, id: u64) -> Option<&mut Subscription> {
        self.position(id).map(|at| &mut self.all[at])
    }

    fn position(&self, id: u64) -> Option<usize> {
        self.all.binary_search_by_key(&id, |one| one.id).ok()
    }

    fn range(&self, affected: Affected) -> Range<usize> {
        match affected {
            Affected::All => 0..self.all.len(),
            Affected::One(id) => self.position(id).map_or(0..0, |at| at..at + 1),
        }
    }

    /// Newest first, because subscribers are served oldest first: this then stops at once.
    pub fn has_room(&self) -> bool {
        self.all.iter().rev().all(|one| one.room() > 0)
    }

    /// How much more may be read before the child has to wait for the slowest subscriber.
    pub fn room(&self) -> usize {
        self.all.iter().map(Subscription::room).min().unwrap_or(usize::MAX)
    }

    /// Queues raw output, for all but the views.
    pub fn push(&mut self, bytes: &[u8]) {
        self.all.iter_mut().for_each(|one| one.push_raw(bytes));
    }

    pub fn push_to_views(&mut self, bytes: &[u8], except: Option<u64>) {
        for one in self.all.iter_mut().filter(|one| Some(one.id) != except) {
            one.push_to_view(bytes, None);
            self.answers.extend(one.skip_if_needed());
        }
    }

    /// Gives a query to the newest view that can answer it, and returns its id. With no such view,
    /// the screen's answer stands.
    pub fn ask(&mut self, query: &[u8], answer: &[u8]) -> Option<u64> {
        let Some(asked) = self.all.iter_mut().rev().find(|one| one.can_answer()) else {
            self.answers.extend(answer);
            return None;
        };
        asked.push_to_view(query, Some(answer));
        self.answers.extend(asked.skip_if_needed());
        Some(asked.id)
    }

    /// The screen's answers that are for the child, in the order of the queries.
    pub fn take_answers(&mut self, affected: Affected) -> Vec<u8> {
        let range = self.range(affected);
        self.answers.extend(self.all[range].iter_mut().flat_map(Subscription::skip_if_needed));
        mem::take(&mut self.answers)
    }

    pub fn is_anyone_listening(&self) -> bool {
        self.all.iter().any(|one| one.flow.is_listening())
    }

    pub fn has_answers(&self) -> bool {
        !self.answers.is_empty()
    }

    pub fn has_untouched_view(&self) -> bool {
        self.all.iter().any(|one| matches!(&one.role, Role::View(view) if view.is_untouched))
    }

    /// `snapshot` is one at the new size, for the views that are untouched.
    pub fn resize_views(&mut self, size: Size, snapshot: Option<&[u8]>) {
        let views = self.all.iter_mut().filter_map(Subscription::view);
        self.answers.extend(views.flat_map(|(view, queue)| view.resize(queue, size, snapshot)));
    }

    /// Tells all but the views of a new size, after the output that they have queued.
    pub fn push_resize(&mut self, from: Size, to: Size) {
        for one in self.all.iter_mut().filter(|one| !matches!(one.role, Role::View(_))) {
            one.queue.push_resize(from, to);
            one.release();
        }
    }

    pub fn push_screen_event(&mut self, event: &ScreenEvent) {
        self.all.iter_mut().filter_map(Subscription::watch).for_each(|watch| watch.push(event));
    }

    /// The event follows the first `after` bytes of the next `push`.
    pub fn push_shell_event(&mut self, event: &ShellEvent, after: usize) {
        for one in &mut self.all {
            match &mut one.role {
                Role::Watcher(watch) => {
                    watch.shell.push(event, after, &mut one.queue, one.flow.is_listening())
                }
                // A view has had the output before it already. Someone may be waiting for the event.
                Role::View(view) => {
                    view.push_shell_event(event);
                    one.release();
                }
                Role::Raw => {}
            }
        }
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
        for one in &mut self.all {
            one.is_owed_drain = is_owed && (one.is_owed_drain || one.view().is_none());
        }
    }

    pub fn finish(&mut self, exit: Exit) {
        self.all.iter_mut().for_each(|one| one.queue.finish());
        self.release();
        self.exit = Some(exit);
    }

    /// Those who have an event to take, and have not been told so.
    pub fn newly_ready(
        &mut self,
        affected: Affected,
        is_input_empty: bool,
    ) -> Vec<(u64, Announce)> {
        let range = self.range(affected);
        let circumstances = Circumstances { is_input_empty, exit: self.exit.as_ref() };
        let unannounced = self.all[range].iter_mut().filter(|one| !one.is_announced);
        unannounced
            .filter(|one| one.due(circumstances).is_some())
            .filter_map(|one| {
                let announce = one.announce.clone()?;
                one.is_announced = true;
                Some((one.id, announce))
            })
            .collect()
    }

    /// If a view's next event is a fresh snapshot: whether it wants that as text.
    pub fn needs_snapshot(&self, id: u64) -> Option<bool> {
        let circumstances = Circumstances { is_input_empty: false, exit: self.exit.as_ref() };
        let one = &self.all[self.position(id)?];
        (one.due(circumstances)? == Due::FreshSnapshot).then(|| one.queue.is_text())
    }

    /// Lets a view that has skipped output go on, from `snapshot` if there is one.
    pub fn redraw(&mut self, id: u64, snapshot: Option<OutputQueue>) {
        if let Some((view, _)) = self.get(id).and_then(Subscription::view) {
            snapshot.into_iter().for_each(|snapshot| view.snapshot = snapshot);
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
