//! Terminals and child processes, with no Node in them. All that differs by platform is in `sys`.

mod buffer_pool;
mod error;
mod keep;
mod lock;
pub mod process;
pub mod reactor;
pub mod run;
#[allow(unsafe_code)]
mod sys;
pub mod terminal;
#[cfg(test)]
mod testing;
mod text;

pub use self::error::{Error, Result};
pub use self::keep::{Keep, KeepBuffer, Kept};
pub use self::lock::Lock;
pub use self::sys::{InterruptWatch, set_helper_folder};
pub use self::text::Chunk;
