//! The picture: the ground, then shadows, then what flies, then the display of scores.

mod ground;
mod hud;
mod palettes;

use crate::assets::{self, Assets, Strip, art};
use crate::enemy::{Enemy, Kind};
use crate::geometry::{Heading, PIXEL, Place};
use crate::pilot::{Phase, Pilot};
use crate::{Raid, all_seats};
use embedded_graphics::prelude::{Point, Size};
use embedded_graphics::primitives::Rectangle;
use palettes::{COMMON, FLASH, SEATS, SHADOW};
use tickstep::math::{Fx, Vec2};
use tickstep::{Seat, SeatSet};
use tickstep_hal::{Canvas, Flip, Palette, Sheet, Viewer};

const SCREEN: Size = Size::new(320, 240);
/// From a thing in the air to its shadow.
const SUNLIGHT: (i32, i32) = (6 * PIXEL, 10 * PIXEL);

/// An eighth of a pixel of the arena is a twelfth of one on the screen of a camera that follows it.
const OWN_SCREEN_SCALE: i32 = (1 << 16) / 12;

pub(crate) fn to_own_screen(at: Place) -> Vec2 {
    let scaled = |length: i16| Fx::from_bits(i32::from(length) * OWN_SCREEN_SCALE);
    Vec2::new(scaled(at.x), scaled(at.y))
}

pub(crate) fn from_own_screen(at: Vec2) -> Place {
    let scaled = |length: Fx| ((length.bits() >> 4) * 12 + 0x800) >> 12;
    Place::default().moved((scaled(at.x), scaled(at.y)))
}

/// The pixel of the arena at the top left corner of the screen. It moves a third as far as the
/// pilots of `seats`, or else as all pilots, so it meets an edge of the arena just as they do.
pub(crate) fn camera(game: &Raid, seats: SeatSet) -> Point {
    let middle = |seats: SeatSet| {
        let pilots = seats.iter().map(|seat| &game.pilots[seat.index()]);
        let places =
            pilots.filter(|it| it.phase != Phase::Absent).map(|it| pixel(it.at.confined(0)));
        let bounds = places.map(|at| (at, at));
        let (low, high) = bounds.reduce(|a, b| (a.0.component_min(b.0), a.1.component_max(b.1)))?;
        Some(low + high)
    };
    let twice = middle(seats).or_else(|| middle(all_seats().collect()));
    let twice = twice.unwrap_or(pixel(Place::MIDDLE) * 2);
    let sixth = |length: i32| (length * ((1 << 16) / 6 + 1)) >> 16;
    Point::new(sixth(twice.x), sixth(twice.y))
}

#[inline]
fn pixel(at: Place) -> Point {
    Point::new(i32::from(at.x) >> 3, i32::from(at.y) >> 3)
}

/// The nearest of sixteen pictures that go round.
fn sixteenth(heading: Heading) -> u16 {
    heading.turned(2).number() as u16 / 4
}

struct Painter<'a, 'p, C> {
    game: &'p Raid,
    canvas: &'p mut C,
    assets: Assets<'a>,
    camera: Point,
}

pub(crate) fn picture<'a, C: Canvas<'a>>(
    game: &Raid,
    viewer: &Viewer<'a>,
    canvas: &mut C,
) -> Result<(), C::Error> {
    let (assets, camera) = (Assets::new(viewer.assets()), camera(game, viewer.seats()));
    let mut painter = Painter { game, canvas, assets, camera };
    painter.ground()?;
    painter.shadows()?;
    painter.enemies()?;
    painter.debris()?;
    painter.shots()?;
    for (seat, pilot) in all_seats().zip(&game.pilots) {
        painter.pilot(seat, pilot)?;
    }
    painter.flak()?;
    painter.hud(viewer.seats())
}

/// The sheet and the picture of an enemy.
fn look(enemy: &Enemy) -> (Strip, u16) {
    let beat = u16::from(enemy.age) / 4;
    match enemy.kind {
        Kind::Drone => (art::MEDIUM, art::DRONE + beat % 2),
        Kind::Dart => (art::MEDIUM, art::DART + sixteenth(enemy.heading)),
        Kind::Spinner => (art::MEDIUM, art::SPINNER + beat % 4),
        Kind::Gunship => (art::LARGE, art::GUNSHIP + beat % 2),
        Kind::Turret => (art::MEDIUM, art::TURRET + sixteenth(enemy.heading)),
    }
}

impl<'a, C: Canvas<'a>> Painter<'a, '_, C> {
    /// Draws a picture with its middle `at`, if any of it is on the screen.
    #[inline]
    fn put(&mut self, sheet: &Sheet<'a>, index: u16, at: Place) -> Result<(), C::Error> {
        let Size { width, height } = sheet.size();
        let corner = pixel(at) - self.camera - Point::new(width as i32 / 2, height as i32 / 2);
        let shows = |at: i32, size: u32, screen: u32| size.wrapping_add_signed(at) < screen + size;
        if shows(corner.x, width, SCREEN.width) && shows(corner.y, height, SCREEN.height) {
            self.canvas.sprite(sheet, index, corner, Flip::None)?;
        }
        Ok(())
    }

    /// [`put`](Self::put), for a picture whose sheet is not at hand.
    fn put_one(
        &mut self,
        (strip, index): (Strip, u16),
        palette: &Palette,
        at: Place,
    ) -> Result<(), C::Error> {
        self.put(&self.assets.sheet(strip, palette), index, at)
    }

    fn ground(&mut self) -> Result<(), C::Error> {
        let (assets, clock) = (self.assets, self.game.clock);
        let palette = &palettes::GROUND[usize::from(self.game.wave.stage) % palettes::GROUND.len()];
        let scroll = self.camera + Point::new(0, assets::arena_top(clock));
        let screen = Rectangle::new(Point::zero(), SCREEN);
        let tile = |column, row| ground::tile(assets, column, row, clock / 16);
        self.canvas.tiles(&assets.sheet(art::GROUND, palette), &screen, scroll, tile)
    }

    /// Only the larger craft cast one.
    fn shadows(&mut self) -> Result<(), C::Error> {
        let game = self.game;
        if let Some(boss) = &game.boss {
            self.put_one((art::FORTRESS, art::HULL), &SHADOW, boss.at.moved(SUNLIGHT))?;
        }
        for enemy in game.enemies.iter().filter(|enemy| enemy.kind == Kind::Gunship) {
            self.put_one(look(enemy), &SHADOW, enemy.at.moved(SUNLIGHT))?;
        }
        for pilot in game.pilots.iter().filter(|pilot| pilot.is_flying()) {
            let ship = (art::SHIP, art::FIGHTER + sixteenth(pilot.facing));
            self.put_one(ship, &SHADOW, pilot.at.moved(SUNLIGHT))?;
        }
        Ok(())
    }

    fn enemies(&mut self) -> Result<(), C::Error> {
        let game = self.game;
        let medium = self.assets.sheet(art::MEDIUM, &COMMON);
        for on_ground in [true, false] {
            if let Some(boss) = game.boss.filter(|_| !on_ground) {
                let palette = if boss.flashes() { &palettes::ALARM } else { &COMMON };
                self.put_one((art::FORTRESS, art::HULL), palette, boss.at)?;
            }
            for enemy in game.enemies.iter().filter(|it| (it.kind == Kind::Turret) == on_ground) {
                match (enemy.kind, enemy.flash) {
                    (_, 2..) => self.put_one(look(enemy), &FLASH, enemy.at)?,
                    (Kind::Gunship, _) => self.put_one(look(enemy), &COMMON, enemy.at)?,
                    _ => self.put(&medium, look(enemy).1, enemy.at)?,
                }
            }
        }
        Ok(())
    }

    fn debris(&mut self) -> Result<(), C::Error> {
        let game = self.game;
        let medium = self.assets.sheet(art::MEDIUM, &COMMON);
        for blast in game.blasts.iter() {
            let age = u16::from(blast.age.min(crate::debris::Blast::FRAMES - 1));
            if blast.big {
                self.put_one((art::LARGE, art::BIG_BLAST + ((age * 11) >> 5)), &COMMON, blast.at)?;
            } else {
                self.put(&medium, art::SMALL_BLAST + age / 4, blast.at)?;
            }
        }
        let bob = Heading::new(u32::from(game.clock) * 2).way(2 * PIXEL);
        for pickup in game.pickups.iter() {
            self.put(&medium, art::PRIZES + pickup.prize as u16, pickup.at.moved(bob))?;
        }
        Ok(())
    }

    fn shots(&mut self) -> Result<(), C::Error> {
        let game = self.game;
        // Seat by seat, as a canvas is fastest while the sheet stays the same.
        for seat in all_seats().filter(|seat| game.pilots[seat.index()].phase != Phase::Absent) {
            let sheet = self.assets.sheet(art::SMALL, &SEATS[seat.index()]);
            for shot in game.bullets.shots.iter().filter(|shot| shot.seat() == seat) {
                self.put(&sheet, art::SHOT + sixteenth(shot.heading()), shot.at())?;
            }
        }
        Ok(())
    }

    fn pilot(&mut self, seat: Seat, pilot: &Pilot) -> Result<(), C::Error> {
        let (palette, beat) = (&SEATS[seat.index()], self.game.clock / 4 % 2);
        if let Some(radius) = pilot.shock_radius() {
            let sheet = self.assets.sheet(art::SMALL, palette);
            for spoke in 0..32 {
                let (heading, lag) = (Heading::new(2 * spoke), spoke as u16 % 2);
                let way = heading.way(radius * (PIXEL - i32::from(lag)));
                self.put(&sheet, art::SPARKLE + lag, pilot.at.moved(way))?;
            }
        }
        if pilot.is_flying() {
            let sheet = self.assets.sheet(art::SHIP, palette);
            self.put(&sheet, art::FIGHTER + sixteenth(pilot.facing), pilot.at)?;
            if pilot.shield > 0 {
                self.put(&sheet, art::SHIELD + beat, pilot.at)?;
            }
        }
        Ok(())
    }

    /// On top of everything, as it is what a pilot must see.
    fn flak(&mut self) -> Result<(), C::Error> {
        let game = self.game;
        let (sheet, beat) = (self.assets.sheet(art::SMALL, &COMMON), game.clock / 4 % 2);
        for flak in game.bullets.flak.iter() {
            self.put(&sheet, art::SHELLS + 2 * flak.shell() + beat, flak.at())?;
        }
        Ok(())
    }
}
