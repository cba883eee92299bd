//! Sticks, wheels and pedals: from a converter's readings to axes that noise does not move.

mod calibration;
#[cfg(test)]
mod tests;

pub use calibration::{Calibration, Quantiser};
pub(crate) use calibration::{HIGHEST_READING, Unfit};

use crate::Switches;
use crate::menu::CalibrationCode;
use core::time::Duration;
use tickstep::Instant;
use tickstep::math::Axis;

const AXES_OF_A_SEAT: usize = 4;
/// The first seat's axes, and then the second's.
pub(crate) const AXES: usize = 2 * AXES_OF_A_SEAT;
/// Between two readings of an axis, at least.
const INTERVAL: Duration = Duration::from_millis(4);

pub(crate) type Calibrations = [Calibration; AXES];

/// The seat of one of the [`AXES`], and which of that seat's it is.
pub(crate) fn place(index: usize) -> (usize, usize) {
    (index / AXES_OF_A_SEAT, index % AXES_OF_A_SEAT)
}

/// A board's analog-to-digital converter. A seat is 0 or 1, and an axis from 0 to 3, as in
/// [`Controls::axes`](tickstep_hal::Controls::axes).
pub trait Converter {
    /// Whether a control is wired to this axis. It is asked once.
    fn is_wired(&self, seat: usize, axis: usize) -> bool;

    /// One conversion for a wired axis, from 0 to 4,095, or `None` if it failed.
    /// It should take microseconds.
    fn convert(&mut self, seat: usize, axis: usize) -> Option<u16>;
}

/// The analog controls of a board, which returns them from [`Board::analog`](crate::Board::analog).
///
/// An axis rests until the operator has calibrated it on the test page, so a pin with nothing on
/// it steers nothing.
pub struct Analog<C: ?Sized> {
    inputs: [Option<Input>; AXES],
    /// Whether any of them is calibrated.
    in_use: bool,
    due_at: Instant,
    /// These two are pointers, so that firmware that makes no `Analog` links none of their code.
    read: fn(&mut Analog<dyn Converter>, &Calibrations, Reach),
    pub(crate) page: CalibrationCode,
    converter: C,
}

#[derive(Clone, Copy, Default)]
struct Input {
    reading: u16,
    quantiser: Quantiser,
    axis: Axis,
}

/// Which wired axes are read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reach {
    Calibrated,
    All,
}

impl<C: Converter> Analog<C> {
    /// The controls that are wired to `converter`.
    pub fn new(converter: C) -> Self {
        let input = |(seat, axis)| converter.is_wired(seat, axis).then(Input::default);
        let inputs = core::array::from_fn(|index| input(place(index)));
        let (due_at, page) = (Instant::default(), CalibrationCode::LINKED);
        Self { inputs, in_use: false, due_at, read: Analog::read_now, page, converter }
    }
}

impl Analog<dyn Converter> {
    /// Reads the controls, unless it has just done so.
    pub(crate) fn read(&mut self, calibrations: &Calibrations, reach: Reach, now: Instant) {
        if now >= self.due_at {
            self.due_at = now + INTERVAL;
            (self.read)(self, calibrations, reach);
        }
    }

    fn read_now(&mut self, calibrations: &Calibrations, reach: Reach) {
        self.in_use = calibrations.iter().any(|calibration| calibration.is_known());
        for (index, (input, &calibration)) in self.inputs.iter_mut().zip(calibrations).enumerate() {
            let Some(input) = input else { continue };
            if !calibration.is_known() && reach == Reach::Calibrated {
                input.axis = Axis::ZERO;
            } else if let Some(reading) = measure(&mut self.converter, index) {
                input.reading = reading;
                input.axis = input.quantiser.follow(reading, calibration);
            }
        }
    }

    /// Puts the wired axes into `switches`.
    pub(crate) fn add_to(&self, switches: &mut Switches) {
        if !self.in_use {
            return;
        }
        for (index, input) in self.inputs.iter().enumerate() {
            if let (Some(input), (seat, axis)) = (input, place(index)) {
                switches.seats[seat].axes[axis] = input.axis;
            }
        }
    }

    /// The index and the last reading of each wired axis.
    pub(crate) fn readings(&self) -> impl Iterator<Item = (usize, u16)> {
        self.inputs.iter().enumerate().filter_map(|(index, input)| Some((index, (*input)?.reading)))
    }
}

/// The median of three conversions, which a single spike does not move.
fn measure(converter: &mut dyn Converter, index: usize) -> Option<u16> {
    let (seat, axis) = place(index);
    let mut convert = || converter.convert(seat, axis);
    let (a, b, c) = (convert()?, convert()?, convert()?);
    Some(c.clamp(a.min(b), a.max(b)).min(HIGHEST_READING))
}
