//! The holder: the core's terminal with a screen, of which each client is a view.
//!
//! All of it runs on the core's I/O thread. The main thread only waits to be told to stop.

mod calls;
mod holder;
mod launch;
mod life;
mod reception;
mod session;

use std::convert::Infallible;
use std::process;

use ferropty_core::{During, Result, reactor};
use tokio::sync::Notify;

use crate::sys;

static ASKED_TO_STOP: Notify = Notify::const_new();

pub fn run() -> Result<Infallible> {
    let starter = sys::become_holder().during("connecting to the app")?;
    let serve = async {
        if let Some((holder, listener, watcher)) = launch::launch(starter).await {
            tokio::spawn(reception::receive(holder.clone(), listener));
            life::live(&holder, watcher).await;
        }
        Ok(())
    };
    reactor::spawn_job(serve, |result| process::exit(result.is_err().into()))?;
    loop {
        sys::wait_for_stop_signal();
        ASKED_TO_STOP.notify_one();
    }
}
