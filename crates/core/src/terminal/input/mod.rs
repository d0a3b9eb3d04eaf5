//! Input: any number of threads may write, and one queue keeps each write whole and in order.

mod queue;
mod writer;

use std::sync::Arc;

use self::queue::Place;
pub use self::queue::{InputQueue, input_full, input_high_water};
use super::state::{Shared, State};
use crate::error::Result;
use crate::sys::Master;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum InputKind {
    /// Someone is waiting for its echo. That is delivered at once, and floods make way for it.
    Typing,
    Paste,
}

impl InputKind {
    /// For a write that does not say what it is.
    pub fn of_length(length: usize) -> Self {
        const MAX_TYPED_LENGTH: usize = 1024;
        if length <= MAX_TYPED_LENGTH { Self::Typing } else { Self::Paste }
    }
}

/// The screen's answers are no typing, and are not refused for want of room as a write is.
pub(super) fn queue_answers(shared: &Arc<Shared>, state: &mut State, answers: Vec<u8>) {
    if !answers.is_empty() && state.live_master().is_some() {
        state.input.push_answers(answers);
        writer::start_if_needed(shared, state);
    }
}

/// While it lives, writes wait, and only answers reach the child.
pub(super) struct Gate(Arc<Shared>);

impl Gate {
    pub fn close(shared: &Arc<Shared>) -> Self {
        shared.update(|state| state.input.set_gate(true));
        Self(Arc::clone(shared))
    }
}

impl Drop for Gate {
    fn drop(&mut self) {
        self.0.update(|state| {
            state.input.set_gate(false);
            writer::start_if_needed(&self.0, state);
        });
    }
}

/// One write, which may be handed over in parts. The child can then read the first while the others
/// are still being made. Other writes wait behind this one until it is finished or dropped.
pub struct Write {
    shared: Arc<Shared>,
    master: Arc<Master>,
    place: Place,
    is_more_welcome: bool,
}

impl Write {
    /// `None` if the child is gone. The parts must not come to more than `max_length`.
    pub(super) fn begin(
        shared: &Arc<Shared>,
        max_length: usize,
        kind: InputKind,
    ) -> Result<Option<Self>> {
        shared.update(|state| {
            let Some(master) = state.live_master() else { return Ok(None) };
            // Behind other input, it will not be echoed soon.
            let is_typing = kind == InputKind::Typing && max_length > 0 && state.input.is_empty();
            let place = state.input.reserve(max_length)?;
            state.expects_echo |= is_typing;
            let is_more_welcome = !state.input.is_piled_up();
            if !is_more_welcome {
                state.subscriptions.set_drain_owed(true);
            }
            Ok(Some(Self { shared: Arc::clone(shared), master, place, is_more_welcome }))
        })
    }

    /// Writes what fits at once, and queues the rest.
    pub fn add(&mut self, bytes: Vec<u8>) {
        if bytes.is_empty() {
            return;
        }
        // Nobody else writes while our place is the first. So the lock need not be held over the
        // system call, whose echo may reach the I/O thread before the call returns.
        let is_first = self.shared.state.lock().input.is_first(self.place);
        // Whatever is not written now, for whatever reason, is the writer task's to retry.
        let written =
            if is_first { writer::write_some(&self.master, &bytes).unwrap_or(0) } else { 0 };
        self.is_more_welcome &= self.shared.update(|state| {
            if !state.input.fill(self.place, bytes, written) {
                return false;
            }
            if state.input.is_piled_up() {
                state.subscriptions.set_drain_owed(true);
            }
            writer::start_if_needed(&self.shared, state);
            !state.input.is_piled_up()
        });
    }

    /// Returns whether more input is welcome. If not, a drain or the exit will follow.
    pub fn finish(self) -> bool {
        self.is_more_welcome
    }
}

impl Drop for Write {
    fn drop(&mut self) {
        self.shared.update(|state| {
            state.input.release(self.place);
            writer::start_if_needed(&self.shared, state);
        });
    }
}
