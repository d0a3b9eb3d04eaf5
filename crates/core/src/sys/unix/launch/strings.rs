//! A command's text in the form that `execve` takes.

use std::ffi::c_char;
use std::os::unix::ffi::OsStrExt;
use std::{iter, ptr};

use nix::unistd::{SysconfVar, sysconf};

use crate::error::Result;
use crate::process::Command;
use crate::sys::unix::{os, program};

/// NUL-terminated strings in one allocation.
#[derive(Default)]
pub struct Strings {
    bytes: Vec<u8>,
    starts: Vec<usize>,
    longest: usize,
}

impl Strings {
    fn push(&mut self, parts: &[&[u8]]) {
        let start = self.bytes.len();
        parts.iter().for_each(|part| self.bytes.extend_from_slice(part));
        self.bytes.push(0);
        self.starts.push(start);
        self.longest = self.longest.max(self.bytes.len() - start);
    }

    fn of<'a>(texts: impl IntoIterator<Item = &'a [u8]>) -> Self {
        let mut strings = Self::default();
        texts.into_iter().for_each(|text| strings.push(&[text]));
        strings
    }

    /// Valid for as long as `self` is.
    pub fn pointers(&self) -> Vec<*const c_char> {
        self.starts.iter().map(|&start| self.bytes[start..].as_ptr().cast()).collect()
    }

    pub fn null_terminated(&self) -> Vec<*const c_char> {
        self.pointers().into_iter().chain([ptr::null()]).collect()
    }

    fn stack_size(&self) -> usize {
        self.bytes.len() + self.starts.len() * size_of::<*const c_char>()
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
    pub fn new(command: &Command) -> Result<Self> {
        let argv0 = command.argv0.as_ref().unwrap_or(&command.file);
        let words = ["", argv0].into_iter().chain(command.args.iter().map(String::as_str));
        let argv = Strings::of(words.map(str::as_bytes));
        let mut env = Strings::default();
        for (name, value) in &command.env {
            env.push(&[name.as_bytes(), b"=", value.as_bytes()]);
        }

        let limit = |name| sysconf(name).ok().flatten().map_or(usize::MAX, |limit| limit as usize);
        let entry_limit = limit(SysconfVar::PAGE_SIZE).saturating_mul(os::MAX_PAGES_PER_ARGUMENT);
        if argv.longest.max(env.longest) > entry_limit {
            return Err(
                command.too_large(&format!("the limit of {entry_limit} bytes for one entry"))
            );
        }
        let total_limit = limit(SysconfVar::ARG_MAX);
        if os::IS_ARG_MAX_EXACT && argv.stack_size() + env.stack_size() > total_limit {
            return Err(command.too_large(&format!("the limit of {total_limit} bytes in all")));
        }

        let programs = match &command.resolved {
            Some(path) => Strings::of([path.as_os_str().as_bytes()]),
            None => Strings::of(
                program::candidates(&command.file, command).iter().map(String::as_bytes),
            ),
        };
        Ok(Self { cwd: Strings::of(iter::once(command.cwd.as_bytes())), programs, argv, env })
    }
}
