//! What is known of one potentiometer, and how its readings become an axis.

use tickstep::math::Axis;

/// Readings have 12 bits.
pub(crate) const HIGHEST_READING: u16 = 4095;
/// An axis has this many values on each side of rest.
const STEPS: i32 = 32;
/// Allowed for however quiet the calibration was, since amplifiers and coils add noise in play.
const LEAST_TREMBLE: u16 = 24;
/// The least travel, in trembles: two for the dead zone, two at the end, and some to steer with.
const LEAST_TRAVEL: u16 = 6;

/// The readings of a control at rest and at its ends. The default is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Calibration {
    rest: u16,
    /// Above or below `rest`, as the control is wired.
    positive: u16,
    /// For a pedal, the same as `rest`.
    negative: u16,
    /// A reading that moves by no more than this has not moved.
    tremble: u16,
}

/// Why readings do not make a calibration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unfit {
    /// The noise at rest is too large a part of the travel.
    Unsteady,
    /// An end is too near to rest.
    Short,
    /// Both ends are on one side of rest.
    OneSided,
}

impl Calibration {
    /// For a gamepad, whose driver has centred and scaled it.
    pub const CENTRED: Self = Self { rest: 2048, positive: 4095, negative: 1, tremble: 64 };

    /// `noise` is how far apart the readings at rest were. A `negative` near rest makes a pedal.
    pub(crate) fn new(rest: u16, noise: u16, positive: u16, negative: u16) -> Result<Self, Unfit> {
        let (travel, back) = (positive.abs_diff(rest), negative.abs_diff(rest));
        let is_pedal = back <= travel / 8;
        let shortest = if is_pedal { travel } else { travel.min(back) };
        if shortest < LEAST_TRAVEL * LEAST_TREMBLE {
            return Err(Unfit::Short);
        } else if !is_pedal && (positive > rest) == (negative > rest) {
            return Err(Unfit::OneSided);
        }
        let tremble = (2 * noise).max(LEAST_TREMBLE).max(shortest / 64);
        let negative = if is_pedal { rest } else { negative };
        let calibration = Self { rest, positive, negative, tremble };
        (shortest / LEAST_TRAVEL >= tremble).then_some(calibration).ok_or(Unfit::Unsteady)
    }

    pub(crate) fn is_known(self) -> bool {
        self.positive != self.rest
    }

    pub(crate) fn is_pedal(self) -> bool {
        self.negative == self.rest
    }

    pub(crate) fn to_words(self) -> [u16; 4] {
        [self.rest, self.positive, self.negative, self.tremble]
    }

    /// Words out of range give none.
    pub(crate) fn from_words(words @ [rest, positive, negative, tremble]: [u16; 4]) -> Self {
        let in_range = words.iter().all(|&word| word <= HIGHEST_READING);
        if in_range { Self { rest, positive, negative, tremble } } else { Self::default() }
    }

    fn axis(self, reading: u16) -> Axis {
        let is_positive = (reading > self.rest) == (self.positive > self.rest);
        let travel = self.rest.abs_diff(if is_positive { self.positive } else { self.negative });
        // A spring does not come back to the same place, and a held reading lags by a tremble.
        let margin = |part: u16| (travel / part).max(2 * self.tremble);
        let (dead_zone, full) = (margin(16), travel.saturating_sub(margin(32)));
        if full <= dead_zone {
            return Axis::ZERO;
        }
        let fine = Axis::from_offset(reading.abs_diff(self.rest).into(), dead_zone, full);
        let step = (i32::from(fine.value()) * STEPS + 63) / 127;
        let value = (step * 127 / STEPS) as i8;
        Axis::new(if is_positive { value } else { -value })
    }
}

/// Follows a control's readings, but not their noise.
#[derive(Clone, Copy, Debug, Default)]
pub struct Quantiser {
    /// The last reading that counted as a move.
    held: u16,
    /// What `held` comes to by `calibration`, which spares a small processor the divisions.
    axis: Axis,
    calibration: Calibration,
}

impl Quantiser {
    /// The axis after `reading`. Without a calibration it rests.
    pub fn follow(&mut self, reading: u16, calibration: Calibration) -> Axis {
        if self.held.abs_diff(reading) > calibration.tremble || calibration != self.calibration {
            *self = Self { held: reading, axis: calibration.axis(reading), calibration };
        }
        self.axis
    }
}
