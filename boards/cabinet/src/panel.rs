//! From bouncing switches to coins, and to one input a frame.

mod debouncer;
mod moves;
mod opposites;
mod pulse;
mod slot;
#[cfg(test)]
mod tests;

pub use opposites::Opposites;

use crate::Switches;
use debouncer::{Debouncer, with_bits};
use moves::Moves;
use pulse::Pulse;
use slot::Slot;
use tickstep::Instant;
use tickstep::math::Axis;
use tickstep_hal::{Button, Controls};

/// What was newly pressed at one sample.
#[derive(Clone, Copy, Default)]
pub(crate) struct Presses {
    /// [`Button::Coin`] is a whole coin in that seat's slot.
    pub seats: [Controls; 2],
    pub service: bool,
    pub test: bool,
}

impl Presses {
    pub fn any_seat(&self) -> bool {
        self.seats.iter().any(|seat| seat.bits() != 0)
    }
}

#[derive(Default)]
struct Station {
    coin: Slot,
    debouncer: Debouncer,
    moves: Moves,
}

impl Station {
    fn sample(&mut self, raw: Controls, opposites: Opposites, now: Instant) -> Controls {
        let mut pressed = 0;
        self.debouncer.sample(raw.without(Button::Coin), now, &mut |[before, after]| {
            pressed |= after.bits() & !before.bits();
            let bits = opposites.resolve(after.bits(), before.bits(), self.moves.latest().bits());
            self.moves.push(with_bits(after, bits), now);
        });
        let pressed = Controls::from_bits(pressed);
        if self.coin.sample(raw.holds(Button::Coin), now) {
            pressed.with(Button::Coin)
        } else {
            pressed
        }
    }

    fn is_undecided(&self) -> bool {
        self.coin.is_undecided() || self.debouncer.is_undecided()
    }
}

#[derive(Default)]
pub(crate) struct Panel {
    opposites: Opposites,
    directions_push_stick: bool,
    stations: [Station; 2],
    service: Slot,
    test: Pulse,
    latest: Switches,
    sampled_at: Instant,
    /// Something may count at the next sample, even if nothing has changed.
    undecided: bool,
}

impl Panel {
    /// See [`Board::DIRECTIONS_PUSH_STICK`](crate::Board::DIRECTIONS_PUSH_STICK).
    pub fn new(opposites: Opposites, directions_push_stick: bool) -> Self {
        Self { opposites, directions_push_stick, undecided: true, ..Self::default() }
    }

    /// The switches at the last sample, bounce and all.
    pub fn switches(&self) -> Switches {
        self.latest
    }

    /// A switch is taken to be unchanged between two samples.
    #[inline]
    pub fn sample(&mut self, switches: Switches, now: Instant) -> Presses {
        // An interrupt may have seen a change after the loop read the clock.
        self.sampled_at = self.sampled_at.max(now);
        if self.undecided || switches != self.latest {
            self.latest = switches;
            self.decide()
        } else {
            Presses::default()
        }
    }

    #[inline(never)]
    fn decide(&mut self) -> Presses {
        let (Switches { mut seats, service, test }, now) = (self.latest, self.sampled_at);
        for (seat, station) in seats.iter_mut().zip(&mut self.stations) {
            *seat = station.sample(*seat, self.opposites, now);
        }
        let (service, test) = (self.service.sample(service, now), self.test.sample(test, now));
        self.undecided = self.stations.iter().any(Station::is_undecided)
            || self.service.is_undecided()
            || self.test.is_undecided();
        Presses { seats, service, test }
    }

    /// A seat's stick and buttons for one frame, without the coin.
    pub fn take_controls(&mut self, index: usize) -> Controls {
        let controls = self.stations[index].moves.take(self.sampled_at);
        if self.directions_push_stick { push_stick(controls) } else { controls }
    }

    /// Drops the presses that no frame has had, as they were not meant for the game.
    pub fn forget_presses(&mut self) {
        self.stations.iter_mut().for_each(|station| station.moves.forget());
    }
}

fn push_stick(mut controls: Controls) -> Controls {
    for (axis, ways) in
        [[Button::Left, Button::Right], [Button::Down, Button::Up]].iter().enumerate()
    {
        let [less, more] = ways.map(|way| i8::from(controls.holds(way)));
        if controls.axes[axis] == Axis::ZERO {
            controls.axes[axis] = Axis::new((more - less) * i8::MAX);
        }
    }
    controls
}
