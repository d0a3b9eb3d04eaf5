//! Strings that do not fit in a cell: links, and characters with combining marks.
//!
//! Cells hold ids and are overwritten freely, so nothing is counted. Instead, now and then, the
//! owner of the cells has the strings that none of them uses swept out.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Cell;
use crate::limits::{MAX_CLUSTER_BYTES, MAX_POOL_BYTES};
use crate::style::LINK_BITS;

/// What an entry is charged beyond its text. It also keeps ids within the bits that a cell has.
const ENTRY_BYTES: usize = 128;
const _: () = assert!(MAX_POOL_BYTES / (ENTRY_BYTES + 1) < 1 << LINK_BITS);
/// A sweep reads every cell, so at least this much must have been offered since the last.
const SWEEP_BYTES: usize = 128 * 1024;

/// Ids start at 1.
#[derive(Default)]
pub struct Pool {
    strings: Vec<Option<Arc<str>>>,
    ids: BTreeMap<Arc<str>, u32>,
    free: Vec<u32>,
    bytes: usize,
    offered_bytes: usize,
}

impl Pool {
    /// `None` when the pool is full.
    pub fn intern(&mut self, text: &str) -> Option<u32> {
        if let Some(&id) = self.ids.get(text) {
            return Some(id);
        }
        let cost = text.len() + ENTRY_BYTES;
        self.offered_bytes += cost;
        if self.bytes + cost > MAX_POOL_BYTES {
            return None;
        }
        self.bytes += cost;
        let id = self.free.pop().unwrap_or_else(|| {
            self.strings.push(None);
            self.strings.len() as u32
        });
        let text = Arc::<str>::from(text);
        self.strings[id as usize - 1] = Some(text.clone());
        self.ids.insert(text, id);
        Some(id)
    }

    /// Empty for 0.
    pub fn get(&self, id: u32) -> &str {
        self.strings.get((id as usize).wrapping_sub(1)).and_then(Option::as_deref).unwrap_or("")
    }

    fn sweep_if_due(&mut self, used_ids: impl Iterator<Item = u32>) {
        if self.offered_bytes < SWEEP_BYTES {
            return;
        }
        let mut is_used = vec![false; self.strings.len() + 1];
        used_ids.for_each(|id| is_used[id as usize] = true);
        self.offered_bytes = 0;
        self.ids.retain(|text, &mut id| {
            if !is_used[id as usize] {
                self.strings[id as usize - 1] = None;
                self.free.push(id);
                self.bytes -= text.len() + ENTRY_BYTES;
            }
            is_used[id as usize]
        });
    }
}

#[derive(Default)]
pub struct Pools {
    /// Each is the payload of its OSC 8: parameters, a semicolon and the address.
    pub links: Pool,
    pub clusters: Pool,
}

impl Pools {
    /// `cells` must be every cell that refers to these pools, and `pen_link` the only other id in use.
    pub fn sweep_if_due<'a>(
        &mut self,
        cells: impl Iterator<Item = &'a Cell> + Clone,
        pen_link: u32,
    ) {
        self.links.sweep_if_due(cells.clone().map(|cell| cell.style().link()).chain([pen_link]));
        self.clusters.sweep_if_due(cells.map(|cell| cell.cluster()));
    }

    /// `cell` with combining marks added, or as it is if there is no room for them.
    pub fn add_marks(&mut self, cell: Cell, marks: &str) -> Cell {
        let cluster = cell.text(&self.clusters) + marks;
        if cluster.len() > MAX_CLUSTER_BYTES {
            return cell;
        }
        self.clusters.intern(&cluster).map_or(cell, |id| cell.with_cluster(id))
    }
}
