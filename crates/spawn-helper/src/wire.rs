//! A plan's numbers as one argument, for `spawn-helper`.

use std::ffi::c_int;

use crate::in_child::Settings;

/// The helper writes this to the report pipe first, to show that it could be started.
pub const GREETING: u8 = 0xFF;

/// Written to the report pipe before any failure, and followed by the four bytes of the guard's pid.
pub const GUARD: u8 = 0xFE;

pub struct Numbers {
    pub settings: Settings,
    pub program_count: usize,
    pub moves: Vec<[c_int; 2]>,
}

impl Numbers {
    pub fn encode(&self) -> String {
        let Settings { report, terminal, lifeline, needs_guard, identity, runs_scripts } =
            self.settings;
        let [uid, gid] = identity.unwrap_or_default().map(u32::cast_signed);
        let flags = [needs_guard, identity.is_some(), runs_scripts].map(c_int::from);
        let head =
            [report, terminal, lifeline[0], lifeline[1], uid, gid, self.program_count as c_int];
        let numbers = flags.iter().chain(&head).chain(self.moves.as_flattened());
        numbers.map(c_int::to_string).collect::<Vec<_>>().join(",")
    }

    pub fn decode(text: &str) -> Option<Self> {
        let numbers: Vec<c_int> =
            text.split(',').map(|number| number.parse().ok()).collect::<Option<_>>()?;
        let (&[needs_guard, has_identity, runs_scripts], rest) = numbers.split_first_chunk()?;
        let (&[report, terminal, read, write, uid, gid, count], moves) =
            rest.split_first_chunk()?;
        let settings = Settings {
            report,
            terminal,
            lifeline: [read, write],
            needs_guard: needs_guard != 0,
            identity: (has_identity != 0).then_some([uid, gid].map(c_int::cast_unsigned)),
            runs_scripts: runs_scripts != 0,
        };
        Some(Self {
            settings,
            program_count: count.try_into().ok()?,
            moves: moves.as_chunks().0.to_vec(),
        })
    }
}
