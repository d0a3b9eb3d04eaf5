//! A terminal, as `lib/pty.js` sees it.
//!
//! JavaScript holds this object for as long as the child lives. So it is finalized with a live child
//! only when its environment ends, and dropping the `Terminal` then hangs up on that child.

use ferropty_core::Result;
use ferropty_core::process::Purpose;
use ferropty_core::reactor::launching;
use ferropty_core::terminal::{Modes, Size, Target, Terminal};
use napi::Env;
use napi::bindgen_prelude::ObjectFinalize;
use napi_derive::napi;

use crate::arguments::{CommandArgument, FlowArgument, TerminalArgument, Utf8, duration};
use crate::doorbell::Doorbell;
use crate::job::Job;
use crate::values::{ModesValue, OrThrow, PortValue, ProcessValue};

#[napi(js_name = "Terminal", custom_finalize)]
pub struct TerminalObject {
    terminal: Terminal,
    /// The backlog that outlived the child, as the garbage collector has been told of it.
    reported_bytes: i64,
}

impl From<Terminal> for TerminalObject {
    fn from(terminal: Terminal) -> Self {
        Self { terminal, reported_bytes: 0 }
    }
}

impl ObjectFinalize for TerminalObject {
    fn finalize(mut self, env: Env) -> napi::Result<()> {
        self.report_memory(&env, 0);
        Ok(())
    }
}

#[napi(catch_unwind)]
pub fn spawn(
    env: &Env,
    doorbell: &Doorbell,
    id: f64,
    command: CommandArgument,
    spec: TerminalArgument,
    flow: FlowArgument,
) -> napi::Result<TerminalObject> {
    let command = command.into_command(Purpose::Terminal).or_throw(env)?;
    let announce = doorbell.terminal_announcer(id);
    let terminal = Terminal::spawn(&command, &spec.into(), flow.into(), announce);
    terminal.map(TerminalObject::from).or_throw(env)
}

#[napi(catch_unwind)]
pub fn spawn_async(
    env: &Env,
    doorbell: &Doorbell,
    job_id: f64,
    terminal_id: f64,
    command: CommandArgument,
    spec: TerminalArgument,
    flow: FlowArgument,
) -> napi::Result<Job> {
    let command = command.into_command(Purpose::Terminal).or_throw(env)?;
    let announce = doorbell.terminal_announcer(terminal_id);
    let launch = launching(move || {
        Terminal::try_spawn(&command, &spec.into(), flow.into(), announce).map(TerminalObject::from)
    });
    Job::start(env, doorbell, job_id, launch)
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
    pub fn fd(&self) -> i32 {
        self.terminal.fd()
    }

    #[napi(catch_unwind)]
    pub fn dropped_bytes(&self) -> f64 {
        self.terminal.dropped_bytes() as f64
    }

    /// Only a collection frees a backlog that nobody asks for, so the collector must know its weight.
    #[napi(catch_unwind)]
    pub fn weigh_backlog(&mut self, env: &Env) {
        self.report_memory(env, self.terminal.unread_length() as i64);
    }

    #[napi(catch_unwind)]
    pub fn limit_chunks(&self, max_length: f64) {
        self.terminal.limit_chunks(max_length as usize);
    }

    #[napi(catch_unwind)]
    pub fn listen(&self) {
        self.terminal.listen();
    }

    #[napi(catch_unwind)]
    pub fn repeat_exit(&self) {
        self.terminal.repeat_exit();
    }

    #[napi(catch_unwind)]
    pub fn set_paused(&self, is_paused: bool) {
        self.terminal.set_paused(is_paused);
    }

    #[napi(catch_unwind)]
    pub fn stop_decoding(&self) {
        self.terminal.stop_decoding();
    }

    #[napi(catch_unwind)]
    pub fn input_room(&self) -> f64 {
        self.terminal.input_room() as f64
    }

    #[napi(catch_unwind)]
    pub fn write_text(&self, env: &Env, text: Utf8) -> napi::Result<bool> {
        self.terminal.write(text.0).or_throw(env)
    }

    #[napi(catch_unwind)]
    pub fn write_bytes(&self, env: &Env, bytes: &[u8]) -> napi::Result<bool> {
        self.terminal.write(bytes.to_vec()).or_throw(env)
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
    pub fn signal(&self, env: &Env, signal: i32, target: String) -> napi::Result<bool> {
        let target = match target.as_str() {
            "all" => Target::All,
            "foreground" => Target::Foreground,
            _ => Target::Process,
        };
        self.terminal.signal(signal, target).or_throw(env)
    }

    #[napi(catch_unwind)]
    pub fn terminate(
        &self,
        env: &Env,
        doorbell: &Doorbell,
        id: f64,
        signal: i32,
        grace_ms: f64,
    ) -> napi::Result<Job> {
        let ending = self.terminal.terminate(signal, duration(grace_ms)).or_throw(env)?;
        Job::start(env, doorbell, id, async {
            ending.await;
            Ok(())
        })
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

    #[napi(catch_unwind)]
    pub fn processes(&self, env: &Env, doorbell: &Doorbell, id: f64) -> napi::Result<Job> {
        Job::start(env, doorbell, id, each_into::<_, ProcessValue>(self.terminal.processes()))
    }

    #[napi(catch_unwind)]
    pub fn ports(&self, env: &Env, doorbell: &Doorbell, id: f64) -> napi::Result<Job> {
        Job::start(env, doorbell, id, each_into::<_, PortValue>(self.terminal.ports()))
    }
}

impl TerminalObject {
    fn report_memory(&mut self, env: &Env, bytes: i64) {
        if bytes != self.reported_bytes {
            let _ = env.adjust_external_memory(bytes - self.reported_bytes);
            self.reported_bytes = bytes;
        }
    }
}

async fn each_into<T, V: From<T>>(list: impl Future<Output = Result<Vec<T>>>) -> Result<Vec<V>> {
    Ok(list.await?.into_iter().map(V::from).collect())
}
