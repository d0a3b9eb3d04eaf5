//! Starts the holder program with no handle of the app's. It connects back to a pipe that it is named.

use std::ffi::OsString;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::path::Path;
use std::time::Duration;
use std::{env, fs, io, ptr, thread};

use ferropty_core::reactor;
use tokio::time::timeout;
use windows_sys::Win32::Foundation::{FALSE, STILL_ACTIVE};
use windows_sys::Win32::System::Threading::{
    CREATE_BREAKAWAY_FROM_JOB, CREATE_UNICODE_ENVIRONMENT, CreateProcessW, DETACHED_PROCESS,
    GetExitCodeProcess, PROCESS_INFORMATION, STARTUPINFOW, TerminateProcess,
};

use super::{Listener, Stream, check, wide};
use crate::sys::Way;

pub const RUNS_HOLDER_IN_PLACE: bool = false;
const MAX_PATH: usize = 260;
const EXIT_CHECK_INTERVAL: Duration = Duration::from_millis(50);

/// What is needed of the host's environment: a launch looks in the host's PATH after the child's.
#[derive(Clone)]
pub struct HostFacts {
    path: OsString,
    system_root: OsString,
}

impl HostFacts {
    pub fn read() -> Self {
        let system_root = env::var_os("SystemRoot").unwrap_or_else(|| r"C:\Windows".into());
        Self { path: env::var_os("PATH").unwrap_or_default(), system_root }
    }

    /// Only trying tells whether the app's job lets a process leave.
    pub fn may_start_in_own_scope(&self) -> bool {
        true
    }

    fn environment(&self) -> Vec<u16> {
        let variables = [("PATH=", &self.path), ("SystemRoot=", &self.system_root)];
        let entries = variables.map(|(name, value)| name.encode_utf16().chain(wide(value)));
        entries.into_iter().flatten().chain([0]).collect()
    }
}

pub struct Started {
    process: OwnedHandle,
    listener: Listener,
}

pub fn start(program: &Path, way: Way, host: &HostFacts) -> io::Result<Started> {
    let _context = reactor::handle().map_err(io::Error::other)?.enter();
    let listener = Listener::with_random_name()?;
    let is_long = program.as_os_str().len() >= MAX_PATH;
    let program = if is_long { wide(fs::canonicalize(program)?) } else { wide(program) };
    let mut command_line = wide(format!("ferropty-holder {}", listener.name));
    let (environment, cwd) = (host.environment(), wide(&host.system_root));
    let breakaway = if way == Way::OwnScope { CREATE_BREAKAWAY_FROM_JOB } else { 0 };
    let startup = STARTUPINFOW { cb: size_of::<STARTUPINFOW>() as u32, ..STARTUPINFOW::default() };
    let mut created = PROCESS_INFORMATION::default();
    // SAFETY: the strings are terminated, the command line is writable, and `startup` is complete.
    check(unsafe {
        CreateProcessW(
            program.as_ptr(),
            command_line.as_mut_ptr(),
            ptr::null(),
            ptr::null(),
            FALSE,
            DETACHED_PROCESS | CREATE_UNICODE_ENVIRONMENT | breakaway,
            environment.as_ptr().cast(),
            cwd.as_ptr(),
            &startup,
            &mut created,
        )
    })?;
    // SAFETY: that call has just returned it.
    drop(unsafe { OwnedHandle::from_raw_handle(created.hThread) });
    // SAFETY: as above.
    Ok(Started { process: unsafe { OwnedHandle::from_raw_handle(created.hProcess) }, listener })
}

impl Started {
    pub async fn stream(&mut self) -> io::Result<Stream> {
        while self.exit_code().is_none() {
            if let Ok(stream) = timeout(EXIT_CHECK_INTERVAL, self.listener.accept()).await {
                return stream;
            }
        }
        Err(io::ErrorKind::NotConnected.into())
    }

    /// Ends the process unless it is a holder, and says how it ended.
    pub fn settle(self, is_holder: bool) -> String {
        let code = self.exit_code();
        if !is_holder {
            // SAFETY: the handle is open.
            unsafe { TerminateProcess(self.process.as_raw_handle(), 1) };
        }
        code.map_or("it was still running".into(), |code| format!("exit code: {code:#x}"))
    }

    fn exit_code(&self) -> Option<u32> {
        let mut code = 0;
        // SAFETY: the handle is open, and `code` is writable.
        check(unsafe { GetExitCodeProcess(self.process.as_raw_handle(), &mut code) }).ok()?;
        (code != STILL_ACTIVE.cast_unsigned()).then_some(code)
    }
}

/// The name of the app's pipe.
pub struct Starter(String);

impl Starter {
    /// Needs the reactor's context.
    pub fn into_stream(self) -> io::Result<Stream> {
        Stream::open(&self.0)
    }
}

pub fn become_holder() -> io::Result<Starter> {
    let name = env::args_os().nth(1).and_then(|name| name.into_string().ok());
    name.map(Starter).ok_or(io::ErrorKind::InvalidInput.into())
}

/// Windows has no way to ask a process with no window and no console to stop.
pub fn wait_for_stop_signal() {
    loop {
        thread::park();
    }
}
