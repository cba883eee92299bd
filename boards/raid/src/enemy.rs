//! The kinds of enemy, and what each does.

use crate::bullet::{Bullets, Shell};
use crate::geometry::{Heading, PIXEL, Place};
use serde::{Deserialize, Serialize};

/// An enemy is gone once it is so many pixels outside the arena.
const MARGIN: i32 = 48;
/// How far the ground moves in a frame.
const GROUND_SPEED: i32 = PIXEL / 2;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Kind {
    /// Hunts the nearest pilot.
    #[default]
    Drone,
    /// Crosses the arena fast, in a curve.
    Dart,
    /// Drifts, and fires rings.
    Spinner,
    /// Slow and tough; fires fans, and carries a prize.
    Gunship,
    /// Stands on the map.
    Turret,
}

pub(crate) struct Traits {
    /// Half the side of the square in which it is hit, in pixels.
    pub reach: u8,
    pub points: u8,
    health: u8,
    speed: u8,
    /// It fires when these bits of its age are zero.
    beat: u8,
}

impl Kind {
    #[inline]
    pub fn traits(self) -> &'static Traits {
        static ALL: [Traits; 5] = [
            Traits { reach: 8, points: 10, health: 2, speed: 7, beat: 255 },
            Traits { reach: 8, points: 20, health: 1, speed: 13, beat: 127 },
            Traits { reach: 9, points: 50, health: 6, speed: 5, beat: 63 },
            Traits { reach: 15, points: 200, health: 24, speed: 3, beat: 63 },
            Traits { reach: 9, points: 100, health: 8, speed: 0, beat: 63 },
        ];
        &ALL[self as usize]
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Enemy {
    pub kind: Kind,
    pub at: Place,
    pub heading: Heading,
    pub health: u8,
    /// Wraps. It starts anywhere, so that enemies think and fire at different frames.
    pub age: u8,
    /// The frames for which it still flashes from a hit.
    pub flash: u8,
}

impl Enemy {
    pub fn new(kind: Kind, at: Place, heading: Heading, age: u8) -> Self {
        Self { kind, at, heading, health: kind.traits().health, age, flash: 0 }
    }

    /// Moves, and fires if there are fewer bullets than `quota`. Returns whether it is still there.
    #[inline]
    pub fn act(&mut self, targets: &[Place], bullets: &mut Bullets, quota: usize) -> bool {
        self.age = self.age.wrapping_add(1);
        self.flash = self.flash.saturating_sub(1);
        self.at = self.at.moved(match self.kind {
            Kind::Turret => (0, GROUND_SPEED),
            kind => self.heading.way(kind.traits().speed.into()),
        });
        if self.age & 7 != 0 {
            return true;
        }
        self.steer(targets);
        if self.age & self.kind.traits().beat == 0 && bullets.len() < quota {
            self.fire(targets, bullets);
        }
        self.at.is_within(MARGIN)
    }

    fn steer(&mut self, targets: &[Place]) {
        self.heading = match self.kind {
            Kind::Drone => {
                // Veering to each side in turn keeps a swarm from shrinking to a point.
                let veer = if self.age & 64 == 0 { 9 } else { -9 };
                self.heading.towards(self.at.aim(targets).turned(veer), 4)
            }
            Kind::Dart if self.age & 8 == 0 => self.heading.towards(self.at.aim(targets), 1),
            Kind::Turret => self.heading.towards(self.at.aim(targets), 4),
            _ => self.heading,
        };
    }

    fn fire(&self, targets: &[Place], bullets: &mut Bullets) {
        let Self { at, heading, .. } = *self;
        // From this close nobody could dodge.
        if targets.iter().any(|&target| at.is_near(target, 36)) {
            return;
        }
        match self.kind {
            Kind::Drone => bullets.fan(Shell::Ember, at, at.aim(targets), 1, 0),
            Kind::Dart => bullets.fan(Shell::Spark, at, heading, 1, 0),
            Kind::Spinner => {
                bullets.fan(Shell::Orb, at, heading.turned((self.age >> 4).into()), 8, 8)
            }
            Kind::Gunship => bullets.fan(Shell::Ember, at, at.aim(targets), 5, 3),
            Kind::Turret => {
                bullets.fan(Shell::Spark, at.moved(heading.way(8 * PIXEL)), heading, 2, 2)
            }
        }
    }

    pub fn hurt(&mut self, damage: u8) {
        (self.health, self.flash) = (self.health.saturating_sub(damage), 3);
    }
}
