//! Looks at a tree whenever one of its members forks or exits, so that a new member is known while
//! its parent still leads to it. The kernel does not say who the child is, and has no `NOTE_TRACK`.

use std::collections::BTreeSet;
use std::io;
use std::os::fd::AsFd;
use std::sync::Weak;
use std::time::{Duration, Instant};

use nix::unistd::Pid;
use tokio::io::Interest;
use tokio::task::AbortHandle;
use tokio::time::sleep;

use super::darwin::{EvFlags, EventFilter, FilterFlag, KEvent, Kqueue};
use crate::sys::unix::{Tree, watch};

/// After a look, rest for this many times as long. A build forks all the time.
const REST_FACTOR: u32 = 9;
const LONGEST_REST: Duration = Duration::from_millis(50);
const RETRY_INTERVAL: Duration = Duration::from_millis(250);
const NO_WAIT: libc::timespec = libc::timespec { tv_sec: 0, tv_nsec: 0 };

/// Its task and its descriptors last until the tree is empty or dropped.
pub struct ForkWatch(AbortHandle);

impl ForkWatch {
    /// Needs the reactor's context.
    pub fn start(tree: Weak<Tree>) -> Self {
        let task = tokio::spawn(async move {
            // It fails for want of a descriptor, which may pass.
            while follow(&tree).await.is_err() {
                sleep(RETRY_INTERVAL).await;
            }
        });
        Self(task.abort_handle())
    }
}

impl Drop for ForkWatch {
    fn drop(&mut self) {
        self.0.abort();
    }
}

async fn follow(tree: &Weak<Tree>) -> io::Result<()> {
    let queue = Kqueue::new()?;
    let readiness = watch(queue.as_fd().try_clone_to_owned()?, Interest::READABLE)?;
    let mut watched = BTreeSet::new();
    while let Some(tree) = tree.upgrade() {
        let began = Instant::now();
        let found = tree.look(None).await.map_err(io::Error::other)?;
        let is_known = found.check().is_ok();
        if is_known && found.members.is_empty() {
            break;
        }
        let members: BTreeSet<Pid> = found.members.iter().map(|member| member.pid).collect();
        // A new member may have forked before it was watched, so that calls for another look.
        let mut is_all_watched = is_known && members.is_subset(&watched);
        for &pid in &members {
            // Adding a filter again does no harm, and a pid that we have seen may be a new process's.
            is_all_watched &= queue.kevent(&[filter_for(pid)], &mut [], None).is_ok();
        }
        watched = members;
        sleep(LONGEST_REST.min(began.elapsed() * REST_FACTOR)).await;
        while !take_events(&queue)? && is_all_watched {
            readiness.readable().await?.clear_ready();
        }
    }
    Ok(())
}

fn filter_for(pid: Pid) -> KEvent {
    let (id, notes) = (pid.as_raw() as usize, FilterFlag::NOTE_FORK | FilterFlag::NOTE_EXIT);
    KEvent::new(id, EventFilter::EVFILT_PROC, EvFlags::EV_ADD, notes, 0, 0)
}

/// Empties the queue, and returns whether there was anything in it.
fn take_events(queue: &Kqueue) -> io::Result<bool> {
    let mut events = [filter_for(Pid::this()); 64];
    let mut count = queue.kevent(&[], &mut events, Some(NO_WAIT))?;
    let has_any = count > 0;
    while count == events.len() {
        count = queue.kevent(&[], &mut events, Some(NO_WAIT))?;
    }
    Ok(has_any)
}
