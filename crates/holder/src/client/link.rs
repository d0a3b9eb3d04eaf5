//! An attached client's requests to its holder.
//!
//! Once the link is closed, every request gets its type's default, as on a terminal after the exit.

use std::collections::BTreeMap;
use std::mem;
use std::sync::{Arc, Weak, mpsc};
use std::time::Duration;

use ferropty_core::{Error, Lock, Result};
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::sync::{Notify, oneshot};
use tokio::time::timeout;

use super::input::Account;
use super::{PATIENCE, timed_out};
use crate::protocol::{Call, Connection, Frame, MAX_FROM_CLIENT, ToHolder};

/// How long a call may block the app's thread.
pub const BLOCKING_PATIENCE: Duration = Duration::from_millis(250);
const PING_INTERVAL: Duration = Duration::from_secs(1);
/// Bytes of messages that may wait for a holder that reads none.
const MAX_UNSENT: usize = 8 * MAX_FROM_CLIENT;

type OnReply = Box<dyn FnOnce(Result<Value>) + Send>;

pub struct Link {
    /// The receiver owns it, so that it closes without waiting for the garbage collector.
    pub connection: Weak<Connection>,
    pub input: Lock<Account>,
    /// Tells the receiver to look at the state again.
    pub wake_receiver: Notify,
    state: Lock<State>,
}

#[derive(Default)]
struct State {
    waiting: BTreeMap<u64, OnReply>,
    last_id: u64,
    replies: u64,
    /// A blocking call has timed out, and nothing has been answered since.
    is_stalled: bool,
    /// The child has exited, or the client has let go of it: nothing is written to it any more.
    is_over: bool,
    is_discarding_output: bool,
    is_detached: bool,
    has_seen_exit: bool,
    /// The link closes when no reply is awaited.
    is_closing: bool,
    is_closed: bool,
}

impl Link {
    pub fn new(connection: Weak<Connection>, input: Account) -> Self {
        let input = Lock::new(input);
        Self { connection, input, wake_receiver: Notify::new(), state: Lock::default() }
    }

    /// Sends a request whose reply nobody needs.
    pub fn tell(&self, call: Call) -> Result<()> {
        self.request(call, None).map(drop)
    }

    /// Blocks for the reply. `None` if the link is closed or the holder does not answer.
    pub fn ask_blocking<T: DeserializeOwned>(&self, call: Call) -> Result<Option<T>> {
        if self.state.lock().is_stalled {
            // What has an effect still has it when the holder is back. An answer would come too late.
            let has_effect = matches!(
                call,
                Call::Signal { .. } | Call::SetModes(_) | Call::DiscardInput | Call::ExitSeen
            );
            return if has_effect { self.tell(call).map(|()| None) } else { Ok(None) };
        }
        let (sender, receiver) = mpsc::sync_channel(1);
        let id = self.request(call, Some(Box::new(move |reply| drop(sender.send(reply)))))?;
        match receiver.recv_timeout(BLOCKING_PATIENCE) {
            Ok(reply) => parse(reply).map(Some),
            Err(_) => {
                let mut state = self.state.lock();
                state.is_stalled |= state.waiting.remove(&id).is_some();
                Ok(None)
            }
        }
    }

    /// The request is sent at once. The holder may take any time over it, for as long as it answers pings.
    pub fn ask<T: DeserializeOwned + Default>(
        self: &Arc<Self>,
        call: Call,
    ) -> impl Future<Output = Result<T>> + use<T> {
        let (sender, mut receiver) = oneshot::channel();
        let sent = self.request(call, Some(Box::new(move |reply| drop(sender.send(reply)))));
        let link = Arc::clone(self);
        async move {
            let id = sent?;
            // Counted in pings, not by the clock, which runs on while the app itself is stopped.
            let (mut silence, mut replies) = (Duration::ZERO, link.state.lock().replies);
            while silence < PATIENCE {
                if let Ok(reply) = timeout(PING_INTERVAL, &mut receiver).await {
                    return reply.map_or(Ok(T::default()), parse);
                }
                let before = mem::replace(&mut replies, link.state.lock().replies);
                silence = if replies == before { silence + PING_INTERVAL } else { Duration::ZERO };
                let _ = link.tell(Call::Ping);
            }
            link.update(|state| state.waiting.remove(&id));
            Err(timed_out())
        }
    }

    fn request(&self, call: Call, on_reply: Option<OnReply>) -> Result<u64> {
        let mut state = self.state.lock();
        let Some(connection) = self.connection.upgrade().filter(|_| !state.is_closed) else {
            return Ok(0);
        };
        if connection.unsent_urgent() > MAX_UNSENT {
            return Err(timed_out());
        }
        state.last_id += 1;
        let (id, follows_input) = (state.last_id, matches!(call, Call::Detach));
        let frame = Frame::of_message(&ToHolder::Request { id, call });
        if frame.len() > MAX_FROM_CLIENT {
            let message = format!(
                "command must be at most {MAX_FROM_CLIENT} bytes as JSON on a persistent terminal"
            );
            return Err(Error::invalid_argument(message));
        }
        state.waiting.extend(on_reply.map(|on_reply| (id, on_reply)));
        drop(state);
        if follows_input {
            connection.send_frames([frame])
        } else {
            connection.send_urgent_frame(frame)
        }
        Ok(id)
    }

    pub fn answer(&self, answers: &[u8]) {
        if let Some(connection) = self.connection.upgrade().filter(|_| !self.is_over())
            && connection.unsent_urgent() < MAX_UNSENT / 2
        {
            connection
                .send(&ToHolder::Answer { text: String::from_utf8_lossy(answers).into_owned() });
        }
    }

    pub fn on_reply(&self, id: u64, reply: Result<Value>) {
        let mut state = self.state.lock();
        (state.replies, state.is_stalled) = (state.replies + 1, false);
        let on_reply = state.waiting.remove(&id);
        drop(state);
        if let Some(on_reply) = on_reply {
            on_reply(reply);
        }
    }

    pub fn is_over(&self) -> bool {
        self.state.lock().is_over
    }

    pub fn set_over(&self) {
        self.state.lock().is_over = true;
    }

    pub fn is_discarding_output(&self) -> bool {
        self.state.lock().is_discarding_output
    }

    pub fn discard_output(&self) {
        self.update(|state| (state.is_discarding_output, state.is_over) = (true, true));
    }

    /// Earlier requests get no reply, and none may follow.
    pub fn detach(self: &Arc<Self>) -> impl Future<Output = Result<()>> + use<> {
        self.discard_output();
        self.update(|state| {
            state.is_detached = true;
            state.waiting.clear();
        });
        let detached = self.ask(Call::Detach);
        self.close_when_answered();
        detached
    }

    pub fn is_detached(&self) -> bool {
        self.state.lock().is_detached
    }

    pub fn set_exit_seen(&self) {
        self.state.lock().has_seen_exit = true;
    }

    pub fn has_seen_exit(&self) -> bool {
        self.state.lock().has_seen_exit
    }

    pub fn close_when_answered(&self) {
        self.update(|state| state.is_closing = true);
    }

    pub fn should_close(&self) -> bool {
        let state = self.state.lock();
        state.is_closing && state.waiting.is_empty()
    }

    pub fn set_closed(&self) {
        let mut state = self.state.lock();
        (state.is_closed, state.is_over) = (true, true);
        state.waiting.clear();
    }

    fn update<T>(&self, change: impl FnOnce(&mut State) -> T) {
        change(&mut self.state.lock());
        self.wake_receiver.notify_one();
    }
}

fn parse<T: DeserializeOwned>(reply: Result<Value>) -> Result<T> {
    serde_json::from_value(reply?)
        .map_err(|error| Error::internal().prefixed(&format!("The holder's reply has {error}.")))
}
