//! When each frame of a stretch was first shown.

/// Frames between two whose times are known are evenly spread. Those outside run at full speed.
#[derive(Clone)]
pub(super) struct Clock {
    /// Indexes of frames and their times. Both rise.
    known: Vec<(f64, f64)>,
    period: f64,
}

impl Clock {
    pub fn new(period: f64) -> Self {
        Self { known: Vec::new(), period }
    }

    pub fn is_empty(&self) -> bool {
        self.known.is_empty()
    }

    /// Ignored unless it is a later frame at a later time.
    pub fn note(&mut self, index: i64, time: f64) {
        if self.known.last().is_none_or(|last| last.0 < index as f64 && last.1 < time) {
            self.known.push((index as f64, time));
        }
    }

    pub fn shift(&mut self, by: f64) {
        self.known.iter_mut().for_each(|known| known.1 += by);
    }

    pub fn time_of(&self, index: u32) -> f64 {
        let index = f64::from(index);
        let after = self.known.partition_point(|known| known.0 <= index);
        match (after.checked_sub(1).map(|before| self.known[before]), self.known.get(after)) {
            (Some(a), Some(b)) => a.1 + (b.1 - a.1) * (index - a.0) / (b.0 - a.0),
            (Some(near), None) | (None, Some(&near)) => near.1 + (index - near.0) * self.period,
            (None, None) => index * self.period,
        }
    }

    /// The last frame up to `most` that had been shown by `time`, or else the first.
    pub fn index_at(&self, time: f64, most: u32) -> u32 {
        let (mut low, mut high) = (0, most);
        while low < high {
            let middle = low + (high - low).div_ceil(2);
            (low, high) =
                if self.time_of(middle) <= time { (middle, high) } else { (low, middle - 1) };
        }
        low
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_frame_stays_through_a_stall_and_slow_frames_are_spread() {
        let mut clock = Clock::new(10.0);
        for (index, time) in [(5, 50.0), (6, 2060.0), (3, 2100.0), (16, 2260.0)] {
            clock.note(index, time);
        }
        let times = [0, 5, 6, 11, 20].map(|index| clock.time_of(index));
        assert_eq!(times, [0.0, 50.0, 2060.0, 2160.0, 2300.0]);
        assert_eq!([-1.0, 1000.0, 2060.0, 9e9].map(|time| clock.index_at(time, 20)), [0, 5, 6, 20]);
    }
}
