//! How the I/O thread gets the attention of one JavaScript environment.
//!
//! Only ids travel this way; JavaScript then pulls from their owners. Node runs up to a thousand
//! rings back to back, with no turn for timers. So once a time budget is spent, the bell stays
//! silent until JavaScript rearms it from `setImmediate`.

// napi deprecates `refer` and `unref`, but has no other way to keep the loop alive only at times.
#![allow(deprecated)]

use std::collections::VecDeque;
use std::mem;
use std::sync::Arc;
use std::time::{Duration, Instant};

use napi::bindgen_prelude::Function;
use napi::threadsafe_function::{
    ThreadsafeFunction, ThreadsafeFunctionCallMode, UnknownReturnValue,
};
use napi::{Env, Status};
use napi_derive::napi;

use crate::lock::Lock;
use crate::terminal::Announce;

/// Listeners get this long before the event loop has a turn.
const TURN: Duration = Duration::from_millis(2);

type Bell = ThreadsafeFunction<(), UnknownReturnValue, (), Status, false, true>;

struct Queue {
    ids: VecDeque<f64>,
    is_armed: bool,
}

/// Two locks, because a ring can hand this core to the JavaScript thread, which wants the queue.
struct Shared {
    queue: Lock<Queue>,
    /// `None` once the environment is ending. It is rung under this lock, because before Node 24.14
    /// a call that races with the teardown is a use after free.
    bell: Lock<Option<Bell>>,
}

impl Shared {
    /// Changes the queue, and rings if the bell is then armed with an id waiting.
    fn update(&self, change: impl FnOnce(&mut Queue)) {
        let mut queue = self.queue.lock();
        change(&mut queue);
        if queue.ids.is_empty() || !mem::take(&mut queue.is_armed) {
            return;
        }
        drop(queue);
        if let Some(bell) = &*self.bell.lock() {
            bell.call((), ThreadsafeFunctionCallMode::NonBlocking);
        }
    }
}

#[napi]
pub struct Doorbell {
    shared: Arc<Shared>,
    /// The first ring since the event loop was last known to turn.
    turn_began: Option<Instant>,
}

#[napi]
impl Doorbell {
    #[napi(constructor, catch_unwind)]
    pub fn new(env: Env, on_ring: Function<'_, (), UnknownReturnValue>) -> napi::Result<Self> {
        let shared = Arc::new(Shared {
            queue: Lock::new(Queue { ids: VecDeque::new(), is_armed: true }),
            bell: Lock::new(Some(on_ring.build_threadsafe_function().weak().build()?)),
        });
        // Hooks run newest first, so this one runs before Node frees the function.
        env.add_env_cleanup_hook(Arc::clone(&shared), |shared| drop(shared.bell.lock().take()))?;
        Ok(Self { shared, turn_began: None })
    }

    /// The next id with news. 0 means that there is none and the bell is armed again; -1, that the
    /// time is up and the caller must let the event loop turn, then call `rearm`.
    #[napi(catch_unwind)]
    pub fn next(&mut self, is_first_of_ring: bool) -> f64 {
        let now = Instant::now();
        if now - *self.turn_began.get_or_insert(now) > TURN && !is_first_of_ring {
            return -1.0;
        }
        let mut queue = self.shared.queue.lock();
        let id = queue.ids.pop_front();
        queue.is_armed = id.is_none();
        id.unwrap_or_default()
    }

    #[napi(catch_unwind)]
    pub fn rearm(&mut self) {
        self.turn_began = None;
        self.shared.update(|queue| queue.is_armed = true);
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
    pub fn announcer(&self, id: f64) -> Announce {
        let shared = Arc::clone(&self.shared);
        Box::new(move || shared.update(|queue| queue.ids.push_back(id)))
    }
}
