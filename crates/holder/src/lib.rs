//! Terminals that outlive the app. `docs/holder.md` describes the protocol and the files.
//!
//! Each terminal is kept by a process of its own, its holder, which `server` is. The addon links
//! `client`. They talk `protocol`, and find each other through the files of `store`.

pub mod client;
pub mod protocol;
pub mod server;
pub mod store;
#[allow(unsafe_code)]
mod sys;

pub use self::sys::WipingAllocator;
