//! Terminals whose descriptors the caller owns and reads, for node-pty's `open` and `native`.

use crate::error::Result;
use crate::process::{Command, Exit};
use crate::reactor;
pub use crate::sys::raw::{open, resize, title};
use crate::sys::{self, OnTerminal, TerminalSpec};

pub struct Launched {
    pub fd: i32,
    pub pid: u32,
    pub name: Option<String>,
}

/// The future gives the exit. It must be polled on the I/O thread.
pub fn launch(
    command: &Command,
    spec: &TerminalSpec,
) -> Result<(Launched, impl Future<Output = Exit> + use<>)> {
    let _context = reactor::handle()?.enter();
    let OnTerminal { child, master, failure, .. } = sys::launch_on_terminal(command, spec, false)?;
    let launched =
        Launched { fd: sys::raw::duplicate(&master)?, pid: child.pid(), name: master.name() };
    Ok((launched, async move {
        let exit = child.exited().await;
        failure.map(Box::new).map_or(exit, Exit::LaunchFailed)
    }))
}
