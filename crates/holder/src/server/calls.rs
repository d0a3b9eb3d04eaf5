//! Carries out an attached client's requests.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::{future, mem};

use ferropty_core::terminal::shell::{ExecRequest, Shell};
use ferropty_core::{Error, Keep, Result};
use serde::Serialize;
use serde_json::Value;
use tokio::sync::oneshot;

use super::holder::Holder;
use crate::protocol::{Call, Connection, Executed, KeyModes, ToClient};

const MAX_TASKS: u32 = 4096;
/// At each end of a command's output, so that both fit in a frame when they are escaped.
const MAX_KEPT: usize = 15 * 1024 * 1024;

/// What a client has begun.
#[derive(Default)]
pub struct Unfinished {
    /// A write reaches the child only when all of it is here. So a client that stalls or dies in the
    /// middle of one holds up nobody's input, and leaves no half of a paste.
    pub write: Vec<u8>,
    /// By token. Sending aborts the command, and dropping does not.
    commands: BTreeMap<u64, oneshot::Sender<()>>,
}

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

pub fn answer(holder: &Arc<Holder>, caller: Caller, call: Call, unfinished: &mut Unfinished) {
    let terminal = &holder.terminal;
    match call {
        Call::Ping | Call::Detach => caller.reply(Ok(())),
        Call::Title => caller.reply(Ok(terminal.title())),
        Call::Foreground => caller.reply(Ok(terminal.foreground())),
        Call::Modes => caller.reply(terminal.modes()),
        Call::KeyModes => caller.reply(Ok(KeyModes(terminal.input_modes()))),
        Call::PendingInput => caller.reply(Ok(terminal.pending_input() + unfinished.write.len())),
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
            caller.reply(Ok(terminal.discard_input() + mem::take(&mut unfinished.write).len()))
        }
        Call::Signal { signal, target } => caller.reply(terminal.signal(signal, target)),
        Call::Terminate(ending) => match terminal.terminate(ending.signal, ending.grace()) {
            Ok(ended) => caller.reply_later(holder, ended),
            Err(error) => caller.reply(Err::<(), _>(error)),
        },
        Call::Exec { token, request } => match terminal.shell() {
            Some(shell) => caller.reply_later(holder, exec(shell, token, request, unfinished)),
            None => caller.refuse("ERR_PTY_UNSUPPORTED", "The terminal has no shell integration."),
        },
        Call::AbortExec { token } => {
            unfinished.commands.remove(&token).map(|abort| abort.send(()));
            caller.reply(Ok(()));
        }
        Call::ExitSeen => {
            let has_exited = holder.status.borrow().exit.is_some();
            caller.reply(if has_exited { holder.forget() } else { Ok(()) });
        }
    }
}

fn exec(
    shell: Shell,
    token: u64,
    mut request: ExecRequest,
    unfinished: &mut Unfinished,
) -> impl Future<Output = Result<Executed>> + use<> {
    let Keep { head, tail } = request.keep;
    request.keep = Keep { head: head.min(MAX_KEPT), tail: tail.min(MAX_KEPT) };
    let (abort, aborted) = oneshot::channel();
    unfinished.commands.retain(|_, abort| !abort.is_closed());
    unfinished.commands.insert(token, abort);
    let outcome = shell.exec(request, async {
        if aborted.await.is_err() {
            future::pending().await
        }
    });
    async move { Ok(Executed { outcome: outcome.await, shell: shell.status() }) }
}
