//! An observer that keeps everything.

use ferropty_screen::{Event, Mark, Observer};

#[derive(Debug, Default, PartialEq)]
pub struct Recorder {
    /// What the view that answers queries gets.
    pub everything: Vec<u8>,
    /// What any other view gets.
    pub without_queries: Vec<u8>,
    pub queries: Vec<Vec<u8>>,
    pub answers: String,
    pub events: Vec<Event>,
    /// Each with the length of the output before it, and its end in its turn.
    pub marks: Vec<(String, usize, usize)>,
}

impl Observer for Recorder {
    fn output(&mut self, bytes: &[u8]) {
        assert!(!bytes.is_empty());
        self.everything.extend(bytes);
        self.without_queries.extend(bytes);
    }

    fn query(&mut self, bytes: &[u8], answer: &[u8]) {
        self.everything.extend(bytes);
        self.queries.push(bytes.to_vec());
        self.answers += str::from_utf8(answer).expect("an answer is text");
    }

    fn stand_in(&mut self, bytes: &[u8]) {
        self.without_queries.extend(bytes);
    }

    fn event(&mut self, event: Event) {
        self.events.push(event);
    }

    fn mark(&mut self, mark: Mark<'_>) {
        self.marks.push((mark.payload.into(), self.everything.len(), mark.end));
    }
}
