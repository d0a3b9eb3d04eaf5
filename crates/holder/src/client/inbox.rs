//! Output that has come from the holder, and for which the app has had no room yet.

use std::collections::VecDeque;

use bytes::{Buf, BytesMut};
use ferropty_core::terminal::shell::ShellEvent;
use ferropty_core::terminal::{Replica, Size};

use super::shell::RemoteShell;

enum Item {
    Output(BytesMut),
    Resize(Size),
    Shell(Box<ShellEvent>),
}

/// The holder's window bounds it.
#[derive(Default)]
pub struct Inbox(VecDeque<Item>);

impl Inbox {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn push_output(&mut self, bytes: &[u8]) {
        match self.0.back_mut() {
            _ if bytes.is_empty() => {}
            Some(Item::Output(newest)) => newest.extend_from_slice(bytes),
            Some(_) | None => self.0.push_back(Item::Output(bytes.into())),
        }
    }

    pub fn push_resize(&mut self, size: Size) {
        match self.0.back_mut() {
            Some(Item::Resize(newest)) => *newest = size,
            Some(_) | None => self.0.push_back(Item::Resize(size)),
        }
    }

    pub fn push_shell_event(&mut self, event: ShellEvent) {
        self.0.push_back(Item::Shell(Box::new(event)));
    }

    /// Passes on the oldest item, or the start of it. Returns how much output that was, or `None` if
    /// the replica takes nothing now. Complete output does not wait for room.
    pub fn feed(
        &mut self,
        replica: &Replica,
        shell: Option<&RemoteShell>,
        is_complete: bool,
    ) -> Option<usize> {
        let (count, is_used_up) = match self.0.front_mut()? {
            Item::Resize(size) => {
                replica.resize(*size);
                (0, true)
            }
            Item::Shell(event) => {
                replica.push_shell_event(event);
                shell.inspect(|shell| shell.note_passed_on(event));
                (0, true)
            }
            Item::Output(bytes) => {
                let count = if is_complete {
                    replica.offer_regardless(bytes)
                } else {
                    replica.offer(bytes)
                };
                bytes.advance(count);
                (Some(count).filter(|&count| count > 0)?, bytes.is_empty())
            }
        };
        if is_used_up {
            self.0.pop_front();
        }
        Some(count)
    }
}
