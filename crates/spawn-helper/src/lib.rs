//! What a new Unix process does between its creation and `exec`.
//!
//! The core runs it directly after `clone` or `fork`. After `posix_spawn`, which can run no code of
//! ours, the `spawn-helper` program does. It is a crate of its own to keep that program small.

#![cfg(unix)]

mod complaint;
#[allow(unsafe_code)]
mod sys;
pub mod wire;

pub use self::sys::{entry, in_child};
