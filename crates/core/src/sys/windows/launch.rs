//! Starts a child on a pseudoconsole or on pipes. Every call here needs the reactor's context.

use std::ffi::c_void;
use std::fs::File;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::path::{self, PathBuf};
use std::sync::{Arc, Weak};
use std::{env, io, ptr};

use windows_sys::Win32::Foundation::{FALSE, HANDLE, HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::System::Console::{HPCON, SetConsoleCtrlHandler};
use windows_sys::Win32::System::Threading::{
    CREATE_NO_WINDOW, CREATE_UNICODE_ENVIRONMENT, CreateProcessW, DeleteProcThreadAttributeList,
    EXTENDED_STARTUPINFO_PRESENT, InitializeProcThreadAttributeList,
    PROC_THREAD_ATTRIBUTE_HANDLE_LIST, PROC_THREAD_ATTRIBUTE_JOB_LIST,
    PROC_THREAD_ATTRIBUTE_PSEUDOCONSOLE, PROCESS_INFORMATION, STARTF_USESTDHANDLES, STARTUPINFOEXW,
    UpdateProcThreadAttribute,
};

use super::conpty::PseudoConsole;
use super::console::Console;
use super::job::Job;
use super::pipes::{input_pipe, output_pipe};
use super::process::Process;
use super::{Child, EXEC_SYSCALL, Master, check, find_program, own, unsupported, wide};
use crate::error::{Error, Result};
use crate::process::{Command, Purpose};
use crate::sys::windows_text::command_line;
use crate::sys::windows_text::env_block::env_block;
use crate::sys::{During, OnPipes, OnTerminal, TerminalSpec};

const MAX_COMMAND_LINE: usize = 32_767;

pub fn launch_on_terminal(
    command: &Command,
    spec: &TerminalSpec,
    pipes_input: bool,
) -> Result<OnTerminal> {
    let strings = Strings::new(command)?;
    let (consoles_input, input) = input_pipe()?;
    let (consoles_output, output) = output_pipe()?;
    let pseudo_console = PseudoConsole::new(spec, &consoles_input, &consoles_output)?;
    let handle = pseudo_console.handle();
    // From here on, an error drops the master, which closes the console without blocking.
    let master =
        Master { console: Console::new(pseudo_console, input, spec.inherits_cursor), output };
    let (their_stdin, stdin) = pipes_input.then(input_pipe).transpose()?.unzip();

    // "Ignore Ctrl-C" is inherited. node-pty turns it off in the host too.
    // SAFETY: with no handler, this only sets that flag.
    unsafe { SetConsoleCtrlHandler(None, FALSE) };
    let wiring = Wiring { console: Some(handle), stdio: [their_stdin.as_ref(), None, None] };
    let child = launch(command, &strings, &wiring, Arc::downgrade(&master.console))?;
    Ok(OnTerminal { child, master, stdin, failure: None })
}

pub fn launch_on_pipes(command: &Command, pipes_input: bool) -> Result<OnPipes> {
    let strings = Strings::new(command)?;
    let (their_stdin, stdin) = match pipes_input {
        true => input_pipe().map(|(theirs, ours)| (theirs, Some(ours)))?,
        false => (File::open("NUL").during("CreateFileW")?.into(), None),
    };
    let (their_stdout, stdout) = output_pipe()?;
    let (their_stderr, stderr) = output_pipe()?;
    let wiring =
        Wiring { console: None, stdio: [&their_stdin, &their_stdout, &their_stderr].map(Some) };
    Ok(OnPipes { child: launch(command, &strings, &wiring, Weak::new())?, stdin, stdout, stderr })
}

struct Wiring<'a> {
    console: Option<HPCON>,
    /// `None` means the console's own. Leaving the handles out would mean the host's.
    stdio: [Option<&'a OwnedHandle>; 3],
}

/// A command's text, as NUL-terminated UTF-16.
struct Strings {
    program: Vec<u16>,
    command_line: Vec<u16>,
    env: Vec<u16>,
    cwd: Vec<u16>,
}

impl Strings {
    fn new(command: &Command) -> Result<Self> {
        if command.argv0.is_some() {
            return Err(unsupported("argv0 or login"));
        }
        if !command.redirects.is_empty() {
            return Err(unsupported("redirects"));
        }
        let system_root = env::var("SystemRoot").unwrap_or_else(|_| r"C:\Windows".into());
        let found =
            command.resolved.clone().map_or_else(|| find_program(&command.file, command), Ok)?;
        let (program, line) = match found.to_string_lossy() {
            script if command_line::is_batch_file(&script) => (
                PathBuf::from(&system_root).join(r"System32\cmd.exe"),
                command_line::for_batch_file(&script, command)?,
            ),
            _ => (found.clone(), command_line::for_program(command)),
        };
        let command_line = wide(line);
        if command_line.len() > MAX_COMMAND_LINE {
            let arguments = Command { env: Vec::new(), ..command.clone() };
            return Err(arguments.too_large("the limit of 32767 characters for a command line"));
        }
        let cwd = wide(path::absolute(&command.cwd).during("GetFullPathNameW")?);
        Ok(Self {
            program: wide(program),
            command_line,
            env: env_block(&command.env, Some(&system_root)),
            cwd,
        })
    }
}

fn launch(
    command: &Command,
    strings: &Strings,
    wiring: &Wiring<'_>,
    console: Weak<Console>,
) -> Result<Arc<Child>> {
    let job = Job::new(command.purpose == Purpose::Run).during("CreateJobObjectW")?;
    // Some Store programs cannot be started in a job.
    let (process, job) = create_process(strings, wiring, Some(&job))
        .map(|process| (process, Some(job)))
        .or_else(|_| create_process(strings, wiring, None).map(|process| (process, None)))
        .map_err(|cause| {
            // node-pty's words, which programs parse.
            let prefix = format!(
                "Cannot create process, error code: {}.",
                cause.raw_os_error().unwrap_or(0)
            );
            let has_cwd = path::Path::new(&command.cwd).is_dir();
            let (syscall, path) =
                if has_cwd { (EXEC_SYSCALL, &command.file) } else { ("chdir", &command.cwd) };
            Error::os(syscall, cause).with_path(path).prefixed(&prefix)
        })?;
    Child::new(process, job, console).map(Arc::new)
}

fn create_process(
    strings: &Strings,
    wiring: &Wiring<'_>,
    job: Option<&Job>,
) -> io::Result<Process> {
    let stdio =
        wiring.stdio.map(|handle| handle.map_or(ptr::null_mut(), AsRawHandle::as_raw_handle));
    let inherited: Vec<HANDLE> = stdio.into_iter().filter(|handle| !handle.is_null()).collect();
    let jobs: Vec<HANDLE> = job.map(Job::raw).into_iter().collect();
    for &handle in &inherited {
        // SAFETY: the handle is open.
        check(unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT) })?;
    }

    let mut attributes = Attributes::new()?;
    for (name, handles) in
        [(PROC_THREAD_ATTRIBUTE_HANDLE_LIST, &inherited), (PROC_THREAD_ATTRIBUTE_JOB_LIST, &jobs)]
    {
        if !handles.is_empty() {
            // SAFETY: these take an array of handles, and both arrays outlive `attributes`.
            unsafe { attributes.set(name, handles.as_ptr().cast(), size_of_val(&**handles)) }?;
        }
    }
    if let Some(console) = wiring.console {
        // SAFETY: this one takes the handle itself, in place of a pointer.
        unsafe {
            attributes.set(
                PROC_THREAD_ATTRIBUTE_PSEUDOCONSOLE,
                console as *const c_void,
                size_of::<HPCON>(),
            )
        }?;
    }

    let mut startup =
        STARTUPINFOEXW { lpAttributeList: attributes.as_ptr(), ..STARTUPINFOEXW::default() };
    let basics = &mut startup.StartupInfo;
    basics.cb = size_of::<STARTUPINFOEXW>() as u32;
    basics.dwFlags = STARTF_USESTDHANDLES;
    [basics.hStdInput, basics.hStdOutput, basics.hStdError] = stdio;
    let window = if wiring.console.is_some() { 0 } else { CREATE_NO_WINDOW };
    let mut command_line = strings.command_line.clone();
    let mut created = PROCESS_INFORMATION::default();
    // SAFETY: the strings are terminated, the command line is writable, and `startup` is complete.
    check(unsafe {
        CreateProcessW(
            strings.program.as_ptr(),
            command_line.as_mut_ptr(),
            ptr::null(),
            ptr::null(),
            i32::from(!inherited.is_empty()),
            EXTENDED_STARTUPINFO_PRESENT | CREATE_UNICODE_ENVIRONMENT | window,
            strings.env.as_ptr().cast(),
            strings.cwd.as_ptr(),
            (&raw const startup).cast(),
            &mut created,
        )
    })?;
    // SAFETY: that call has just returned it.
    drop(unsafe { own(created.hThread) });
    // SAFETY: as above.
    Ok(Process { handle: unsafe { own(created.hProcess) }?, pid: created.dwProcessId })
}

/// A `PROC_THREAD_ATTRIBUTE_LIST`, in words for the sake of alignment.
struct Attributes(Vec<usize>);

impl Attributes {
    const CAPACITY: u32 = 3;

    fn new() -> io::Result<Self> {
        let mut size = 0;
        // SAFETY: with no list, this only gives the size.
        unsafe { InitializeProcThreadAttributeList(ptr::null_mut(), Self::CAPACITY, 0, &mut size) };
        let mut words = vec![0; size.div_ceil(size_of::<usize>())];
        // SAFETY: `words` has that size.
        check(unsafe {
            InitializeProcThreadAttributeList(
                words.as_mut_ptr().cast(),
                Self::CAPACITY,
                0,
                &mut size,
            )
        })?;
        Ok(Self(words))
    }

    fn as_ptr(&mut self) -> *mut c_void {
        self.0.as_mut_ptr().cast()
    }

    /// # Safety
    ///
    /// `value` must be what `name` takes, and outlive the list.
    unsafe fn set(&mut self, name: u32, value: *const c_void, size: usize) -> io::Result<()> {
        // SAFETY: the list is initialized, and the caller vouches for the rest.
        check(unsafe {
            UpdateProcThreadAttribute(
                self.as_ptr(),
                0,
                name as usize,
                value,
                size,
                ptr::null_mut(),
                ptr::null(),
            )
        })
    }
}

impl Drop for Attributes {
    fn drop(&mut self) {
        // SAFETY: the list is initialized, and this is its last use.
        unsafe { DeleteProcThreadAttributeList(self.as_ptr()) };
    }
}
