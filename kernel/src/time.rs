//! Time as the caller supplies it.

use core::ops::Add;
use core::time::Duration;
use serde::{Deserialize, Serialize};

/// A reading of the cabinet's own clock, in microseconds from any origin. It never goes back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Instant(u64);

impl Instant {
    /// The reading `micros` microseconds after the origin.
    pub const fn from_micros(micros: u64) -> Self {
        Self(micros)
    }

    /// Microseconds since the origin.
    pub const fn as_micros(self) -> u64 {
        self.0
    }

    /// The time from `earlier` to this reading, or zero if `earlier` is later.
    pub const fn since(self, earlier: Self) -> Duration {
        Duration::from_micros(self.0.saturating_sub(earlier.0))
    }
}

impl Add<Duration> for Instant {
    type Output = Self;

    fn add(self, duration: Duration) -> Self {
        Self(self.0.saturating_add(duration.as_micros() as u64))
    }
}

/// How fast a game runs: so many frames in so many seconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct TickRate {
    frames: u32,
    seconds: u32,
}

impl TickRate {
    /// `frames` frames every `seconds` seconds: NTSC is `new(60_000, 1001)`.
    ///
    /// # Panics
    /// If the rate is outside 10 to 1,000 Hz.
    pub const fn new(frames: u32, seconds: u32) -> Self {
        let (wide_frames, wide_seconds) = (frames as u64, seconds as u64);
        assert!(
            seconds > 0 && wide_frames >= 10 * wide_seconds && wide_frames <= 1000 * wide_seconds,
            "the tick rate must be 10 to 1000 Hz"
        );
        Self { frames, seconds }
    }

    /// A whole number of frames a second.
    pub const fn hz(frames: u32) -> Self {
        Self::new(frames, 1)
    }

    /// The frames and the seconds, as given to [`new`](Self::new).
    pub const fn ratio(self) -> (u32, u32) {
        (self.frames, self.seconds)
    }
}
