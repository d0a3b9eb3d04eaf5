//! The parts of a Windows launch that are only text, and so are tested on every host.

pub mod command_line;
pub mod env_block;
pub mod search;
