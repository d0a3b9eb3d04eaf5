//! Finds out who has an id: a holder that greets us, or nobody, in which case we have its lock.
//!
//! With neither, a holder is starting or ending, or another client has the lock for a moment.

use std::time::Duration;

use ferropty_core::{During, Result, reactor};
use tokio::time::{Instant, sleep, timeout_at};

use super::timed_out;
use crate::protocol::{Incoming, MAX_FROM_HOLDER, Summary, ToClient};
use crate::store::{Claim, Slot};
use crate::sys;

const FIRST_INTERVAL: Duration = Duration::from_millis(1);
const LONGEST_INTERVAL: Duration = Duration::from_millis(50);

pub enum Found {
    Holder(Box<Greeted>),
    /// Use it and drop it off the I/O thread.
    Nobody(Claim),
}

pub struct Greeted {
    pub incoming: Incoming,
    pub terminal: Summary,
}

pub async fn find(slot: &Slot, deadline: Instant) -> Result<Found> {
    let mut interval = FIRST_INTERVAL;
    loop {
        let failure = match timeout_at(deadline, greeting(slot)).await.map_err(|_| timed_out())? {
            Ok(greeted) => return Ok(Found::Holder(Box::new(greeted))),
            Err(error) => error,
        };
        let wanted = slot.clone();
        if let Some(claim) = reactor::blocking(move || Claim::try_take(&wanted)).await? {
            return Ok(Found::Nobody(claim));
        }
        if Instant::now() + interval >= deadline {
            return Err(timed_out().prefixed(&format!("{failure}.")));
        }
        sleep(interval).await;
        interval = LONGEST_INTERVAL.min(interval * 2);
    }
}

async fn greeting(slot: &Slot) -> Result<Greeted> {
    let stream = sys::connect(&slot.socket()).await.during("connect")?;
    let mut incoming = Incoming::new(stream, MAX_FROM_HOLDER);
    let pick = |message| match message {
        ToClient::Greeting { terminal, .. } => Some(terminal),
        _ => None,
    };
    let terminal = incoming.expect(pick).await.during("read")?;
    Ok(Greeted { incoming, terminal })
}
