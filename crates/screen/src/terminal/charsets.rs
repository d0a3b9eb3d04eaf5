//! The four character set slots, and the line-drawing set that they exist for.

use crate::emit::Emit;

/// What `` ` `` to `~` draw in the DEC special graphics set.
const GRAPHICS: [char; 31] = [
    '◆', '▒', '␉', '␌', '␍', '␊', '°', '±', '␤', '␋', '┘', '┐', '┌', '└', '┼', '⎺', '⎻', '─', '⎼',
    '⎽', '├', '┤', '┴', '┬', '│', '≤', '≥', 'π', '≠', '£', '·',
];

/// The byte that designates each set.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(u8)]
enum Charset {
    #[default]
    Ascii = b'B',
    British = b'A',
    Graphics = b'0',
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Charsets {
    slots: [Charset; 4],
    active_slot: u8,
}

impl Charsets {
    /// Ignores the national sets other than the British, and any unknown name.
    pub fn designate(&mut self, slot: u8, name: u8) {
        self.slots[usize::from(slot)] = match name {
            b'B' => Charset::Ascii,
            b'A' => Charset::British,
            b'0' => Charset::Graphics,
            _ => return,
        };
    }

    pub fn shift(&mut self, slot: u8) {
        self.active_slot = slot;
    }

    #[inline(always)]
    fn active(&self) -> Charset {
        self.slots[usize::from(self.active_slot & 3)]
    }

    #[inline(always)]
    pub fn is_ascii(&self) -> bool {
        self.active() == Charset::Ascii
    }

    pub fn translate(&self, ascii: u8) -> char {
        match (self.active(), ascii) {
            (Charset::Graphics, b'`'..=b'~') => GRAPHICS[usize::from(ascii - b'`')],
            (Charset::British, b'#') => '£',
            _ => ascii.into(),
        }
    }

    pub fn write_change(self, previous: Self, out: &mut Vec<u8>) {
        for (slot, opener) in ["\x1b(", "\x1b)", "\x1b*", "\x1b+"].into_iter().enumerate() {
            if self.slots[slot] != previous.slots[slot] {
                out.text(opener).push(self.slots[slot] as u8);
            }
        }
        if self.active_slot != previous.active_slot {
            out.text(["\x0f", "\x0e", "\x1bn", "\x1bo"][usize::from(self.active_slot)]);
        }
    }
}
