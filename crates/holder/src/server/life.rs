//! A holder's life, from the launch to its own exit.

use std::future;
use std::sync::Arc;
use std::time::Duration;

use ferropty_core::SIGHUP;
use ferropty_core::process::Exit;
use ferropty_core::terminal::{Event, ScreenInterest, Subscriber};
use tokio::time::{sleep, timeout};

use super::ASKED_TO_STOP;
use super::holder::{Holder, Status, news_of};
use crate::protocol::{Ending, survivor_check_intervals};

/// As `terminate` does by default.
const HANG_UP: Ending = Ending { signal: SIGHUP, grace_ms: 2000 };
/// How long clients get to take the exit, once the holder has been told to go.
const LAST_CALL: Duration = Duration::from_secs(1);

pub async fn live(holder: &Arc<Holder>, watcher: Subscriber) {
    let mut is_stopping = false;
    let end_if_due = async {
        tokio::select! {
            () = holder.until(|status| status.exit.is_some()) => return,
            () = expiry(holder) => {}
            () = ASKED_TO_STOP.notified() => is_stopping = true,
        }
        let _ = holder.terminate(HANG_UP).await;
    };
    let note_exit = async {
        let exit = exit_of(holder, &watcher).await;
        holder.screen.reset_input_modes();
        holder.status.send_modify(|status| status.exit = Some(exit));
    };
    tokio::join!(end_if_due, note_exit);

    let last_call = async {
        if !is_stopping {
            tokio::select! {
                () = ASKED_TO_STOP.notified() => drop(holder.terminate(HANG_UP).await),
                () = holder.until(|status| status.is_removed) => {}
            }
        }
        sleep(LAST_CALL).await;
    };
    tokio::select! {
        () = see_clients_off(holder) => {}
        () = last_call => {}
        () = expiry(holder) => drop(holder.terminate(HANG_UP).await),
    }
    holder.until(|status| status.tasks == 0).await;
    settle(holder);
}

async fn exit_of(holder: &Holder, watcher: &Subscriber) -> Exit {
    watcher.set_screen_interest(ScreenInterest { wants_events: false, wants_changes: false });
    let (news, mut cwd) = (news_of(watcher), None);
    loop {
        match watcher.take() {
            Some(Event::Exit(exit)) => return exit,
            Some(Event::Shell(event)) if event.cwd != cwd => {
                cwd = event.cwd;
                holder.record_cwd(cwd.clone());
            }
            Some(_) => {}
            None => news.notified().await,
        }
    }
}

/// Completes when the terminal has had no client for too long.
async fn expiry(holder: &Holder) {
    let Some(limit) = holder.expires_after else { return future::pending().await };
    loop {
        holder.until(|status| status.clients == 0).await;
        if timeout(limit, holder.until(|status| status.clients > 0)).await.is_err() {
            return;
        }
    }
}

/// A writable client says when its app has had the exit. If the last one leaves first, it is stored.
async fn see_clients_off(holder: &Holder) {
    let is_unattended =
        |status: &Status| status.has_let_go || status.writable_clients + status.tasks == 0;
    for interval in survivor_check_intervals() {
        holder.until(is_unattended).await;
        // What is left of a tree can be ended only through us.
        let is_needed = !holder.status.borrow().has_let_go && holder.has_survivors().await;
        if is_needed {
            let _ = timeout(interval, holder.until(|status| !is_unattended(status))).await;
        } else if is_unattended(&holder.status.borrow()) {
            break;
        }
    }
    settle(holder);
    holder.until(|status| status.clients == 0).await;
}

fn settle(holder: &Holder) {
    let is_removed = holder.status.borrow().is_removed;
    if is_removed { drop(holder.forget()) } else { holder.store() }
}
