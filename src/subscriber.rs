//! One subscription to a terminal's output, as `lib/terminal/events.js` sees it.

use ferropty_core::terminal::Subscriber;
use napi::Env;
use napi::bindgen_prelude::ObjectFinalize;
use napi_derive::napi;

use crate::doorbell::Doorbell;
use crate::values::News;

#[napi(js_name = "Subscriber", custom_finalize)]
pub struct SubscriberObject {
    subscriber: Subscriber,
    /// The backlog that outlived the child, as the garbage collector has been told of it.
    reported_bytes: i64,
}

impl From<Subscriber> for SubscriberObject {
    fn from(subscriber: Subscriber) -> Self {
        Self { subscriber, reported_bytes: 0 }
    }
}

impl ObjectFinalize for SubscriberObject {
    fn finalize(mut self, env: Env) -> napi::Result<()> {
        self.report_memory(&env, 0);
        Ok(())
    }
}

#[napi]
impl SubscriberObject {
    #[napi(catch_unwind)]
    pub fn announce_to(&self, doorbell: &Doorbell, id: f64) {
        self.subscriber.announce_with(doorbell.subscriber_announcer(id));
    }

    /// For after the exit. Only a collection frees a backlog that nobody asks for, so the collector
    /// is told its weight.
    #[napi(catch_unwind)]
    pub fn stop_announcing(&mut self, env: &Env) {
        self.subscriber.stop_announcing();
        self.report_memory(env, self.subscriber.unread_length() as i64);
    }

    #[napi(catch_unwind)]
    pub fn take(&self) -> Option<News> {
        self.subscriber.take().map(News::from)
    }

    #[napi(catch_unwind)]
    pub fn listen(&self) {
        self.subscriber.listen();
    }

    #[napi(catch_unwind)]
    pub fn set_paused(&self, by: u32, is_paused: bool) {
        self.subscriber.set_paused(by, is_paused);
    }

    #[napi(catch_unwind)]
    pub fn acknowledge(&self, length: f64) {
        self.subscriber.acknowledge(length);
    }

    #[napi(catch_unwind)]
    pub fn expect_acks(&self, expects_acks: bool) {
        self.subscriber.expect_acks(expects_acks);
    }

    #[napi(catch_unwind)]
    pub fn recount(&self, change: f64) {
        self.subscriber.recount(change);
    }

    #[napi(catch_unwind)]
    pub fn stop_decoding(&self) {
        self.subscriber.stop_decoding();
    }

    #[napi(catch_unwind)]
    pub fn dropped_bytes(&self) -> f64 {
        self.subscriber.dropped_bytes() as f64
    }
}

impl SubscriberObject {
    fn report_memory(&mut self, env: &Env, bytes: i64) {
        if bytes != self.reported_bytes {
            let _ = env.adjust_external_memory(bytes - self.reported_bytes);
            self.reported_bytes = bytes;
        }
    }
}
