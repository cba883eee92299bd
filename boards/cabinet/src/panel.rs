//! From bouncing switches to one input a frame.

use crate::Switches;
use core::time::Duration;
use tickstep::Instant;
use tickstep_hal::{Button, Controls};

const BOUNCE: Duration = Duration::from_millis(5);
/// A coin rattles past its switch for longer.
const COIN_BOUNCE: Duration = Duration::from_millis(20);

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

/// One seat.
#[derive(Default)]
struct Station {
    debouncer: Debouncer,
    latest: Controls,
    /// Presses that no frame has had yet.
    latched: u16,
}

/// What was newly pressed at one sample.
#[derive(Clone, Copy, Default)]
pub(crate) struct Presses {
    pub first_seat: Controls,
    pub any_seat: bool,
    /// A coin in each slot.
    pub coins: [bool; 2],
    pub service: bool,
    pub test: bool,
}

#[derive(Default)]
pub(crate) struct Panel {
    stations: [Station; 2],
    operator: Debouncer,
}

impl Panel {
    pub fn sample(&mut self, switches: Switches, now: Instant) -> Presses {
        let mut pressed = [0; 2];
        for (index, controls) in switches.seats.into_iter().enumerate() {
            let station = &mut self.stations[index];
            pressed[index] = station.debouncer.sample(controls.bits(), now);
            (station.latest, station.latched) = (controls, station.latched | pressed[index]);
        }
        let raw = u16::from(switches.test) * TEST + u16::from(switches.service) * SERVICE;
        let operator = self.operator.sample(raw, now);
        Presses {
            first_seat: Controls::from_bits(pressed[0]),
            any_seat: pressed != [0; 2],
            coins: pressed.map(|pressed| pressed & COIN != 0),
            service: operator & SERVICE != 0,
            test: operator & TEST != 0,
        }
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
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Switch;

    /// Samples a switch once a millisecond; `#` is closed. Returns how many presses it made.
    fn feed(panel: &mut Panel, button: Button, levels: &str) -> usize {
        let samples = (0..).zip(levels.chars()).map(|(millisecond, level)| {
            let closed = (level == '#').then_some(Switch::First(button));
            panel.sample(closed.into_iter().collect(), Instant::from_micros(millisecond * 1000))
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
            panel.sample(closed.into_iter().collect(), at).any_seat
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
        panel.sample(closed.into_iter().collect(), Instant::default());
        assert_eq!(panel.take_controls(1), Controls::NONE.with(Button::Up));
    }
}
