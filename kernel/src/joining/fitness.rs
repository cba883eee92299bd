//! Whether this cabinet would hold others to under half speed, by its own measure.

use crate::Instant;

/// So far behind half speed, in microseconds, it is unfit until it has made all of that up.
const MAX_DEBT: i32 = 2_000_000;
/// One freeze, however long, is no proof.
const LONGEST_SPELL: u64 = 1_000_000;

pub(crate) struct Fitness {
    measured_at: Instant,
    debt: i32,
    in_arrears: bool,
}

impl Fitness {
    pub const NEW: Self = Self { measured_at: Instant::from_micros(0), debt: 0, in_arrears: false };

    pub fn is_fit(&self) -> bool {
        !self.in_arrears
    }

    /// The others have dropped it for holding them up.
    pub fn condemn(&mut self) {
        (self.debt, self.in_arrears) = (MAX_DEBT, true);
    }

    /// The real time since the last call, in microseconds.
    #[inline]
    pub fn lap(&mut self, now: Instant) -> i32 {
        let before = core::mem::replace(&mut self.measured_at, now);
        now.as_micros().saturating_sub(before.as_micros()).min(LONGEST_SPELL) as i32
    }

    /// Notes a [`lap`](Self::lap), and so many microseconds' worth of ticks.
    #[inline]
    pub fn note(&mut self, lap: i32, done: i32) {
        self.debt = (self.debt + lap - 2 * done).clamp(0, MAX_DEBT);
        self.in_arrears = self.debt > if self.in_arrears { 0 } else { MAX_DEBT - 1 };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether it is fit after so many seconds at this percentage of full speed.
    fn run(fitness: &mut Fitness, seconds: u64, percent: i32) -> bool {
        for _ in 0..seconds {
            let lap = fitness.lap(fitness.measured_at + core::time::Duration::from_secs(1));
            fitness.note(lap, percent * 10_000);
        }
        fitness.is_fit()
    }

    #[test]
    fn one_freeze_is_forgiven_but_a_steady_crawl_has_to_be_made_up_for() {
        let fitness = &mut { Fitness::NEW };
        let freeze = fitness.lap(Instant::from_micros(60_000_000));
        fitness.note(freeze, 0);
        assert!(run(fitness, 100, 60));
        assert_eq!(
            [run(fitness, 3, 8), run(fitness, 1, 100), run(fitness, 1, 100)],
            [false, false, true]
        );
        fitness.condemn();
        assert!(!run(fitness, 100, 45));
    }
}
