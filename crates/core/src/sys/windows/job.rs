//! A Job Object: the child and all that it starts, which is what a session is on Unix.

use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::{io, ptr};

use windows_sys::Win32::Foundation::{ERROR_MORE_DATA, HANDLE};
use windows_sys::Win32::System::JobObjects::{
    CreateJobObjectW, JOB_OBJECT_LIMIT_BREAKAWAY_OK, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectBasicProcessIdList,
    JobObjectExtendedLimitInformation, QueryInformationJobObject, SetInformationJobObject,
    TerminateJobObject,
};

use super::process::{KILLED_EXIT_CODE, Process};
use super::{check, own};

pub struct Job(OwnedHandle);

impl Job {
    /// A terminal's job must not die with the host: it also holds editors started from the shell.
    pub fn new(dies_with_host: bool) -> io::Result<Self> {
        // SAFETY: nulls ask for the default security and no name.
        let handle = unsafe { CreateJobObjectW(ptr::null(), ptr::null()) };
        // SAFETY: that call has just returned it.
        let job = Self(unsafe { own(handle) }?);
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_BREAKAWAY_OK
            | if dies_with_host { JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE } else { 0 };
        let (buffer, size) = ((&raw const limits).cast(), size_of_val(&limits) as u32);
        // SAFETY: the handle is open, and the pointer and the size are those of `limits`.
        check(unsafe {
            SetInformationJobObject(job.raw(), JobObjectExtendedLimitInformation, buffer, size)
        })?;
        Ok(job)
    }

    pub fn raw(&self) -> HANDLE {
        self.0.as_raw_handle()
    }

    pub fn kill(&self) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.raw(), KILLED_EXIT_CODE) };
    }

    pub fn members(&self) -> Vec<Process> {
        let mut opened: Vec<Process> = self.pids().into_iter().filter_map(Process::open).collect();
        // An id may have been reused before it was opened. Now it cannot be, so ask again.
        let pids = self.pids();
        opened.retain(|process| pids.contains(&process.pid) && process.is_running());
        opened
    }

    fn pids(&self) -> Vec<u32> {
        // Two 32-bit counts, of which the second is the list's, and then one word for each id.
        let mut words = vec![0u64; 64];
        loop {
            let (buffer, size) = (words.as_mut_ptr().cast(), size_of_val(&*words) as u32);
            // SAFETY: the handle is open, and the pointer and the size are those of `words`.
            let listed = unsafe {
                QueryInformationJobObject(
                    self.raw(),
                    JobObjectBasicProcessIdList,
                    buffer,
                    size,
                    ptr::null_mut(),
                )
            };
            match check(listed).map_err(|error| error.raw_os_error().map(i32::cast_unsigned)) {
                Ok(()) => {
                    return words[1..]
                        .iter()
                        .take((words[0] >> 32) as usize)
                        .map(|&pid| pid as u32)
                        .collect();
                }
                Err(Some(ERROR_MORE_DATA)) => words.resize(words.len() * 4, 0),
                Err(_) => return Vec::new(),
            }
        }
    }
}
