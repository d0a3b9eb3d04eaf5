//! Allocations whose size the caller or the child decides. Rust aborts when an ordinary one fails.

use crate::error::{Error, Result};

/// Makes room for `more` items. `what` names them in the error.
pub fn reserve<T>(items: &mut Vec<T>, more: usize, what: &str) -> Result<()> {
    // Doubling may fail where a smaller step fits.
    let reserved = items.try_reserve(more).or_else(|_| items.try_reserve_exact(more));
    reserved.map_err(|_| exhausted(what))
}

pub fn exhausted(what: &str) -> Error {
    Error::new("ENOMEM", format!("ENOMEM: there is not enough memory for {what}"))
}
