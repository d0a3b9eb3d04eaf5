//! One attached client: its view's events go out, and its input and requests come in.

use std::mem;
use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::Arc;

use ferropty_core::terminal::{AckWindow, Delivery, Event, InputKind, Subscriber, ViewOptions};
use ferropty_core::{Chunk, Error, Result};
use serde_json::Value;

use super::calls::{self, Caller, Unfinished};
use super::holder::{Counted, Holder, news_of};
use crate::protocol::{
    Attached, Call, Connection, Frame, Incoming, MAX_PENDING_INPUT, OUTPUT_WINDOW, ToClient,
    ToHolder,
};

const ESC: u8 = 0x1b;
const MAX_CLIENTS: u32 = 64;
/// A client that leaves this many bytes of replies unread is not listened to until it reads them.
const MAX_UNSENT_REPLIES: usize = 1024 * 1024;

pub struct Session {
    holder: Arc<Holder>,
    incoming: Incoming,
    connection: Arc<Connection>,
    view: Subscriber,
    is_read_only: bool,
    unfinished: Unfinished,
    counted: Vec<Counted>,
}

impl Session {
    /// Tells the client whether it is attached.
    pub fn begin(
        holder: &Arc<Holder>,
        incoming: Incoming,
        options: ViewOptions,
        needs_snapshot: bool,
    ) -> Option<Self> {
        let connection = Arc::clone(&incoming.connection);
        let (snapshot, view) = match view_of(holder, options) {
            Ok(view) => view,
            Err(error) => {
                connection.send(&ToClient::Refused { error });
                return None;
            }
        };
        let snapshot = if needs_snapshot { &snapshot[..] } else { &[] };
        let mut counted = vec![holder.count(|status| &mut status.clients)];
        let ViewOptions { is_read_only, .. } = options;
        counted
            .extend((!is_read_only).then(|| holder.count(|status| &mut status.writable_clients)));
        connection.send_in_order(&ToClient::Attached(Attached {
            terminal: holder.summary(),
            pts_name: holder.terminal.name().map(String::from),
            snapshot_length: snapshot.len(),
            pending_input: holder.terminal.pending_input(),
        }));
        Frame::of_data(snapshot, false).for_each(|frame| connection.send_frames([frame]));
        let (holder, unfinished) = (Arc::clone(holder), Unfinished::default());
        Some(Self { holder, incoming, connection, view, is_read_only, unfinished, counted })
    }

    /// Until the client hangs up, or breaks the protocol.
    pub async fn serve(mut self) {
        let news = news_of(&self.view);
        loop {
            self.send_events();
            let is_heard = self.connection.unsent_urgent() < MAX_UNSENT_REPLIES;
            tokio::select! {
                frame = self.incoming.next(), if is_heard => {
                    if frame.map_or(Break(()), |frame| self.receive(frame)).is_break() {
                        return;
                    }
                }
                () = news.notified() => {}
                () = self.connection.send_more() => {}
            }
        }
    }

    fn send_events(&self) {
        // The window alone would not stop a client that acknowledges what it has not read.
        while self.connection.unsent() < OUTPUT_WINDOW
            && let Some(event) = self.view.take()
        {
            match event {
                Event::Data(chunk) => {
                    if let Chunk::Bytes(bytes) = &chunk {
                        self.connection.send_frames(Frame::of_data(bytes, false));
                    }
                    chunk.recycle();
                }
                Event::Drain => self.connection.send(&ToClient::Drained),
                Event::Resize(size) => self.connection.send_in_order(&ToClient::Resized(size)),
                Event::Exit(exit) => self.connection.send_in_order(&ToClient::Exited { exit }),
                Event::Shell(event) => self.connection.send_in_order(&ToClient::Shell(*event)),
                Event::Screen(_) | Event::ScreenChanged => {}
            }
        }
    }

    fn receive(&mut self, frame: Frame<ToHolder>) -> ControlFlow<()> {
        match frame {
            Frame::Data { .. } | Frame::Message(ToHolder::Answer { .. }) if self.is_read_only => {
                return Break(());
            }
            Frame::Data { bytes, has_more } => return self.write(&bytes, has_more),
            Frame::Message(ToHolder::Answer { text }) => {
                self.view.note_answer();
                self.holder.terminal.answer(text.into());
            }
            Frame::Message(ToHolder::Ack { length }) => self.view.acknowledge(length.into()),
            Frame::Message(ToHolder::AskForDrain) => self.view.ask_for_drain(),
            Frame::Message(ToHolder::Request { id, call: Call::Detach }) => {
                self.view.leave();
                self.counted.clear();
                self.connection.send(&ToClient::Reply { id, value: Value::Null, error: None });
            }
            Frame::Message(ToHolder::Request { id, call }) => {
                let connection = Arc::clone(&self.connection);
                let caller = Caller { connection, id, is_read_only: self.is_read_only };
                calls::answer(&self.holder, caller, call, &mut self.unfinished);
            }
            Frame::Message(
                ToHolder::Launch(_) | ToHolder::Attach(_) | ToHolder::Remove(_) | ToHolder::Unknown,
            )
            | Frame::Unknown => {}
        }
        Continue(())
    }

    fn write(&mut self, bytes: &[u8], has_more: bool) -> ControlFlow<()> {
        let write = &mut self.unfinished.write;
        if write.len() + bytes.len() > MAX_PENDING_INPUT || write.try_reserve(bytes.len()).is_err()
        {
            return Break(());
        }
        write.extend_from_slice(bytes);
        if has_more {
            return Continue(());
        }
        if write.contains(&ESC) {
            self.view.note_answer();
        }
        let kind = InputKind::of_length(write.len());
        self.holder.terminal.write(mem::take(write), kind).map_or(Break(()), |_| Continue(()))
    }
}

fn view_of(holder: &Holder, options: ViewOptions) -> Result<(Vec<u8>, Subscriber)> {
    if holder.status.borrow().clients >= MAX_CLIENTS {
        let message =
            format!("The terminal has {MAX_CLIENTS} clients, which is the limit. Detach one.");
        return Err(Error::new("ERR_PTY_NOT_ALLOWED", message));
    }
    let window = AckWindow { high: OUTPUT_WINDOW as f64, low: (OUTPUT_WINDOW / 2) as f64 };
    holder.screen.remote_view(Delivery { ack_window: Some(window), ..Delivery::default() }, options)
}
