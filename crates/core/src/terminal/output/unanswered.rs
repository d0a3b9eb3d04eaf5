//! The queries that were sent to an emulator in another process, and that it has not answered.
//!
//! If that process goes, the screen must answer them, or the program waits for good. Nobody can know
//! which it has answered. So they count as answered once it has written an escape sequence, and as
//! given up on once the program has gone on printing.

use std::mem;
use std::time::{Duration, Instant};

/// Output this soon after a query belongs to it, such as putting the cursor back.
const SAME_BREATH: Duration = Duration::from_millis(100);
const MAX_LENGTH: usize = 4096;

#[derive(Default)]
pub struct Unanswered {
    /// What the screen would have answered.
    answers: Vec<u8>,
    last_asked: Option<Instant>,
}

impl Unanswered {
    pub fn push(&mut self, answer: &[u8], now: Instant) {
        if self.answers.len() + answer.len() <= MAX_LENGTH {
            self.answers.extend(answer);
            self.last_asked = Some(now);
        }
    }

    pub fn note_output(&mut self, now: impl FnOnce() -> Instant) {
        if self.last_asked.is_some_and(|asked| now() - asked > SAME_BREATH) {
            self.take();
        }
    }

    pub fn take(&mut self) -> Vec<u8> {
        mem::take(self).answers
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_query_is_owed_until_the_program_goes_on_without_its_answer() {
        let asked = Instant::now();
        let owed_after_output_at = |delay| {
            let mut unanswered = Unanswered::default();
            unanswered.push(b"answer", asked);
            unanswered.note_output(|| asked + delay);
            unanswered.take()
        };
        assert_eq!(owed_after_output_at(SAME_BREATH), b"answer");
        assert_eq!(owed_after_output_at(2 * SAME_BREATH), b"");
    }
}
