//! The body of `spawn-helper NUMBERS CWD PROGRAM... SPARE ARGV...`.

use std::ffi::{CStr, c_char, c_int};
use std::slice;

use super::in_child;
use crate::wire;

const USAGE_ERROR: c_int = 2;

/// Returns only if the arguments are wrong.
///
/// # Safety
///
/// The arguments must be those that the C runtime gave to `main`.
pub unsafe fn run(argc: c_int, argv: *mut *const c_char, envp: *const *const c_char) -> c_int {
    // SAFETY: the C runtime passes `argc` strings and a null, in an array that is ours to change.
    let argv = unsafe { slice::from_raw_parts_mut(argv, argc as usize + 1) };
    let [_, numbers, cwd, rest @ ..] = argv else { return USAGE_ERROR };
    // SAFETY: `numbers` is not the last entry, so it is one of those strings.
    let numbers = unsafe { CStr::from_ptr(*numbers) }.to_str().ok().and_then(wire::Numbers::decode);
    let Some(wire::Numbers { settings, program_count, groups, moves }) = numbers else {
        return USAGE_ERROR;
    };
    let Some((programs, argv @ [_, _, _, ..])) = rest.split_at_mut_checked(program_count) else {
        return USAGE_ERROR;
    };
    in_child::report(settings.report, &[wire::GREETING]);
    let mut plan = in_child::Plan {
        settings,
        moves: &moves,
        groups: &groups,
        cwd: *cwd,
        programs,
        argv,
        envp,
    };
    // SAFETY: this process exists for nothing else, and every pointer comes from the C runtime.
    unsafe { in_child::become_program(&mut plan) }
}
