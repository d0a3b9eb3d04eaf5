//! Allocations whose size the caller or the child decides. Rust aborts when an ordinary one fails.

use std::hint::black_box;

use crate::error::{Error, Result};

/// What a large allocation must leave free. The host's next small one would otherwise abort it, and so
/// would a garbage collection, for which V8 may map two spaces of 16 MiB.
const HEADROOM: usize = 40 * 1024 * 1024;
const LARGE_SIZE: usize = 1024 * 1024;

/// Makes room for `more` items. `what` names them in the error, after which `items` should be freed.
pub fn reserve<T>(items: &mut Vec<T>, more: usize, what: &str) -> Result<()> {
    if more <= items.capacity() - items.len() {
        return Ok(());
    }
    // Doubling may fail where a smaller step fits.
    let smaller_step = more.max(items.len() / 8);
    let has_grown =
        items.try_reserve(more).is_ok() || items.try_reserve_exact(smaller_step).is_ok();
    let is_small = items.capacity() * size_of::<T>() < LARGE_SIZE;
    if has_grown && (is_small || has_headroom()) { Ok(()) } else { Err(Error::out_of_memory(what)) }
}

fn has_headroom() -> bool {
    black_box(&mut Vec::<u8>::new()).try_reserve_exact(HEADROOM).is_ok()
}
