//! The switches of a JAMMA-style panel, and the pins that they are wired to.

use embedded_hal::digital::InputPin;
use tickstep_hal::{Button, Controls};

/// One switch of a cabinet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Switch {
    /// A switch of the first seat.
    First(Button),
    /// A switch of the second seat.
    Second(Button),
    /// Gives the first seat a credit that the meter does not count.
    Service,
    /// Opens the test page.
    Test,
}

/// The state of every switch. Collect it from those that are closed.
///
/// ```
/// use tickstep_cabinet::{Switch, Switches};
/// use tickstep_hal::Button;
///
/// // As read from a shift register, where a closed switch is a 0.
/// let (wiring, levels) = ([Switch::Test, Switch::First(Button::Coin)], 0b01);
/// let closed = (0..).zip(wiring).filter(|(bit, _)| levels >> bit & 1 == 0);
/// let switches: Switches = closed.map(|(_, switch)| switch).collect();
/// assert!(switches.seats[0].holds(Button::Coin) && !switches.test);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Switches {
    /// Each seat's buttons, and its analog axes if it has any.
    pub seats: [Controls; 2],
    /// The service switch.
    pub service: bool,
    /// The test switch.
    pub test: bool,
}

impl Switches {
    /// Reads pins that are pulled up and that their switches pull low, as JAMMA has it.
    /// A pin that cannot be read counts as open.
    pub fn from_pins<P: InputPin>(pins: &mut [(Switch, P)]) -> Self {
        pins.iter_mut().filter_map(|(switch, pin)| pin.is_low().ok()?.then_some(*switch)).collect()
    }
}

impl FromIterator<Switch> for Switches {
    fn from_iter<I: IntoIterator<Item = Switch>>(closed: I) -> Self {
        let mut all = Self::default();
        for switch in closed {
            match switch {
                Switch::First(button) => all.seats[0] = all.seats[0].with(button),
                Switch::Second(button) => all.seats[1] = all.seats[1].with(button),
                Switch::Service => all.service = true,
                Switch::Test => all.test = true,
            }
        }
        all
    }
}
