//! The task that reads all that a holder sends to an attached client, and ends with one exit.

use std::future;
use std::sync::Arc;

use ferropty_core::process::Exit;
use ferropty_core::terminal::Replica;
use tokio::task::yield_now;

use super::inbox::Inbox;
use super::link::Link;
use super::shell::RemoteShell;
use crate::protocol::{Frame, Incoming, OUTPUT_WINDOW, ToClient, ToHolder};

/// After passing on this much, it lets the other terminals have the thread.
const TURN_LENGTH: usize = 2048;

pub struct Receiver {
    /// `None` once the connection has ended.
    incoming: Option<Incoming>,
    link: Arc<Link>,
    replica: Replica,
    shell: Option<Arc<RemoteShell>>,
    inbox: Inbox,
    unacknowledged: usize,
    /// Known once the output is complete.
    exit: Option<Exit>,
    is_finished: bool,
    /// If not, the link is still needed when the app hears of the exit.
    closes_at_exit: bool,
}

/// However it ends, a panic included, no call is left waiting, and the app hears of an exit.
impl Drop for Receiver {
    fn drop(&mut self) {
        self.link.set_closed();
        self.finish(self.exit.clone().unwrap_or(Exit::StatusUnavailable));
    }
}

impl Receiver {
    pub fn new(
        incoming: Incoming,
        link: Arc<Link>,
        replica: Replica,
        shell: Option<Arc<RemoteShell>>,
        closes_at_exit: bool,
    ) -> Self {
        Self {
            incoming: Some(incoming),
            link,
            replica,
            shell,
            inbox: Inbox::default(),
            unacknowledged: 0,
            exit: None,
            is_finished: false,
            closes_at_exit,
        }
    }

    pub async fn run(mut self: Box<Self>) {
        loop {
            let fed = self.feed();
            if fed >= Some(TURN_LENGTH) {
                yield_now().await;
            }
            if let Some(exit) = self.exit.as_ref().filter(|_| self.inbox.is_empty()) {
                self.finish(exit.clone());
            }
            if self.link.should_close() || (self.incoming.is_none() && self.is_finished) {
                return;
            }
            self.wait(fed.is_some()).await;
        }
    }

    fn feed(&mut self) -> Option<usize> {
        if self.link.is_discarding_output() {
            self.inbox = Inbox::default();
        }
        let count = self.inbox.feed(&self.replica, self.shell.as_deref(), self.exit.is_some())?;
        self.unacknowledged += count;
        if let Some(incoming) = &self.incoming
            && self.unacknowledged >= OUTPUT_WINDOW / 4
        {
            incoming.connection.send(&ToHolder::Ack { length: self.unacknowledged as u32 });
            self.unacknowledged = 0;
        }
        Some(count)
    }

    async fn wait(&mut self, is_feeding: bool) {
        let has_more = !self.inbox.is_empty();
        let connection = self.incoming.as_ref().map(|incoming| Arc::clone(&incoming.connection));
        tokio::select! {
            Some(frame) = async { Some(self.incoming.as_mut()?.next().await) } => match frame {
                Ok(frame) => self.receive(frame),
                Err(_) => self.lose_holder(),
            },
            Some(()) = async { connection.as_ref()?.send_more().await; Some(()) } => {}
            () = future::ready(()), if has_more && is_feeding => yield_now().await,
            () = self.replica.may_take_more(), if has_more => {}
            () = self.link.wake_receiver.notified() => {}
        }
    }

    fn receive(&mut self, frame: Frame<ToClient>) {
        match frame {
            Frame::Data { bytes, .. } => self.inbox.push_output(&bytes),
            Frame::Message(ToClient::Resized(size)) => self.inbox.push_resize(size),
            Frame::Message(ToClient::Reply { id, value, error }) => {
                self.link.on_reply(id, error.map_or(Ok(value), Err));
            }
            Frame::Message(ToClient::Shell(event)) => {
                self.shell.iter().for_each(|shell| shell.note(&event));
                self.inbox.push_shell_event(event);
            }
            Frame::Message(ToClient::Drained) => {
                if self.link.on_drained() && self.exit.is_none() {
                    self.replica.drain();
                }
            }
            Frame::Message(ToClient::Exited { exit }) => {
                self.exit = Some(exit);
                self.link.set_over();
            }
            Frame::Message(
                ToClient::Ready { .. }
                | ToClient::Busy
                | ToClient::Greeting { .. }
                | ToClient::Attached(_)
                | ToClient::Removed
                | ToClient::Refused { .. }
                | ToClient::Unknown,
            )
            | Frame::Unknown => {}
        }
    }

    fn lose_holder(&mut self) {
        self.incoming = None;
        self.exit.get_or_insert(Exit::StatusUnavailable);
        self.link.set_closed();
    }

    fn finish(&mut self, exit: Exit) {
        if !self.is_finished {
            self.is_finished = true;
            self.replica.finish(exit);
            if self.closes_at_exit {
                self.link.close_when_answered();
            }
        }
    }
}
