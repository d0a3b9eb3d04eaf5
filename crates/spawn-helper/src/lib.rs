//! What a new Unix process does between its creation and `exec`.
//!
//! The core runs it directly after `clone` or `fork`. After `posix_spawn`, which can run no code of
//! ours, the `spawn-helper` program does. It depends on `libc` alone, which keeps that program small.

#![cfg(unix)]

#[allow(unsafe_code)]
mod sys;
pub mod wire;

pub use self::sys::{entry, in_child};
