//! Gathers one command's output as plain text, in bounded memory.

use ferropty_screen::{Mark, Transcript};

use super::messages::{ExecEnding, ExecOutcome};
use crate::error::Error;
use crate::keep::{Keep, KeepBuffer, Kept};

pub struct Capture {
    /// `None` until the output begins.
    transcript: Option<Transcript>,
    is_paused: bool,
    kept: KeepBuffer,
    failure: Option<Error>,
}

impl Capture {
    pub fn new(keep: Keep) -> Self {
        Self { transcript: None, is_paused: true, kept: KeepBuffer::new(keep), failure: None }
    }

    pub fn resume(&mut self, Mark { cursor, size: (cols, rows), .. }: Mark<'_>) {
        self.transcript.get_or_insert_with(|| Transcript::starting_in_row(cols, rows, cursor.y));
        self.is_paused = false;
    }

    pub fn pause(&mut self) {
        self.is_paused = true;
    }

    pub fn grow(&mut self, cols: u16, rows: u16) {
        self.transcript.iter_mut().for_each(|transcript| transcript.grow(cols, rows));
    }

    pub fn feed(&mut self, bytes: &[u8]) {
        if let Some(transcript) = self.transcript.as_mut().filter(|_| !self.is_paused) {
            transcript.feed(bytes);
            let text = transcript.take_text();
            self.keep(&text);
        }
    }

    pub fn finish(mut self, ending: ExecEnding) -> ExecOutcome {
        let rest = self.transcript.take().map(Transcript::finish).unwrap_or_default();
        self.keep(&rest);
        let Kept { bytes, omitted } = self.kept.finish();
        // Both ends are whole characters of valid text.
        let output = String::from_utf8(bytes).unwrap_or_default();
        ExecOutcome { ending: self.failure.map_or(ending, ExecEnding::Failed), output, omitted }
    }

    fn keep(&mut self, text: &str) {
        if let Err(error) = self.kept.push(text.as_bytes()) {
            self.failure = Some(error);
        }
    }
}
