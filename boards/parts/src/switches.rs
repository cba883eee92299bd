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
    pub fn read(&mut self, mut settle: impl FnMut()) -> Switches {
        let mut drive = |pin: &mut O, levels: [bool; 2]| {
            for level in levels {
                let _ = pin.set_state(level.into());
                settle();
            }
        };
        drive(&mut self.load, [false, true]);
        // Loading already shows the first input, so each is read before its clock pulse.
        let is_closed = |_: &Switch| {
            let closed = self.data.is_low().unwrap_or(false);
            drive(&mut self.clock, [true, false]);
            closed
        };
        ALL.into_iter().filter(is_closed).collect()
    }
}
