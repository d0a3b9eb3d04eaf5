//! One subscription to a terminal's output, as `lib/terminal/events.js` sees it.

use ferropty_core::terminal::{ScreenInterest, Subscriber};
use napi::Env;
use napi::bindgen_prelude::ObjectFinalize;
use napi_derive::napi;

use crate::doorbell::Doorbell;
use crate::values::News;
use crate::weight::Weight;

#[napi(js_name = "Subscriber", custom_finalize)]
pub struct SubscriberObject {
    subscriber: Subscriber,
    weight: Weight,
}

impl From<Subscriber> for SubscriberObject {
    fn from(subscriber: Subscriber) -> Self {
        Self { subscriber, weight: Weight::default() }
    }
}

impl ObjectFinalize for SubscriberObject {
    fn finalize(mut self, env: Env) -> napi::Result<()> {
        self.weight.set(&env, 0);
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
        self.weight.set(env, self.subscriber.unread_length());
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
    pub fn set_screen_interest(&self, wants_events: bool, wants_changes: bool) {
        self.subscriber.set_screen_interest(ScreenInterest { wants_events, wants_changes });
    }

    #[napi(catch_unwind)]
    pub fn unread_shell_events(&self) -> f64 {
        self.subscriber.unread_shell_events() as f64
    }

    #[napi(catch_unwind)]
    pub fn leave(&self) {
        self.subscriber.leave();
    }

    #[napi(catch_unwind)]
    pub fn dropped_bytes(&self) -> f64 {
        self.subscriber.dropped_bytes() as f64
    }
}
