//! The page that shows every switch and axis as it is now.

use super::{Bench, Change, Page, Text};
use crate::console::Order;
use crate::panel::Presses;
use core::fmt::{self, Write};
use tickstep::math::Axis;
use tickstep_hal::{Button, Controls};

/// By their bits. They are shown in two columns for each seat.
const NAMES: [&str; Button::Coin as usize + 1] = [
    "up", "down", "left", "right", "button 1", "button 2", "button 3", "button 4", "button 5",
    "start", "coin",
];
const FIRST_COLUMN: [Button; 6] =
    [Button::Up, Button::Down, Button::Left, Button::Right, Button::Start, Button::Coin];
const SECOND_COLUMN: [Button; 5] =
    [Button::Attack, Button::Special, Button::Jump, Button::Guard, Button::Grab];
pub(super) const AXIS_NAMES: [&str; 4] = ["x", "y", "x2", "y2"];
/// The cells of an axis's bar on each side of rest.
const HALF_BAR: i16 = 7;

/// A closed switch is lit. Its count shows a press that was too short to see, or one too many.
#[derive(Clone, Copy)]
pub(super) struct SwitchesPage {
    counts: [[u8; NAMES.len()]; 2],
}

impl SwitchesPage {
    pub const NEW: Self = Self { counts: [[0; _]; _] };

    /// 24 characters.
    fn write_row(&self, row: usize, seat: usize, held: Controls, text: &mut Text) -> fmt::Result {
        let mut write = |button: Button, width| {
            let (name, count) = (NAMES[button as usize], self.counts[seat][button as usize]);
            text.write_lit(held.holds(button), format_args!("{name:width$}"))?;
            write!(text, " {count:2}  ")
        };
        write(FIRST_COLUMN[row], 5)?;
        if let Some(&button) = SECOND_COLUMN.get(row) {
            return write(button, 8).and_then(|()| text.write_char(' '));
        }
        text.write_str("extra ")?;
        for (number, bit) in (1..).zip(NAMES.len()..u16::BITS as usize) {
            text.write_lit(held.bits() >> bit & 1 != 0, format_args!("{number}"))?;
        }
        text.write_str("   ")
    }
}

/// A bar from rest to the value, and the value: 20 characters.
pub(super) fn write_axis(axis: Axis, text: &mut Text) -> fmt::Result {
    let value = i16::from(axis.value());
    let end = (value * HALF_BAR + 126 * value.signum()) / 127;
    for cell in -HALF_BAR..=HALF_BAR {
        let lit = cell != 0 && (end.min(0)..=end.max(0)).contains(&cell);
        let mark = if cell == 0 { "|" } else { ["-", " "][usize::from(lit)] };
        text.write_lit(lit, format_args!("{mark}"))?;
    }
    write!(text, " {value:4}")
}

impl Page for SwitchesPage {
    fn write_heading(&self, bench: &Bench<'_>, text: &mut Text) -> fmt::Result {
        let [first, second] = bench.switches.seats;
        writeln!(text, "{:26}seat 2", "seat 1")?;
        for row in 0..FIRST_COLUMN.len() {
            self.write_row(row, 0, first, text)?;
            text.write_str("  ")?;
            self.write_row(row, 1, second, text)?;
            text.write_char('\n')?;
        }
        for (axis, name) in AXIS_NAMES.into_iter().enumerate() {
            for seat in [first, second] {
                write!(text, "{name:3}")?;
                write_axis(seat.axes[axis], text)?;
                text.write_str("   ")?;
            }
            text.write_char('\n')?;
        }
        text.write_char('\n')?;
        text.write_lit(bench.switches.service, format_args!("service"))?;
        text.write_str("   ")?;
        text.write_lit(bench.switches.test, format_args!("test"))?;
        text.write_str("\n\n")
    }

    fn lines(&self, _: &Bench<'_>) -> usize {
        1
    }

    fn write_line(&self, _: usize, _: &Bench<'_>, text: &mut Text) -> fmt::Result {
        text.write_str("count from zero")
    }

    fn change(&mut self, _: usize, _: Change, _: &mut Bench<'_>) -> Option<Order> {
        *self = Self::NEW;
        None
    }

    fn watch(&mut self, presses: &mut Presses, _: &Bench<'_>) {
        // The stick is being tried, so it does not work this page.
        for (counts, pressed) in self.counts.iter_mut().zip(core::mem::take(&mut presses.seats)) {
            for (bit, count) in counts.iter_mut().enumerate() {
                *count = (*count + u8::from(pressed.bits() >> bit & 1 != 0)) % 100;
            }
        }
    }
}
