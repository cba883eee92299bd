//! The chips around the RP2040.

pub(crate) mod display;
pub(crate) mod potentiometers;
pub(crate) mod switches;
pub(crate) mod w5500;
