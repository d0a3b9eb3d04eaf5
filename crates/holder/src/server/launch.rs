//! A new holder's first conversation: what to launch, and whether that worked.

use std::sync::Arc;
use std::time::{Duration, SystemTime};
use std::{path, process};

use ferropty_core::terminal::screen::{Rgb, ScreenOptions, Settings};
use ferropty_core::terminal::{
    Backlog, Delivery, Options, Overflow, Subscriber, Terminal, ViewOptions,
};
use ferropty_core::{During, Error, Result};

use super::holder::Holder;
use super::session::Session;
use crate::protocol::{
    Incoming, Launch, MAX_FROM_CLIENT, MAX_LAUNCH, MAX_PENDING_INPUT, Summary, ToClient, ToHolder,
    VERSION, milliseconds,
};
use crate::store::{Claim, Folder};
use crate::sys::{Listener, Starter, WipingAllocator};

/// For all clients together, those that have left included.
const MAX_QUEUED_INPUT: usize = 4 * MAX_PENDING_INPUT;

/// The subscriber is the terminal's first. It gets no output.
pub type Launched = (Arc<Holder>, Listener, Subscriber);

pub async fn launch(starter: Starter) -> Option<Launched> {
    let mut incoming = Incoming::new(starter.into_stream().ok()?, MAX_LAUNCH);
    incoming.connection.send(&ToClient::Ready { version: VERSION });
    let pick = |message| if let ToHolder::Launch(launch) = message { Some(launch) } else { None };
    let launch = incoming.expect(pick).await.ok()?;
    let view = launch.view;
    let launched = start(*launch);
    // The child's environment has been freed by now.
    WipingAllocator::stop_wiping();
    incoming.limit_frames_to(MAX_FROM_CLIENT);
    let refusal = match launched {
        Ok(Some(launched)) => return Some(attach_starter(launched, incoming, view)),
        Ok(None) => ToClient::Busy,
        Err(error) => ToClient::Refused { error },
    };
    incoming.connection.send(&refusal);
    // Until the client has read it, and hangs up.
    incoming.expect(|_: ToHolder| None).await.ok()
}

/// With no `await` since the launch, so that no output has been read yet.
fn attach_starter(launched: Launched, incoming: Incoming, view: ViewOptions) -> Launched {
    if let Some(session) = Session::begin(&launched.0, incoming, view, false) {
        tokio::spawn(session.serve());
    }
    launched
}

/// `None` if someone else has the id's lock.
fn start(launch: Launch) -> Result<Option<Launched>> {
    let slot = Folder::at(&launch.folder).slot(&launch.id);
    let Some(claim) = Claim::try_take(&slot)? else { return Ok(None) };
    let blame = |error: Error| error.with_path(&launch.folder);
    let listener = Listener::bind(&slot.socket()).during("bind").map_err(blame)?;
    let options = options_of(&launch);
    let Launch { id, meta, command, spec, scrollback, expire_after_ms, keeps_after_exit, .. } =
        launch;
    let (terminal, watcher) = Terminal::spawn_or_fail(&command, &options)?;
    let facts = Summary {
        id,
        pid: terminal.pid(),
        holder_pid: process::id(),
        cwd: path::absolute(&command.cwd).ok().map(|cwd| cwd.to_string_lossy().into_owned()),
        file: command.file,
        scope: command.scope,
        keeps_after_exit,
        cols: spec.size.cols,
        rows: spec.size.rows,
        scrollback,
        started_at: SystemTime::UNIX_EPOCH.elapsed().map_or(0, milliseconds),
        meta,
        ..Summary::default()
    };
    // Without a record it can still be listed and attached to, for as long as it runs.
    let _ = claim.write_start(facts.clone());
    let holder = Holder::new(terminal, facts, claim, expire_after_ms.map(Duration::from_millis))?;
    Ok(Some((holder, listener, watcher)))
}

fn options_of(launch: &Launch) -> Options {
    let [foreground, background] =
        [launch.foreground, launch.background].map(|[red, green, blue]| Rgb(red, green, blue));
    let settings = Settings { scrollback: launch.scrollback, foreground, background };
    let backlog = Some(Backlog { bytes: 0, overflow: Overflow::DropOldest });
    Options {
        spec: launch.spec.clone(),
        max_pending_input: MAX_QUEUED_INPUT,
        delivery: Delivery { backlog, ..Delivery::default() },
        shell_integration: launch.shell_integration,
        screen: Some(ScreenOptions { settings, answers: true }),
    }
}
