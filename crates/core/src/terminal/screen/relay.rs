//! Passes what the emulator finds in the output on to the subscribers.

use ferropty_screen::Observer;

use super::ScreenEvent;
use crate::terminal::state::Shared;

pub struct Relay<'a> {
    shared: &'a Shared,
    /// The view that got the last query, if any did.
    asked_view: Option<u64>,
}

impl<'a> Relay<'a> {
    pub fn new(shared: &'a Shared) -> Self {
        Self { shared, asked_view: None }
    }
}

impl Observer for Relay<'_> {
    fn output(&mut self, bytes: &[u8]) {
        self.shared.state.lock().subscriptions.push_to_views(bytes, None);
    }

    fn query(&mut self, bytes: &[u8], answer: &[u8]) {
        self.asked_view = self.shared.state.lock().subscriptions.ask(bytes, answer);
    }

    fn stand_in(&mut self, bytes: &[u8]) {
        self.shared.state.lock().subscriptions.push_to_views(bytes, self.asked_view);
    }

    fn event(&mut self, event: ScreenEvent) {
        self.shared.state.lock().subscriptions.push_screen_event(&event);
    }
}
