//! The settings on the test page, worked with the test switch and the first seat's stick.

use crate::console::Order;
use crate::panel::Presses;
use crate::settings::Field;
use crate::{Key, Settings};
use core::fmt;
use tickstep_hal::Button;

/// The lines after the settings.
const SAVE: usize = Field::ALL.len();
const LEAVE: usize = SAVE + 1;
const KEY_DIGITS: usize = 32;

#[derive(Clone, Copy, Default)]
pub(crate) struct Menu {
    /// The chosen line, while the page is open.
    line: Option<usize>,
    /// A key that is being entered, and the chosen digit.
    entry: Option<(u128, usize)>,
}

impl Menu {
    pub fn is_open(&self) -> bool {
        self.line.is_some()
    }

    /// To leave the page puts `draft` back to `active`.
    #[inline(never)]
    pub fn press(
        &mut self,
        presses: Presses,
        draft: &mut Settings,
        active: &Settings,
    ) -> Option<Order> {
        let Some(line) = self.line else {
            self.line = presses.test.then_some(0);
            return None;
        };
        let pressed = |button| presses.first_seat.holds(button);
        let more = presses.service || pressed(Button::Right) || pressed(Button::Attack);
        let by = i8::from(more) - i8::from(pressed(Button::Left));
        match (line, Field::ALL.get(line)) {
            (LEAVE, _) if more || presses.test => (*self, *draft) = (Self::default(), *active),
            (SAVE, _) if more => return Some(Order::Save),
            _ if presses.test || pressed(Button::Down) => self.line = Some(LEAVE.min(line + 1)),
            _ if pressed(Button::Up) => self.line = Some(line.saturating_sub(1)),
            (_, Some(Field::Key)) if by != 0 || pressed(Button::Start) => self.enter_key(by, draft),
            (_, Some(field)) if by != 0 => *draft = field.turn(*draft, by),
            _ => {}
        }
        None
    }

    /// Turns the chosen digit, or moves on to the next. Entry starts from zeros, which mean no key.
    fn enter_key(&mut self, by: i8, draft: &mut Settings) {
        let (key, digit) = self.entry.get_or_insert((0, 0));
        let shift = 4 * (KEY_DIGITS - 1 - *digit);
        let turned = ((*key >> shift) as u8).wrapping_add_signed(by) & 0xf;
        *key = *key & !(0xf << shift) | u128::from(turned) << shift;
        *digit = (*digit + usize::from(by == 0)) % KEY_DIGITS;
        draft.key = (*key != 0).then_some(Key(key.to_be_bytes()));
    }

    /// Eleven lines.
    pub fn text(&self, draft: &Settings) -> impl fmt::Display {
        fmt::from_fn(move |f| {
            let mark = |line| if self.line == Some(line) { '>' } else { ' ' };
            for (line, field) in Field::ALL.into_iter().enumerate() {
                write!(f, "{} {:9}", mark(line), field.name())?;
                match self.entry.filter(|_| field == Field::Key) {
                    Some((key, digit)) => writeln!(f, "{key:032x} digit {}", digit + 1)?,
                    None => writeln!(f, "{}", field.value(draft))?,
                }
            }
            writeln!(f, "{} save and restart\n{} leave", mark(SAVE), mark(LEAVE))?;
            f.write_str("TEST next line   SERVICE change   START next digit")
        })
    }
}
