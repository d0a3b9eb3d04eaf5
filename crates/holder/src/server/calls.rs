//! Carries out an attached client's requests.

use std::mem;
use std::sync::Arc;

use ferropty_core::{Error, Result};
use serde::Serialize;
use serde_json::Value;

use super::holder::Holder;
use crate::protocol::{Call, Connection, KeyModes, ToClient};

const MAX_TASKS: u32 = 4096;

pub struct Caller {
    pub connection: Arc<Connection>,
    pub id: u64,
    pub is_read_only: bool,
}

impl Caller {
    fn reply(self, result: Result<impl Serialize>) {
        let (value, error) = match result {
            Ok(value) => (serde_json::to_value(value).unwrap_or_default(), None),
            Err(error) => (Value::Null, Some(error)),
        };
        self.connection.send(&ToClient::Reply { id: self.id, value, error });
    }

    fn refuse(self, code: &str, message: &str) {
        self.reply(Err::<(), _>(Error::new(code, message)));
    }

    /// The holder stays until `work` is done, whether or not the client does.
    fn reply_later<T: Serialize>(
        self,
        holder: &Arc<Holder>,
        work: impl Future<Output = Result<T>> + Send + 'static,
    ) {
        if holder.status.borrow().tasks >= MAX_TASKS {
            return self.refuse("EAGAIN", "EAGAIN: the holder has too many unfinished requests");
        }
        let task = holder.count(|status| &mut status.tasks);
        tokio::spawn(async move {
            self.reply(work.await);
            drop(task);
        });
    }
}

pub fn answer(holder: &Arc<Holder>, caller: Caller, call: Call, unfinished_write: &mut Vec<u8>) {
    let terminal = &holder.terminal;
    match call {
        Call::Ping | Call::Detach => caller.reply(Ok(())),
        Call::Title => caller.reply(Ok(terminal.title())),
        Call::Foreground => caller.reply(Ok(terminal.foreground())),
        Call::Modes => caller.reply(terminal.modes()),
        Call::KeyModes => caller.reply(Ok(KeyModes(terminal.input_modes()))),
        Call::PendingInput => caller.reply(Ok(terminal.pending_input() + unfinished_write.len())),
        Call::Processes => caller.reply_later(holder, terminal.processes()),
        Call::Ports => caller.reply_later(holder, terminal.ports()),
        Call::Unknown(_) => caller.refuse(
            "ERR_PTY_UNSUPPORTED",
            "This terminal was started by an older ferropty, which cannot do that.",
        ),
        _ if caller.is_read_only => {
            caller.refuse("ERR_PTY_NOT_ALLOWED", "The client is read-only.")
        }
        Call::Resize(size) if size.cols == 0 || size.rows == 0 => {
            caller.refuse("ERR_PTY_INVALID_ARGUMENT", "cols and rows must not be 0");
        }
        Call::Resize(size) => caller.reply(terminal.resize(size)),
        Call::Clear => {
            terminal.clear();
            caller.reply(Ok(()));
        }
        Call::Close => {
            terminal.hang_up();
            caller.reply(Ok(()));
        }
        Call::SetModes(changes) => caller.reply(terminal.set_modes(changes)),
        Call::DiscardInput => {
            caller.reply(Ok(terminal.discard_input() + mem::take(unfinished_write).len()))
        }
        Call::Signal { signal, target } => caller.reply(terminal.signal(signal, target)),
        Call::Terminate(ending) => match terminal.terminate(ending.signal, ending.grace()) {
            Ok(ended) => caller.reply_later(holder, ended),
            Err(error) => caller.reply(Err::<(), _>(error)),
        },
        Call::ExitSeen => {
            let has_exited = holder.status.borrow().exit.is_some();
            caller.reply(if has_exited { holder.forget() } else { Ok(()) });
        }
    }
}
