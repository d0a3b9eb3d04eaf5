//! Passes on what the emulator finds in the output, and sees that one party answers each query.

use std::sync::Arc;

use ferropty_screen::Observer;

use super::ScreenEvent;
use crate::terminal::input::{InputKind, Write};
use crate::terminal::state::Shared;

pub struct Relay<'a> {
    shared: &'a Arc<Shared>,
    /// The screen's own, in the order of the queries.
    answers: Vec<u8>,
    /// The view that got the last query, if any did.
    asked_view: Option<u64>,
}

impl<'a> Relay<'a> {
    pub fn new(shared: &'a Arc<Shared>) -> Self {
        Self { shared, answers: Vec::new(), asked_view: None }
    }

    pub fn finish(self) {
        send_answers(self.shared, self.answers);
    }
}

impl Observer for Relay<'_> {
    fn output(&mut self, bytes: &[u8]) {
        let mut state = self.shared.state.lock();
        let unasked = state.subscriptions.push_to_views(bytes);
        self.answers.extend(unasked);
    }

    fn query(&mut self, bytes: &[u8], answer: &[u8]) {
        self.asked_view = self.shared.state.lock().subscriptions.ask_a_view(bytes, answer);
        if self.asked_view.is_none() {
            self.answers.extend(answer);
        }
    }

    fn stand_in(&mut self, bytes: &[u8]) {
        let mut state = self.shared.state.lock();
        let unasked = state.subscriptions.push_to_other_views(bytes, self.asked_view);
        self.answers.extend(unasked);
    }

    fn event(&mut self, event: ScreenEvent) {
        self.shared.state.lock().subscriptions.push_screen_event(&event);
    }
}

/// They are dropped if the input has no room for them.
pub fn send_answers(shared: &Arc<Shared>, answers: Vec<u8>) {
    let is_wanted = !answers.is_empty() && shared.emulator.as_ref().is_some_and(|one| one.answers);
    if is_wanted && let Ok(Some(mut write)) = Write::begin(shared, answers.len(), InputKind::Answer)
    {
        write.add(answers);
    }
}
