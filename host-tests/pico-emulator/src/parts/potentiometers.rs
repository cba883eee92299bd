//! What is on the converter's pins, GPIO 26 to 28.

use std::ops::RangeInclusive;

pub(crate) const PINS: usize = 3;
const FULL_SCALE: u16 = 4095;

pub(crate) struct Potentiometers {
    /// The readings that each pin can give. One with nothing on it can give any.
    ranges: [RangeInclusive<u16>; PINS],
    noise: fastrand::Rng,
}

impl Potentiometers {
    pub fn new(seed: u64) -> Self {
        Self { ranges: [const { 0..=FULL_SCALE }; PINS], noise: fastrand::Rng::with_seed(!seed) }
    }

    pub fn set(&mut self, pin: usize, level: u16, noise: u16) {
        self.ranges[pin] = level.saturating_sub(noise)..=level.saturating_add(noise);
    }

    pub fn sample(&mut self, pin: usize) -> u16 {
        self.noise.u16(self.ranges[pin].clone()).min(FULL_SCALE)
    }
}
