//! The flying fortress that ends a stage.

use crate::bullet::{Bullets, Shell};
use crate::geometry::{Heading, PIXEL, Place, WIDTH};
use serde::{Deserialize, Serialize};

const STATION: Place = Place::pixel(WIDTH / 2, 136);
/// It may fire when this many more bullets are in the air than would silence the others.
const PRIVILEGE: usize = 16;
const DEATH_FRAMES: u16 = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Boss {
    pub at: Place,
    pub health: u16,
    pub full_health: u16,
    /// Frames since it came, and then since its health ran out.
    pub age: u16,
    /// The frames until a hit can make it flash again.
    flash: u8,
}

impl Boss {
    pub fn new(health: u16) -> Self {
        Self { at: Place::pixel(WIDTH / 2, -40), health, full_health: health, age: 0, flash: 0 }
    }

    pub fn is_dying(&self) -> bool {
        self.health == 0
    }

    pub fn is_gone(&self) -> bool {
        self.is_dying() && self.age >= DEATH_FRAMES
    }

    /// Under steady fire it flickers, and is not white all the time.
    pub fn flashes(&self) -> bool {
        self.flash > 10
    }

    #[inline]
    pub fn covers(&self, place: Place) -> bool {
        let (x, y) = self.at.way_to(place);
        x.abs() < 42 * PIXEL && y.abs() < 18 * PIXEL && !self.is_dying()
    }

    pub fn hurt(&mut self, damage: u16) {
        if self.flash == 0 {
            self.flash = 12;
        }
        self.health = self.health.saturating_sub(damage);
        if self.is_dying() {
            self.age = 0;
        }
    }

    pub fn act(&mut self, targets: &[Place], bullets: &mut Bullets, quota: usize) {
        self.age = self.age.wrapping_add(1);
        self.flash = self.flash.saturating_sub(1);
        if self.is_dying() {
            self.at = self.at.moved((0, 3));
            return;
        }
        let sway = Heading::new(u32::from(self.age) >> 3).turned(16).way(6).0;
        let descent = if self.at.y < STATION.y { 7 } else { 0 };
        self.at = self.at.moved((sway, descent));
        if bullets.len() < quota + PRIVILEGE {
            self.fire(targets, bullets);
        }
    }

    /// Takes turns with a spiral, fans from the wings and rings.
    fn fire(&self, targets: &[Place], bullets: &mut Bullets) {
        let spin = Heading::new(u32::from(self.age) >> 2);
        match self.age >> 8 & 3 {
            0 | 2 if self.age & 7 == 0 => bullets.fan(Shell::Star, self.at, spin, 4, 16),
            1 if self.age & 15 == 0 => {
                let side = if self.age & 16 == 0 { -30 } else { 30 };
                let wing = self.at.moved((side * PIXEL, 16 * PIXEL));
                bullets.fan(Shell::Spark, wing, wing.aim(targets), 7, 2);
            }
            3 if self.age & 31 == 0 => bullets.fan(Shell::Star, self.at, spin, 21, 3),
            _ => {}
        }
    }
}
