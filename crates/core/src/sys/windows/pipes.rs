//! Pipes whose one end is overlapped, for tokio, and whose other is synchronous, as ConPTY and
//! ordinary programs need. `CreatePipe` cannot make those, so they are named pipes.

use std::fs::OpenOptions;
use std::hash::{BuildHasher, RandomState};
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::{IntoRawHandle, OwnedHandle};
use std::{process, ptr};

use tokio::net::windows::named_pipe::NamedPipeServer;
use windows_sys::Win32::Foundation::{GENERIC_READ, GENERIC_WRITE};
use windows_sys::Win32::Storage::FileSystem::{
    FILE_FLAG_FIRST_PIPE_INSTANCE, FILE_FLAG_OVERLAPPED, FILE_READ_ATTRIBUTES, PIPE_ACCESS_DUPLEX,
    PIPE_ACCESS_INBOUND,
};
use windows_sys::Win32::System::Pipes::{CreateNamedPipeW, PIPE_REJECT_REMOTE_CLIENTS};

use super::{own, wide};
use crate::error::Result;
use crate::sys::During;

const BUFFER_SIZE: u32 = 64 * 1024;

/// Their end reads. Needs the reactor's context.
pub fn input_pipe() -> Result<(OwnedHandle, NamedPipeServer)> {
    // Duplex, because tokio starts a read on every pipe that it is given.
    pipe(PIPE_ACCESS_DUPLEX, GENERIC_READ)
}

/// Their end writes. Needs the reactor's context.
pub fn output_pipe() -> Result<(OwnedHandle, NamedPipeServer)> {
    pipe(PIPE_ACCESS_INBOUND, GENERIC_WRITE | FILE_READ_ATTRIBUTES)
}

/// The name is random and has one instance, so if a stranger gets in first, our own open fails.
fn pipe(our_access: u32, their_access: u32) -> Result<(OwnedHandle, NamedPipeServer)> {
    let name =
        format!(r"\\.\pipe\ferropty-{}-{:016x}", process::id(), RandomState::new().hash_one(()));
    let (wide_name, mode) =
        (wide(&name), our_access | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE);
    // SAFETY: the name is NUL-terminated, and null asks for the default security.
    let ours = unsafe {
        CreateNamedPipeW(
            wide_name.as_ptr(),
            mode,
            PIPE_REJECT_REMOTE_CLIENTS,
            1,
            BUFFER_SIZE,
            BUFFER_SIZE,
            0,
            ptr::null(),
        )
    };
    // SAFETY: that call has just returned it.
    let ours = unsafe { own(ours) }.during("CreateNamedPipeW")?;
    let theirs = OpenOptions::new().access_mode(their_access).open(&name).during("CreateFileW")?;
    // SAFETY: it is an overlapped, connected pipe, and its ownership is passed on.
    let ours = unsafe { NamedPipeServer::from_raw_handle(ours.into_raw_handle()) };
    Ok((theirs.into(), ours.during("CreateIoCompletionPort")?))
}
