//! The core with real children, and no Node in the process.

use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use crate::buffer_pool::CHUNK_LENGTH;
use crate::process::{Command, Exit, OpenMode, Purpose, Redirect};
use crate::run::{Bound, Request, Run, Stop};
use crate::sys::{Size, TerminalSpec};
use crate::terminal::screen::{ScreenOptions, Settings};
use crate::terminal::{
    Delivery, Event, InputKind, Lag, Options, Subscriber, Target, Terminal, ViewOptions,
};
use crate::testing::{block_on, text_of};

fn sh(script: &str) -> Command {
    let args = vec!["-c".into(), script.into()];
    Command { file: "sh".into(), args, cwd: "/".into(), ..Command::default() }
}

const TEXT: Delivery = Delivery { is_text: true, backlog: None, ack_window: None };

fn spawn(command: &Command) -> (Terminal, Consumer) {
    spawn_with(command, None)
}

fn spawn_with(command: &Command, screen: Option<ScreenOptions>) -> (Terminal, Consumer) {
    let size = Size { cols: 80, rows: 24, ..Size::default() };
    let spec = TerminalSpec { size, ..TerminalSpec::default() };
    let options = Options {
        spec,
        max_pending_input: usize::MAX,
        delivery: TEXT,
        screen,
        ..Options::default()
    };
    let (terminal, subscriber) = Terminal::spawn(command, &options).unwrap();
    (terminal, Consumer::new(subscriber))
}

struct Consumer(Subscriber, mpsc::Receiver<()>);

impl Consumer {
    fn new(subscriber: Subscriber) -> Self {
        let (sender, receiver) = mpsc::channel();
        subscriber.announce_with(Arc::new(move |_| sender.send(()).unwrap_or(())));
        Self(subscriber, receiver)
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
                Event::Drain
                | Event::Resize(_)
                | Event::Screen(_)
                | Event::ScreenChanged
                | Event::Shell(_) => {}
                Event::Exit(exit) => return (output, exit),
            }
        }
    }
}

#[test]
fn input_comes_back_whole_to_every_subscriber_and_then_the_exit() {
    let text = "é語🦀.".repeat(30_000);
    let (terminal, first) = spawn(&sh("stty raw -echo; printf .; head -c 300000; exit 3"));
    first.next();
    let second = Consumer::new(terminal.subscribe(TEXT));
    terminal.write(text.clone().into_bytes(), InputKind::Paste).unwrap();
    let second = thread::spawn(move || second.finish());
    let expected = (text, Exit::Exited(3));
    assert!(first.finish() == expected && second.join().unwrap() == expected);
    assert_eq!((terminal.lend_fd(), terminal.signal(libc::SIGKILL, Target::All)), (-1, Ok(false)));
}

#[test]
fn a_subscriber_that_leaves_stops_holding_the_others_back() {
    let (terminal, reader) = spawn(&sh("stty -echo; printf .; read go; head -c 1000000 /dev/zero"));
    reader.next();
    let idle = terminal.subscribe(TEXT);
    idle.set_paused(0, true);
    terminal.write(b"\r".into(), InputKind::Typing).unwrap();
    let mut length = 0;
    while length < CHUNK_LENGTH {
        let Event::Data(chunk) = reader.next() else { panic!("the output ended early") };
        length += chunk.len();
    }
    assert_eq!((length, idle.unread_length()), (CHUNK_LENGTH, CHUNK_LENGTH));
    drop(idle);
    assert_eq!(length + reader.finish().0.len(), 1_000_000);
}

#[test]
fn writes_from_several_threads_never_split_one_another() {
    const LENGTH: usize = 3000;
    let (terminal, consumer) = spawn(&sh("stty raw -echo; printf .; head -c 360000"));
    consumer.next();
    let write_in_parts = |letter| {
        for _ in 0..30 {
            let mut write = terminal.begin_write(LENGTH, InputKind::Paste).unwrap().unwrap();
            for _ in 0..3 {
                write.add(vec![letter; LENGTH / 3]);
                thread::yield_now();
            }
        }
    };
    let (output, _) = thread::scope(|scope| {
        for letter in *b"abcd" {
            scope.spawn(move || write_in_parts(letter));
        }
        consumer.finish()
    });
    assert_eq!(output.len(), 360_000);
    assert!(
        output.as_bytes().chunks(LENGTH).all(|write| write.iter().all(|&byte| byte == write[0]))
    );
}

#[test]
fn a_failed_launch_is_an_exit_with_its_cause() {
    let (_terminal, consumer) = spawn(&Command { file: "/no/such/program".into(), ..sh("") });
    assert_eq!(consumer.finish().1.shell_status(), 127);
}

#[test]
fn terminate_ends_what_it_can_see() {
    let (terminal, consumer) = spawn(&sh("trap '' HUP; sleep 100 & printf .; wait"));
    consumer.next();
    let child = terminal.child().unwrap();
    assert_eq!(block_on(terminal.processes()).unwrap().len(), 2);
    assert_eq!(block_on(terminal.ports()), Ok(Vec::new()));
    assert_eq!(terminal.foreground().unwrap().pid, terminal.pid());
    block_on(terminal.terminate(libc::SIGHUP, Duration::from_millis(10)).unwrap()).unwrap();
    assert_eq!(
        (child.signal_all(0), consumer.finish().1),
        (Ok(false), Exit::Signaled(libc::SIGKILL))
    );
}

#[test]
fn a_panic_on_the_io_thread_ends_one_terminal_and_not_the_others() {
    let (bystander, bystanders_consumer) = spawn(&sh("read line; exit 4"));
    let (victim, consumer) = spawn(&sh("exec sleep 100"));
    let child = victim.child().unwrap();
    consumer.0.announce_with(Arc::new(|_| panic!("on purpose")));
    victim.write(b"echoed".into(), InputKind::Typing).unwrap();
    assert_eq!(block_on(child.exited()), Exit::Signaled(libc::SIGHUP));

    bystander.write(b"\r".into(), InputKind::Typing).unwrap();
    assert_eq!(bystanders_consumer.finish().1, Exit::Exited(4));
}

#[test]
fn a_panic_in_the_screen_costs_the_screen_and_nothing_else() {
    let options = ScreenOptions { settings: Settings::default(), answers: true };
    let (terminal, consumer) = spawn_with(&sh("read word; stty size; exit 4"), Some(options));
    let screen = terminal.screen().unwrap();
    let view = screen.view(TEXT, ViewOptions { is_read_only: true, lag: Lag::Block }).unwrap();
    assert!(screen.read(|_| panic!("on purpose")).is_err());
    assert_eq!(screen.read(|grid| grid.text()).unwrap_err().code, "ERR_PTY_INTERNAL");

    terminal.resize(Size { cols: 33, rows: 11, ..Size::default() }).unwrap();
    terminal.write(b"go\r".into(), InputKind::Typing).unwrap();
    assert_eq!(consumer.finish(), ("go\r\n11 33\r\n".into(), Exit::Exited(4)));
    assert!(Consumer::new(view).finish().0.ends_with("go\r\n11 33\r\n"));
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
        grace: None,
        linger: None,
        bound: Bound::Cap(6),
        is_plain: false,
        is_text: true,
        has_listener: false,
    })
    .unwrap();
    let outcome = block_on(outcome);
    assert_eq!(
        (outcome.stop, text_of(&outcome.stdout), outcome.stderr.len()),
        (Some(Stop::OutputLimit), "iny\ny\n".into(), 0)
    );
}
