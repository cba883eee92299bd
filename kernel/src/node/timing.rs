//! Estimates of one link, from when the peer's inputs arrive.
//!
//! *Slack* is how much later an input could have come without a stall. Each side sends its own.
//! Pacing makes the two equal, and their sum falls short of both sides' window plus delay by
//! exactly the round trip. All lengths of time here are in 1/256 frames.

pub(crate) const FRAME: i32 = 256;

#[derive(Clone, Copy)]
pub(crate) struct Timing {
    slack: Option<i16>,
    their_slack: Option<i16>,
    round_trip: u16,
    /// How much later than usual an input comes about once in 250 times.
    spread: u16,
    frames_expected: u16,
    frames_missed: u16,
    /// Their window plus delay.
    pub their_reach: u8,
    /// Samples to go until both slacks have absorbed a change of delay.
    settling: u8,
    samples: u8,
}

impl Timing {
    const UNKNOWN_SLACK: i8 = i8::MIN;
    const SETTLING_SAMPLES: u8 = 48;

    pub const UNKNOWN: Self = Self {
        slack: None,
        their_slack: None,
        round_trip: 0,
        spread: 0,
        frames_expected: 0,
        frames_missed: 0,
        their_reach: 0,
        settling: 0,
        samples: 0,
    };

    /// Forgets all but what the hellos told.
    pub fn restart(&mut self) {
        let Self { round_trip, their_reach, .. } = *self;
        // Until the link is known, allow for some jitter and one lost datagram.
        let spread = (FRAME * 3 / 2) as u16;
        *self = Self { round_trip, their_reach, spread, ..Self::UNKNOWN };
        self.unsettle();
    }

    pub fn unsettle(&mut self) {
        self.settling = Self::SETTLING_SAMPLES;
    }

    pub fn round_trip(&self) -> i32 {
        self.round_trip.into()
    }

    pub fn note_round_trip(&mut self, sample: i32, first: bool) {
        let mean = if first { sample } else { (self.round_trip() * 3 + sample) / 4 };
        self.round_trip = mean.clamp(0, u16::MAX.into()) as u16;
    }

    pub fn note_reach(&mut self, reach: u8) {
        if core::mem::replace(&mut self.their_reach, reach) != reach {
            self.unsettle();
        }
    }

    #[inline]
    pub fn note_their_slack(&mut self, quarters: i8) {
        if quarters != Self::UNKNOWN_SLACK {
            self.their_slack = Some(i16::from(quarters) * (FRAME / 4) as i16);
        }
    }

    /// `gained` new frames came, the last of them with this much slack.
    #[inline]
    pub fn note_arrival(&mut self, slack: i32, gained: u32, own_reach: u8) {
        let slack = slack.clamp(-100 * FRAME, 100 * FRAME);
        let mean = self.slack.map_or(slack, i32::from);
        if self.settling > 0 {
            self.settling -= 1;
            self.slack = Some((mean + (slack - mean) / 4) as i16);
            return;
        }
        // The limit keeps a spike from moving the mean.
        self.slack = Some((mean + (slack - mean).clamp(-FRAME / 2, FRAME / 2) / 8) as i16);
        self.samples = self.samples.wrapping_add(1);
        self.frames_expected += gained as u16;
        self.frames_missed += gained as u16 - 1;
        if mean - slack + (gained as i32 - 1) * FRAME > i32::from(self.spread) {
            self.spread = self.spread.saturating_add((FRAME / 4) as u16);
        }
        if self.samples.is_multiple_of(4) {
            self.age(mean, own_reach);
        }
    }

    fn age(&mut self, slack: i32, own_reach: u8) {
        self.spread = self.spread.saturating_sub(1);
        if self.frames_expected > 1000 {
            self.frames_expected /= 2;
            self.frames_missed /= 2;
        }
        if let Some(their_slack) = self.their_slack {
            let reaches = (i32::from(own_reach) + i32::from(self.their_reach)) * FRAME;
            self.note_round_trip(reaches - slack - i32::from(their_slack), false);
        }
    }

    /// This side's slack as the wire carries it.
    #[inline]
    pub fn slack_quarters(&self) -> i8 {
        let quarters = |slack: i16| ((i32::from(slack) + FRAME / 8) >> 6).clamp(-127, 127) as i8;
        self.slack.map_or(Self::UNKNOWN_SLACK, quarters)
    }

    /// How far this cabinet is ahead of where both slacks would be equal.
    #[inline]
    pub fn lead(&self) -> Option<i32> {
        Some((i32::from(self.their_slack?) - i32::from(self.slack?)) / 2)
    }

    /// The window plus delay that would all but never stall.
    pub fn needed_reach(&self) -> i32 {
        self.round_trip() / 2 + i32::from(self.spread) + FRAME / 4
    }

    pub fn loss_percent(&self) -> u8 {
        (u32::from(self.frames_missed) * 100 / u32::from(self.frames_expected.max(1))) as u8
    }
}
