//! Terminals whose descriptors JavaScript owns, for node-pty's `open` and `native`.

use ferropty_core::process::Purpose;
use ferropty_core::terminal::Size;
use ferropty_core::terminal::unmanaged::{self, Launched};
use napi::Env;
use napi_derive::napi;

use crate::arguments::TerminalArgument;
use crate::command_argument::CommandArgument;
use crate::doorbell::Doorbell;
use crate::job::Job;
use crate::values::{ExitValue, OrThrow};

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
    pub pty: String,
    #[napi(ts_type = "JobOf<ExitValue>")]
    pub exit: Job,
}

#[napi(catch_unwind)]
pub fn raw_open(env: &Env, cols: u16, rows: u16) -> napi::Result<PairValue> {
    let (master, slave, pty) =
        unmanaged::open(Size { cols, rows, ..Size::default() }).or_throw(env)?;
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
    let (Launched { fd, pid, name }, exit) =
        unmanaged::launch(&command, &spec.into()).or_throw(env)?;
    let exit = Job::start(env, doorbell, id, async { Ok(ExitValue::from(exit.await)) })?;
    Ok(ForkValue { fd, pid, pty: name.unwrap_or_default(), exit })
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
    unmanaged::resize(fd, Size { cols, rows, pixel_width, pixel_height }).or_throw(env)
}

#[napi(catch_unwind)]
pub fn raw_title(env: &Env, fd: i32) -> napi::Result<Option<String>> {
    unmanaged::title(fd).or_throw(env)
}
