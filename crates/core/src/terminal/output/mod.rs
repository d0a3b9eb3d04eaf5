//! Output: one reader takes raw bytes from the terminal, and each subscriber has a queue of its own.

mod flow;
mod pacing;
mod queue;
pub mod reader;
mod subscriber;
mod subscriptions;

pub use self::flow::{AckWindow, Backlog, Overflow};
pub use self::subscriber::{Events, Subscriber};
pub use self::subscriptions::{Announce, Delivery, Event, Subscriptions};
