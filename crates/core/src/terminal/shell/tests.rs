//! What only a caller in Rust can do. `__test__/unix/shell.test.js` has the rest.

use std::{env, future};

use super::*;
use crate::keep::Keep;
use crate::process::Command;
use crate::sys::{TerminalSpec, find_program};
use crate::terminal::{Options, Terminal};
use crate::testing::block_on;

#[test]
fn a_shell_needs_no_subscriber_and_a_dropped_call_is_aborted() {
    let variables = [("PATH", env::var("PATH").unwrap()), ("HISTFILE", String::new())];
    let command = Command {
        file: "/bin/bash".into(),
        args: vec!["--norc".into()],
        env: variables.map(|(name, value)| (name.into(), value)).into(),
        cwd: "/".into(),
        ..Command::default()
    };
    if find_program(&command.file, &command).is_err() {
        return eprintln!("skipped: needs bash");
    }
    let size = Size { cols: 80, rows: 24, ..Size::default() };
    let spec = TerminalSpec { size, ..TerminalSpec::default() };
    let options = Options { spec, shell_integration: true, ..Options::default() };
    let terminal = Terminal::spawn(&command, &options).unwrap().0;
    let shell = terminal.shell().unwrap();
    let exec = |command: &str| {
        let timeout = Some(Duration::from_secs(60));
        shell.exec(
            ExecRequest { command: command.into(), timeout, keep: Keep::ALL },
            future::pending(),
        )
    };

    let dropped = exec("sleep 600");
    let mut progress = shell.integration.progress.subscribe();
    block_on(async move { drop(progress.wait_for(|now| now.phase == Phase::Running).await) });
    drop(dropped);
    assert_eq!(block_on(exec("cd /usr; echo $PWD")).output, "/usr");
    assert_eq!((shell.state(), shell.cwd()), (ShellState::Prompt, Some("/usr".into())));
}
