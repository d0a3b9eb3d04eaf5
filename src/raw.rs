//! Terminals whose descriptors JavaScript owns, for node-pty's `open` and `native`.

use napi::Env;
use napi_derive::napi;

use super::arguments::{CommandArgument, TerminalArgument};
use super::doorbell::Doorbell;
use super::job::Job;
use super::values::{ExitValue, OrThrow};
use crate::command::Purpose;
use crate::exit::Exit;
use crate::reactor;
use crate::sys::{self, OnTerminal, Size, raw};

#[napi(object, object_from_js = false)]
pub struct PairValue {
    pub master: i32,
    pub slave: i32,
    pub pty: String,
}

#[napi(object, object_from_js = false)]
pub struct ForkValue {
    pub fd: i32,
    pub pid: u32,
    pub pty: Option<String>,
    pub exit: Job,
}

#[napi(catch_unwind)]
pub fn raw_open(env: &Env, cols: u16, rows: u16) -> napi::Result<PairValue> {
    let (master, slave, pty) = raw::open(Size { cols, rows, ..Size::default() }).or_throw(env)?;
    Ok(PairValue { master, slave, pty })
}

#[napi(catch_unwind)]
pub fn raw_fork(
    env: &Env,
    doorbell: &Doorbell,
    id: f64,
    command: CommandArgument,
    spec: TerminalArgument,
) -> napi::Result<ForkValue> {
    let command = command.into_command(Purpose::Terminal).or_throw(env)?;
    let _context = reactor::handle().or_throw(env)?.enter();
    let OnTerminal { child, master, failure, .. } =
        sys::launch_on_terminal(&command, &spec.into(), false).or_throw(env)?;
    let (fd, pid) = (raw::duplicate(&master).or_throw(env)?, child.pid());
    let exit = Job::start(env, doorbell, id, async move {
        let exit = child.exited().await;
        Ok(ExitValue::from(failure.map(Box::new).map_or(exit, Exit::LaunchFailed)))
    })?;
    Ok(ForkValue { fd, pid, pty: master.name(), exit })
}

#[napi(catch_unwind)]
pub fn raw_resize(
    env: &Env,
    fd: i32,
    cols: u16,
    rows: u16,
    pixel_width: u16,
    pixel_height: u16,
) -> napi::Result<()> {
    raw::resize(fd, Size { cols, rows, pixel_width, pixel_height }).or_throw(env)
}

#[napi(catch_unwind)]
pub fn raw_title(env: &Env, fd: i32) -> napi::Result<Option<String>> {
    raw::title(fd).or_throw(env)
}
