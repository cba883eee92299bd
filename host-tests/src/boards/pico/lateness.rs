//! How late each tick's datagram left, inferred from outside. `docs/emulation.md` has the method.

use std::cmp::Reverse;
use std::time::Duration;

/// Microseconds.
type Time = i64;

/// The envelope runs under this many ticks to either side.
const REACH: usize = 4;
/// Alarms that are this close to the same distance from the envelope count as the same kind.
const TOLERANCE: Time = 250;

pub(super) struct Ticks {
    period: Time,
    /// The departures of each frame's first datagram. Within a run they are one tick apart.
    runs: Vec<Vec<Time>>,
    /// The last frame, and when it first left.
    last: Option<(u8, Time)>,
    /// A tick has passed without a new frame.
    stalled: bool,
    alarms: Vec<Time>,
}

impl Ticks {
    pub fn new(period: Duration) -> Self {
        Self {
            period: micros(period),
            runs: Vec::new(),
            last: None,
            stalled: false,
            alarms: Vec::new(),
        }
    }

    pub fn note_alarm(&mut self, time: Duration) {
        self.alarms.push(micros(time));
    }

    /// Returns whether it is the first with input for the frame `head`.
    pub fn note_datagram(&mut self, time: Duration, head: u8) -> bool {
        let (time, period) = (micros(time), self.period);
        let (step, gap) =
            self.last.map_or((1, Time::MAX), |(last, at)| (head.wrapping_sub(last), time - at));
        if step == 0 {
            // Copies go to the other cabinets at once, and a second chance half a tick later.
            self.stalled |= gap > period * 3 / 4;
            return false;
        }
        // A cabinet makes up for four ticks at most, and then keeps a new time.
        let skipped = gap > 5 * period || (step > 1 && gap > period * 3 / 2);
        match self.runs.last_mut() {
            Some(run) if !self.stalled && !skipped => run.push(time),
            _ => self.runs.push(vec![time]),
        }
        (self.last, self.stalled) = (Some((head, time)), false);
        true
    }

    /// For each tick.
    pub fn lateness(&self) -> Vec<Duration> {
        let envelope: Vec<_> =
            self.runs.iter().flat_map(|run| envelope(run, self.period)).collect();
        let lag = self.usual_lag(&envelope);
        let lateness = |(&left, &earliest): (&Time, &Time)| {
            let estimate = earliest - lag;
            let near = self.alarms_between(estimate - TOLERANCE, estimate + TOLERANCE);
            let due = near.iter().copied().min_by_key(|alarm| (alarm - estimate).abs());
            Duration::from_micros((left - due.unwrap_or(estimate)).max(0) as u64)
        };
        self.runs.iter().flatten().zip(&envelope).map(lateness).collect()
    }

    fn alarms_between(&self, from: Time, to: Time) -> &[Time] {
        let before = |time| self.alarms.partition_point(|&alarm| alarm < time);
        &self.alarms[before(from)..before(to)]
    }

    /// How long after its alarm even a prompt tick's datagram leaves. The ticks' alarms keep their
    /// distance from the envelope, so that is a common one. So do alarms that the tick before has
    /// set, but those ring earlier.
    fn usual_lag(&self, envelope: &[Time]) -> Time {
        let lags_of = |&time: &Time| {
            self.alarms_between(time - self.period / 2, time).iter().map(move |alarm| time - alarm)
        };
        let mut lags: Vec<_> = envelope.iter().flat_map(lags_of).collect();
        lags.sort_unstable();
        let crowd =
            |start: usize| &lags[start..lags.partition_point(|&it| it <= lags[start] + TOLERANCE)];
        let crowds: Vec<_> = (0..lags.len()).map(crowd).collect();
        let most = crowds.iter().map(|crowd| crowd.len()).max().unwrap_or(0);
        let is_common = |crowd: &&&[Time]| crowd.len() >= most * 2 / 3;
        let nearest = crowds.iter().skip_while(|it| !is_common(it)).take_while(is_common);
        let densest = nearest.min_by_key(|crowd| Reverse(crowd.len()));
        densest.map_or(0, |crowd| crowd[crowd.len() / 2])
    }
}

fn micros(time: Duration) -> Time {
    time.as_micros() as Time
}

/// When each datagram would have left if its tick had been as prompt as the promptest around it.
fn envelope(departures: &[Time], period: Time) -> Vec<Time> {
    // Pacing changes a tick's length by an eighth at most,
    let mut bounds = departures.to_vec();
    for index in 1..bounds.len() {
        bounds[index] = bounds[index].min(bounds[index - 1] + period + period / 8);
    }
    for index in (1..bounds.len()).rev() {
        bounds[index - 1] = bounds[index - 1].min(bounds[index] - period + period / 8);
    }
    // and only gradually, so no tick was due after the line from an earlier one to a later one.
    let lowest = |index: usize| {
        let (first, last) = (index.saturating_sub(REACH), (index + REACH).min(bounds.len() - 1));
        let chords = (first..index).flat_map(|from| (index + 1..=last).map(move |to| (from, to)));
        let height = |(from, to): (usize, usize)| {
            bounds[from]
                + (bounds[to] - bounds[from]) * (index - from) as Time / (to - from) as Time
        };
        chords.map(height).fold(bounds[index], Time::min)
    };
    (0..bounds.len()).map(lowest).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const PERIOD: Time = 16_667;

    /// Plays 600 ticks beside a timer that rings about every millisecond, and one that rings 6 ms
    /// before each tick. Each function is of the tick: how much pacing stretches it, how long
    /// after its alarm its datagram leaves, and whether it has a new frame. Returns the ticks that
    /// are found late, and out of how many.
    fn late(
        stretch: fn(Time) -> Time,
        delay: fn(Time) -> Time,
        advances: fn(Time) -> bool,
    ) -> (usize, usize) {
        let at = |time: Time| Duration::from_micros(time as u64);
        let mut ticks = Ticks::new(at(PERIOD));
        let mut alarms: Vec<_> = (0..11_000).map(|count| count * 1013).collect();
        let (mut due, mut left, mut head) = (0, 0, 0_u8);
        for tick in 0..600 {
            due += PERIOD + stretch(tick);
            left = Time::max(left + 300, due + delay(tick));
            head = head.wrapping_add(advances(tick).into());
            // A tick that finds the cabinet awake needs no alarm.
            alarms.extend((tick % 10 != 0).then_some(due));
            alarms.push(due - 6000);
            // To two other cabinets.
            ticks.note_datagram(at(left), head);
            ticks.note_datagram(at(left + 100), head);
        }
        alarms.sort_unstable();
        alarms.into_iter().for_each(|alarm| ticks.note_alarm(at(alarm)));
        let lateness = ticks.lateness();
        (lateness.iter().filter(|&&it| it > at(2000)).count(), lateness.len())
    }

    fn prompt(tick: Time) -> Time {
        400 + tick * 37 % 200
    }

    #[test]
    fn pacing_and_stalls_are_not_lateness() {
        let swing = |tick: Time| (tick % 200 - 100).abs() * 40 - 2000;
        assert_eq!(late(swing, prompt, |_| true), (0, 600));
        assert_eq!(late(swing, prompt, |tick| tick % 50 < 45), (0, 540));
    }

    #[test]
    fn each_late_tick_is_counted_even_while_pacing_shortens_them() {
        let now_and_then = |tick| {
            [2100, 1900, 5000]
                .get(tick as usize % 20 / 2)
                .filter(|_| tick % 2 == 1)
                .map_or(prompt(tick), |it| *it)
        };
        assert_eq!(late(|_| 0, now_and_then, |_| true), (60, 600));
        assert_eq!(late(|_| -1500, now_and_then, |_| true), (60, 600));
    }

    #[test]
    fn a_long_hold_up_makes_the_ticks_behind_it_late() {
        assert_eq!(
            late(|_| 0, |tick| if tick == 300 { 45_000 } else { prompt(tick) }, |_| true),
            (3, 600)
        );
    }

    #[test]
    fn ticks_that_are_all_late_are_found_by_their_alarms() {
        assert_eq!(late(|_| 0, |tick| 2000 + prompt(tick), |_| true), (600, 600));
    }
}
