//! What a holder and its clients say to each other.
//!
//! A running holder is never upgraded, so nothing here may change or go. Messages and fields may be
//! added: both sides ignore those that they do not know.

mod connection;
mod frame;
mod messages;

use std::iter;
use std::time::Duration;

pub(crate) use self::connection::{Connection, Incoming};
pub use self::frame::{Decoder, Frame, MAX_FROM_CLIENT, MAX_FROM_HOLDER, MAX_LAUNCH};
pub use self::messages::{
    Attached, Call, Ending, Executed, KeyModes, Launch, Summary, ToClient, ToHolder, milliseconds,
};

pub const VERSION: u32 = 1;
/// A holder sends no more output while this much is unacknowledged, and goes on at half of it. So a
/// client can always read, and replies never wait for an app that has paused.
pub const OUTPUT_WINDOW: usize = 256 * 1024;
/// The most that one client may have on its way to the child.
pub const MAX_PENDING_INPUT: usize = 256 * 1024 * 1024;

/// When to look whether a tree still has members. They are not our children, so their exits wake nobody.
pub(crate) fn survivor_check_intervals() -> impl Iterator<Item = Duration> {
    let (first, longest) = (Duration::from_millis(250), Duration::from_secs(60));
    iter::successors(Some(first), move |&last| Some(longest.min(last * 2)))
}
