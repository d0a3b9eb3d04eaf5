//! Keys as xterm sends them, with or without modifyOtherKeys.

use super::InputModes;
use super::key::{ALT, BACKSPACE, CTRL, Key, META, Press, SHIFT, TAB, typed};

pub fn encode(Press { key, modifiers }: Press, modes: InputModes) -> String {
    let code = modifiers + 1;
    match (key, modifiers) {
        (Key::Character(c), _) => character(c, modifiers, modes.modify_other_keys),
        (Key::Cursor(letter), 0) if !modes.application_cursor => format!("\x1b[{letter}"),
        (Key::Cursor(letter) | Key::Function(letter), 0) => format!("\x1bO{letter}"),
        (Key::Cursor(letter) | Key::Function(letter), _) => format!("\x1b[1;{code}{letter}"),
        (Key::Numbered(number), 0) => format!("\x1b[{number}~"),
        (Key::Numbered(number), _) => format!("\x1b[{number};{code}~"),
    }
}

fn character(c: char, modifiers: u8, modify_other_keys: u8) -> String {
    let is_back_tab = c == TAB && modifiers & SHIFT != 0;
    let only_types = modifiers == 0 || modifiers == SHIFT && (is_back_tab || !c.is_control());
    let is_spelled_out = match modify_other_keys {
        0 => false,
        // Only the combinations that would otherwise lose a modifier.
        1 => modifiers & CTRL != 0 && control(c).is_none() || modifiers == SHIFT && c != BACKSPACE,
        _ => true,
    };
    let c = typed(c, modifiers);
    if is_spelled_out && !only_types {
        return format!("\x1b[27;{};{}~", modifiers + 1, u32::from(c));
    }
    let prefix = if modifiers & (ALT | META) == 0 { "" } else { "\x1b" };
    match control(c) {
        _ if is_back_tab => format!("{prefix}\x1b[Z"),
        Some(control) if modifiers & CTRL != 0 => format!("{prefix}{control}"),
        _ => format!("{prefix}{c}"),
    }
}

/// What Ctrl makes of a character, if anything.
fn control(c: char) -> Option<char> {
    let code = match c {
        '@'..='~' => c as u8 & 0x1f,
        ' ' | '2' => 0,
        '3'..='7' => c as u8 - b'3' + 0x1b,
        '/' | '-' => 0x1f,
        '8' | '?' => 0x7f,
        BACKSPACE => 0x08,
        _ => return None,
    };
    Some(code.into())
}
