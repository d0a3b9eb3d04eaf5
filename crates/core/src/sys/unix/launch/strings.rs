//! A command's text in the form that `execve` takes.

use std::ffi::c_char;
use std::os::unix::ffi::OsStrExt;
use std::{iter, ptr};

use nix::unistd::{SysconfVar, sysconf};

use crate::error::Result;
use crate::process::{Command, memory};
use crate::sys::unix::{os, program};

/// NUL-terminated strings in one allocation.
#[derive(Default)]
pub struct Strings {
    bytes: Vec<u8>,
    starts: Vec<usize>,
}

impl Strings {
    fn push(&mut self, parts: &[&[u8]]) -> Result<()> {
        let length = parts.iter().map(|part| part.len()).sum::<usize>() + 1;
        memory::reserve(&mut self.bytes, length, "the command")?;
        memory::reserve(&mut self.starts, 1, "the command")?;
        self.starts.push(self.bytes.len());
        parts.iter().for_each(|part| self.bytes.extend_from_slice(part));
        self.bytes.push(0);
        Ok(())
    }

    fn of(texts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Result<Self> {
        let mut strings = Self::default();
        texts.into_iter().try_for_each(|text| strings.push(&[text.as_ref()]))?;
        Ok(strings)
    }

    /// Valid for as long as `self` is.
    pub fn pointers(&self) -> Vec<*const c_char> {
        self.starts.iter().map(|&start| self.bytes[start..].as_ptr().cast()).collect()
    }

    pub fn null_terminated(&self) -> Vec<*const c_char> {
        self.pointers().into_iter().chain([ptr::null()]).collect()
    }
}

pub struct CommandStrings {
    pub cwd: Strings,
    pub programs: Strings,
    /// Starts with the spare slot that `in_child::Plan` asks for.
    pub argv: Strings,
    pub env: Strings,
}

impl CommandStrings {
    /// Refuses what the OS is sure to refuse, before any file is truncated on its behalf.
    pub fn new(command: &Command, mark: Option<os::Mark>) -> Result<Self> {
        check_limits(command)?;
        command.check_size()?;
        let mut env = Strings::default();
        for variable in os::marked_env(&command.env, mark) {
            env.push(&[variable.0.as_bytes(), b"=", variable.1.as_bytes()])?;
        }
        let programs = match &command.resolved {
            Some(path) => Strings::of([path.as_os_str().as_bytes()]),
            None => Strings::of(program::candidates(&command.file, command)),
        }?;
        let argv = Strings::of(iter::once("").chain(words(command)))?;
        Ok(Self { cwd: Strings::of([&command.cwd])?, programs, argv, env })
    }
}

fn words(command: &Command) -> impl Iterator<Item = &str> + Clone {
    let argv0 = command.argv0.as_ref().unwrap_or(&command.file);
    iter::once(argv0).chain(&command.args).map(String::as_str)
}

/// Measures without copying, since the command may be as large as the memory that is left.
fn check_limits(command: &Command) -> Result<()> {
    let variables = command.env.iter().map(|(name, value)| name.len() + "=".len() + value.len());
    let sizes = words(command).map(str::len).chain(variables).map(|length| length + "\0".len());
    let limit = |name| sysconf(name).ok().flatten().map_or(usize::MAX, |limit| limit as usize);

    let entry_limit = limit(SysconfVar::PAGE_SIZE).saturating_mul(os::MAX_PAGES_PER_ARGUMENT);
    if sizes.clone().any(|size| size > entry_limit) {
        return Err(command.too_large(&format!("the limit of {entry_limit} bytes for one entry")));
    }
    let total_limit = limit(SysconfVar::ARG_MAX);
    let total: usize = sizes.map(|size| size + size_of::<*const c_char>()).sum();
    if os::IS_ARG_MAX_EXACT && total > total_limit {
        return Err(command.too_large(&format!("the limit of {total_limit} bytes in all")));
    }
    Ok(())
}
