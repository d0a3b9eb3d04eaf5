//! Everything that differs by platform, or is unsafe. Each back end offers the same names.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;
mod wiping;

#[cfg(unix)]
pub use self::unix::*;
#[cfg(windows)]
pub use self::windows::*;
pub use self::wiping::WipingAllocator;

/// How a holder is started.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Way {
    /// Outside the app's systemd scope or Windows job, which may end with the app.
    OwnScope,
    Plain,
}
