//! The shift registers, on a model of three 74HC165s.

use core::convert::Infallible;
use embedded_hal::digital::{ErrorType, InputPin, OutputPin};
use std::cell::Cell;
use tickstep_cabinet::Switches;
use tickstep_parts::switches::{ALL, ShiftRegisters};

/// Bit 0 is input H of the first register, and bit 23 input A of the last.
#[derive(Default)]
struct Chain {
    inputs: Cell<u32>,
    stages: Cell<u32>,
    loading: Cell<bool>,
    clock: Cell<bool>,
}

enum Pin<'a> {
    Load(&'a Chain),
    Clock(&'a Chain),
}

impl Pin<'_> {
    fn set(&self, high: bool) -> Result<(), Infallible> {
        let (Self::Load(chain) | Self::Clock(chain)) = self;
        match self {
            Self::Load(_) => chain.loading.set(!high),
            Self::Clock(_) if !chain.clock.replace(high) && high => chain.stages.update(|s| s >> 1),
            Self::Clock(_) => {}
        }
        if chain.loading.get() {
            chain.stages.set(chain.inputs.get());
        }
        Ok(())
    }
}

impl ErrorType for Pin<'_> {
    type Error = Infallible;
}

impl OutputPin for Pin<'_> {
    fn set_low(&mut self) -> Result<(), Infallible> {
        self.set(false)
    }

    fn set_high(&mut self) -> Result<(), Infallible> {
        self.set(true)
    }
}

impl ErrorType for &Chain {
    type Error = Infallible;
}

impl InputPin for &Chain {
    fn is_high(&mut self) -> Result<bool, Infallible> {
        Ok(self.stages.get() & 1 == 1)
    }

    fn is_low(&mut self) -> Result<bool, Infallible> {
        self.is_high().map(|high| !high)
    }
}

#[test]
fn each_input_is_one_switch_of_its_own() {
    let chain = &Chain::default();
    let mut registers =
        ShiftRegisters { load: Pin::Load(chain), clock: Pin::Clock(chain), data: chain };
    let mut seen = vec![Switches::default()];
    for (input, switch) in ALL.into_iter().enumerate() {
        chain.inputs.set(!(1 << input));
        let read = registers.read(|| ()).switches();
        assert_eq!(read, Switches::from_iter([switch]));
        assert!(!seen.contains(&read), "{switch:?} is wired twice");
        seen.push(read);
    }
}
