//! One seat's input.

use crate::geometry::Heading;
use tickstep::Input;
use tickstep::math::{Axis, Fx, Vec2};
use tickstep_hal::{Button, Controls, Credit};

/// An analog stick does nothing short of this, of 127.
const DEAD_ZONE: i16 = 32;
/// Short of this it flies at half speed.
const FULL_TILT: i16 = 88;

/// Two sticks and three buttons, in 15 bits. A stick is only a direction, so that the tremble of
/// an analog one is seldom a change that others must roll back for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pad(u16);

/// The buttons of a [`Pad`], as bits of [`Pad::keys`].
#[derive(Clone, Copy)]
pub(crate) enum Key {
    Bomb = 1,
    Start = 2,
    Coin = 4,
    /// These two are the stick, for a menu.
    Up = 8,
    Down = 16,
}

// The lowest three bits are the keys. A heading takes its high bits only: 16 to fly, 32 to fire.
const FLYING: u16 = 1 << 3;
const GENTLY: u16 = 1 << 4;
const FIRING: u16 = 1 << 5;
const COURSE_SHIFT: u32 = 6;
const AIM_SHIFT: u32 = 10;
// In a frame with a coin, the finest bit of each heading says what kind of coin it is.
const SERVICE: u16 = 1 << COURSE_SHIFT;
const RESTORED: u16 = 1 << AIM_SHIFT;

/// The way that a stick points: by its axes if they are pushed, or else by its switches.
fn stick(controls: Controls, [x, y]: [Axis; 2], switches: [Button; 4]) -> Option<(i32, i32)> {
    let analog = (i32::from(x.value()), -i32::from(y.value()));
    let [west, east, north, south] = switches.map(|it| 127 * i32::from(controls.holds(it)));
    [analog, (east - west, south - north)].into_iter().find(|&way| reaches(way, DEAD_ZONE))
}

fn reaches((x, y): (i32, i32), length: i16) -> bool {
    let length = Fx::from_int(length);
    Vec2::from_ints(x as i16, y as i16).length_squared() >= length.wide_mul(length)
}

impl Pad {
    pub(crate) fn new(controls: Controls) -> Self {
        use Button::{Attack, Coin, Down, Grab, Guard, Jump, Left, Right, Special, Start, Up};
        let [x, y, aim_x, aim_y] = controls.axes;
        let key = |button, key: Key| if controls.holds(button) { key as u16 } else { 0 };
        let mut bits = key(Grab, Key::Bomb) | key(Start, Key::Start) | key(Coin, Key::Coin);
        if let Some(way) = stick(controls, [x, y], [Left, Right, Up, Down]) {
            let course = Heading::of(way).turned(2).number() as u16 / 4;
            let pace = if reaches(way, FULL_TILT) { 0 } else { GENTLY };
            bits |= FLYING | pace | course << COURSE_SHIFT;
        }
        if let Some(way) = stick(controls, [aim_x, aim_y], [Attack, Guard, Special, Jump]) {
            bits |= FIRING | (Heading::of(way).number() as u16 / 2) << AIM_SHIFT;
        }
        let coarse = bits & !(SERVICE | RESTORED);
        Self(match controls.credit() {
            None => bits,
            Some(Credit::Service) => coarse | SERVICE,
            Some(Credit::Restored) => coarse | RESTORED,
            Some(_) => coarse,
        })
    }

    pub(crate) fn keys(self) -> u8 {
        let stick = match self.course().map(|course| course.way(8).1) {
            Some(..-4) => Key::Up as u8,
            Some(5..) => Key::Down as u8,
            _ => 0,
        };
        self.0 as u8 & 7 | stick
    }

    /// What its coin is, if it has one.
    pub(crate) fn credit(self) -> Credit {
        match self.0 & (SERVICE | RESTORED) {
            0 => Credit::Coin,
            SERVICE => Credit::Service,
            _ => Credit::Restored,
        }
    }

    fn headings(self) -> u16 {
        if self.0 & Key::Coin as u16 == 0 { self.0 } else { self.0 & !(SERVICE | RESTORED) }
    }

    pub(crate) fn course(self) -> Option<Heading> {
        (self.0 & FLYING != 0).then(|| Heading::new(u32::from(self.headings() >> COURSE_SHIFT) * 4))
    }

    pub(crate) fn is_gentle(self) -> bool {
        self.0 & GENTLY != 0
    }

    pub(crate) fn aim(self) -> Option<Heading> {
        (self.0 & FIRING != 0).then(|| Heading::new(u32::from(self.headings() >> AIM_SHIFT) * 2))
    }
}

impl Input for Pad {
    const BITS: u8 = 15;

    #[inline]
    fn pack(self) -> u32 {
        self.0.into()
    }

    #[inline]
    fn unpack(bits: u32) -> Self {
        Self(bits as u16)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_action_buttons_are_a_second_stick() {
        let held = [Button::Left, Button::Special, Button::Guard];
        let pad = Pad::new(held.into_iter().fold(Controls::NONE, Controls::with));
        assert_eq!((pad.course(), pad.aim()), (Some(Heading::WEST), Some(Heading::new(8))));
        assert_eq!(Pad::new(Controls::NONE.with(Button::Attack).with(Button::Guard)).pack(), 0);
    }

    #[test]
    fn axes_are_finer_than_switches_and_come_first() {
        let mut controls = Controls::NONE.with(Button::Up);
        controls.axes = [20, 50, -25, -125].map(Axis::new);
        let pad = Pad::new(controls);
        assert_eq!((pad.course(), pad.aim()), (Some(Heading::new(4)), Some(Heading::new(34))));
        assert!(pad.is_gentle());
    }
}
