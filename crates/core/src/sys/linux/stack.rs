//! Stacks for children that start in our memory. An overflow hits a guard, and not the host's heap.

use std::ffi::c_void;
use std::ptr;

use nix::errno::Errno;

use crate::lock::Lock;

const STACK_SIZE: usize = 64 * 1024;
/// A whole number of pages for every page size.
const GUARD_SIZE: usize = 64 * 1024;
const MAPPING_SIZE: usize = GUARD_SIZE + STACK_SIZE;

/// Mapping a stack for each launch would slow it, so the last one is kept.
static SPARE: Lock<Option<Stack>> = Lock::new(None);

/// The guard, and above it the stack.
struct Stack(*mut c_void);

// SAFETY: the mapping belongs to this value alone, and to no thread.
unsafe impl Send for Stack {}

/// Gives `action` the top of a stack that nobody else uses meanwhile.
pub fn with_stack<T>(action: impl FnOnce(*mut c_void) -> T) -> nix::Result<T> {
    let spare = SPARE.lock().take();
    let stack = spare.map_or_else(Stack::map, Ok)?;
    let result = action(stack.0.wrapping_byte_add(MAPPING_SIZE));
    *SPARE.lock() = Some(stack);
    Ok(result)
}

impl Stack {
    fn map() -> nix::Result<Self> {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_STACK;
        // SAFETY: a new mapping, at an address of the kernel's choosing.
        let start =
            unsafe { libc::mmap(ptr::null_mut(), MAPPING_SIZE, libc::PROT_NONE, flags, -1, 0) };
        let stack = Self(Errno::result(start)?);
        let bottom = start.wrapping_byte_add(GUARD_SIZE);
        // SAFETY: the range lies in the mapping that was just made.
        Errno::result(unsafe {
            libc::mprotect(bottom, STACK_SIZE, libc::PROT_READ | libc::PROT_WRITE)
        })?;
        Ok(stack)
    }
}

impl Drop for Stack {
    fn drop(&mut self) {
        // SAFETY: this is our own mapping, and no child runs on it any more.
        unsafe { libc::munmap(self.0, MAPPING_SIZE) };
    }
}

#[cfg(test)]
mod tests {
    use std::io;
    use std::os::fd::AsRawFd;

    use super::*;

    #[test]
    fn the_byte_below_the_stack_is_out_of_bounds() {
        let (_reader, writer) = io::pipe().unwrap();
        let touch = |address: *mut c_void| {
            // SAFETY: the kernel checks the address, and only reads from it.
            Errno::result(unsafe { libc::write(writer.as_raw_fd(), address, 1) })
        };
        let touched = with_stack(|top| {
            [1, STACK_SIZE, STACK_SIZE + 1].map(|depth| touch(top.wrapping_byte_sub(depth)))
        });
        assert_eq!(touched, Ok([Ok(1), Ok(1), Err(Errno::EFAULT)]));
    }
}
