//! The task that sees a terminal through to its end: one exit, after all output, whatever happens.

use std::sync::Arc;

use super::output::reader;
use super::state::Shared;
use crate::error::Error;
use crate::process::Exit;
use crate::sys::{Child, Master};

pub async fn supervise(
    shared: Arc<Shared>,
    master: Arc<Master>,
    child: Arc<Child>,
    launch_failure: Option<Box<Error>>,
) {
    // A task of its own, so that a panic in it leaves this one to reap the child.
    let reader = tokio::spawn(reader::read(Arc::clone(&shared), master, Arc::clone(&child)));

    let exit = child.exited().await;
    shared.update(|state| {
        state.has_child_exited = true;
        state.drop_input();
    });
    shared.wake_reader.notify_one();
    let _ = reader.await;

    if let Some(tree) = child.tree() {
        // Boxed, so that a terminal with no tree does not carry its state.
        Box::pin(tree.outlive(&child)).await;
    }
    // Dropping the last reference reaps the child, which should be over before anyone hears of it.
    drop(child);
    drop(shared.update(|state| state.child.take()));
    let exit = launch_failure.map_or(exit, Exit::LaunchFailed);
    shared.update(|state| state.subscriptions.finish(exit));
}
