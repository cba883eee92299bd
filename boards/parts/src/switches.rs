//! The order in which switches are wired, and reading them through shift registers.

use embedded_hal::digital::{InputPin, OutputPin};
use tickstep_cabinet::Switch::{self, First, Second, Service, Test};
use tickstep_cabinet::Switches;
use tickstep_hal::Button::*;

/// Every switch, in the order of the pin tables.
#[rustfmt::skip]
pub const ALL: [Switch; 24] = [
    First(Up), First(Down), First(Left), First(Right),
    First(Attack), First(Special), First(Jump), First(Guard),
    Second(Up), Second(Down), Second(Left), Second(Right),
    Second(Attack), Second(Special), Second(Jump), Second(Guard),
    First(Grab), First(Start), First(Coin), Service,
    Second(Grab), Second(Start), Second(Coin), Test,
];

/// A bit for each of [`ALL`] that is closed, from the lowest up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Closed(u32);

impl Closed {
    /// Every switch is open.
    pub const NONE: Self = Self(0);

    /// Asks `is_closed` about each switch in turn, by its place in [`ALL`].
    #[inline(always)]
    pub fn read(mut is_closed: impl FnMut(usize) -> bool) -> Self {
        Self((0..ALL.len()).fold(0, |bits, place| bits | u32::from(is_closed(place)) << place))
    }

    /// The same, by their names.
    pub fn switches(self) -> Switches {
        let closed = ALL.into_iter().enumerate().filter(|(place, _)| self.0 >> place & 1 != 0);
        closed.map(|(_, switch)| switch).collect()
    }
}

/// Three 74HC165s in a chain, whose inputs are pulled up and closed to ground.
pub struct ShiftRegisters<O, I> {
    /// To every SH/LD. It rests high.
    pub load: O,
    /// To every CLK. It rests low.
    pub clock: O,
    /// From QH of the first register.
    pub data: I,
}

impl<O: OutputPin, I: InputPin> ShiftRegisters<O, I> {
    /// Samples all switches at one instant. `settle` is called after every edge.
    pub fn read(&mut self, mut settle: impl FnMut()) -> Closed {
        self.load.set_low().ok();
        settle();
        self.load.set_high().ok();
        settle();
        // Loading already shows the first input, so each is read before its clock pulse.
        Closed::read(|_| {
            let closed = self.data.is_low().unwrap_or(false);
            self.clock.set_high().ok();
            settle();
            self.clock.set_low().ok();
            settle();
            closed
        })
    }
}
