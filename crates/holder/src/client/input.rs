//! A client's input. All of it goes to the holder at once, and so reaches the child even if the app
//! dies. The client only keeps count of how much the child may not have read.

use std::sync::Arc;

use bytes::Bytes;
use ferropty_core::Result;
use ferropty_core::terminal::{input_full, input_high_water};

use super::link::Link;
use crate::protocol::{Call, Frame, MAX_PENDING_INPUT, ToHolder};

pub struct Account {
    limit: usize,
    /// Bytes since the attach: those that were sent, and those known to have gone to the child.
    sent: u64,
    written: u64,
    /// How much had been sent when the drain that is outstanding was asked for.
    asked_at: Option<u64>,
    /// A write has returned false.
    is_drain_owed: bool,
}

impl Account {
    /// What waits in the holder already counts as ours, so that coming and going cannot pile up more.
    pub fn new(limit: usize, waiting: usize) -> Self {
        let limit = limit.min(MAX_PENDING_INPUT);
        Self { limit, sent: waiting as u64, written: 0, asked_at: None, is_drain_owed: false }
    }

    fn pending(&self) -> usize {
        (self.sent - self.written) as usize
    }

    fn check_room(&self, length: usize) -> Result<()> {
        if length > self.limit.saturating_sub(self.pending()) {
            return Err(input_full(length, self.pending(), self.limit));
        }
        Ok(())
    }

    /// Early enough that someone who only types never has to wait, and no more often than that.
    fn should_ask_for_drain(&mut self) -> bool {
        let threshold = if self.is_drain_owed { 0 } else { input_high_water(self.limit) / 2 };
        let should = self.asked_at.is_none() && self.pending() > threshold;
        if should {
            self.asked_at = Some(self.sent);
        }
        should
    }
}

impl Link {
    /// How much input waits, here and in the holder. The holder's part includes that of other clients.
    pub fn pending_input(&self) -> Result<usize> {
        let here = self.connection.upgrade().map_or(0, |connection| connection.unsent_data());
        let in_holder = self.ask_blocking::<usize>(Call::PendingInput)?;
        let mut account = self.input.lock();
        let Some(pending) = in_holder.map(|count| count + here) else {
            return Ok(account.pending());
        };
        account.written = account.written.max(account.sent.saturating_sub(pending as u64));
        Ok(pending)
    }

    /// Returns how much was dropped, here and in the holder.
    pub fn discard_input(&self) -> Result<usize> {
        let Some(connection) = self.connection.upgrade() else { return Ok(0) };
        let here = connection.discard_ordered();
        let in_holder = self.ask_blocking(Call::DiscardInput);
        // The last question may have been dropped with the input.
        let mut account = self.input.lock();
        (account.written, account.asked_at) = (account.sent, Some(account.sent));
        connection.send_in_order(&ToHolder::AskForDrain);
        Ok(here + in_holder?.unwrap_or(0))
    }

    /// Returns whether the app is to hear of it.
    pub fn on_drained(&self) -> bool {
        let mut account = self.input.lock();
        account.written = account.written.max(account.asked_at.take().unwrap_or(0));
        let is_due = account.is_drain_owed && account.pending() == 0;
        account.is_drain_owed &= !is_due;
        if account.should_ask_for_drain() {
            self.connection
                .upgrade()
                .inspect(|connection| connection.send_in_order(&ToHolder::AskForDrain));
        }
        is_due
    }
}

/// One write, which may be handed over in parts. Nothing is sent unless it is finished.
pub struct Write {
    link: Arc<Link>,
    frames: Vec<Bytes>,
    newest_part: Vec<u8>,
    length: usize,
}

impl Write {
    pub(super) fn begin(link: &Arc<Link>, max_length: usize) -> Result<Self> {
        let is_out_of_room = link.input.lock().check_room(max_length).is_err();
        if is_out_of_room {
            // Our count may be out of date.
            link.pending_input()?;
            link.input.lock().check_room(max_length)?;
        }
        Ok(Self { link: Arc::clone(link), frames: Vec::new(), newest_part: Vec::new(), length: 0 })
    }

    pub fn add(&mut self, bytes: Vec<u8>) {
        if !bytes.is_empty() {
            self.frames.extend(Frame::of_data(&self.newest_part, true));
            self.length += bytes.len();
            self.newest_part = bytes;
        }
    }

    /// Returns whether more input is welcome. If not, a drain or the exit will follow.
    pub fn finish(self) -> bool {
        let Some(connection) = self.link.connection.upgrade() else { return false };
        let mut account = self.link.input.lock();
        connection
            .send_frames(self.frames.into_iter().chain(Frame::of_data(&self.newest_part, false)));
        account.sent += self.length as u64;
        account.is_drain_owed |= account.pending() >= input_high_water(account.limit).max(1);
        if account.should_ask_for_drain() {
            connection.send_in_order(&ToHolder::AskForDrain);
        }
        !account.is_drain_owed
    }
}
