//! Estimates of one link, from when the peer's inputs arrive.
//!
//! *Slack* is how much later an input could have come without a stall. Each side sends its own.
//! Pacing makes the two equal, and their sum falls short of both sides' *reach*, the window
//! plus the delay, by exactly the round trip. All lengths of time here are in 1/256 frames.

use crate::pace::FRAME;

#[derive(Clone, Copy)]
pub(crate) struct Timing {
    slack: i16,
    round_trip: u16,
    /// How much later than usual an input comes about once in 250 times.
    spread: u16,
    arrivals: u16,
    frames_missed: u16,
    /// Each side's slack as the wire carries it: in quarter frames, from [`Self::LEAST_QUARTERS`] on.
    own_quarters: u8,
    their_slack: u8,
    /// The most that the peer can read.
    most_quarters: u8,
    their_reach: u8,
    /// Samples to go until both slacks have absorbed a change of delay.
    settling: u8,
}

impl Timing {
    const NO_SLACK: i16 = i16::MIN;
    const NO_QUARTERS: u8 = 128;
    const LEAST_QUARTERS: i32 = -32;
    const SETTLING_SAMPLES: u8 = 48;

    pub const BLANK: Self = Self {
        slack: 0,
        own_quarters: 0,
        their_slack: 0,
        most_quarters: 0,
        round_trip: 0,
        spread: 0,
        arrivals: 0,
        frames_missed: 0,
        their_reach: 0,
        settling: 0,
    };

    /// The estimates for a new match, which keep only what the hellos told. A `legacy` peer takes
    /// the byte for a signed number.
    pub fn restarted(self, legacy: bool) -> Self {
        Self {
            most_quarters: if legacy { 127 } else { (255 + Self::LEAST_QUARTERS) as u8 },
            slack: Self::NO_SLACK,
            own_quarters: Self::NO_QUARTERS,
            their_slack: Self::NO_QUARTERS,
            round_trip: self.round_trip,
            their_reach: self.their_reach,
            // Until the link is known, allow for some jitter and one lost datagram.
            spread: (FRAME * 3 / 2) as u16,
            settling: Self::SETTLING_SAMPLES,
            ..Self::BLANK
        }
    }

    /// Called when either side's delay has changed.
    pub fn unsettle(&mut self) {
        self.settling = Self::SETTLING_SAMPLES;
    }

    pub fn round_trip(&self) -> i32 {
        self.round_trip.into()
    }

    pub fn their_reach(&self) -> u8 {
        self.their_reach
    }

    /// Takes what a hello told. The `first` of a link replaces the estimate.
    pub fn note_hello(&mut self, round_trip: i32, their_reach: u8, first: bool) {
        self.note_round_trip(round_trip, first);
        self.their_reach = their_reach;
    }

    fn note_round_trip(&mut self, sample: i32, first: bool) {
        let mean = if first { sample } else { (self.round_trip() * 3 + sample) / 4 };
        self.round_trip = mean.clamp(0, u16::MAX.into()) as u16;
    }

    pub fn note_reach(&mut self, reach: u8) {
        if core::mem::replace(&mut self.their_reach, reach) != reach {
            self.unsettle();
        }
    }

    #[inline]
    pub fn note_their_slack(&mut self, quarters: u8) {
        if quarters != Self::NO_QUARTERS {
            self.their_slack = quarters;
        }
    }

    /// `gained` new frames came, the last of them with this much slack.
    #[inline]
    pub fn note_arrival(&mut self, slack: i32, gained: u32, own_reach: u8) {
        if self.settling > 0 {
            return self.settle(slack.clamp(-100 * FRAME, 100 * FRAME));
        }
        // The limit keeps a spike from moving the mean.
        let mean = i32::from(self.slack);
        self.slack = (mean + (((slack - mean).clamp(-FRAME / 2, FRAME / 2 - 1) + 4) >> 3)) as i16;
        self.arrivals += 1;
        let mut lateness = mean - slack;
        if gained > 1 {
            self.frames_missed += gained as u16 - 1;
            lateness += (gained as i32 - 1) * FRAME;
        }
        if lateness > i32::from(self.spread) {
            self.spread = self.spread.saturating_add((FRAME / 4) as u16);
        }
        if self.arrivals.is_multiple_of(4) {
            self.age(mean, own_reach);
        }
    }

    #[cold]
    fn settle(&mut self, slack: i32) {
        let mean = self.slack().unwrap_or(slack);
        (self.slack, self.settling) = ((mean + (slack - mean) / 4) as i16, self.settling - 1);
        self.publish();
    }

    #[inline(never)]
    fn publish(&mut self) {
        let quarters = ((i32::from(self.slack) + FRAME / 8) >> 6).max(Self::LEAST_QUARTERS);
        let byte = quarters.min(self.most_quarters.into()) as u8;
        self.own_quarters = byte + u8::from(byte == Self::NO_QUARTERS);
    }

    fn age(&mut self, slack: i32, own_reach: u8) {
        self.publish();
        self.spread = self.spread.saturating_sub(1);
        if self.arrivals + self.frames_missed > 1000 {
            self.arrivals = self.arrivals / 8 * 4;
            self.frames_missed /= 2;
        }
        if let Some(their_slack) = Self::decode(self.their_slack) {
            let reaches = (i32::from(own_reach) + i32::from(self.their_reach)) * FRAME;
            self.note_round_trip(reaches - slack - their_slack, false);
        }
    }

    #[inline]
    fn slack(&self) -> Option<i32> {
        (self.slack != Self::NO_SLACK).then_some(self.slack.into())
    }

    #[inline]
    fn decode(byte: u8) -> Option<i32> {
        let above_least = i32::from(byte.wrapping_sub(Self::LEAST_QUARTERS as u8));
        (byte != Self::NO_QUARTERS).then_some((above_least + Self::LEAST_QUARTERS) * (FRAME / 4))
    }

    /// This side's slack as the wire carries it.
    #[inline]
    pub fn slack_quarters(&self) -> u8 {
        self.own_quarters
    }

    /// How far this cabinet is ahead of where both slacks would be equal. Both sides use the same
    /// two bytes, so what one gives back the other takes, and the match keeps its speed.
    #[inline]
    pub fn lead(&self) -> Option<i32> {
        Some((Self::decode(self.their_slack)? - Self::decode(self.own_quarters)?) / 2)
    }

    /// The reach that would all but never stall.
    pub fn needed_reach(&self) -> i32 {
        self.round_trip() / 2 + i32::from(self.spread) + FRAME / 4
    }

    pub fn loss_percent(&self) -> u8 {
        (u32::from(self.frames_missed) * 100
            / u32::from((self.arrivals + self.frames_missed).max(1))) as u8
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn settled(slack: i32, their_quarters: u8) -> Timing {
        let mut timing = Timing::BLANK.restarted(false);
        assert_eq!(timing.lead(), None);
        timing.note_reach(8);
        timing.note_their_slack(their_quarters);
        (0..200).for_each(|_| timing.note_arrival(slack, 1, 8));
        timing
    }

    #[test]
    fn the_two_slacks_give_the_lead_and_the_round_trip() {
        let timing = settled(4 * FRAME, 6 * 4);
        assert_eq!((timing.lead(), timing.slack_quarters()), (Some(FRAME), 16));
        assert!((timing.round_trip() - 6 * FRAME).abs() < 4);
    }

    #[test]
    fn a_spike_hardly_moves_the_lead() {
        let mut timing = settled(4 * FRAME, 4 * 4);
        timing.note_arrival(-20 * FRAME, 1, 8);
        (0..3).for_each(|_| timing.note_arrival(4 * FRAME, 1, 8));
        assert_eq!(timing.lead(), Some(0));
    }

    #[test]
    fn equal_slacks_give_no_lead_over_the_whole_range() {
        for quarters in -20..=4 * 48 {
            let byte = settled(quarters * FRAME / 4, 0).slack_quarters();
            assert_eq!(settled(quarters * FRAME / 4, byte).lead(), Some(0));
            assert!((Timing::decode(byte).unwrap() - quarters * FRAME / 4).abs() <= FRAME / 4);
        }
    }
}
