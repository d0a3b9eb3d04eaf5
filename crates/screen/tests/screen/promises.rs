//! What must hold for any output at all. The property tests and the fuzzer both check these.

use ferropty_screen::{CellInfo, Cursor, InputModes, MAX_QUERY_BYTES, Screen, Settings};

use crate::recorder::Recorder;

/// Leaves a terminal in every mode that a snapshot must undo, and in the middle of a sequence.
const WEAR: &str = "old\n\n\n\n\n\n\n\n\n\n\x1b[>1u\x1b[?1049;1;6;1003;1006;2004h\x1b[?7;25l\x1b[4;20h\x1b[2;3r\x1b[3g\
    \x1b[41m\x1b(0\x1b7\x1b]8;;old\x07x\x1b]2;old\x07\x1b[22t\x1b]11;#123\x07\x1b]4;1;#123\x07\x1b]2;cut";

#[derive(Clone, Debug)]
pub struct Case {
    pub scrollback: usize,
    pub size: (u16, u16),
    /// Earlier output, each piece followed by a resize.
    pub past: Vec<(Vec<u8>, (u16, u16))>,
    pub output: Vec<u8>,
    /// Where `output` is cut, modulo its length.
    pub cut: usize,
}

#[derive(Debug, PartialEq)]
struct State {
    text: String,
    cells: Vec<Option<CellInfo>>,
    cursor: Cursor,
    input_modes: InputModes,
    snapshot: String,
}

impl Case {
    pub fn any_split_gives_the_same_result(&self) {
        let (whole, all_at_once) = run(self.after_past(), [&self.output[..]]);
        let (split, in_pieces) = run(self.after_past(), self.output.chunks(1 + self.cut % 7));
        assert_eq!(all_at_once.everything, self.output);
        assert_eq!(all_at_once, in_pieces);
        assert_eq!(state(&whole), state(&split));
    }

    pub fn leaving_out_queries_changes_nothing(&self) {
        let (whole, seen) = run(self.after_past(), [&self.output[..]]);
        let (quiet, seen_again) = run(self.after_past(), [&seen.without_queries[..]]);
        assert_eq!(seen_again.queries, Vec::<Vec<u8>>::new());
        assert_eq!(seen.events, seen_again.events);
        assert_eq!(state(&whole), state(&quiet));
    }

    pub fn a_view_can_join_at_any_byte(&self) {
        let (before, after) = self.output.split_at(self.cut % (self.output.len() + 1));
        let (mut screen, mut seen) = (self.after_past(), Recorder::default());
        screen.feed(before, &mut seen);
        assert!(before.len() - seen.everything.len() <= MAX_QUERY_BYTES + 3);

        let (cols, rows) = screen.size();
        let mut view = self.screen((cols, rows));
        if self.cut % 2 == 1 {
            view.feed(WEAR.as_bytes(), &mut Recorder::default());
        }
        let mut caused = Recorder::default();
        view.feed(screen.snapshot().as_bytes(), &mut caused);
        assert_eq!(caused.queries, Vec::<Vec<u8>>::new());
        assert!(!caused.everything.contains(&0x07));
        if has_space_for_blank(&screen, &view) {
            return;
        }
        assert_eq!(state(&screen), state(&view));

        let unfinished = screen.unfinished();
        let (screen, later) = run(screen, [after]);
        let (view, _) = run(view, [&unfinished[..], &later.everything]);
        assert_eq!(state(&screen), state(&view));
    }

    fn screen(&self, (cols, rows): (u16, u16)) -> Screen {
        Screen::new(cols, rows, Settings { scrollback: self.scrollback, ..Settings::default() })
    }

    fn after_past(&self) -> Screen {
        let (mut screen, mut seen) = (self.screen(self.size), Recorder::default());
        for (output, (cols, rows)) in &self.past {
            screen.feed(output, &mut seen);
            screen.resize(*cols, *rows);
        }
        screen.finish(&mut seen);
        screen
    }
}

fn run<'a>(mut screen: Screen, pieces: impl IntoIterator<Item = &'a [u8]>) -> (Screen, Recorder) {
    let mut seen = Recorder::default();
    pieces.into_iter().for_each(|piece| screen.feed(piece, &mut seen));
    screen.finish(&mut seen);
    (screen, seen)
}

/// The one thing that a snapshot cannot restore: a blank under a cursor that is about to wrap.
fn has_space_for_blank(screen: &Screen, view: &Screen) -> bool {
    let Cursor { x, y, .. } = screen.cursor();
    let text = |screen: &Screen| screen.cell(x, y).map(|cell| cell.text);
    x + 1 == usize::from(screen.size().0)
        && (text(screen), text(view)) == (Some("".into()), Some(" ".into()))
}

fn state(screen: &Screen) -> State {
    let (cols, rows) = screen.size();
    State {
        text: screen.text_with_scrollback(),
        cells: (0..rows.into())
            .flat_map(|y| (0..cols.into()).map(move |x| screen.cell(x, y)))
            .collect(),
        cursor: screen.cursor(),
        input_modes: screen.input_modes(),
        snapshot: screen.snapshot(),
    }
}
