//! How the I/O thread gets the attention of one JavaScript environment.
//!
//! A ring carries no data. It is answered on the JavaScript thread, which only then takes one event
//! from the subscriber that has waited longest, so a pause is never overtaken by output on its way.
//!
//! Node answers up to a thousand rings back to back, and runs no timer meanwhile. So once listeners
//! have had their time slice, the bell stays silent until JavaScript has let the event loop go round.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use ferropty_core::Lock;
use ferropty_core::terminal::{Announce, Events, TimeSlices};
use napi::Env;
use napi::bindgen_prelude::{Function, retain_current_module_for_unload_safety};
use napi_derive::napi;

use crate::bell::{self, Bell};
use crate::values::News;

/// All other rings are numbered from 1.
const SLICE_OVER: usize = 0;

enum Source {
    Subscriber(Events),
    Job,
}

#[derive(Default)]
struct Queue {
    waiting: VecDeque<(f64, Source)>,
    slices: TimeSlices,
    /// Only the newest ring counts, so that one made in case another was lost does no harm.
    newest_ring: usize,
}

/// Two locks, because a ring can hand this core to the JavaScript thread, which wants the queue.
struct Shared {
    queue: Lock<Queue>,
    bell: Bell,
}

impl Shared {
    /// Changes the queue, and rings if somebody then waits and no ring is out.
    fn update(&self, change: impl FnOnce(&mut Queue)) {
        let mut queue = self.queue.lock();
        change(&mut queue);
        if queue.waiting.is_empty() || !queue.slices.should_ring(Instant::now()) {
            return;
        }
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
        let mut queue = self.queue.lock();
        if ring != queue.newest_ring {
            return (0.0, None);
        }
        let (next, busy_at) =
            (queue.waiting.pop_front(), queue.slices.answer_begins(Instant::now()));
        // Taking an event announces the next one.
        drop(queue);
        match next {
            None => (0.0, None),
            Some((id, Source::Job)) => (id, Some(News::JobDone)),
            Some((id, Source::Subscriber(events))) => (id, events.take(busy_at).map(News::from)),
        }
    }

    fn after_answer(&self, ring: usize) {
        let mut is_slice_over = false;
        self.update(|queue| {
            is_slice_over = ring == queue.newest_ring
                && queue.slices.answer_ends_slice(!queue.waiting.is_empty(), Instant::now());
        });
        if is_slice_over {
            self.bell.ring(SLICE_OVER);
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
    /// Data comes as a bare `chunk`. With neither, there turned out to be no news.
    #[napi(
        catch_unwind,
        ts_args_type = "onRing: (id: number, news?: News, chunk?: string | Buffer) => void"
    )]
    pub fn connect(&self, env: Env, on_ring: Function<'_>) -> napi::Result<()> {
        bell::connect(&env, &self.shared, &on_ring)?;
        // A ring for the function before may have been lost.
        self.shared.update(|queue| queue.slices.forget_ring());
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
        self.shared.update(|queue| queue.slices.loop_went_round(Instant::now()));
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
