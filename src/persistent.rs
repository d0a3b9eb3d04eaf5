//! Persistent terminals, as `lib/persistent/terminals.js` sees them.

use ferropty_core::process::Purpose;
use ferropty_core::terminal::screen::ScreenOptions;
use ferropty_core::terminal::{Options, ViewOptions};
use ferropty_holder::client::{
    ClientOptions, HolderProgram, Listed, Opened, SpawnOptions, State, Terminals,
};
use ferropty_holder::protocol::{Ending, Summary, milliseconds};
use ferropty_holder::store::Program;
use napi::Env;
use napi::bindgen_prelude::Uint8ArraySlice;
use napi_derive::napi;

use crate::arguments::{ClientArgument, TerminalArgument, duration};
use crate::backend::Backend;
use crate::command_argument::CommandArgument;
use crate::doorbell::Doorbell;
use crate::job::Job;
use crate::screen::{LagArgument, ScreenArgument};
use crate::terminal::{Spawned, each_into};
use crate::values::{ExitValue, OrThrow};

#[napi(object, object_to_js = false)]
pub struct AttachArgument {
    pub client: ClientArgument,
    pub is_read_only: bool,
    pub lag: LagArgument,
    pub has_holders_scrollback: bool,
}

impl From<AttachArgument> for ClientOptions {
    fn from(
        AttachArgument { client, is_read_only, lag, has_holders_scrollback }: AttachArgument,
    ) -> Self {
        let Options { delivery, screen, max_pending_input, .. } = client.into();
        let view = ViewOptions { is_read_only, lag: lag.into() };
        Self { view, delivery, screen, has_holders_scrollback, max_pending_input }
    }
}

#[napi(object, object_to_js = false)]
pub struct HolderArgument<'env> {
    pub path: String,
    /// Whether it is the package's own, which may be copied.
    pub is_shipped: bool,
    #[napi(ts_type = "Uint8Array")]
    pub content: Option<Uint8ArraySlice<'env>>,
}

#[napi(object, object_to_js = false)]
pub struct HoldArgument<'env> {
    pub holder: HolderArgument<'env>,
    pub spec: TerminalArgument,
    pub shell_integration: bool,
    pub screen: ScreenArgument,
    /// JSON text.
    pub meta: Option<String>,
    pub expire_after_ms: Option<f64>,
    pub keeps_after_exit: bool,
    pub attach: AttachArgument,
}

impl From<HoldArgument<'_>> for SpawnOptions {
    fn from(
        HoldArgument {
            holder,
            spec,
            shell_integration,
            screen,
            meta,
            expire_after_ms,
            keeps_after_exit,
            attach,
        }: HoldArgument<'_>,
    ) -> Self {
        let content = holder.content.map(|content| content[..].into());
        let program = Program { path: holder.path.into(), content };
        Self {
            holder: if holder.is_shipped {
                HolderProgram::Shipped(program)
            } else {
                HolderProgram::Given(program)
            },
            spec: spec.into(),
            shell_integration,
            settings: ScreenOptions::from(screen).settings,
            meta,
            expire_after: expire_after_ms.map(duration),
            keeps_after_exit,
            client: attach.into(),
        }
    }
}

#[napi(object, object_from_js = false)]
pub struct OpenedValue {
    pub spawned: Spawned,
    pub holder_pid: u32,
    pub file: String,
}

impl From<Opened> for OpenedValue {
    fn from((terminal, subscriber): Opened) -> Self {
        let (holder_pid, file) = (terminal.summary.holder_pid, terminal.summary.file.clone());
        Self {
            spawned: Spawned::new(Backend::Held(Box::new(terminal)), subscriber),
            holder_pid,
            file,
        }
    }
}

#[napi(string_enum = "lowercase")]
pub enum StateValue {
    Running,
    Exited,
    Lost,
}

#[napi(object, object_from_js = false)]
pub struct ListedValue {
    pub id: String,
    pub state: StateValue,
    pub pid: u32,
    pub file: String,
    pub cols: u16,
    pub rows: u16,
    pub title: String,
    pub cwd: Option<String>,
    pub clients: u32,
    pub started_at: f64,
    /// JSON text.
    pub meta: Option<String>,
    pub exit: Option<ExitValue>,
}

impl From<Listed> for ListedValue {
    fn from(Listed { terminal, state }: Listed) -> Self {
        let Summary {
            id, pid, file, cols, rows, title, cwd, clients, started_at, meta, exit, ..
        } = terminal;
        let state = match state {
            State::Running => StateValue::Running,
            State::Exited => StateValue::Exited,
            State::Lost => StateValue::Lost,
        };
        let (started_at, exit) = (started_at as f64, exit.map(ExitValue::from));
        Self { id, state, pid, file, cols, rows, title, cwd, clients, started_at, meta, exit }
    }
}

#[napi(js_name = "Terminals")]
pub struct TerminalsObject(Terminals);

#[napi(catch_unwind)]
pub fn terminals(env: &Env, name: String, dir: Option<String>) -> napi::Result<TerminalsObject> {
    Terminals::new(&name, dir.map(Into::into)).map(TerminalsObject).or_throw(env)
}

#[napi]
impl TerminalsObject {
    #[napi(catch_unwind, ts_return_type = "JobOf<OpenedValue>")]
    pub fn spawn(
        &self,
        env: &Env,
        doorbell: &Doorbell,
        job_id: f64,
        id: String,
        command: CommandArgument,
        options: HoldArgument<'_>,
    ) -> napi::Result<Job> {
        let command = command.into_command(Purpose::Terminal).or_throw(env)?;
        let opened = self.0.clone().spawn(id, command, options.into());
        Job::start(env, doorbell, job_id, async { opened.await.map(OpenedValue::from) })
    }

    #[napi(catch_unwind, ts_return_type = "JobOf<OpenedValue>")]
    pub fn attach(
        &self,
        env: &Env,
        doorbell: &Doorbell,
        job_id: f64,
        id: String,
        options: AttachArgument,
    ) -> napi::Result<Job> {
        let opened = self.0.clone().attach(id, options.into());
        Job::start(env, doorbell, job_id, async { opened.await.map(OpenedValue::from) })
    }

    #[napi(catch_unwind, ts_return_type = "JobOf<ListedValue[]>")]
    pub fn list(&self, env: &Env, doorbell: &Doorbell, job_id: f64) -> napi::Result<Job> {
        Job::start(env, doorbell, job_id, each_into::<_, ListedValue>(self.0.clone().list()))
    }

    #[napi(catch_unwind, ts_return_type = "JobOf<boolean>")]
    pub fn remove(
        &self,
        env: &Env,
        doorbell: &Doorbell,
        job_id: f64,
        id: String,
        signal: i32,
        grace_ms: f64,
    ) -> napi::Result<Job> {
        let ending = Ending { signal, grace_ms: milliseconds(duration(grace_ms)) };
        Job::start(env, doorbell, job_id, self.0.clone().remove(id, ending))
    }
}
