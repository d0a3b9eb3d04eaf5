//! What `unix` needs from macOS.
