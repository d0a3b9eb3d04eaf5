//! Turns the time since boot, in which `/proc` gives a process's start, into the time of day.

use std::time::Duration;

use nix::time::{ClockId, clock_gettime};

use crate::lock::Lock;

/// A greater change in the time of boot means that the clock was set.
const LONGEST_JITTER: Duration = Duration::from_millis(100);

/// Since 1970. Two clocks cannot be read at one instant, so the first answer is repeated: a process
/// must not seem to have started anew each time that it is listed.
pub fn boot_time() -> Option<Duration> {
    static ANSWER: Lock<Duration> = Lock::new(Duration::ZERO);

    let read = |clock| clock_gettime(clock).ok().map(Duration::from);
    let measured = read(ClockId::CLOCK_REALTIME)?.checked_sub(read(ClockId::CLOCK_BOOTTIME)?)?;
    let mut answer = ANSWER.lock();
    if answer.abs_diff(measured) > LONGEST_JITTER {
        *answer = measured;
    }
    Some(*answer)
}
