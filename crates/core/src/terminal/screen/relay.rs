//! Passes what the emulator finds in the output on to the subscribers.

use ferropty_screen::{Mark, Observer};

use super::ScreenEvent;
use crate::terminal::shell::Integration;
use crate::terminal::state::Shared;

pub struct Relay<'a> {
    shared: &'a Shared,
    shell: Option<&'a Integration>,
    /// The view that got the last query, if any did.
    asked_view: Option<u64>,
}

impl<'a> Relay<'a> {
    pub fn new(shared: &'a Shared) -> Self {
        let shell = shared.emulator.as_ref().and_then(|emulator| emulator.shell.as_deref());
        Self { shared, shell, asked_view: None }
    }
}

impl Observer for Relay<'_> {
    fn output(&mut self, bytes: &[u8]) {
        self.shared.state.lock().subscriptions.push_to_views(bytes, None);
        self.shell.iter().for_each(|shell| shell.see_output(bytes));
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

    fn mark(&mut self, mark: Mark<'_>) {
        self.shell.iter().for_each(|shell| shell.see_mark(self.shared, mark));
    }
}
