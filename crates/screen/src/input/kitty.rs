//! Keys in the kitty keyboard protocol. Only presses are sent, never repeats or releases.

use super::key::{BACKSPACE, ENTER, Key, Press, SHIFT, TAB, typed};

const DISAMBIGUATE: u8 = 1;
const ALTERNATE_KEYS: u8 = 4;
const ALL_KEYS: u8 = 8;
const ASSOCIATED_TEXT: u8 = 16;

/// `None` where these flags leave the key as it always was.
pub fn encode(Press { key, modifiers }: Press, flags: u8) -> Option<String> {
    if flags & (DISAMBIGUATE | ALL_KEYS) == 0 {
        return None;
    }
    let modified = if modifiers == 0 { String::new() } else { format!(";{}", modifiers + 1) };
    Some(match key {
        // With its letter, F3 would look like a report of the cursor's position.
        Key::Function('R') => format!("\x1b[13{modified}~"),
        Key::Cursor(letter) | Key::Function(letter) if modifiers == 0 => format!("\x1b[{letter}"),
        Key::Cursor(_) | Key::Function(_) | Key::Numbered(_) => return None,
        Key::Character(c) => {
            let is_text = !c.is_control() && modifiers & !SHIFT == 0;
            // These stay, so that a person can still type `reset` after a program has crashed.
            let is_kept = modifiers == 0 && matches!(c, ENTER | TAB | BACKSPACE);
            if flags & ALL_KEYS == 0 && (is_text || is_kept) {
                return None;
            }
            let (code, typed) = (u32::from(c), u32::from(typed(c, modifiers)));
            let alternate = if flags & ALTERNATE_KEYS != 0 && typed != code {
                format!(":{typed}")
            } else {
                "".into()
            };
            if flags & ASSOCIATED_TEXT != 0 && is_text {
                format!("\x1b[{code}{alternate};{};{typed}u", modified.trim_start_matches(';'))
            } else {
                format!("\x1b[{code}{alternate}{modified}u")
            }
        }
    })
}
