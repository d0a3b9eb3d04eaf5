//! A terminal, as `lib/terminal/pty.js` sees it.
//!
//! JavaScript holds this object for as long as the child lives. So it is finalized with a live child
//! only when its environment ends, and dropping the `Terminal` then hangs up on that child.

use ferropty_core::Result;
use ferropty_core::process::Purpose;
use ferropty_core::terminal::screen::Paste;
use ferropty_core::terminal::{InputKind, Modes, Size, Subscriber, Terminal};
use napi::{Env, JsString};
use napi_derive::napi;

use crate::arguments::{SpawnArgument, TargetArgument, duration};
use crate::command_argument::CommandArgument;
use crate::doorbell::Doorbell;
use crate::input;
use crate::job::Job;
use crate::process_values::{PortValue, ProcessValue};
use crate::screen::ScreenObject;
use crate::shell::ShellObject;
use crate::subscriber::SubscriberObject;
use crate::values::{ModesValue, OrThrow};

#[napi(js_name = "Terminal")]
pub struct TerminalObject {
    terminal: Terminal,
}

#[napi(object, object_from_js = false)]
pub struct Spawned {
    pub terminal: TerminalObject,
    pub subscriber: SubscriberObject,
}

impl From<(Terminal, Subscriber)> for Spawned {
    fn from((terminal, subscriber): (Terminal, Subscriber)) -> Self {
        Self { terminal: TerminalObject { terminal }, subscriber: subscriber.into() }
    }
}

#[napi(catch_unwind)]
pub fn spawn(env: &Env, command: CommandArgument, options: SpawnArgument) -> napi::Result<Spawned> {
    let command = command.into_command(Purpose::Terminal).or_throw(env)?;
    Terminal::spawn(&command, &options.into()).map(Spawned::from).or_throw(env)
}

#[napi(catch_unwind, ts_return_type = "JobOf<Spawned>")]
pub fn spawn_async(
    env: &Env,
    doorbell: &Doorbell,
    id: f64,
    command: CommandArgument,
    options: SpawnArgument,
) -> napi::Result<Job> {
    let command = command.into_command(Purpose::Terminal).or_throw(env)?;
    let launch = Terminal::spawn_async(command, options.into());
    Job::start(env, doorbell, id, async { launch.await.map(Spawned::from) })
}

#[napi]
impl TerminalObject {
    #[napi(catch_unwind)]
    pub fn pid(&self) -> u32 {
        self.terminal.pid()
    }

    #[napi(catch_unwind)]
    pub fn name(&self) -> Option<&str> {
        self.terminal.name()
    }

    #[napi(catch_unwind)]
    pub fn lend_fd(&self) -> i32 {
        self.terminal.lend_fd()
    }

    #[napi(catch_unwind)]
    pub fn cols(&self) -> u16 {
        self.terminal.size().cols
    }

    #[napi(catch_unwind)]
    pub fn rows(&self) -> u16 {
        self.terminal.size().rows
    }

    /// Throws if a write of so many bytes would be refused.
    #[napi(catch_unwind)]
    pub fn check_input_room(&self, env: &Env, length: f64) -> napi::Result<()> {
        self.terminal.begin_write(length as usize, InputKind::Paste).map(drop).or_throw(env)
    }

    #[napi(catch_unwind)]
    pub fn write_text(&self, env: &Env, text: JsString<'_>) -> napi::Result<bool> {
        input::write_text(env, &self.terminal, &[text], None)
    }

    /// Writes the slices as one piece of UTF-8.
    #[napi(catch_unwind)]
    pub fn write_slices(&self, env: &Env, slices: Vec<JsString<'_>>) -> napi::Result<bool> {
        input::write_text(env, &self.terminal, &slices, None)
    }

    #[napi(catch_unwind)]
    pub fn paste(&self, env: &Env, slices: Vec<JsString<'_>>) -> napi::Result<bool> {
        input::write_text(
            env,
            &self.terminal,
            &slices,
            Some(Paste::new(self.terminal.input_modes())),
        )
    }

    #[napi(catch_unwind)]
    pub fn press(&self, env: &Env, keys: Vec<String>) -> napi::Result<bool> {
        input::press(&self.terminal, &keys).or_throw(env)
    }

    #[napi(catch_unwind)]
    pub fn screen(&self) -> Option<ScreenObject> {
        self.terminal.screen().map(ScreenObject::from)
    }

    #[napi(catch_unwind)]
    pub fn shell(&self) -> Option<ShellObject> {
        self.terminal.shell().map(ShellObject::from)
    }

    #[napi(catch_unwind, ts_args_type = "bytes: Uint8Array")]
    pub fn write_bytes(&self, env: &Env, bytes: &[u8]) -> napi::Result<bool> {
        input::write_bytes(&self.terminal, bytes).or_throw(env)
    }

    #[napi(catch_unwind)]
    pub fn resize(
        &self,
        env: &Env,
        cols: u16,
        rows: u16,
        pixel_width: u16,
        pixel_height: u16,
    ) -> napi::Result<()> {
        self.terminal.resize(Size { cols, rows, pixel_width, pixel_height }).or_throw(env)
    }

    #[napi(catch_unwind)]
    pub fn clear(&self) {
        self.terminal.clear();
    }

    #[napi(catch_unwind)]
    pub fn close(&self) {
        self.terminal.close();
    }

    #[napi(catch_unwind)]
    pub fn signal(&self, env: &Env, signal: i32, target: TargetArgument) -> napi::Result<bool> {
        self.terminal.signal(signal, target.into()).or_throw(env)
    }

    #[napi(catch_unwind, ts_return_type = "JobOf<void>")]
    pub fn terminate(
        &self,
        env: &Env,
        doorbell: &Doorbell,
        id: f64,
        signal: i32,
        grace_ms: f64,
    ) -> napi::Result<Job> {
        let ending = self.terminal.terminate(signal, duration(grace_ms)).or_throw(env)?;
        Job::start(env, doorbell, id, ending)
    }

    #[napi(catch_unwind)]
    pub fn title(&self) -> Option<String> {
        self.terminal.title()
    }

    #[napi(catch_unwind)]
    pub fn foreground(&self) -> Option<ProcessValue> {
        self.terminal.foreground().map(ProcessValue::from)
    }

    #[napi(catch_unwind)]
    pub fn modes(&self, env: &Env) -> napi::Result<Option<ModesValue>> {
        let modes = self.terminal.modes().or_throw(env)?;
        Ok(modes.map(|Modes { echo, canonical }| ModesValue { echo, canonical }))
    }

    #[napi(catch_unwind, ts_return_type = "JobOf<ProcessValue[]>")]
    pub fn processes(&self, env: &Env, doorbell: &Doorbell, id: f64) -> napi::Result<Job> {
        Job::start(env, doorbell, id, each_into::<_, ProcessValue>(self.terminal.processes()))
    }

    #[napi(catch_unwind, ts_return_type = "JobOf<PortValue[]>")]
    pub fn ports(&self, env: &Env, doorbell: &Doorbell, id: f64) -> napi::Result<Job> {
        Job::start(env, doorbell, id, each_into::<_, PortValue>(self.terminal.ports()))
    }
}

async fn each_into<T, V: From<T>>(list: impl Future<Output = Result<Vec<T>>>) -> Result<Vec<V>> {
    Ok(list.await?.into_iter().map(V::from).collect())
}
