//! Changes a shell's launch so that it reads our script besides the user's own files.
//!
//! The script begins with its settings, so the secret is in neither arguments nor environment.

use std::path::PathBuf;
use std::sync::Arc;

use tokio::sync::Mutex;

use super::arguments::{self, BashArguments, Kind};
use super::files::{self, PrivateFile, PrivateFolder};
use super::tracker::Tracker;
use super::{Integration, unavailable};
use crate::error::{Error, Result};
use crate::lock::Lock;
use crate::process::Command;
use crate::sys::shell;

const BASH_SCRIPT: &str = concat!(
    include_str!("scripts/start-up.bash"),
    include_str!("scripts/hooks.bash"),
    include_str!("scripts/editor.bash")
);

/// What a shell that reads our script was told.
pub struct Setup {
    pub kind: Kind,
    pub secret: String,
    pub command_path: Arc<Mutex<PathBuf>>,
    /// The shell's user, if that is not ours.
    pub reader: Option<u32>,
    script: Lock<Option<(PrivateFile, PrivateFolder)>>,
}

impl Setup {
    pub fn remove_script(&self) {
        self.script.lock().take();
    }
}

/// The command to launch in place of `command`. Where integration cannot work there is none, and
/// the shell starts as it would have.
pub fn prepare(command: &Command) -> (Integration, Option<Command>) {
    let mut tracker = Tracker::default();
    let (setup, changed) = set_up(command).map_err(|error| tracker.give_up(error)).ok().unzip();
    (Integration::new(setup, tracker), changed)
}

fn set_up(original: &Command) -> Result<(Setup, Command)> {
    let refuse = |reason: String| unavailable(&reason);
    let cannot_write =
        |error: Error| unavailable(&format!("its script could not be written ({error})"));
    let kind = arguments::kind_of(original).map_err(refuse)?;
    if shell::is_launcher(original) {
        return Err(unavailable("this program starts a shell on another system"));
    }
    let args = arguments::words_of(original).map_err(refuse)?;
    let reader = shell::other_user(original);
    let folder =
        PrivateFolder::create(&shell::temporary_folders(original), reader).map_err(cannot_write)?;
    let secret = files::random_word().map_err(cannot_write)?;
    let command_path = folder.path().with_file_name(files::random_name().map_err(cannot_write)?);

    let mut launch = Launch {
        kind,
        command: Command { args, command_line: None, ..original.clone() },
        settings: String::new(),
    };
    launch.tell("secret", &secret);
    launch.tell("file", &command_path.to_string_lossy());
    let (name, body) = match kind {
        Kind::Bash => ("integration.bash", BASH_SCRIPT),
        Kind::Zsh => (".zshenv", include_str!("scripts/integration.zsh")),
        Kind::Fish => ("integration.fish", include_str!("scripts/integration.fish")),
        Kind::PowerShell => ("integration.ps1", include_str!("scripts/integration.ps1")),
    };
    let path = folder.path().join(name);
    match kind {
        Kind::Bash => launch.enter_bash(&path.to_string_lossy()),
        Kind::Zsh => launch.enter_zsh(&folder.path().to_string_lossy()),
        Kind::Fish => launch.enter_fish(&path.to_string_lossy()),
        Kind::PowerShell => launch.enter_powershell(&path.to_string_lossy()),
    }
    .map_err(refuse)?;
    // A checkout on Windows may have given the scripts other line ends.
    let parts = [&*launch.settings, &body.replace('\r', "")];
    let file = PrivateFile::create(path, &parts, reader).map_err(cannot_write)?;
    let (script, command_path) =
        (Lock::new(Some((file, folder))), Arc::new(Mutex::new(command_path)));
    Ok((Setup { kind, secret, command_path, reader, script }, launch.command))
}

struct Launch {
    kind: Kind,
    command: Command,
    /// The assignments that the script begins with.
    settings: String,
}

impl Launch {
    /// A login shell ignores `--rcfile`, but in POSIX mode any bash reads `$ENV` and nothing else.
    /// Where that fails, the script only plays a login shell's part.
    fn enter_bash(&mut self, script: &str) -> std::result::Result<(), String> {
        let BashArguments { is_login, skips_profile, skips_rc, rc_file, others } =
            arguments::read_bash(&self.command.args)?;
        if self.command.var("POSIXLY_CORRECT").is_some() {
            return Err("POSIXLY_CORRECT is set".into());
        }
        let is_login =
            is_login || self.command.argv0.as_ref().is_some_and(|name| name.starts_with('-'));
        if is_login {
            self.tell("login", if skips_profile { "bare" } else { "profile" });
        } else if !skips_rc {
            self.tell("rc", rc_file.as_deref().unwrap_or("~/.bashrc"));
        }
        let mut args = vec!["--rcfile", script];
        if (is_login || skips_rc) && !shell::bash_ignores_env(&self.command) {
            args = if is_login { vec!["--posix", "--login"] } else { vec!["--posix"] };
            self.tell(
                "posix",
                if self.command.var("HISTFILE").is_some() { "keep" } else { "reset" },
            );
            // bash expands this variable, and must not expand the path.
            self.borrow_variable("ENV", "$FERROPTY_SCRIPT");
            self.borrow_variable("FERROPTY_SCRIPT", script);
        } else if let Some(name) = &mut self.command.argv0 {
            *name = name.trim_start_matches('-').into();
        }
        self.command.args = args.into_iter().map(String::from).chain(others).collect();
        Ok(())
    }

    fn enter_zsh(&mut self, folder: &str) -> std::result::Result<(), String> {
        arguments::check_zsh(&self.command.args)?;
        self.borrow_variable("ZDOTDIR", folder);
        Ok(())
    }

    fn enter_fish(&mut self, script: &str) -> std::result::Result<(), String> {
        arguments::check_fish(&self.command.args)?;
        let source = format!("source {}", quote(self.kind, script));
        self.command.args.extend(["--init-command".into(), source]);
        Ok(())
    }

    /// As a command and not a script file, which Windows by default refuses to run.
    fn enter_powershell(&mut self, script: &str) -> std::result::Result<(), String> {
        arguments::check_powershell(&self.command.args)?;
        let path = quote(self.kind, script);
        let source = format!(". ([scriptblock]::Create([IO.File]::ReadAllText({path})))");
        self.command.args.extend(["-NoExit".into(), "-Command".into(), source]);
        Ok(())
    }

    /// The script puts the old value back.
    fn borrow_variable(&mut self, name: &str, value: &str) {
        if let Some(at) = self.command.env.iter().position(|(other, _)| other == name) {
            let (_, old) = self.command.env.remove(at);
            self.tell(name, &old);
        }
        self.command.env.push((name.into(), value.into()));
    }

    fn tell(&mut self, name: &str, value: &str) {
        let value = quote(self.kind, value);
        self.settings += &match self.kind {
            Kind::Bash | Kind::Zsh => format!("__ferropty_{name}={value}\n"),
            Kind::Fish => format!("set -g __ferropty_{name} {value}\n"),
            Kind::PowerShell => format!("$global:__ferropty_{name} = {value}\n"),
        };
    }
}

fn quote(kind: Kind, text: &str) -> String {
    let mut quoted = String::from("'");
    for c in text.chars() {
        match (kind, c) {
            (Kind::Bash | Kind::Zsh, '\'') => quoted.push_str(r"'\'"),
            (Kind::Fish, '\'' | '\\') => quoted.push('\\'),
            // PowerShell takes typographic quotes for plain ones.
            (Kind::PowerShell, '\'' | '\u{2018}'..='\u{201b}') => quoted.push(c),
            _ => {}
        }
        quoted.push(c);
    }
    quoted + "'"
}
