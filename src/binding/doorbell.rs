//! How the I/O thread gets the attention of one JavaScript environment.
//!
//! Only ids travel this way; JavaScript then pulls from their owners. The bell rings once and stays
//! silent until it is rearmed, which JavaScript does from `setImmediate`. Node would otherwise run
//! up to a thousand rings back to back, with no turn for timers.

// napi deprecates `refer` and `unref`, but has no other way to keep the loop alive only at times.
#![allow(deprecated)]

use std::collections::VecDeque;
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
    /// `None` once the environment is ending. It is rung under this lock, because before Node 24.14
    /// a call that races with the teardown is a use after free.
    bell: Option<Bell>,
    is_armed: bool,
}

impl Queue {
    fn ring_if_due(&mut self) {
        if let Some(bell) = &self.bell
            && self.is_armed
            && !self.ids.is_empty()
        {
            self.is_armed = false;
            bell.call((), ThreadsafeFunctionCallMode::NonBlocking);
        }
    }
}

#[napi]
pub struct Doorbell {
    queue: Arc<Lock<Queue>>,
    turn_began: Option<Instant>,
}

#[napi]
impl Doorbell {
    #[napi(constructor, catch_unwind)]
    pub fn new(env: Env, on_ring: Function<'_, (), UnknownReturnValue>) -> napi::Result<Self> {
        let bell = on_ring.build_threadsafe_function().weak().build()?;
        let queue =
            Arc::new(Lock::new(Queue { ids: VecDeque::new(), bell: Some(bell), is_armed: true }));
        // Hooks run newest first, so this one runs before Node frees the function.
        env.add_env_cleanup_hook(Arc::clone(&queue), |queue| drop(queue.lock().bell.take()))?;
        Ok(Self { queue, turn_began: None })
    }

    /// The next id with news, or 0 when there is none or this turn's time is up.
    #[napi(catch_unwind)]
    pub fn next(&mut self) -> f64 {
        match self.turn_began {
            Some(began) if began.elapsed() > TURN => return 0.0,
            Some(_) => {}
            None => self.turn_began = Some(Instant::now()),
        }
        self.queue.lock().ids.pop_front().unwrap_or_default()
    }

    #[napi(catch_unwind)]
    pub fn rearm(&mut self) {
        self.turn_began = None;
        let mut queue = self.queue.lock();
        queue.is_armed = true;
        queue.ring_if_due();
    }

    #[napi(catch_unwind)]
    pub fn keep_alive(&self, env: Env, is_wanted: bool) -> napi::Result<()> {
        match &mut self.queue.lock().bell {
            Some(bell) if is_wanted => bell.refer(&env),
            Some(bell) => bell.unref(&env),
            None => Ok(()),
        }
    }
}

impl Doorbell {
    pub fn announcer(&self, id: f64) -> Announce {
        let queue = Arc::clone(&self.queue);
        Box::new(move || {
            let mut queue = queue.lock();
            if queue.bell.is_some() {
                queue.ids.push_back(id);
                queue.ring_if_due();
            }
        })
    }
}
