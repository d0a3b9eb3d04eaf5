use crate::{draw, feed};

#[test]
fn lines_are_rewrapped_both_ways() {
    let mut screen = draw(6, 4, "abcdefgh\r\n$");
    screen.resize(3, 4);
    assert_eq!((screen.text().as_str(), screen.cursor().y), ("abc\ndef\ngh\n$", 3));
    screen.resize(10, 4);
    assert_eq!((screen.text().as_str(), screen.cursor().y), ("abcdefgh\n$", 1));
}

#[test]
fn rewrapping_keeps_wide_characters_marks_colours_and_links() {
    let mut screen = draw(9, 2, "\x1b]8;;a\x07\x1b[1;44ma語語e\u{301}語\x1b[m\x1b]8;;\x07\r\n");
    let before = screen.snapshot();
    for cols in [2, 5, 3, 4, 9] {
        screen.resize(cols, 2);
        assert_eq!(screen.text_with_scrollback(), "a語語e\u{301}語");
    }
    assert_eq!(screen.snapshot().lines().next(), before.lines().next());
}

#[test]
fn the_line_of_the_cursor_is_left_for_the_shell_to_redraw() {
    let mut screen = draw(6, 3, "abcdef");
    screen.resize(3, 3);
    assert_eq!((screen.text().as_str(), screen.cursor().x), ("abc", 2));
}

#[test]
fn rows_go_to_history_and_come_back() {
    let mut screen = draw(4, 3, "a\r\nb\r\nc");
    screen.resize(4, 1);
    assert_eq!((screen.text().as_str(), screen.text_with_scrollback().as_str()), ("c", "a\nb\nc"));
    screen.resize(4, 5);
    assert_eq!((screen.text().as_str(), screen.cursor().y), ("a\nb\nc", 2));
}

#[test]
fn the_alternate_screen_is_cropped_while_the_primary_is_rewrapped() {
    let mut screen = draw(6, 3, "abcdef\r\n\x1b[?1049h\x1b[Hab語ef\r\n");
    screen.resize(3, 3);
    assert_eq!(screen.text(), "ab");
    feed(&mut screen, "\x1b[?1049l$");
    assert_eq!(screen.text(), "abc\ndef\n$");
}
