//! Bullets. There are hundreds, and each field of the state costs a round of the checksum, so a
//! bullet is one word.

use crate::geometry::{HEIGHT, Heading, PIXEL, Place, WIDTH};
use crate::list::List;
use serde::{Deserialize, Serialize};
use tickstep::Seat;

/// Coordinates count from this far outside the arena, so that they are never negative.
const BIAS: i32 = 16 * PIXEL;
/// A bullet ends this far outside the arena. None is fast enough to get from there past the bias.
const MARGIN: i32 = 6 * PIXEL;
const SHOT_SPEED: i32 = 6 * PIXEL;

/// From the lowest bit: 12 of x, 12 of y, and 8 of its course, which tells its velocity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
struct Bullet(u32);

/// What to add to a bullet to move it by a way.
const fn stride((x, y): (i32, i32)) -> u32 {
    (x + (y << 12)) as u32
}

impl Bullet {
    #[inline]
    fn new(at: Place, course: u32) -> Self {
        Self(stride((i32::from(at.x) + BIAS, i32::from(at.y) + BIAS)) & 0xff_ffff | course << 24)
    }

    #[inline]
    fn at(self) -> Place {
        Place::default()
            .moved(((self.0 & 0xfff) as i32 - BIAS, (self.0 >> 12 & 0xfff) as i32 - BIAS))
    }

    #[inline]
    fn course(self) -> u32 {
        self.0 >> 24
    }

    /// Returns whether it is still in play.
    #[inline]
    fn fly(&mut self, stride: u32) -> bool {
        self.0 = self.0.wrapping_add(stride);
        let inside = |bits: u32, size: i32| {
            (bits & 0xfff).wrapping_sub((BIAS - MARGIN) as u32) < (size * PIXEL + 2 * MARGIN) as u32
        };
        inside(self.0, WIDTH) && inside(self.0 >> 12, HEIGHT)
    }
}

/// A pilot's bullet. Its course is three bits of the seat and five of the heading.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Shot(Bullet);

static SHOT_STRIDES: [u32; 32] = {
    let (mut strides, mut course) = ([0; 32], 0);
    while course < strides.len() {
        strides[course] = stride(Heading::new(2 * course as u32).way(SHOT_SPEED));
        course += 1;
    }
    strides
};

impl Shot {
    #[inline]
    pub fn at(self) -> Place {
        self.0.at()
    }

    pub fn seat(self) -> Seat {
        Seat::new((self.0.course() >> 5) as u8)
    }

    pub fn heading(self) -> Heading {
        Heading::new(self.0.course() * 2)
    }
}

/// The sorts of flak, which differ in speed and looks.
#[derive(Clone, Copy)]
pub(crate) enum Shell {
    Orb,
    Ember,
    Spark,
    Star,
}

/// An enemy's bullet. Its course is two bits of the [`Shell`] and six of the heading.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Flak(Bullet);

static FLAK_STRIDES: [u32; 256] = {
    const SPEEDS: [i32; 4] = [7, 10, 14, 9];
    let (mut strides, mut course) = ([0; 256], 0);
    while course < strides.len() {
        strides[course] = stride(Heading::new(course as u32).way(SPEEDS[course / 64]));
        course += 1;
    }
    strides
};

impl Flak {
    #[inline]
    pub fn at(self) -> Place {
        self.0.at()
    }

    /// The number of its [`Shell`].
    pub fn shell(self) -> u16 {
        (self.0.course() >> 6) as u16
    }

    /// Where it will be after so many frames, if that is in the arena.
    pub fn ahead(self, frames: u32) -> Place {
        let stride = FLAK_STRIDES[self.0.course() as usize];
        Bullet(self.0.0.wrapping_add(stride.wrapping_mul(frames))).at()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Bullets {
    pub shots: List<Shot, 96>,
    pub flak: List<Flak, 224>,
}

impl Bullets {
    #[inline]
    pub fn len(&self) -> usize {
        self.shots.len() + self.flak.len()
    }

    pub fn fly(&mut self) {
        self.shots.keep(|Shot(bullet)| bullet.fly(SHOT_STRIDES[bullet.course() as usize % 32]));
        self.flak.keep(|Flak(bullet)| bullet.fly(FLAK_STRIDES[bullet.course() as usize]));
    }

    pub fn shoot(&mut self, seat: Seat, at: Place, heading: Heading) {
        let course = u32::from(seat.number()) << 5 | heading.number() >> 1;
        self.shots.push(Shot(Bullet::new(at.confined(0), course)));
    }

    /// Fires `count` shells, `gap` steps apart, to both sides of `heading`; but none from outside.
    pub fn fan(&mut self, shell: Shell, at: Place, heading: Heading, count: i32, gap: i32) {
        if !at.is_within(0) {
            return;
        }
        let first = heading.turned(-((gap * (count - 1)) >> 1));
        for index in 0..count {
            let course = (shell as u32) << 6 | first.turned(index * gap).number();
            self.flak.push(Flak(Bullet::new(at, course)));
        }
    }

    /// Whether any flak is in the square of 8 pixels around `at`.
    pub fn strikes(&self, at: Place) -> bool {
        const SIDE: i32 = 8 * PIXEL;
        // Inside the square, both differences from its corner have only their low bits set.
        const HIGH_BITS: u32 = 0xff_ffff & !stride((SIDE - 1, SIDE - 1));
        let corner = Bullet::new(at.moved((-SIDE / 2, -SIDE / 2)), 0).0;
        self.flak.iter().any(|flak| flak.0.0.wrapping_sub(corner) & HIGH_BITS == 0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bullet_keeps_its_course_until_it_leaves_the_arena() {
        for heading in (0..32).map(|half| Heading::new(2 * half)) {
            let (mut bullets, mut at) = (Bullets::default(), Place::MIDDLE);
            bullets.shoot(Seat::new(7), at, heading);
            while at.is_within(MARGIN / PIXEL) {
                let shot = bullets.shots[0];
                assert_eq!((shot.at(), shot.heading(), shot.seat()), (at, heading, Seat::new(7)));
                bullets.fly();
                at = at.moved(heading.way(SHOT_SPEED));
            }
            assert_eq!(bullets.len(), 0);
        }
    }

    #[test]
    fn flak_strikes_within_four_pixels() {
        let mut bullets = Bullets::default();
        bullets.fan(Shell::Orb, Place::MIDDLE, Heading::NORTH, 1, 0);
        for (x, y) in (-70..70).flat_map(|x| (-70..70).map(move |y| (x, y))) {
            let near = (-31..=32).contains(&x) && (-31..=32).contains(&y);
            assert_eq!(bullets.strikes(Place::MIDDLE.moved((x, y))), near, "{x} {y}");
        }
    }
}
