//! The picture: a rooftop at sunset, the fighters on it and the scores above.

mod figure;
mod scores;

use crate::combat::Fireball;
use crate::{Brawl, all_seats};
use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::{Circle, Line, PrimitiveStyle, Rectangle};
use tickstep::Seat;
use tickstep::math::{Fx, Rng, Vec2};
use tickstep_hal::Playable;

const WIDTH: i32 = Brawl::SCREEN.width as i32;
const HEIGHT: i32 = Brawl::SCREEN.height as i32;
/// The row on which the fighters stand.
const FLOOR: i32 = 212;
/// The first row of the dark strip at the bottom.
const FOOTER: i32 = HEIGHT - 16;

const INK: Rgb565 = rgb(0x14_0c_24);
const GOLD: Rgb565 = rgb(0xff_d8_60);

const fn rgb(hex: u32) -> Rgb565 {
    let [_, red, green, blue] = hex.to_be_bytes();
    Rgb565::new(red >> 3, green >> 2, blue >> 3)
}

fn colour(seat: Seat) -> Rgb565 {
    const COLOURS: [u32; Seat::COUNT] =
        [0xff4848, 0x48b0ff, 0x58e070, 0xffd840, 0xe078ff, 0x50f0e0, 0xff9838, 0xd8d8e8];
    rgb(COLOURS[seat.index()])
}

/// Where a place in the ring is on the screen. Far ones are pulled in to just out of sight,
/// which keeps the drawing arithmetic from overflowing.
fn project(place: Vec2) -> Point {
    let near = |length: Fx| length.round().clamp(-WIDTH, WIDTH);
    Point::new(WIDTH / 2 + near(place.x), FLOOR - near(place.y))
}

/// The middle of a fighter who stands at the ring's origin.
const CHEST: Vec2 = Vec2::from_ints(WIDTH as i16 / 2, FLOOR as i16 - 30);

/// Where on the screen the middle of a fighter at `place` is, to a fraction of a pixel.
pub(crate) fn to_screen(place: Vec2) -> Vec2 {
    Vec2::new(CHEST.x + place.x, CHEST.y - place.y)
}

pub(crate) fn to_ring(point: Vec2) -> Vec2 {
    Vec2::new(point.x - CHEST.x, CHEST.y - point.y)
}

/// Shorthand for the few shapes that the picture is made of.
trait Shapes: DrawTarget<Color = Rgb565> + Sized {
    fn block(&mut self, [x, y, width, height]: [i32; 4], colour: Rgb565) -> Drawn<Self> {
        let size = Size::new(width.max(0) as u32, height.max(0) as u32);
        self.fill_solid(&Rectangle::new(Point::new(x, y), size), colour)
    }

    fn disc(&mut self, centre: Point, diameter: u32, colour: Rgb565) -> Drawn<Self> {
        Circle::with_center(centre, diameter)
            .into_styled(PrimitiveStyle::with_fill(colour))
            .draw(self)
    }

    /// A line with round ends, 12 pixels wide at most. It is filled row by row, since a thick line
    /// of embedded-graphics comes pixel by pixel and takes three times as long.
    fn limb(&mut self, from: Point, to: Point, width: u32, colour: Rgb565) -> Drawn<Self> {
        const LONGEST: usize = 64;
        let width = width as i32;
        let corner = Point::new_equal((width - 1) / 2);
        let (brush, top) = (round_brush(width), from.y.min(to.y));
        let mut spans = [[i16::MAX, i16::MIN]; LONGEST];
        for Point { x, y } in Line::new(from, to).points() {
            let rows = spans.iter_mut().skip((y - top) as usize);
            for ([left, right], &inset) in rows.zip(&brush[..width as usize]) {
                *left = (*left).min((x + inset) as i16);
                *right = (*right).max((x + width - inset) as i16);
            }
        }
        let rows = (top..).zip(spans).take(from.y.abs_diff(to.y) as usize + width as usize);
        for (y, [left, right]) in rows.map(|(y, span)| (y, span.map(i32::from))) {
            self.block([left - corner.x, y - corner.y, right - left, 1], colour)?;
        }
        Ok(())
    }
}

/// For each row of a disc, how far it is set in from both sides of its square.
fn round_brush(width: i32) -> [i32; 12] {
    let mut insets = [0; 12];
    for (row, inset) in (0..width).zip(&mut insets) {
        let squared = |place: i32| (2 * place + 1 - width) * (2 * place + 1 - width);
        while squared(*inset) + squared(row) > width * width {
            *inset += 1;
        }
    }
    insets
}

impl<D: DrawTarget<Color = Rgb565>> Shapes for D {}

type Drawn<D> = Result<(), <D as DrawTarget>::Error>;

pub(crate) fn picture<D: DrawTarget<Color = Rgb565>>(game: &Brawl, screen: &mut D) -> Drawn<D> {
    backdrop(screen)?;
    let present = || all_seats().zip(&game.fighters).filter(|(_, fighter)| fighter.is_present());
    let fence = game.round.fence(present().count()).round() + 18;
    for x in [WIDTH / 2 - fence, WIDTH / 2 + fence] {
        screen.block([x - 2, FLOOR - 110, 4, 110], rgb(0x28_90_c0))?;
        screen.block([x - 1, FLOOR - 110, 2, 110], rgb(0xc0_f8_ff))?;
        screen.block([x - 4, FLOOR - 2, 8, 6], INK)?;
    }
    for (_, fighter) in present() {
        screen.block([project(fighter.position).x - 13, FLOOR + 1, 26, 3], rgb(0x30_24_3c))?;
    }
    for figure in game.figures() {
        figure::draw(&figure, colour(figure.seat), screen)?;
    }
    for (seat, ball) in all_seats().zip(&game.fireballs) {
        if let Some(ball) = ball {
            fireball(ball, colour(seat), screen)?;
        }
    }
    scores::draw(game, screen)
}

fn backdrop<D: Shapes>(screen: &mut D) -> Drawn<D> {
    const SKY: [u32; 8] =
        [0x181038, 0x201444, 0x301850, 0x48205c, 0x682864, 0x903868, 0xb84c64, 0xe06c58];
    const ROOF: i32 = FLOOR - 10;
    for (band, shade) in (0..).zip(SKY) {
        screen.block([0, band * 22, WIDTH, 48], rgb(shade))?;
    }
    screen.disc(Point::new(232, 136), 64, rgb(0xff_b8_70))?;
    // A fixed seed builds the same city every time.
    let mut rng = Rng::new(5);
    for left in (0..WIDTH).step_by(23) {
        let top = ROOF - 34 - rng.below(44) as i32;
        screen.block([left, top, 22, ROOF - top], rgb(0x24_18_3c))?;
        for y in (top + 5..ROOF - 6).step_by(9) {
            let x = left + 3 + 6 * rng.below(3) as i32;
            screen.block([x, y, 3, 4], rgb(0x60_44_58))?;
        }
    }
    screen.block([0, ROOF, WIDTH, HEIGHT - ROOF], rgb(0x4c_3c_58))?;
    screen.block([0, ROOF, WIDTH, 2], rgb(0x88_64_78))?;
    screen.block([0, FOOTER, WIDTH, HEIGHT - FOOTER], INK)
}

fn fireball<D: Shapes>(ball: &Fireball, colour: Rgb565, screen: &mut D) -> Drawn<D> {
    let behind = |pixels| project(ball.position - ball.heading() * Fx::from_int(pixels));
    for (pixels, diameter) in [(19, 3), (14, 6), (8, 10), (0, 14)] {
        screen.disc(behind(pixels), diameter, colour)?;
    }
    screen.disc(behind(-1), 8, Rgb565::WHITE)
}
