//! A terminal, as `lib/terminal/pty.js` sees it.
//!
//! JavaScript holds this object for as long as the child lives. So it is finalized with a live child
//! only when its environment ends, and dropping the `Terminal` then hangs up on that child.
//! A persistent one only detaches.

use ferropty_core::process::Purpose;
use ferropty_core::terminal::screen::Paste;
use ferropty_core::terminal::{InputKind, Modes, Size, Subscriber, Terminal};
use ferropty_core::{Error, Result};
use ferropty_holder::client::RemoteTerminal;
use napi::{Env, JsString};
use napi_derive::napi;

use crate::arguments::{ModesArgument, SpawnArgument, TargetArgument, duration};
use crate::backend::{Backend, on_either};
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
    terminal: Backend,
}

#[napi(object, object_from_js = false)]
pub struct Spawned {
    pub terminal: TerminalObject,
    pub subscriber: SubscriberObject,
}

impl From<(Terminal, Subscriber)> for Spawned {
    fn from((terminal, subscriber): (Terminal, Subscriber)) -> Self {
        Self::new(Backend::Own(terminal), subscriber)
    }
}

impl Spawned {
    pub fn new(terminal: Backend, subscriber: Subscriber) -> Self {
        Self { terminal: TerminalObject { terminal }, subscriber: subscriber.into() }
    }
}

impl TerminalObject {
    fn held(&self) -> Result<&RemoteTerminal> {
        match &self.terminal {
            Backend::Own(_) => Err(Error::internal()),
            Backend::Held(terminal) => Ok(terminal),
        }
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
        on_either!(&self.terminal, terminal => terminal.pid())
    }

    #[napi(catch_unwind)]
    pub fn name(&self) -> Option<&str> {
        on_either!(&self.terminal, terminal => terminal.name())
    }

    #[napi(catch_unwind)]
    pub fn lend_fd(&self) -> i32 {
        match &self.terminal {
            Backend::Own(terminal) => terminal.lend_fd(),
            Backend::Held(_) => -1,
        }
    }

    #[napi(catch_unwind)]
    pub fn cols(&self) -> u16 {
        on_either!(&self.terminal, terminal => terminal.size()).cols
    }

    #[napi(catch_unwind)]
    pub fn rows(&self) -> u16 {
        on_either!(&self.terminal, terminal => terminal.size()).rows
    }

    /// Throws if a write of so many bytes would be refused.
    #[napi(catch_unwind)]
    pub fn check_input_room(&self, env: &Env, length: f64) -> napi::Result<()> {
        self.terminal.begin_write(length as usize, InputKind::Paste).map(drop).or_throw(env)
    }

    #[napi(catch_unwind)]
    pub fn pending_input(&self, env: &Env) -> napi::Result<f64> {
        Ok(match &self.terminal {
            Backend::Own(terminal) => terminal.pending_input(),
            Backend::Held(terminal) => terminal.pending_input().or_throw(env)?,
        } as f64)
    }

    #[napi(catch_unwind)]
    pub fn discard_input(&self, env: &Env) -> napi::Result<f64> {
        Ok(match &self.terminal {
            Backend::Own(terminal) => terminal.discard_input(),
            Backend::Held(terminal) => terminal.discard_input().or_throw(env)?,
        } as f64)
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
            Some(Paste::new(on_either!(&self.terminal, terminal => terminal.input_modes()))),
        )
    }

    #[napi(catch_unwind)]
    pub fn press(&self, env: &Env, keys: Vec<String>) -> napi::Result<bool> {
        input::press(&self.terminal, &keys).or_throw(env)
    }

    #[napi(catch_unwind)]
    pub fn screen(&self) -> Option<ScreenObject> {
        on_either!(&self.terminal, terminal => terminal.screen()).map(ScreenObject::from)
    }

    #[napi(catch_unwind)]
    pub fn shell(&self) -> Option<ShellObject> {
        match &self.terminal {
            Backend::Own(terminal) => terminal.shell().map(ShellObject::own),
            Backend::Held(terminal) => terminal.shell.clone().map(ShellObject::held),
        }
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
        on_either!(&self.terminal, terminal => terminal.resize(Size { cols, rows, pixel_width, pixel_height })).or_throw(env)
    }

    #[napi(catch_unwind)]
    pub fn clear(&self) {
        on_either!(&self.terminal, terminal => terminal.clear());
    }

    #[napi(catch_unwind)]
    pub fn close(&self) {
        on_either!(&self.terminal, terminal => terminal.close());
    }

    #[napi(catch_unwind)]
    pub fn signal(&self, env: &Env, signal: i32, target: TargetArgument) -> napi::Result<bool> {
        on_either!(&self.terminal, terminal => terminal.signal(signal, target.into())).or_throw(env)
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
        on_either!(&self.terminal, terminal => {
            let ending = terminal.terminate(signal, duration(grace_ms)).or_throw(env)?;
            Job::start(env, doorbell, id, ending)
        })
    }

    #[napi(catch_unwind)]
    pub fn title(&self) -> Option<String> {
        on_either!(&self.terminal, terminal => terminal.title())
    }

    #[napi(catch_unwind)]
    pub fn foreground(&self) -> Option<ProcessValue> {
        on_either!(&self.terminal, terminal => terminal.foreground()).map(ProcessValue::from)
    }

    #[napi(catch_unwind)]
    pub fn modes(&self, env: &Env) -> napi::Result<Option<ModesValue>> {
        let modes = on_either!(&self.terminal, terminal => terminal.modes()).or_throw(env)?;
        Ok(modes.map(|Modes { echo, canonical }| ModesValue { echo, canonical }))
    }

    #[napi(catch_unwind)]
    pub fn set_modes(&self, env: &Env, modes: ModesArgument) -> napi::Result<()> {
        on_either!(&self.terminal, terminal => terminal.set_modes(modes.into())).or_throw(env)
    }

    #[napi(catch_unwind, ts_return_type = "JobOf<ProcessValue[]>")]
    pub fn processes(&self, env: &Env, doorbell: &Doorbell, id: f64) -> napi::Result<Job> {
        on_either!(&self.terminal, terminal => {
            Job::start(env, doorbell, id, each_into::<_, ProcessValue>(terminal.processes()))
        })
    }

    #[napi(catch_unwind, ts_return_type = "JobOf<PortValue[]>")]
    pub fn ports(&self, env: &Env, doorbell: &Doorbell, id: f64) -> napi::Result<Job> {
        on_either!(&self.terminal, terminal => {
            Job::start(env, doorbell, id, each_into::<_, PortValue>(terminal.ports()))
        })
    }

    /// For a persistent terminal, as are the next three. Its output flows from now on.
    #[napi(catch_unwind)]
    pub fn follow(&self, env: &Env) -> napi::Result<()> {
        self.held().and_then(RemoteTerminal::follow).or_throw(env)
    }

    #[napi(catch_unwind, ts_return_type = "JobOf<void>")]
    pub fn detach(&self, env: &Env, doorbell: &Doorbell, id: f64) -> napi::Result<Job> {
        Job::start(env, doorbell, id, self.held().or_throw(env)?.detach())
    }

    #[napi(catch_unwind)]
    pub fn flush(&self, env: &Env) -> napi::Result<()> {
        self.held().map(RemoteTerminal::flush).or_throw(env)
    }

    #[napi(catch_unwind)]
    pub fn note_exit_seen(&self, env: &Env) -> napi::Result<()> {
        self.held().map(RemoteTerminal::note_exit_seen).or_throw(env)
    }
}

pub async fn each_into<T, V: From<T>>(
    list: impl Future<Output = Result<Vec<T>>>,
) -> Result<Vec<V>> {
    Ok(list.await?.into_iter().map(V::from).collect())
}
