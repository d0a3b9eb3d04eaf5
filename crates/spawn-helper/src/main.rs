//! `spawn-helper`: sets a child up after `posix_spawn`, and then becomes the program.
//!
//! `posix_spawn` alone cannot give a process a controlling terminal on macOS, and `fork` is slow
//! there. There is no Rust `main`, whose runtime would touch signals and the standard descriptors.

#![cfg_attr(unix, no_main)]

#[cfg(unix)]
use std::ffi::{c_char, c_int};

#[cfg(unix)]
#[allow(unsafe_code)]
#[unsafe(no_mangle)]
extern "C" fn main(argc: c_int, argv: *mut *const c_char, envp: *const *const c_char) -> c_int {
    // SAFETY: these are the C runtime's arguments.
    unsafe { ferropty_spawn_helper::entry::run(argc, argv, envp) }
}

/// Windows needs no helper. This only lets the whole workspace build there.
#[cfg(not(unix))]
fn main() {}
