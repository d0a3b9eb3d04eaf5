use ferropty_screen::{InputModes, Paste, UnknownKey, encode_key};

/// One character at a time, which is as finely as a paste can be cut.
fn encode_paste(text: &str, modes: InputModes) -> String {
    let mut paste = Paste::new(modes);
    let [opening, closing] = paste.brackets();
    let parts = text.chars().flat_map(|character| {
        let mut part = character.to_string().into_bytes();
        paste.clean(&mut part);
        part
    });
    String::from_utf8_lossy(&[opening, &parts.collect::<Vec<_>>(), closing].concat()).into()
}

use crate::draw;

fn assert_keys(setup: &str, keys: &[(&str, &str)]) {
    let modes = draw(80, 24, setup).input_modes();
    for (name, bytes) in keys {
        assert_eq!(encode_key(name, modes), Ok(bytes.as_bytes().to_vec()), "{name}");
    }
}

#[test]
fn keys_are_sent_as_xterm_sends_them() {
    assert_keys(
        "",
        &[("q", "q"), ("Q", "Q"), ("Shift+q", "Q"), ("é", "é"), ("+", "+"), ("Space", " ")],
    );
    assert_keys(
        "",
        &[("Enter", "\r"), ("escape", "\x1b"), ("Backspace", "\x7f"), ("Shift+Tab", "\x1b[Z")],
    );
    assert_keys(
        "",
        &[("Ctrl+C", "\x03"), ("Ctrl+Space", "\0"), ("Ctrl+\\", "\x1c"), ("Ctrl++", "+")],
    );
    assert_keys("", &[("Alt+B", "\x1bb"), ("Alt+Shift+B", "\x1bB"), ("Ctrl+Alt+h", "\x1b\x08")]);
    assert_keys(
        "",
        &[("Up", "\x1b[A"), ("Alt+Left", "\x1b[1;3D"), ("F1", "\x1bOP"), ("F5", "\x1b[15~")],
    );
    assert_keys("", &[("Ctrl+Shift+Delete", "\x1b[3;6~")]);
}

#[test]
fn cursor_keys_follow_their_mode() {
    assert_keys("\x1b[?1h", &[("Up", "\x1bOA"), ("Home", "\x1bOH"), ("Ctrl+Up", "\x1b[1;5A")]);
}

#[test]
fn modify_other_keys_spells_out_combinations() {
    assert_keys(
        "\x1b[>4;1m",
        &[("Ctrl+C", "\x03"), ("Ctrl++", "\x1b[27;5;43~"), ("Shift+Enter", "\x1b[27;2;13~")],
    );
    assert_keys(
        "\x1b[>4;2m",
        &[("Ctrl+C", "\x1b[27;5;99~"), ("Q", "Q"), ("Enter", "\r"), ("Shift+Tab", "\x1b[Z")],
    );
}

#[test]
fn keys_follow_the_kitty_flags() {
    assert_keys(
        "\x1b[>1u",
        &[("Ctrl+C", "\x1b[99;5u"), ("Escape", "\x1b[27u"), ("Shift+Tab", "\x1b[9;2u")],
    );
    assert_keys(
        "\x1b[>1u\x1b[?1h",
        &[("Q", "Q"), ("Enter", "\r"), ("Up", "\x1b[A"), ("F3", "\x1b[13~")],
    );
    assert_keys("\x1b[>8u", &[("q", "\x1b[113u"), ("Q", "\x1b[113;2u"), ("Enter", "\x1b[13u")]);
    assert_keys("\x1b[>29u", &[("q", "\x1b[113;;113u"), ("Q", "\x1b[113:81;2;81u")]);
    assert_keys("\x1b[>1u\x1b[<u", &[("Ctrl+C", "\x03")]);
}

#[test]
fn an_unknown_key_is_refused_by_name() {
    for name in ["", "Entre", "Ctrl+", "Ctrl", "Hyper+a", "++", "F13", "\n"] {
        assert_eq!(encode_key(name, InputModes::default()), Err(UnknownKey(name.into())));
    }
}

#[test]
fn pasted_newlines_are_carriage_returns() {
    assert_eq!(encode_paste("a\nb\r\nc\r", InputModes::default()), "a\rb\rc\r");
}

#[test]
fn a_paste_cannot_close_its_bracket() {
    let modes = draw(80, 24, "\x1b[?2004h").input_modes();
    assert_eq!(
        encode_paste("a\x1b[20\x1b[201~1~\u{9b}201~\x03", modes),
        "\x1b[200~a[20[201~1~201~\x1b[201~"
    );
}
