//! Reads the name of a key.

use std::{error, fmt};

/// Modifiers, as the bits that both xterm and kitty give them.
pub const SHIFT: u8 = 1;
pub const ALT: u8 = 2;
pub const CTRL: u8 = 4;
pub const META: u8 = 8;

pub const ENTER: char = '\r';
pub const TAB: char = '\t';
pub const ESCAPE: char = '\x1b';
pub const BACKSPACE: char = '\x7f';

#[derive(Clone, Copy, PartialEq)]
pub enum Key {
    /// One that types a character. Letters are in lower case.
    Character(char),
    /// An arrow, Home or End, by the letter that ends its sequence.
    Cursor(char),
    /// F1 to F4, likewise.
    Function(char),
    /// One whose sequence is a number and a tilde.
    Numbered(u8),
}

#[derive(Clone, Copy)]
pub struct Press {
    pub key: Key,
    pub modifiers: u8,
}

/// Holds the name as it was given.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownKey(pub String);

impl fmt::Display for UnknownKey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:?} is not the name of a key", self.0)
    }
}

impl error::Error for UnknownKey {}

pub fn parse(name: &str) -> Option<Press> {
    let (mut rest, mut modifiers) = (name, 0);
    while let Some((modifier, key)) = rest.split_once('+').filter(|_| rest != "+") {
        modifiers |= match modifier.to_ascii_lowercase().as_str() {
            "shift" => SHIFT,
            "alt" | "option" => ALT,
            "ctrl" | "control" => CTRL,
            "meta" | "super" => META,
            _ => return None,
        };
        rest = key;
    }
    let key = match only(rest.chars()) {
        Some(c) if c.is_control() => return None,
        Some(c) => {
            let lower = only(c.to_lowercase()).filter(|&lower| shifted(lower) == c).unwrap_or(c);
            if lower != c && modifiers == 0 {
                modifiers = SHIFT;
            }
            Key::Character(lower)
        }
        None => named(&rest.to_ascii_lowercase())?,
    };
    Some(Press { key, modifiers })
}

/// Only letters change, because we do not know the keyboard's layout.
pub fn shifted(c: char) -> char {
    only(c.to_uppercase()).unwrap_or(c)
}

/// What the key of `c` types, leaving aside modifiers other than Shift.
pub fn typed(c: char, modifiers: u8) -> char {
    if modifiers & SHIFT == 0 { c } else { shifted(c) }
}

fn only(mut chars: impl Iterator<Item = char>) -> Option<char> {
    chars.next().filter(|_| chars.next().is_none())
}

fn named(name: &str) -> Option<Key> {
    Some(match name {
        "enter" | "return" => Key::Character(ENTER),
        "tab" => Key::Character(TAB),
        "escape" | "esc" => Key::Character(ESCAPE),
        "backspace" => Key::Character(BACKSPACE),
        "space" => Key::Character(' '),
        "up" | "arrowup" => Key::Cursor('A'),
        "down" | "arrowdown" => Key::Cursor('B'),
        "right" | "arrowright" => Key::Cursor('C'),
        "left" | "arrowleft" => Key::Cursor('D'),
        "end" => Key::Cursor('F'),
        "home" => Key::Cursor('H'),
        "insert" => Key::Numbered(2),
        "delete" => Key::Numbered(3),
        "pageup" => Key::Numbered(5),
        "pagedown" => Key::Numbered(6),
        "f1" => Key::Function('P'),
        "f2" => Key::Function('Q'),
        "f3" => Key::Function('R'),
        "f4" => Key::Function('S'),
        "f5" => Key::Numbered(15),
        "f6" => Key::Numbered(17),
        "f7" => Key::Numbered(18),
        "f8" => Key::Numbered(19),
        "f9" => Key::Numbered(20),
        "f10" => Key::Numbered(21),
        "f11" => Key::Numbered(23),
        "f12" => Key::Numbered(24),
        _ => return None,
    })
}
