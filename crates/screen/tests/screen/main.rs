//! The crate as its callers see it.

mod answers;
mod bounds;
mod drawing;
mod events;
mod input;
mod promises;
mod properties;
mod recorder;
mod resizing;
mod snapshots;
mod stream;
mod transcript;

use ferropty_screen::{Screen, Settings};
use recorder::Recorder;

/// A screen that has been fed `output`, and what it reported.
fn play(cols: u16, rows: u16, output: impl AsRef<[u8]>) -> (Screen, Recorder) {
    let mut screen = Screen::new(cols, rows, Settings::default());
    let recorder = feed(&mut screen, output);
    (screen, recorder)
}

fn draw(cols: u16, rows: u16, output: impl AsRef<[u8]>) -> Screen {
    play(cols, rows, output).0
}

fn feed(screen: &mut Screen, output: impl AsRef<[u8]>) -> Recorder {
    let mut recorder = Recorder::default();
    screen.feed(output.as_ref(), &mut recorder);
    recorder
}
