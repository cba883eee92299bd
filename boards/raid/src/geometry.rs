//! Places and directions, in small integers and with no division.

use serde::{Deserialize, Serialize};
use tickstep::math::Angle;

/// Lengths are in eighths of a pixel.
pub(crate) const PIXEL: i32 = 8;
/// The arena, in pixels. It moves over the map, and a screen shows two thirds of it each way.
pub(crate) const WIDTH: i32 = 480;
pub(crate) const HEIGHT: i32 = 360;

/// A point, from the arena's top left corner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[repr(align(4))] // So that a Cortex-M0 copies it, and whatever holds it, by words.
pub(crate) struct Place {
    pub x: i16,
    pub y: i16,
}

impl Place {
    pub const MIDDLE: Self = Self::pixel(WIDTH / 2, HEIGHT / 2);

    pub const fn pixel(x: i32, y: i32) -> Self {
        Self { x: (x * PIXEL) as i16, y: (y * PIXEL) as i16 }
    }

    #[inline]
    pub const fn moved(self, (x, y): (i32, i32)) -> Self {
        Self { x: self.x.wrapping_add(x as i16), y: self.y.wrapping_add(y as i16) }
    }

    #[inline]
    pub const fn way_to(self, other: Self) -> (i32, i32) {
        (other.x as i32 - self.x as i32, other.y as i32 - self.y as i32)
    }

    /// Whether `other` is at most so many pixels away along both axes.
    #[inline]
    pub const fn is_near(self, other: Self, pixels: i32) -> bool {
        let (x, y) = self.way_to(other);
        x.abs() <= pixels * PIXEL && y.abs() <= pixels * PIXEL
    }

    /// Up to 12% more than the true distance.
    #[inline]
    pub fn distance(self, other: Self) -> i32 {
        let (x, y) = self.way_to(other);
        x.abs().max(y.abs()) + (x.abs().min(y.abs()) >> 1)
    }

    /// Whether it is in the arena, or at most `margin` pixels outside.
    #[inline]
    pub fn is_within(self, margin: i32) -> bool {
        let along =
            |at: i16, size| (-margin * PIXEL..(size + margin) * PIXEL).contains(&i32::from(at));
        along(self.x, WIDTH) && along(self.y, HEIGHT)
    }

    /// The nearest place that is `inset` pixels inside the arena.
    pub fn confined(self, inset: i32) -> Self {
        let (low, high) = (Self::pixel(inset, inset), Self::pixel(WIDTH - inset, HEIGHT - inset));
        Self { x: self.x.max(low.x).min(high.x), y: self.y.max(low.y).min(high.y) }
    }

    /// The way to the nearest of `targets`, or else to the middle.
    pub fn aim(self, targets: &[Self]) -> Heading {
        let nearest = targets.iter().min_by_key(|&&target| self.distance(target));
        Heading::of(self.way_to(*nearest.unwrap_or(&Self::MIDDLE)))
    }
}

/// One of 64 directions, clockwise from north.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Heading(u8);

/// In 128ths, for a turn and a quarter.
static SINES: [i16; 80] = {
    let (mut sines, mut index) = ([0; 80], 0);
    while index < sines.len() {
        let sine = Angle::from_bits((index << 10) as u16).sin();
        sines[index] = ((sine.bits() + 256) >> 9) as i16;
        index += 1;
    }
    sines
};

/// The tangents halfway between the headings of an eighth of a turn, in 256ths.
const BORDERS: [u8; 8] = [13, 38, 64, 92, 121, 153, 190, 232];

impl Heading {
    pub const NORTH: Self = Self(0);
    pub const EAST: Self = Self(16);
    pub const SOUTH: Self = Self(32);
    pub const WEST: Self = Self(48);

    pub const fn new(number: u32) -> Self {
        Self(number as u8 % 64)
    }

    pub const fn number(self) -> u32 {
        self.0 as u32 % 64
    }

    /// The heading nearest to a way.
    pub fn of((x, y): (i32, i32)) -> Self {
        let eighth = |short: i32, long: i32| {
            BORDERS.iter().take_while(|&&border| short * 256 > long * i32::from(border)).count()
        };
        let (across, along) = (x.abs(), y.abs());
        let quarter =
            if across <= along { eighth(across, along) } else { 16 - eighth(along, across) };
        let half = if y > 0 { 32 - quarter } else { quarter } as u32;
        Self::new(if x < 0 { 64 - half } else { half })
    }

    pub const fn turned(self, steps: i32) -> Self {
        Self::new(self.number().wrapping_add_signed(steps))
    }

    /// Turned towards `goal` the shorter way, by at most `steps`.
    pub fn towards(self, goal: Self, steps: u32) -> Self {
        let angle = |number: u32| Angle::from_bits((number << 10) as u16);
        let turned = angle(self.number()).toward(angle(goal.number()), angle(steps));
        Self::new(u32::from(turned.bits()) >> 10)
    }

    /// The way that is `length` long in this direction.
    #[inline]
    pub const fn way(self, length: i32) -> (i32, i32) {
        let index = self.number() as usize;
        let (sine, cosine) = (SINES[index] as i32, SINES[index + 16] as i32);
        ((sine * length + 64) >> 7, (64 - cosine * length) >> 7)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_heading_is_found_again_from_its_way() {
        for heading in (0..64).map(Heading::new) {
            assert_eq!(Heading::of(heading.way(500)), heading);
        }
        assert_eq!([Heading::NORTH.way(8), Heading::EAST.way(8)], [(0, -8), (8, 0)]);
    }

    #[test]
    fn a_turn_goes_the_shorter_way() {
        assert_eq!(Heading::new(1).towards(Heading::WEST, 3), Heading::new(62));
        assert_eq!(Heading::new(63).towards(Heading::new(1), 3), Heading::new(1));
    }
}
