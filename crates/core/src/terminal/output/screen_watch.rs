//! What a subscriber is told of the screen.

use std::collections::VecDeque;

use super::shell_news::ShellNews;
use crate::terminal::screen::ScreenEvent;

/// With this many events untaken, the child waits.
const MAX_EVENTS: usize = 256;

#[derive(Debug, Clone, Copy)]
pub struct ScreenInterest {
    pub wants_events: bool,
    pub wants_changes: bool,
}

pub struct ScreenWatch {
    interest: ScreenInterest,
    pub events: VecDeque<ScreenEvent>,
    pub has_changed: bool,
    pub shell: ShellNews,
}

impl ScreenWatch {
    /// It wants events from the start, so that none is lost before its listener is added.
    pub fn new() -> Self {
        let interest = ScreenInterest { wants_events: true, wants_changes: false };
        Self { interest, events: VecDeque::new(), has_changed: false, shell: ShellNews::default() }
    }

    pub fn set_interest(&mut self, interest: ScreenInterest) {
        self.interest = interest;
        self.has_changed &= interest.wants_changes;
        if !interest.wants_events {
            self.events = VecDeque::new();
        }
    }

    pub fn push(&mut self, event: &ScreenEvent) {
        if self.interest.wants_events {
            self.events.push_back(event.clone());
        }
    }

    pub fn note_change(&mut self) {
        self.has_changed = self.interest.wants_changes;
    }

    pub fn is_full(&self) -> bool {
        self.events.len().max(self.shell.count()) >= MAX_EVENTS
    }
}
