//! Every pilot's score along the top, the viewer's own supplies along the bottom, and news between.

use super::palettes::{ALARM, SEATS, TEXT, colour};
use super::{Painter, SCREEN, pixel};
use crate::all_seats;
use crate::assets::art;
use crate::geometry::{Heading, PIXEL, Place};
use crate::pilot::{FULL_ARMOUR, Phase, Pilot};
use crate::rules::Rules;
use crate::signature::Signature;
use embedded_graphics::prelude::{Point, Size};
use embedded_graphics::primitives::Rectangle;
use tickstep::{Seat, SeatSet};
use tickstep_hal::{Canvas, Flip, Palette, Sheet};

const MIDDLE: i32 = SCREEN.width as i32 / 2;
const BOTTOM_LINE: i32 = SCREEN.height as i32 - 11;
const HEADLINE: Point = Point::new(MIDDLE, 64);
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
        if pilot.coins > 0 {
            let label = if Rules(&self.game.house).price() == 1 { b"CREDIT" } else { b" COINS" };
            self.write(&sheet, label, at + Point::new(64, 0))?;
            self.write(&sheet, &digits::<2>(pilot.coins.into()), at + Point::new(104, 0))?;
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
            self.caption(b"THESE ARE NOT THE ASSETS OF RAID", Point::new(MIDDLE, 40))?;
        }
        for (place, seat) in (0..).zip(local.iter()) {
            // Two seats share the screen, each on its side.
            let middle = if local.len() > 1 { MIDDLE / 2 + MIDDLE * (place & 1) } else { MIDDLE };
            self.invitation(seat, middle)?;
        }
        match &game.wave {
            wave if !wave.is_new() => Ok(()),
            wave if wave.has_boss() && blink => self.banner(&ALARM, b"WARNING", None, HEADLINE),
            wave if wave.has_boss() => Ok(()),
            wave if wave.is_rest() => self.banner(&TEXT, b"STAGE CLEAR", None, HEADLINE),
            wave if wave.number == 0 => {
                self.banner(&TEXT, b"STAGE", Some(u32::from(wave.stage) + 1), HEADLINE)
            }
            wave => self.banner(&TEXT, b"WAVE", Some(u32::from(wave.number) + 1), HEADLINE),
        }
    }

    /// What a pilot who is out of the game can do.
    fn invitation(&mut self, seat: Seat, middle: i32) -> Result<(), C::Error> {
        let (pilot, at) = (&self.game.pilots[seat.index()], |top| Point::new(middle, top));
        match pilot.phase {
            Phase::Signing(signature) => return self.signature(seat, signature, middle),
            Phase::GameOver(frames) => {
                self.banner(&ALARM, b"CONTINUE", Some((frames / 64).into()), at(96))?
            }
            Phase::Waiting => {}
            _ => return Ok(()),
        }
        match Rules(&self.game.house).fare().saturating_sub(pilot.coins) {
            0 => self.caption(b"PRESS START", at(116)),
            1 => self.caption(b"INSERT COIN", at(116)),
            lacking => {
                let mut text = *b"INSERT 0 COINS";
                text[7] += lacking;
                self.caption(&text, at(116))
            }
        }
    }

    fn signature(&mut self, seat: Seat, signature: Signature, middle: i32) -> Result<(), C::Error> {
        self.caption(b"A HIGH SCORE", Point::new(middle, 84))?;
        for (place, letter) in signature.initials().into_iter().enumerate() {
            let palette = if place == signature.place() { &SEATS[seat.index()] } else { &TEXT };
            let at = Point::new(middle + 3 * LETTER * (place as i32 - 1), 96);
            if place != signature.place() || self.game.clock & 24 != 0 {
                self.banner(palette, &[letter], None, at)?;
            }
        }
        self.caption(b"UP OR DOWN THEN START", Point::new(middle, 116))
    }

    /// `at` is the middle of its top, as for a banner.
    fn caption(&mut self, text: &[u8], at: Point) -> Result<(), C::Error> {
        let at = at - Point::new(LETTER * text.len() as i32 / 2, 0);
        self.write(&self.assets.sheet(art::SMALL, &TEXT), text, at)
    }

    fn banner(
        &mut self,
        palette: &Palette,
        text: &[u8],
        number: Option<u32>,
        at: Point,
    ) -> Result<(), C::Error> {
        let [tens, ones] = digits(number.unwrap_or(0));
        let suffix: &[u8] = match number {
            None => &[],
            Some(..10) => &[b' ', ones],
            Some(_) => &[b' ', tens, ones],
        };
        let at = at - Point::new(2 + LETTER * (text.len() + suffix.len()) as i32, 0);
        let glyphs = text.iter().chain(suffix).map(|&letter| Some(art::BANNER + glyph(letter)?));
        self.row(&self.assets.sheet(art::MEDIUM, palette), glyphs, at, 2 * LETTER)
    }
}
