//! The core with real children, and no Node in the process.

use std::sync::mpsc;
use std::time::Duration;

use crate::process::{Command, Exit, OpenMode, Purpose, Redirect};
use crate::run::{Request, Run, Stop};
use crate::sys::{Size, TerminalSpec};
use crate::terminal::{Announce, Backlog, Event, Options, Target, Terminal};
use crate::testing::{block_on, text_of};

fn sh(script: &str) -> Command {
    let args = vec!["-c".into(), script.into()];
    Command { file: "sh".into(), args, cwd: "/".into(), ..Command::default() }
}

fn spawn(command: &Command, announce: Announce) -> Terminal {
    let spec = TerminalSpec {
        size: Size { cols: 80, rows: 24, ..Size::default() },
        ..TerminalSpec::default()
    };
    let backlog = Backlog { bytes: 0, blocks: true };
    Terminal::spawn(
        command,
        &spec,
        Options { is_text: true, backlog, max_pending_input: usize::MAX },
        announce,
    )
    .unwrap()
}

struct Consumer(Terminal, mpsc::Receiver<()>);

impl Consumer {
    fn new(command: &Command) -> Self {
        let (sender, receiver) = mpsc::channel();
        let terminal = spawn(command, Box::new(move |_| sender.send(()).unwrap_or(())));
        terminal.listen();
        Self(terminal, receiver)
    }

    fn next(&self) -> Event {
        loop {
            match self.0.take() {
                Some(event) => return event,
                None => self.1.recv().unwrap(),
            }
        }
    }

    fn finish(&self) -> (String, Exit) {
        let mut output = String::new();
        loop {
            match self.next() {
                Event::Data(chunk) => output += &text_of(&chunk),
                Event::Drain => {}
                Event::Exit(exit) => return (output, exit),
            }
        }
    }
}

#[test]
fn input_comes_back_whole_and_then_the_exit() {
    let text = "é語🦀.".repeat(30_000);
    let consumer = Consumer::new(&sh("stty raw -echo; printf .; head -c 300000; exit 3"));
    consumer.next();
    consumer.0.write(text.clone().into_bytes()).unwrap();
    assert!(consumer.finish() == (text, Exit::Exited(3)));
    assert_eq!((consumer.0.fd(), consumer.0.signal(libc::SIGKILL, Target::All)), (-1, Ok(false)));
}

#[test]
fn a_failed_launch_is_an_exit_with_its_cause() {
    let (_, exit) = Consumer::new(&Command { file: "/no/such/program".into(), ..sh("") }).finish();
    assert_eq!(exit.shell_status(), 127);
}

#[test]
fn terminate_ends_what_it_can_see() {
    let consumer = Consumer::new(&sh("trap '' HUP; sleep 100 & printf .; wait"));
    consumer.next();
    let child = consumer.0.child().unwrap();
    assert_eq!((child.processes().unwrap().len(), child.ports()), (2, Ok(Vec::new())));
    assert_eq!(consumer.0.foreground().unwrap().pid, consumer.0.pid());
    block_on(consumer.0.terminate(libc::SIGHUP, Duration::from_millis(10)).unwrap());
    assert_eq!(
        (child.is_anyone_left(), consumer.finish().1),
        (Ok(false), Exit::Signaled(libc::SIGKILL))
    );
}

#[test]
fn a_panic_on_the_io_thread_ends_one_terminal_and_not_the_others() {
    let bystander = Consumer::new(&sh("read line; exit 4"));
    let (sender, receiver) = mpsc::channel::<()>();
    let announce = move |_| {
        let _ = sender.send(());
        panic!("on purpose");
    };
    let victim = spawn(&sh("printf .; exec sleep 100"), Box::new(announce));
    let child = victim.child().unwrap();
    victim.listen();
    receiver.recv().unwrap();
    assert_eq!(block_on(child.exited()), Exit::Signaled(libc::SIGHUP));

    bystander.0.write(b"\r".into()).unwrap();
    assert_eq!(bystander.finish().1, Exit::Exited(4));
}

#[test]
fn a_run_stops_at_its_cap() {
    let redirects = vec![Redirect::Open { fd: 2, path: "/dev/null".into(), mode: OpenMode::Write }];
    let (_run, outcome) = Run::new(Request {
        command: Command { purpose: Purpose::Run, redirects, ..sh("cat; echo hidden >&2; yes") },
        terminal: None,
        input: Some(b"in".into()),
        allow: None,
        timeout: Duration::MAX,
        max_output: 6,
        is_text: true,
    });
    let outcome = block_on(outcome);
    assert_eq!(
        (outcome.stop, text_of(&outcome.stdout), outcome.stderr.len()),
        (Some(Stop::OutputLimit), "iny\ny\n".into(), 0)
    );
}
