//! Linux and macOS.

mod daemon;
mod files;
mod socket;
mod start;

pub use self::daemon::{Starter, become_holder, wait_for_stop_signal};
pub use self::files::{
    create_private_folder, is_being_deleted, make_executable, privacy_flaw, private_file,
    state_folder,
};
pub use self::socket::{Listener, Stream, connect};
pub use self::start::{HostFacts, RUNS_HOLDER_IN_PLACE, start};
