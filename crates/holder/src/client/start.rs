//! Starts a holder, and has it launch the child.

use std::io;
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use ferropty_core::process::Command;
use ferropty_core::terminal::TerminalSpec;
use ferropty_core::terminal::screen::{self, Rgb, Settings};
use ferropty_core::{During, Error, Result, SIGHUP, reactor};
use tokio::time::{Instant, timeout};

use super::find::{Found, find};
use super::open::{self, ClientOptions, Opened};
use super::{PATIENCE, Terminals, ask_to_remove, is_shortage, timed_out};
use crate::protocol::{
    Ending, Incoming, Launch, MAX_FROM_HOLDER, ToClient, ToHolder, milliseconds,
};
use crate::store::{Folder, Program};
use crate::sys::{self, Way};

/// A virus scanner may hold up a new program's first start, and a launch may have a slow disk to read.
const START_PATIENCE: Duration = Duration::from_secs(20);

#[derive(Debug, Clone)]
pub enum HolderProgram {
    /// The package's own.
    Shipped(Program),
    /// The app's choice, which is run where it is.
    Given(Program),
}

enum Place {
    Original,
    Copy,
}

pub struct SpawnOptions {
    pub holder: HolderProgram,
    pub spec: TerminalSpec,
    pub shell_integration: bool,
    /// For the holder's screen.
    pub settings: Settings,
    pub meta: Option<String>,
    pub expire_after: Option<Duration>,
    pub keeps_after_exit: bool,
    pub client: ClientOptions,
}

impl Terminals {
    pub async fn spawn(
        self,
        id: String,
        command: Command,
        options: SpawnOptions,
    ) -> Result<Opened> {
        command.check_size()?;
        screen::check_size(options.spec.size)?;
        let SpawnOptions {
            holder,
            spec,
            shell_integration,
            settings,
            meta,
            expire_after,
            keeps_after_exit,
            client,
        } = options;
        let (folder, has_tidied) = (self.folder.clone(), self.has_tidied.swap(true, Relaxed));
        let prepare = move || {
            folder.create()?;
            if !has_tidied {
                folder.forget_expired();
            }
            Ok(with_copy_of_console(&folder, spec))
        };
        let spec = reactor::blocking(prepare).await?;
        let [foreground, background] = [settings.foreground, settings.background]
            .map(|Rgb(red, green, blue)| [red, green, blue]);
        let launch = ToHolder::Launch(Box::new(Launch {
            folder: self.folder.path().to_string_lossy().into_owned(),
            id: id.clone(),
            meta,
            command,
            spec,
            shell_integration,
            scrollback: settings.scrollback,
            foreground,
            background,
            expire_after_ms: expire_after.map(milliseconds),
            keeps_after_exit,
            view: client.view,
        }));
        let deadline = Instant::now() + START_PATIENCE;
        while Instant::now() < deadline {
            let mut incoming = self.start_holder(&holder).await?;
            incoming.connection.send(&launch);
            let answer = open::answer(&mut incoming, START_PATIENCE).await?;
            match answer.during("read").map_err(|error| error.prefixed("The holder has died:"))? {
                Some(attached) => return Ok(open::from_launch(incoming, attached, client)),
                None => drop(incoming),
            }
            self.make_way(&id).await?;
        }
        Err(timed_out())
    }

    /// For an id whose lock was taken. It is an error if its terminal runs.
    async fn make_way(&self, id: &str) -> Result<()> {
        match find(&self.folder.slot(id), Instant::now() + PATIENCE).await? {
            Found::Holder(holder) if holder.terminal.exit.is_none() => Err(Error::new(
                "ERR_PTY_EXISTS",
                format!(
                    "A terminal with the id {id:?} is running. Attach to it, or remove it first."
                ),
            )),
            Found::Holder(holder) => {
                ask_to_remove(*holder, Ending { signal: SIGHUP, grace_ms: 0 }).await.map(drop)
            }
            Found::Nobody(claim) => {
                reactor::blocking(move || {
                    drop(claim);
                    Ok(())
                })
                .await
            }
        }
    }

    async fn start_holder(&self, holder: &HolderProgram) -> Result<Incoming> {
        let (program, places): (_, &[Place]) = match holder {
            HolderProgram::Given(program) => (program, &[Place::Original]),
            HolderProgram::Shipped(program) if sys::RUNS_HOLDER_IN_PLACE => {
                (program, &[Place::Original, Place::Copy])
            }
            HolderProgram::Shipped(program) => (program, &[Place::Copy, Place::Original]),
        };
        let mut failures = Vec::new();
        for place in places {
            let (folder, program) = (self.folder.clone(), program.clone());
            let path = match place {
                Place::Original => Ok(program.path),
                Place::Copy => reactor::blocking(move || folder.copy_of(&program, &[])).await,
            };
            let failure = match path {
                Err(error) => error.prefixed("to copy it:"),
                Ok(path) => match self.run(&path).await {
                    Ok(incoming) => return Ok(incoming),
                    Err(error) => error.prefixed(&format!("{}:", path.display())),
                },
            };
            if is_shortage(&failure) {
                return Err(failure);
            }
            failures.push(failure.message);
        }
        Err(no_holder(&failures))
    }

    async fn run(&self, program: &Path) -> Result<Incoming> {
        if self.host.may_start_in_own_scope()
            && let Ok(incoming) = self.run_in(program, Way::OwnScope).await
        {
            return Ok(incoming);
        }
        self.run_in(program, Way::Plain).await
    }

    async fn run_in(&self, program: &Path, way: Way) -> Result<Incoming> {
        let (program, host) = (program.to_owned(), self.host.clone());
        let mut started =
            reactor::launching(move || sys::start(&program, way, &host).during("spawn")).await?;
        let ready = timeout(START_PATIENCE, async {
            let mut incoming = Incoming::new(started.stream().await?, MAX_FROM_HOLDER);
            incoming
                .expect(|message| matches!(message, ToClient::Ready { .. }).then_some(()))
                .await?;
            io::Result::Ok(incoming)
        });
        let ready = ready.await.ok().and_then(|ready| ready.ok());
        let is_holder = ready.is_some();
        let status = reactor::launching(move || Ok(started.settle(is_holder))).await?;
        ready.ok_or_else(|| {
            Error::new("UNKNOWN", format!("it did not answer as a holder does ({status})"))
        })
    }
}

/// An installer would kill the console's host just as it would the holder.
fn with_copy_of_console(folder: &Folder, spec: TerminalSpec) -> TerminalSpec {
    let copy = spec.conpty_dll.as_ref().and_then(|dll| {
        let copy =
            folder.copy_of(&Program { path: dll.into(), content: None }, &["OpenConsole.exe"]);
        copy.ok()?.into_os_string().into_string().ok()
    });
    TerminalSpec { conpty_dll: copy.or(spec.conpty_dll), ..spec }
}

fn no_holder(failures: &[String]) -> Error {
    let message = format!(
        "ferropty cannot run the holder program, which keeps a persistent terminal. It tried:\n  {}\n\
         Keep ferropty-holder beside the addon's .node file, or pass its path as holderPath.",
        failures.join("\n  ")
    );
    Error::new("ERR_PTY_NO_HOLDER", message)
}
