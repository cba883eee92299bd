//! Every pilot's score along the top, the viewer's own supplies along the bottom, and news between.

use super::palettes::{ALARM, SEATS, TEXT, colour};
use super::{Painter, SCREEN, pixel};
use crate::all_seats;
use crate::assets::art;
use crate::geometry::{Heading, PIXEL, Place};
use crate::pilot::{FULL_ARMOUR, Phase, Pilot};
use embedded_graphics::prelude::{Point, Size};
use embedded_graphics::primitives::Rectangle;
use tickstep::{Seat, SeatSet};
use tickstep_hal::{Canvas, Flip, Palette, Sheet};

const MIDDLE: i32 = SCREEN.width as i32 / 2;
const BOTTOM_LINE: i32 = SCREEN.height as i32 - 11;
const LETTER: i32 = 6;

/// `N` decimal digits, found without dividing. A larger number is all nines.
fn digits<const N: usize>(number: u32) -> [u8; N] {
    const POWERS: [u32; 6] = [100_000, 10_000, 1000, 100, 10, 1];
    let (mut digits, powers) = ([b'0'; N], &POWERS[POWERS.len() - N..]);
    let mut rest = number.min(10 * powers[0] - 1);
    for (digit, &power) in digits.iter_mut().zip(powers) {
        while rest >= power {
            (*digit, rest) = (*digit + 1, rest - power);
        }
    }
    digits
}

/// Capitals and digits; anything else is a space.
fn glyph(letter: u8) -> Option<u16> {
    match letter {
        b'0'..=b'9' => Some(u16::from(letter - b'0')),
        b'A'..=b'Z' => Some(u16::from(letter - b'A') + 10),
        _ => None,
    }
}

impl<'a, C: Canvas<'a>> Painter<'a, '_, C> {
    pub(super) fn hud(&mut self, local: SeatSet) -> Result<(), C::Error> {
        let game = self.game;
        let is_present = |seat: &Seat| game.pilots[seat.index()].phase != Phase::Absent;
        let present: SeatSet = all_seats().filter(is_present).collect();
        for (place, seat) in (0..).zip(present.iter()) {
            let sheet = self.assets.sheet(art::SMALL, &SEATS[seat.index()]);
            let pilot = &game.pilots[seat.index()];
            self.score(&sheet, pilot, Point::new(4 + 80 * (place & 3), 3 + 10 * (place >> 2)))?;
            self.pointer(&sheet, pilot)?;
        }
        for (place, seat) in (0..).zip((local & present).iter()) {
            let corner = Point::new(4 + MIDDLE * (place & 1), BOTTOM_LINE - 10 * (place >> 1));
            self.supplies(seat, corner)?;
        }
        self.boss_health(if present.len() > 4 { 25 } else { 15 })?;
        self.news(local & present)
    }

    fn write(&mut self, sheet: &Sheet<'a>, text: &[u8], at: Point) -> Result<(), C::Error> {
        let glyphs = text.iter().map(|&letter| Some(art::FONT + glyph(letter)?));
        self.row(sheet, glyphs, at, LETTER)
    }

    fn row(
        &mut self,
        sheet: &Sheet<'a>,
        pictures: impl Iterator<Item = Option<u16>>,
        mut at: Point,
        pitch: i32,
    ) -> Result<(), C::Error> {
        for picture in pictures {
            if let Some(index) = picture {
                self.canvas.sprite(sheet, index, at, Flip::None)?;
            }
            at.x += pitch;
        }
        Ok(())
    }

    fn score(&mut self, sheet: &Sheet<'a>, pilot: &Pilot, at: Point) -> Result<(), C::Error> {
        self.write(sheet, &digits::<6>(pilot.score), at)?;
        let lives = (0..pilot.lives.min(4)).map(|_| Some(art::LIFE));
        self.row(sheet, lives, at + Point::new(6 * LETTER + 4, 0), 8)
    }

    /// At the edge of the screen, towards a pilot who is beyond it.
    fn pointer(&mut self, sheet: &Sheet<'a>, pilot: &Pilot) -> Result<(), C::Error> {
        let at = pixel(pilot.at) - self.camera;
        let edge = at.component_max(Point::new(5, 16)).component_min(Point::new(315, 222));
        if !pilot.is_flying() || Rectangle::new(Point::zero(), SCREEN).contains(at) {
            return Ok(());
        }
        let eighth = Heading::of((at - edge).into()).turned(4).number() as u16 / 8;
        let way = (edge + self.camera) * PIXEL;
        self.put(sheet, art::POINTER + eighth, Place::default().moved(way.into()))
    }

    fn supplies(&mut self, seat: Seat, at: Point) -> Result<(), C::Error> {
        let pilot = &self.game.pilots[seat.index()];
        let sheet = self.assets.sheet(art::SMALL, &SEATS[seat.index()]);
        let armour = (0..FULL_ARMOUR).map(|n| Some(art::ARMOUR + u16::from(n >= pilot.armour)));
        self.row(&sheet, armour, at - Point::new(2, 0), 4)?;
        let bombs = (0..pilot.bombs.min(5)).map(|_| Some(art::BOMB));
        self.row(&sheet, bombs, at + Point::new(20, 0), 7)?;
        if pilot.credits > 0 {
            self.write(&sheet, b"CREDIT", at + Point::new(64, 0))?;
            self.write(&sheet, &digits::<2>(pilot.credits.into()), at + Point::new(104, 0))?;
        }
        Ok(())
    }

    fn boss_health(&mut self, top: i32) -> Result<(), C::Error> {
        const LENGTH: u32 = 200;
        let Some(boss) = &self.game.boss else { return Ok(()) };
        let left = (u32::from(boss.health) * LENGTH).div_ceil(boss.full_health.max(1).into());
        let corner = Point::new(MIDDLE - LENGTH as i32 / 2, top);
        let bar =
            |length: u32, height| Rectangle::new(corner, Size::new(length.min(LENGTH), height));
        self.canvas.fill_solid(&bar(LENGTH, 3).offset(1), colour(0x112))?;
        self.canvas.fill_solid(&bar(left, 3), colour(0xe33))?;
        self.canvas.fill_solid(&bar(left, 1), colour(0xfa6))
    }

    fn news(&mut self, local: SeatSet) -> Result<(), C::Error> {
        let (game, blink) = (self.game, self.game.clock & 16 == 0);
        if self.assets.are_wrong {
            self.caption(b"THESE ARE NOT THE ASSETS OF RAID", 40)?;
        }
        let countdown = local.iter().find_map(|seat| match game.pilots[seat.index()] {
            Pilot { phase: Phase::GameOver(frames), credits, .. } => Some((frames / 64, credits)),
            _ => None,
        });
        if let Some((count, credits)) = countdown {
            self.banner(&ALARM, b"CONTINUE", Some(count.into()), 96)?;
            self.caption(if credits > 0 { b"PRESS START" } else { b"INSERT COIN" }, 116)?;
        }
        match &game.wave {
            wave if !wave.is_new() => Ok(()),
            wave if wave.has_boss() && blink => self.banner(&ALARM, b"WARNING", None, 64),
            wave if wave.has_boss() => Ok(()),
            wave if wave.is_rest() => self.banner(&TEXT, b"STAGE CLEAR", None, 64),
            wave if wave.number == 0 => {
                self.banner(&TEXT, b"STAGE", Some(u32::from(wave.stage) + 1), 64)
            }
            wave => self.banner(&TEXT, b"WAVE", Some(u32::from(wave.number) + 1), 64),
        }
    }

    fn caption(&mut self, text: &[u8], top: i32) -> Result<(), C::Error> {
        let at = Point::new(MIDDLE - LETTER * text.len() as i32 / 2, top);
        self.write(&self.assets.sheet(art::SMALL, &TEXT), text, at)
    }

    fn banner(
        &mut self,
        palette: &Palette,
        text: &[u8],
        number: Option<u32>,
        top: i32,
    ) -> Result<(), C::Error> {
        let [tens, ones] = digits(number.unwrap_or(0));
        let suffix: &[u8] = match number {
            None => &[],
            Some(..10) => &[b' ', ones],
            Some(_) => &[b' ', tens, ones],
        };
        let at = Point::new(MIDDLE - 2 - LETTER * (text.len() + suffix.len()) as i32, top);
        let glyphs = text.iter().chain(suffix).map(|&letter| Some(art::BANNER + glyph(letter)?));
        self.row(&self.assets.sheet(art::MEDIUM, palette), glyphs, at, 2 * LETTER)
    }
}
