//! The page with a line for each setting.

use super::{Bench, Change, Page, Text};
use crate::Key;
use crate::console::Order;
use crate::settings::{Field, Item};
use core::fmt::{self, Write};

const KEY_DIGITS: u8 = 32;

#[derive(Clone, Copy)]
pub(super) struct SettingsPage {
    /// The chosen digit of a key that is being entered.
    digit: Option<u8>,
}

const KEY: Item = Item::Own(Field::Key);

fn fields(bench: &Bench<'_>) -> impl Iterator<Item = Item> + use<> {
    Item::all(bench.declared)
}

impl SettingsPage {
    pub const NEW: Self = Self { digit: None };

    /// Entry starts from zeros, which mean no key. So the key in force is never shown.
    fn turn_digit(&mut self, change: Change, key: &mut Option<Key>) {
        let mut bytes = self.digit.and(*key).map_or([0; 16], |key| key.0);
        let digit = *self.digit.get_or_insert(0);
        let (byte, shift) = (&mut bytes[usize::from(digit / 2)], shift_of(digit));
        let turned = (*byte >> shift).wrapping_add_signed(change as i8) & 0xf;
        *byte = *byte & !(0xf << shift) | turned << shift;
        *key = (bytes != [0; 16]).then_some(Key(bytes));
    }
}

/// Where in its byte a digit is.
fn shift_of(digit: u8) -> u8 {
    4 * (1 - digit % 2)
}

impl Page for SettingsPage {
    fn write_heading(&self, bench: &Bench<'_>, text: &mut Text) -> fmt::Result {
        match bench.office.statement().settings.filter(|_| !bench.declared.is_empty()) {
            Some((_, owner)) => {
                writeln!(text, "the match has the game settings of cabinet {owner}\n")
            }
            None => Ok(()),
        }
    }

    fn lines(&self, bench: &Bench<'_>) -> usize {
        fields(bench).count()
    }

    fn write_line(&self, line: usize, bench: &Bench<'_>, text: &mut Text) -> fmt::Result {
        let Some(field) = fields(bench).nth(line) else { return Ok(()) };
        write!(text, "{:16} ", field.name())?;
        let Some(chosen) = self.digit.filter(|_| field == KEY) else {
            return write!(text, "{}", field.value(bench.draft));
        };
        let bytes = bench.draft.key.map_or([0; 16], |key| key.0);
        (0..KEY_DIGITS).try_for_each(|digit| {
            let value = bytes[usize::from(digit / 2)] >> shift_of(digit) & 0xf;
            text.write_lit(digit == chosen, format_args!("{value:x}"))
        })
    }

    fn change(&mut self, line: usize, change: Change, bench: &mut Bench<'_>) -> Option<Order> {
        match fields(bench).nth(line)? {
            KEY => self.turn_digit(change, &mut bench.draft.key),
            field => *bench.draft = field.turn(*bench.draft, change as i8),
        }
        None
    }

    fn next_part(&mut self) -> bool {
        let digit = self.digit.as_mut().filter(|digit| **digit + 1 < KEY_DIGITS);
        digit.map(|digit| *digit += 1).is_some()
    }

    fn moved(&mut self) {
        self.digit = None;
    }
}
