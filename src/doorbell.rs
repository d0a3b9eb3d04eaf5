//! How the I/O thread gets the attention of one JavaScript environment.
//!
//! A ring carries no data. It is answered on the JavaScript thread, which only then takes one event
//! from the terminal that has waited longest, so a pause is never overtaken by output on its way.
//!
//! Node answers up to a thousand rings back to back, with no turn for timers. So once a time budget
//! is spent, the bell stays silent until JavaScript rearms it from `setImmediate`.

// napi deprecates `refer` and `unref`, but has no other way to keep the loop alive only at times.
#![allow(deprecated)]

use std::collections::VecDeque;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::time::{Duration, Instant};

use ferropty_core::Lock;
use ferropty_core::terminal::{Announce, Events};
use napi::bindgen_prelude::{FnArgs, Function};
use napi::threadsafe_function::ThreadsafeFunctionCallMode::NonBlocking;
use napi::threadsafe_function::{ThreadsafeFunction, UnknownReturnValue};
use napi::{Env, Status};
use napi_derive::napi;

use crate::values::EventValue;

/// Listeners get this long before the event loop has a turn.
const TURN: Duration = Duration::from_millis(2);
/// In place of an id: JavaScript must let the event loop turn, then call `rearm`.
const TURN_IS_OVER: f64 = 0.0;

/// An id, and its event if it is a terminal's.
type Answer = FnArgs<(f64, Option<EventValue>)>;
type Bell = ThreadsafeFunction<Ring, UnknownReturnValue, Answer, Status, false, true>;

enum Ring {
    News(Arc<Shared>),
    TurnIsOver,
}

struct Queue {
    news: VecDeque<(f64, Option<Events>)>,
    is_armed: bool,
    /// The first answer since the event loop was last known to turn.
    turn_began: Option<Instant>,
}

/// Two locks, because a ring can hand this core to the JavaScript thread, which wants the queue.
struct Shared {
    queue: Lock<Queue>,
    /// `None` once the environment is ending. It is rung under this lock, because before Node 24.14
    /// a call that races with the teardown is a use after free.
    bell: Lock<Option<Bell>>,
}

impl Shared {
    /// Changes the queue, and rings if the bell is then armed with news waiting.
    fn update(self: &Arc<Self>, change: impl FnOnce(&mut Queue)) {
        let mut queue = self.queue.lock();
        change(&mut queue);
        if queue.news.is_empty() || !queue.is_armed {
            return;
        }
        queue.is_armed = false;
        drop(queue);
        if let Some(bell) = &*self.bell.lock() {
            let shared = Arc::clone(self);
            bell.call_with_return_value(
                Ring::News(Arc::clone(self)),
                NonBlocking,
                move |call, _| {
                    shared.after_answer();
                    call.map(drop)
                },
            );
        }
    }

    fn answer(&self) -> (f64, Option<EventValue>) {
        let mut queue = self.queue.lock();
        queue.turn_began.get_or_insert_with(Instant::now);
        let Some((id, events)) = queue.news.pop_front() else { return (TURN_IS_OVER, None) };
        // Taking an event announces the next one.
        drop(queue);
        // napi does not catch panics here, as it does in exports.
        let take = AssertUnwindSafe(|| events?.take().map(EventValue));
        (id, panic::catch_unwind(take).unwrap_or_default())
    }

    fn after_answer(self: &Arc<Self>) {
        let turn_began = self.queue.lock().turn_began;
        if turn_began.is_none_or(|began| began.elapsed() <= TURN) {
            self.update(|queue| queue.is_armed = true);
        } else if let Some(bell) = &*self.bell.lock() {
            bell.call(Ring::TurnIsOver, NonBlocking);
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
    pub fn new(env: Env, on_ring: Function<'_, (), UnknownReturnValue>) -> napi::Result<Self> {
        let bell = on_ring.build_threadsafe_function().weak().build_callback(|call| {
            Ok(Answer::from(match call.value {
                Ring::News(shared) => shared.answer(),
                Ring::TurnIsOver => (TURN_IS_OVER, None),
            }))
        })?;
        let shared = Arc::new(Shared {
            queue: Lock::new(Queue { news: VecDeque::new(), is_armed: true, turn_began: None }),
            bell: Lock::new(Some(bell)),
        });
        // Hooks run newest first, so this one runs before Node frees the function.
        env.add_env_cleanup_hook(Arc::clone(&shared), |shared| drop(shared.bell.lock().take()))?;
        Ok(Self { shared })
    }

    #[napi(catch_unwind)]
    pub fn rearm(&self) {
        self.shared.update(|queue| (queue.is_armed, queue.turn_began) = (true, None));
    }

    #[napi(catch_unwind)]
    pub fn keep_alive(&self, env: Env, is_wanted: bool) -> napi::Result<()> {
        match &mut *self.shared.bell.lock() {
            Some(bell) if is_wanted => bell.refer(&env),
            Some(bell) => bell.unref(&env),
            None => Ok(()),
        }
    }
}

impl Doorbell {
    pub fn terminal_announcer(&self, id: f64) -> Announce {
        let shared = Arc::clone(&self.shared);
        Box::new(move |events| shared.update(|queue| queue.news.push_back((id, Some(events)))))
    }

    pub fn job_announcer(&self, id: f64) -> impl FnOnce() + use<> {
        let shared = Arc::clone(&self.shared);
        move || shared.update(|queue| queue.news.push_back((id, None)))
    }
}
