//! Output: one reader takes raw bytes from the terminal, and each subscriber has a queue of its own.

mod flow;
mod pacing;
mod queue;
pub mod reader;
mod resizes;
mod screen_watch;
mod shell_news;
mod subscriber;
mod subscription;
mod subscriptions;
mod unanswered;
mod view;

pub use self::flow::{AckWindow, Backlog, Overflow};
pub use self::pacing::TimeSlices;
pub use self::queue::OutputQueue;
pub use self::screen_watch::ScreenInterest;
pub use self::subscriber::{Events, Subscriber};
pub use self::subscription::{Announce, Delivery, Event};
pub use self::subscriptions::{Affected, Subscriptions};
pub use self::view::{Lag, ViewOptions};
