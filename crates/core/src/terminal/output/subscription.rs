//! One subscriber's part of the state: what it is still owed, and in which order.

use std::sync::Arc;
use std::time::Instant;

use super::flow::{AckWindow, Backlog, Flow};
use super::queue::OutputQueue;
use super::screen_watch::ScreenWatch;
use super::subscriber::Events;
use super::view::{Lag, View};
use crate::process::Exit;
use crate::sys::Size;
use crate::terminal::screen::ScreenEvent;
use crate::terminal::shell::ShellEvent;
use crate::text::Chunk;

/// Called, from any thread, when there is an event to take. Not called again until one is taken.
pub type Announce = Arc<dyn Fn(Events) + Send + Sync>;

#[derive(Debug, PartialEq, Eq)]
pub enum Event {
    Data(Chunk),
    /// The input that made `write` return false has all been written.
    Drain,
    /// For a view or a replica: the output after this is for a new size.
    Resize(Size),
    Screen(ScreenEvent),
    /// Output or a resize has reached the screen, once or many times.
    ScreenChanged,
    /// It has its place in the output, once the subscriber listens to that.
    Shell(Box<ShellEvent>),
    /// It comes once, and after all output if the subscriber listens by then.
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

/// Boxed, so that a terminal with no screen pays for neither.
pub enum Role {
    /// It gets the raw output.
    Raw,
    /// It gets the raw output, and hears of the screen.
    Watcher(Box<ScreenWatch>),
    /// It gets its output by way of the screen.
    View(Box<View>),
}

pub struct Subscription {
    pub id: u64,
    pub role: Role,
    pub queue: OutputQueue,
    pub flow: Flow,
    pub dropped_bytes: u64,
    pub announce: Option<Announce>,
    pub is_announced: bool,
    pub is_owed_drain: bool,
    /// Output that finds the queue empty waits for `release`, so that a flood can gather.
    is_released: bool,
    /// Data and changes of the screen take turns, so that in a flood neither starves the other.
    is_datas_turn: bool,
    has_had_exit: bool,
}

/// What the rest of the terminal has to do with a subscriber's next event.
#[derive(Clone, Copy)]
pub struct Circumstances<'a> {
    pub is_input_empty: bool,
    /// Set once the output is complete.
    pub exit: Option<&'a Exit>,
}

#[derive(PartialEq, Eq)]
pub enum Due {
    Drain,
    ScreenEvent,
    ScreenChange,
    Shell,
    Snapshot,
    ViewEvent,
    Resize,
    /// Only the screen can make it, so it cannot be taken here.
    FreshSnapshot,
    Data,
    Exit,
}

impl Subscription {
    pub fn new(id: u64, delivery: Delivery, role: Role) -> Self {
        let queue = match role {
            Role::View(_) => OutputQueue::decoding_at_once(delivery.is_text),
            Role::Raw | Role::Watcher(_) => OutputQueue::new(delivery.is_text),
        };
        Self {
            id,
            role,
            queue,
            flow: Flow::new(delivery.backlog, delivery.ack_window),
            dropped_bytes: 0,
            announce: None,
            is_announced: false,
            is_owed_drain: false,
            is_released: true,
            is_datas_turn: false,
            has_had_exit: false,
        }
    }

    /// How much more may be read before the child has to wait for this subscriber.
    pub fn room(&self) -> usize {
        match &self.role {
            Role::View(view) if view.options.lag == Lag::Redraw => usize::MAX,
            Role::Watcher(watch) if watch.is_full() => 0,
            _ => self.flow.queue_limit().saturating_sub(self.queue.length()),
        }
    }

    pub fn push_raw(&mut self, bytes: &[u8]) {
        if let Role::Watcher(watch) = &mut self.role
            && watch.shell.awaits_output()
        {
            watch.shell.push_output(bytes, &mut self.queue, self.flow.is_listening());
            // Someone may be waiting for the event, so the output before it does not gather.
            self.release();
        } else if !matches!(self.role, Role::View(_)) {
            self.is_released &= self.queue.length() > 0;
            self.queue.push(bytes);
        }
    }

    pub fn push_to_view(&mut self, bytes: &[u8], query_answer: Option<&[u8]>) {
        if let Role::View(view) = &mut self.role {
            self.is_released &= self.queue.length() > 0;
            view.push(&mut self.queue, bytes, query_answer);
        }
    }

    pub fn can_answer(&self) -> bool {
        matches!(&self.role, Role::View(view) if !view.options.is_read_only && !view.has_skipped)
    }

    /// Returns the screen's answers to any queries that were skipped.
    pub fn skip_if_needed(&mut self) -> Vec<u8> {
        let is_window_full = self.flow.is_window_full();
        let Some((view, queue)) = self.view() else { return Vec::new() };
        if view.must_skip(queue, is_window_full) { view.abandon(queue) } else { Vec::new() }
    }

    pub fn release(&mut self) {
        self.is_released = true;
        if let Some(keep) = self.flow.length_to_keep() {
            self.dropped_bytes += self.queue.drop_oldest(keep) as u64;
        }
    }

    pub fn watch(&mut self) -> Option<&mut ScreenWatch> {
        if let Role::Watcher(watch) = &mut self.role { Some(watch) } else { None }
    }

    /// The view and its queue.
    pub fn view(&mut self) -> Option<(&mut View, &mut OutputQueue)> {
        if let Role::View(view) = &mut self.role { Some((view, &mut self.queue)) } else { None }
    }

    pub fn due(&self, Circumstances { is_input_empty, exit }: Circumstances<'_>) -> Option<Due> {
        // Once the output is complete nothing holds it back: the exit must not wait for a resume.
        let flows = self.flow.is_listening() && (exit.is_some() || !self.flow.is_held());
        let has_data = flows && self.is_released && self.queue.length() > 0;
        match &self.role {
            _ if self.is_owed_drain && is_input_empty => Some(Due::Drain),
            Role::Watcher(watch) if !watch.events.is_empty() => Some(Due::ScreenEvent),
            Role::Watcher(watch) if watch.shell.is_due(&self.queue) => Some(Due::Shell),
            Role::Watcher(watch) if watch.has_changed && !(has_data && self.is_datas_turn) => {
                Some(Due::ScreenChange)
            }
            Role::View(view) if flows && view.snapshot.length() > 0 => Some(Due::Snapshot),
            Role::View(view) if flows && view.length_before_event(&self.queue) == 0 => {
                Some(Due::ViewEvent)
            }
            Role::View(view) if flows && view.has_skipped => Some(Due::FreshSnapshot),
            _ if self.queue.is_resize_due(self.flow.is_listening()) => Some(Due::Resize),
            _ if has_data => Some(Due::Data),
            _ => (exit.is_some() && !self.has_had_exit).then_some(Due::Exit),
        }
    }

    pub fn take(
        &mut self,
        circumstances: Circumstances<'_>,
        busy_at: Option<Instant>,
    ) -> Option<Event> {
        self.is_announced = false;
        let mut max_length = self.flow.max_chunk_length();
        // Nothing limits how far reading runs ahead of it, so a busy thread gets short chunks instead.
        if matches!(&self.role, Role::View(view) if view.options.lag == Lag::Redraw) {
            max_length = max_length.min(self.flow.queue_limit());
        }
        let chunk = match self.due(circumstances)? {
            Due::Data => {
                let before_event = self.view().map(|(view, queue)| view.length_before_event(queue));
                self.queue.take(max_length.min(before_event.unwrap_or(usize::MAX)))?
            }
            Due::ViewEvent => return self.view()?.0.take_event(),
            Due::Resize => {
                return self.queue.take_resize(self.flow.is_listening()).map(Event::Resize);
            }
            Due::Snapshot => self.view()?.0.snapshot.take(max_length)?,
            Due::FreshSnapshot => return None,
            Due::Drain => {
                self.is_owed_drain = false;
                return Some(Event::Drain);
            }
            Due::ScreenEvent => return self.watch()?.events.pop_front().map(Event::Screen),
            Due::Shell => return self.watch()?.shell.take().map(Event::Shell),
            Due::ScreenChange => {
                (self.watch()?.has_changed, self.is_datas_turn) = (false, true);
                return Some(Event::ScreenChanged);
            }
            Due::Exit => {
                self.has_had_exit = true;
                return circumstances.exit.cloned().map(Event::Exit);
            }
        };
        self.is_datas_turn = false;
        self.view().into_iter().for_each(|(view, _)| view.is_untouched = false);
        self.flow.after_take(chunk.len(), busy_at, Instant::now());
        Some(Event::Data(chunk))
    }
}
