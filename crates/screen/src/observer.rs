//! What a screen tells its owner while it is fed.

use crate::terminal::Cursor;

/// The number of the OSC that carries a `Mark`. No terminal gives it a meaning.
pub const MARK_CODE: u32 = 6973;

/// Receives the stream back, with the queries marked.
///
/// The bytes of `output` and `query`, in order, are exactly the bytes fed, less a tail that may
/// yet become a query or a whole character. No call splits a character.
pub trait Observer {
    /// Output that is no query, in runs as long as possible.
    fn output(&mut self, bytes: &[u8]);

    /// One whole query. `answer` is empty for one that the screen leaves unanswered.
    fn query(&mut self, bytes: &[u8], answer: &[u8]);

    /// Follows a `query` that did more than ask: it also set a colour, say, or ended another
    /// sequence. Whoever does not get that query must get these bytes in its place.
    fn stand_in(&mut self, bytes: &[u8]);

    /// May come before the `output` that caused it.
    fn event(&mut self, event: Event);

    /// Follows the `output` that ends with the mark, and precedes all later output.
    fn mark(&mut self, _mark: Mark<'_>) {}
}

/// A message in the output for the screen's owner, such as a shell's word that a command starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mark<'a> {
    pub payload: &'a str,
    /// Where it ends in the bytes of this turn.
    pub end: usize,
    pub cursor: Cursor,
    /// Columns and rows.
    pub size: (u16, u16),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// The title has changed.
    Title(String),
    /// The directory has changed.
    Cwd(String),
    Bell,
    Notification {
        title: Option<String>,
        body: String,
    },
    Progress {
        state: ProgressState,
        percent: Option<u8>,
    },
}

/// The states of OSC 9;4.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProgressState {
    Hidden,
    Normal,
    Error,
    Indeterminate,
    Paused,
}

/// What a sequence did besides changing the screen.
pub enum Effect {
    Event(Event),
    Mark(String),
    Query { answer: String, stand_in: String },
}

impl Effect {
    pub fn answer(answer: impl Into<String>) -> Self {
        Self::Query { answer: answer.into(), stand_in: String::new() }
    }

    pub fn unanswered() -> Self {
        Self::answer("")
    }
}
