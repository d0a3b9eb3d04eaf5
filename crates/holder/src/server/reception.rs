//! New connections: each is greeted, and may then attach or remove the terminal.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use ferropty_core::terminal::ViewOptions;
use ferropty_core::{Result, check_signal};
use tokio::task::AbortHandle;
use tokio::time::sleep;

use super::holder::Holder;
use super::session::Session;
use crate::protocol::{Ending, Incoming, MAX_FROM_CLIENT, ToClient, ToHolder, VERSION};
use crate::sys::{Listener, Stream};

/// With more connections that have not said what they want, the oldest is closed. That takes no
/// timer, and a client that was only slow connects again.
const MAX_UNDECIDED: usize = 64;
const RETRY_INTERVAL: Duration = Duration::from_millis(50);

pub async fn receive(holder: Arc<Holder>, mut listener: Listener) {
    let mut undecided = VecDeque::<AbortHandle>::new();
    loop {
        let accepted = listener.accept().await;
        undecided.retain(|task| !task.is_finished());
        if accepted.is_err() || undecided.len() >= MAX_UNDECIDED {
            undecided.pop_front().inspect(AbortHandle::abort);
        }
        match accepted {
            Ok(stream) => {
                undecided
                    .push_back(tokio::spawn(greet(Arc::clone(&holder), stream)).abort_handle());
            }
            // Out of descriptors, most likely.
            Err(_) => sleep(RETRY_INTERVAL).await,
        }
    }
}

enum Wish {
    Attach(ViewOptions),
    Remove(Ending),
}

/// Once the id is free, it only hangs up. The client then looks at the files again.
async fn greet(holder: Arc<Holder>, stream: Stream) {
    let has_let_go = || holder.status.borrow().has_let_go;
    if has_let_go() {
        return;
    }
    let mut incoming = Incoming::new(stream, MAX_FROM_CLIENT);
    incoming.connection.send(&ToClient::Greeting { version: VERSION, terminal: holder.summary() });
    let pick = |message| match message {
        ToHolder::Attach(view) => Some(Wish::Attach(view)),
        ToHolder::Remove(ending) => Some(Wish::Remove(ending)),
        _ => None,
    };
    match incoming.expect(pick).await.ok().filter(|_| !has_let_go()) {
        Some(Wish::Attach(view)) => {
            if let Some(session) = Session::begin(&holder, incoming, view, true) {
                tokio::spawn(session.serve());
            }
        }
        Some(Wish::Remove(ending)) => drop(tokio::spawn(answer_remove(holder, incoming, ending))),
        None => {}
    }
}

async fn answer_remove(holder: Arc<Holder>, mut incoming: Incoming, ending: Ending) {
    let task = holder.count(|status| &mut status.tasks);
    incoming.connection.send(&match remove(&holder, ending).await {
        Ok(()) => ToClient::Removed,
        Err(error) => ToClient::Refused { error },
    });
    drop(task);
    // Left open, so that the client can tell when this process has gone.
    let _ = incoming.expect(|_: ToHolder| None::<()>).await;
}

async fn remove(holder: &Holder, ending: Ending) -> Result<()> {
    check_signal(ending.signal)?;
    holder.terminate(ending).await?;
    holder.status.send_modify(|status| status.is_removed = true);
    holder.until(|status| status.exit.is_some()).await;
    holder.forget()
}
