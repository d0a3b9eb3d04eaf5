//! The list of extra settings that `CreateProcessW` takes.

use std::ffi::c_void;
use std::{io, ptr};

use windows_sys::Win32::System::Threading::{
    DeleteProcThreadAttributeList, InitializeProcThreadAttributeList, UpdateProcThreadAttribute,
};

use super::check;

/// A `PROC_THREAD_ATTRIBUTE_LIST`, in words for the sake of alignment.
pub struct Attributes(Vec<usize>);

impl Attributes {
    const CAPACITY: u32 = 3;

    pub fn new() -> io::Result<Self> {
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

    pub fn as_ptr(&mut self) -> *mut c_void {
        self.0.as_mut_ptr().cast()
    }

    /// # Safety
    ///
    /// `value` must be what `name` takes, and outlive the list.
    pub unsafe fn set(&mut self, name: u32, value: *const c_void, size: usize) -> io::Result<()> {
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
