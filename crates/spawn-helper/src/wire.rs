//! A plan's numbers as one argument, for `spawn-helper`.

use std::ffi::c_int;
use std::str::FromStr;

use crate::in_child::{Limit, Settings};

/// The helper writes this to the report pipe first, to show that it could be started.
pub const GREETING: u8 = 0xFF;

/// Written to the report pipe before any failure, and followed by the four bytes of the guard's pid.
pub const GUARD: u8 = 0xFE;

pub struct Numbers {
    pub settings: Settings,
    pub program_count: usize,
    pub groups: Vec<u32>,
    pub moves: Vec<[c_int; 2]>,
}

impl Numbers {
    /// Lists of numbers, in the order in which `decode` takes them. What is absent is an empty list.
    pub fn encode(&self) -> String {
        let Settings { report, terminal, lifeline: [read, write], identity, limit, .. } =
            self.settings;
        let Settings { needs_guard, needs_groups, runs_scripts, .. } = self.settings;
        [
            join([needs_guard, needs_groups, runs_scripts]),
            join([report, terminal, read, write, self.program_count as c_int]),
            join(identity.into_iter().flatten()),
            join(limit.iter().flat_map(|limit| [limit.resource as u64, limit.soft, limit.hard])),
            join(&self.groups),
            join(self.moves.as_flattened()),
        ]
        .join(";")
    }

    pub fn decode(text: &str) -> Option<Self> {
        let mut lists = text.split(';');
        let [needs_guard, needs_groups, runs_scripts] = split(lists.next()?)?.try_into().ok()?;
        let [report, terminal, read, write, count] = split(lists.next()?)?.try_into().ok()?;
        let identity = split(lists.next()?)?.try_into().ok();
        let limit = <[u64; 3]>::try_from(split(lists.next()?)?).ok();
        let settings = Settings {
            report,
            terminal,
            lifeline: [read, write],
            needs_guard,
            identity,
            needs_groups,
            limit: limit.map(|[resource, soft, hard]| Limit {
                resource: resource as c_int,
                soft,
                hard,
            }),
            runs_scripts,
        };
        Some(Self {
            settings,
            program_count: count.try_into().ok()?,
            groups: split(lists.next()?)?,
            moves: split(lists.next()?)?.as_chunks().0.to_vec(),
        })
    }
}

fn join(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(",")
}

fn split<T: FromStr>(list: &str) -> Option<Vec<T>> {
    list.split_terminator(',').map(|item| item.parse().ok()).collect()
}
