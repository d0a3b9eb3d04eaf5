//! How the I/O thread gets the attention of one JavaScript environment.
//!
//! A ring carries no data. It is answered on the JavaScript thread, which only then takes one event
//! from the subscriber that has waited longest, so a pause is never overtaken by output on its way.
//!
//! Node answers up to a thousand rings back to back, and runs no timer meanwhile. So once listeners
//! have had their time slice, the bell stays silent until JavaScript has let the event loop go round.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use ferropty_core::Lock;
use ferropty_core::terminal::{Announce, Events};
use napi::Env;
use napi::bindgen_prelude::{Function, retain_current_module_for_unload_safety};
use napi_derive::napi;

use crate::bell::{self, Bell};
use crate::values::News;

const TIME_SLICE: Duration = Duration::from_millis(2);
/// A ring that waits this long shows that the thread is busy with work other than our listeners.
const LATE: Duration = Duration::from_millis(5);
/// All other rings are numbered from 1.
const SLICE_OVER: usize = 0;

enum Source {
    Subscriber(Events),
    Job,
}

#[derive(Default)]
struct Queue {
    waiting: VecDeque<(f64, Source)>,
    /// When the ring was made that has not been answered, or the slice ended. `None` while armed.
    silent_since: Option<Instant>,
    /// The first answer since the event loop was last known to go round.
    slice_began: Option<Instant>,
    busy_at: Option<Instant>,
    /// Only the newest ring counts, so that one made in case another was lost does no harm.
    newest_ring: usize,
}

impl Queue {
    fn note_lateness(&mut self, now: Instant) {
        if self.silent_since.is_some_and(|since| now - since > LATE) {
            self.busy_at = Some(now);
        }
    }

    fn rearm(&mut self) {
        self.note_lateness(Instant::now());
        (self.silent_since, self.slice_began) = (None, None);
    }
}

/// Two locks, because a ring can hand this core to the JavaScript thread, which wants the queue.
struct Shared {
    queue: Lock<Queue>,
    bell: Bell,
}

impl Shared {
    /// Changes the queue, and rings if the bell is then armed and somebody waits.
    fn update(&self, change: impl FnOnce(&mut Queue)) {
        let mut queue = self.queue.lock();
        change(&mut queue);
        if queue.waiting.is_empty() || queue.silent_since.is_some() {
            return;
        }
        queue.silent_since = Some(Instant::now());
        queue.newest_ring += 1;
        let ring = queue.newest_ring;
        drop(queue);
        self.bell.ring(ring);
    }
}

impl bell::Owner for Shared {
    fn bell(&self) -> &Bell {
        &self.bell
    }

    fn answer(&self, ring: usize) -> (f64, Option<News>) {
        if ring == SLICE_OVER {
            return (0.0, Some(News::SliceOver));
        }
        let (mut queue, now) = (self.queue.lock(), Instant::now());
        if ring != queue.newest_ring {
            return (0.0, None);
        }
        queue.slice_began.get_or_insert(now);
        queue.note_lateness(now);
        let (next, busy_at) = (queue.waiting.pop_front(), queue.busy_at);
        // Taking an event announces the next one.
        drop(queue);
        match next {
            None => (0.0, None),
            Some((id, Source::Job)) => (id, Some(News::JobDone)),
            Some((id, Source::Subscriber(events))) => (id, events.take(busy_at).map(News::from)),
        }
    }

    fn after_answer(&self, ring: usize) {
        let (mut queue, now) = (self.queue.lock(), Instant::now());
        if ring != queue.newest_ring {
            return;
        }
        if queue.slice_began.is_some_and(|began| now - began > TIME_SLICE) {
            queue.silent_since = Some(now);
            drop(queue);
            self.bell.ring(SLICE_OVER);
        } else {
            drop(queue);
            self.update(|queue| queue.silent_since = None);
        }
    }
}

#[napi]
pub struct Doorbell {
    shared: Arc<Shared>,
}

#[napi]
impl Doorbell {
    #[napi(constructor, catch_unwind)]
    pub fn new() -> Self {
        // Node would unload this library with its last worker, while the I/O thread still runs it.
        retain_current_module_for_unload_safety();
        Self { shared: Arc::new(Shared { queue: Lock::default(), bell: Bell::default() }) }
    }

    /// Has rings call `onRing`, in the async context of this call, in place of any earlier function.
    /// `news` is null if there turned out to be none.
    #[napi(catch_unwind, ts_args_type = "onRing: (id: number, news: News | null) => void")]
    pub fn connect(&self, env: Env, on_ring: Function<'_>) -> napi::Result<()> {
        bell::connect(&env, &self.shared, &on_ring)?;
        // A ring for the function before may have been lost.
        self.shared.update(|queue| queue.silent_since = None);
        Ok(())
    }

    /// Lets go of the function, and of all that it keeps alive.
    #[napi(catch_unwind)]
    pub fn disconnect(&self, env: Env) {
        bell::disconnect(&env, &self.shared);
    }

    /// After `sliceOver`, once the event loop has gone round.
    #[napi(catch_unwind)]
    pub fn rearm(&self) {
        self.shared.update(Queue::rearm);
    }

    /// Whether the connected function keeps the event loop alive. At first it does.
    #[napi(catch_unwind)]
    pub fn keep_alive(&self, env: Env, is_wanted: bool) -> napi::Result<()> {
        self.shared.bell.keep_alive(&env, is_wanted)
    }
}

impl Doorbell {
    pub fn subscriber_announcer(&self, id: f64) -> Announce {
        let shared = Arc::clone(&self.shared);
        Arc::new(move |events| {
            shared.update(|queue| queue.waiting.push_back((id, Source::Subscriber(events))));
        })
    }

    pub fn job_announcer(&self, id: f64) -> impl FnOnce() + use<> {
        let shared = Arc::clone(&self.shared);
        move || shared.update(|queue| queue.waiting.push_back((id, Source::Job)))
    }
}
