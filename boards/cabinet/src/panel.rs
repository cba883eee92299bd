//! From bouncing switches to one input a frame, and from confirmed coins to the meter.

use crate::Switches;
use core::time::Duration;
use tickstep::{Frame, Instant};
use tickstep_hal::{Button, Controls};

const BOUNCE: Duration = Duration::from_millis(5);
/// A coin rattles past its switch for longer.
const COIN_BOUNCE: Duration = Duration::from_millis(20);
/// The meter's coil is on for this long, and then off for as long.
const PULSE: Duration = Duration::from_millis(60);

const COIN: u16 = 1 << Button::Coin as u16;
const TEST: u16 = 1;
/// It gives credits, so it is debounced like a coin switch.
const SERVICE: u16 = COIN;

/// Sixteen switches. A press counts at once, and a release when it has lasted.
#[derive(Default)]
struct Debouncer {
    raw: u16,
    held: u16,
    /// When the opening of each will have lasted.
    settles_at: [Instant; 16],
}

impl Debouncer {
    /// Returns the new presses. A switch counts as unchanged since the last sample.
    fn sample(&mut self, raw: u16, now: Instant) -> u16 {
        if raw == self.raw && raw == self.held {
            return 0;
        }
        for (index, settles_at) in self.settles_at.iter_mut().enumerate() {
            let bit = 1 << index;
            if self.raw & !raw & bit != 0 {
                *settles_at = if bit == COIN { now + COIN_BOUNCE } else { now + BOUNCE };
            } else if self.held & !self.raw & bit != 0 && now >= *settles_at {
                self.held &= !bit;
            }
        }
        let pressed = raw & !self.held;
        (self.raw, self.held) = (raw, self.held | raw);
        pressed
    }
}

#[derive(Clone, Copy)]
enum Credit {
    Paid,
    Free,
}

/// One seat. Its coins go into the match one at a time, and are kept until they are confirmed.
#[derive(Default)]
struct Station {
    debouncer: Debouncer,
    latest: Controls,
    /// Presses that no frame has had yet.
    latched: u16,
    /// How many of each [`Credit`] are not confirmed yet.
    credits: [u8; 2],
    offered: Option<(Frame, Credit)>,
    /// The last frame had a coin, so the next has none: games count the edges.
    gap: bool,
}

impl Station {
    fn add(&mut self, credit: Credit) {
        self.credits[credit as usize] = self.credits[credit as usize].saturating_add(1);
    }
}

/// What was newly pressed at one sample.
#[derive(Clone, Copy, Default)]
pub(crate) struct Presses {
    pub first_seat: Controls,
    pub any_seat: bool,
    pub service: bool,
    pub test: bool,
}

#[derive(Default)]
pub(crate) struct Panel {
    stations: [Station; 2],
    operator: Debouncer,
    /// Paid coins that are confirmed as input, and for which the game has shown no effect yet.
    unclaimed: u8,
    pulses_due: u8,
    energised: bool,
    meter_busy_until: Instant,
}

impl Panel {
    /// With one seat, both coin slots credit it.
    pub fn sample(&mut self, switches: Switches, seats: u8, now: Instant) -> Presses {
        let mut pressed = [0; 2];
        for (index, controls) in switches.seats.into_iter().enumerate() {
            let station = &mut self.stations[index];
            pressed[index] = station.debouncer.sample(controls.bits(), now);
            (station.latest, station.latched) = (controls, station.latched | pressed[index]);
            if pressed[index] & COIN != 0 {
                self.stations[if seats > 1 { index } else { 0 }].add(Credit::Paid);
            }
        }
        let raw = u16::from(switches.test) * TEST + u16::from(switches.service) * SERVICE;
        let operator = self.operator.sample(raw, now);
        Presses {
            first_seat: Controls::from_bits(pressed[0]),
            any_seat: pressed != [0; 2],
            service: operator & SERVICE != 0,
            test: operator & TEST != 0,
        }
    }

    pub fn give_free_credit(&mut self) {
        self.stations[0].add(Credit::Free);
    }

    /// A seat's stick and buttons for one frame, without the coin.
    pub fn take_controls(&mut self, index: usize) -> Controls {
        let station = &mut self.stations[index];
        let bits = station.debouncer.held | core::mem::take(&mut station.latched);
        let mut controls = Controls::from_bits(bits & !COIN);
        controls.axes = station.latest.axes;
        for (one, other) in [(Button::Left, Button::Right), (Button::Up, Button::Down)] {
            if controls.holds(one) && controls.holds(other) {
                controls = controls.without(one).without(other);
            }
        }
        controls
    }

    /// Whether the input that fills `span` frames up to `frame` has a coin.
    pub fn take_coin(&mut self, index: usize, frame: Frame, span: u8) -> bool {
        let station = &mut self.stations[index];
        if core::mem::take(&mut station.gap) || station.offered.is_some() || span != 1 {
            return false;
        }
        let mut kinds = [Credit::Paid, Credit::Free].into_iter();
        let credit = kinds.find(|&credit| station.credits[credit as usize] > 0);
        station.offered = credit.map(|credit| (frame, credit));
        station.gap = credit.is_some();
        credit.is_some()
    }

    pub fn confirmed(&mut self, frame: Frame) {
        for station in &mut self.stations {
            if let Some((_, credit)) = station.offered.take_if(|(offered, _)| *offered == frame) {
                station.credits[credit as usize] -= 1;
                let paid = matches!(credit, Credit::Paid);
                self.unclaimed = self.unclaimed.saturating_add(paid.into());
            }
        }
    }

    /// The match has been replaced, so coins that it did not confirm are offered again.
    pub fn reloaded(&mut self) {
        self.stations.iter_mut().for_each(|station| station.offered = None);
    }

    /// The game confirmed a coin. Every cabinet hears of it, but only the one that took it counts.
    pub fn coin_confirmed(&mut self) {
        if let Some(rest) = self.unclaimed.checked_sub(1) {
            (self.unclaimed, self.pulses_due) = (rest, self.pulses_due.saturating_add(1));
        }
    }

    /// The coil's new state, if it changes now.
    pub fn meter(&mut self, now: Instant) -> Option<bool> {
        if now < self.meter_busy_until || self.meter_rests() {
            return None;
        }
        self.energised = !self.energised;
        self.pulses_due -= u8::from(self.energised);
        self.meter_busy_until = now + PULSE;
        Some(self.energised)
    }

    pub fn meter_rests(&self) -> bool {
        !self.energised && self.pulses_due == 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Switch;

    /// Samples a switch once a millisecond; `#` is closed. Returns how many presses it made.
    fn feed(panel: &mut Panel, button: Button, levels: &str) -> usize {
        let samples = (0..).zip(levels.chars()).map(|(millisecond, level)| {
            let closed = (level == '#').then_some(Switch::First(button));
            panel.sample(closed.into_iter().collect(), 2, Instant::from_micros(millisecond * 1000))
        });
        samples.filter(|presses| presses.any_seat).count()
    }

    #[test]
    fn bounce_makes_one_press() {
        assert_eq!(feed(&mut Panel::default(), Button::Jump, "#.#..####.#...#......"), 1);
        assert_eq!(feed(&mut Panel::default(), Button::Jump, "##.......##"), 2);
        assert_eq!(feed(&mut Panel::default(), Button::Coin, "##...............##"), 1);
    }

    #[test]
    fn changes_alone_tell_a_second_coin_from_a_bounce() {
        let mut panel = Panel::default();
        let presses = [(0, true), (15, false), (20, true), (22, false), (50, true)].map(|change| {
            let closed = change.1.then_some(Switch::First(Button::Coin));
            let at = Instant::from_micros(change.0 * 1000);
            panel.sample(closed.into_iter().collect(), 2, at).any_seat
        });
        assert_eq!(presses, [true, false, false, false, true]);
    }

    #[test]
    fn a_tap_between_two_frames_reaches_exactly_one() {
        let mut panel = Panel::default();
        feed(&mut panel, Button::Attack, "#.........");
        assert_eq!(panel.take_controls(0), Controls::NONE.with(Button::Attack));
        assert_eq!(panel.take_controls(0), Controls::NONE);
    }

    #[test]
    fn opposite_directions_cancel() {
        let mut panel = Panel::default();
        let closed = [Button::Left, Button::Right, Button::Up].map(Switch::Second);
        panel.sample(closed.into_iter().collect(), 2, Instant::default());
        assert_eq!(panel.take_controls(1), Controls::NONE.with(Button::Up));
    }

    #[test]
    fn a_coin_that_a_lost_match_never_confirmed_is_offered_again() {
        let mut panel = Panel::default();
        feed(&mut panel, Button::Coin, "#");
        let offers = |panel: &mut Panel, frames: core::ops::Range<u32>| {
            frames.filter(|&frame| panel.take_coin(0, Frame::new(frame), 1)).count()
        };
        assert_eq!(offers(&mut panel, 100..110), 1);
        panel.reloaded();
        assert_eq!(offers(&mut panel, 1..10), 1);
        panel.confirmed(Frame::new(1));
        panel.reloaded();
        assert_eq!(offers(&mut panel, 1..10), 0);
    }
}
