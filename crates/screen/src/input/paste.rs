//! Text as a terminal pastes it.

use super::InputModes;

/// Each newline becomes a carriage return, as if Enter were pressed.
///
/// Inside brackets, what could end them early is left out: ESC and the one-character CSI, so that
/// no closing bracket is there or can form, and Ctrl+C, on which some programs abandon a paste.
pub fn encode_paste(text: &str, modes: InputModes) -> String {
    let text = text.replace("\r\n", "\r").replace('\n', "\r");
    if modes.bracketed_paste {
        format!("\x1b[200~{}\x1b[201~", text.replace(['\x1b', '\u{9b}', '\x03'], ""))
    } else {
        text
    }
}
