//! Breaks a stall that feeds itself.
//!
//! A stalled cabinet sends each datagram twice. That can fill a line which has room for play, and
//! a queue that never empties looks like a longer way. So it now and then leaves the repeats out.

/// Both in stamps. The second is enough for the queue of a slow line to drain.
const WATCH: u16 = 1500;
const BREATHER: u16 = 1000;
/// The present one, of which it may have missed a part, and a whole one.
const ALERT_SPANS: u8 = 2;

pub(super) struct Breather {
    since: u16,
    /// Rounds of steady datagrams since then, and those of them that brought new input.
    rounds: u16,
    fresh: u16,
    is_taken: bool,
    /// For how many more spans it has to see every round. A stall like that begins with a queue.
    alert: u8,
}

impl Breather {
    pub const NONE: Self = Self { since: 0, rounds: 0, fresh: 0, is_taken: false, alert: 0 };

    pub fn is_taken(&self) -> bool {
        self.is_taken
    }

    pub fn is_alert(&self) -> bool {
        self.alert > 0
    }

    pub fn note_queue(&mut self) {
        self.alert = ALERT_SPANS;
    }

    pub fn note_round(&mut self, is_fresh: bool, now: u16, ticks_per_second: i32) {
        let span = now.wrapping_sub(self.since);
        if span >= if self.is_taken { BREATHER } else { WATCH } {
            let ticks = i32::from(span) * ticks_per_second / 977;
            let chokes =
                2 * i32::from(self.rounds) > 3 * ticks && 8 * i32::from(self.fresh) < 7 * ticks;
            let alert = if chokes { ALERT_SPANS } else { self.alert.saturating_sub(1) };
            *self = Self { since: now, is_taken: chokes && !self.is_taken, alert, ..Self::NONE };
        }
        self.rounds = self.rounds.saturating_add(1);
        self.fresh = self.fresh.saturating_add(is_fresh.into());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// For how many of 600 ticks it is taken, if each has so many `rounds` and one in `every` is stalled.
    fn taken(rounds: u16, every: u16) -> usize {
        let mut breather = Breather::NONE;
        let ticks = (0..600).filter(|tick| {
            (0..rounds)
                .for_each(|it| breather.note_round(it == 0 && tick % every != 0, tick * 16, 60));
            breather.is_taken()
        });
        ticks.count()
    }

    #[test]
    fn it_takes_both_repeats_and_stalls() {
        assert_eq!([taken(1, 2), taken(2, 50)], [0, 0]);
        assert!((180..260).contains(&taken(2, 3)));
    }

    #[test]
    fn after_a_queue_it_is_alert_until_the_stalls_end() {
        let mut breather = Breather::NONE;
        breather.note_queue();
        let alert = [0, 1, 2].map(|part| {
            for tick in 300 * part..300 * (part + 1) {
                breather.note_round(part == 2 || tick % 3 != 0, tick * 16, 60);
                breather.note_round(false, tick * 16, 60);
            }
            breather.is_alert()
        });
        assert_eq!(alert, [true, true, false]);
    }
}
