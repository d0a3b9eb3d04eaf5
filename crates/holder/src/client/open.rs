//! Makes a client's terminal, with its snapshot on its screen and in its queue.

use std::io;
use std::sync::{Arc, Weak};
use std::time::Duration;

use ferropty_core::process::{Exit, Scope};
use ferropty_core::terminal::screen::{ScreenOptions, Settings};
use ferropty_core::terminal::{
    Backlog, Delivery, Replica, ReplicaOptions, Subscriber, ViewOptions,
};
use ferropty_core::{Lock, Result};
use tokio::task::yield_now;
use tokio::time::timeout;

use super::input::Account;
use super::link::Link;
use super::receiver::Receiver;
use super::shell::RemoteShell;
use super::terminal::{RemoteTerminal, Source};
use super::{PATIENCE, timed_out};
use crate::protocol::{Attached, Frame, Incoming, Summary, ToClient};
use crate::store::{Record, Slot};

#[derive(Debug, Clone, Copy)]
pub struct ClientOptions {
    pub view: ViewOptions,
    pub delivery: Delivery,
    /// For a screen of the client's own.
    pub screen: Option<ScreenOptions>,
    /// Whether that screen keeps as much history as the holder's, whatever its settings say.
    pub has_holders_scrollback: bool,
    pub max_pending_input: usize,
}

pub type Opened = (RemoteTerminal, Subscriber);

/// The answer to `Launch` or `Attach`: `None` for `Busy`, and the inner error for a hang-up.
pub async fn answer(
    incoming: &mut Incoming,
    patience: Duration,
) -> Result<io::Result<Option<Attached>>> {
    let answer = incoming.expect(|message| match message {
        ToClient::Attached(attached) => Some(Ok(Some(attached))),
        ToClient::Busy => Some(Ok(None)),
        ToClient::Refused { error } => Some(Err(error)),
        _ => None,
    });
    match timeout(patience, answer).await.map_err(|_| timed_out())? {
        Ok(answer) => answer.map(Ok),
        Err(hang_up) => Ok(Err(hang_up)),
    }
}

pub fn from_launch(incoming: Incoming, attached: Attached, options: ClientOptions) -> Opened {
    let (link, replica, subscriber) = linked_replica(&incoming, &attached, options);
    (following(incoming, attached, link, replica, options), subscriber)
}

/// `None` if the holder hangs up.
pub async fn from_holder(mut incoming: Incoming, options: ClientOptions) -> Result<Option<Opened>> {
    let Ok(Some(attached)) = answer(&mut incoming, PATIENCE).await? else { return Ok(None) };
    let (link, replica, subscriber) = linked_replica(&incoming, &attached, options);
    let mut missing = attached.snapshot_length;
    while missing > 0 {
        match timeout(PATIENCE, incoming.next::<ToClient>()).await.map_err(|_| timed_out())? {
            Ok(Frame::Data { bytes, .. }) => {
                missing = missing.saturating_sub(bytes.len());
                paint(&replica, &bytes).await;
            }
            Ok(Frame::Message(_) | Frame::Unknown) => {}
            Err(_) => return Ok(None),
        }
    }
    Ok(Some((following(incoming, attached, link, replica, options), subscriber)))
}

pub async fn from_record(
    slot: Slot,
    record: Record,
    screen: &[u8],
    options: ClientOptions,
) -> Opened {
    let (replica, subscriber) =
        Replica::new(replica_options(&record.terminal, screen.len(), options), drop);
    paint(&replica, screen).await;
    replica.finish(record.terminal.exit.clone().unwrap_or(Exit::StatusUnavailable));
    let terminal = RemoteTerminal {
        shell: record.terminal.shell.clone().map(|status| RemoteShell::new(Weak::new(), status)),
        summary: record.terminal,
        name: None,
        replica,
        source: Source::Record(slot),
        is_read_only: options.view.is_read_only,
    };
    (terminal, subscriber)
}

fn linked_replica(
    incoming: &Incoming,
    attached: &Attached,
    options: ClientOptions,
) -> (Arc<Link>, Replica, Subscriber) {
    let input = Account::new(options.max_pending_input, attached.pending_input);
    let link = Arc::new(Link::new(Arc::downgrade(&incoming.connection), input));
    let answerer = Arc::downgrade(&link);
    let (replica, subscriber) = Replica::new(
        replica_options(&attached.terminal, attached.snapshot_length, options),
        move |answers| answerer.upgrade().iter().for_each(|link| link.answer(&answers)),
    );
    (link, replica, subscriber)
}

fn following(
    incoming: Incoming,
    attached: Attached,
    link: Arc<Link>,
    replica: Replica,
    options: ClientOptions,
) -> RemoteTerminal {
    let Attached { terminal: summary, pts_name: name, .. } = attached;
    let shell = summary.shell.clone().map(|status| RemoteShell::new(Arc::downgrade(&link), status));
    let closes_at_exit = options.view.is_read_only && summary.scope == Scope::Session;
    let receiver =
        Receiver::new(incoming, Arc::clone(&link), replica.clone(), shell.clone(), closes_at_exit);
    let source = Source::Holder { link, receiver: Lock::new(Some(Box::new(receiver))) };
    RemoteTerminal {
        summary,
        shell,
        name,
        replica,
        source,
        is_read_only: options.view.is_read_only,
    }
}

/// The backlog grows by the snapshot, which would be of no use with its start cut off.
fn replica_options(
    terminal: &Summary,
    snapshot_length: usize,
    options: ClientOptions,
) -> ReplicaOptions {
    let with_snapshot = |backlog: Backlog| Backlog {
        bytes: backlog.bytes.saturating_add(snapshot_length),
        ..backlog
    };
    let screen = options.screen.map(|ScreenOptions { settings, answers }| {
        let scrollback =
            if options.has_holders_scrollback { terminal.scrollback } else { settings.scrollback };
        ScreenOptions {
            settings: Settings { scrollback, ..settings },
            answers: answers && !options.view.is_read_only,
        }
    });
    // Some shells wait for answers at every prompt, and an app that only runs commands gives none.
    let for_shell = terminal.shell.as_ref().map(|_| ScreenOptions {
        settings: Settings { scrollback: 0, ..Settings::default() },
        answers: !options.view.is_read_only,
    });
    ReplicaOptions {
        answers_only_unheard: screen.is_none(),
        size: terminal.size(),
        delivery: Delivery {
            backlog: options.delivery.backlog.map(with_snapshot),
            ..options.delivery
        },
        screen: screen.or(for_shell),
    }
}

/// A little at a time, since other terminals share this thread.
async fn paint(replica: &Replica, mut snapshot: &[u8]) {
    while !snapshot.is_empty() {
        snapshot = &snapshot[replica.offer_regardless(snapshot)..];
        yield_now().await;
    }
}
