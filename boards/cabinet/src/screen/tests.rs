//! Whatever is drawn, the patches add up to what plain embedded-graphics would have drawn.

extern crate std;

use super::*;
use core::convert::Infallible;
use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::pixelcolor::raw::RawU16;
use embedded_graphics::primitives::{Line, PrimitiveStyle};
use std::{vec, vec::Vec};
use tickstep::math::Rng;
use tickstep_hal::{Canvas, Flip, Palette, Plain, Sheet};

struct Glass(Size, Vec<u16>);

impl Glass {
    fn new(size: Size) -> Self {
        Self(size, vec![0xdead; (size.width * size.height) as usize])
    }
}

impl OriginDimensions for Glass {
    fn size(&self) -> Size {
        self.0
    }
}

impl DrawTarget for Glass {
    type Color = Rgb565;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<Rgb565>>>(
        &mut self,
        dots: I,
    ) -> Result<(), Infallible> {
        let whole = self.bounding_box();
        for Pixel(at, colour) in dots.into_iter().filter(|dot| whole.contains(dot.0)) {
            self.1[(at.y * self.0.width as i32 + at.x) as usize] = colour.into_storage();
        }
        Ok(())
    }
}

static ART: [u8; 600] = {
    let (mut art, mut index) = ([0; 600], 0);
    while index < art.len() {
        art[index] = (index * index / 7 + index) as u8;
        index += 1;
    }
    art
};

fn colour(number: u32) -> Rgb565 {
    RawU16::new(number.wrapping_mul(40_503) as u16).into()
}

/// One shape of any kind for each seed, some of them partly or wholly off the picture.
fn scribble<C: Canvas<'static, Error = Infallible>>(canvas: &mut C, seeds: &[u64]) {
    let Ok(()) = canvas.clear(Rgb565::BLUE);
    for &seed in seeds {
        let mut rng = Rng::new(seed);
        let mut below = |limit| rng.below(limit);
        let at = Point::new(below(420) as i32 - 60, below(340) as i32 - 60);
        let area = Rectangle::new(at, Size::new(below(90), below(70)));
        let (ink, shade) = (colour(below(9999)), below(2));
        let palette = Palette::new(core::array::from_fn(|number| colour(number as u32 + shade)));
        let sheet = Sheet::new(
            &ART,
            Size::new([2, 8, 16, 22][below(4) as usize], 3 + 8 * below(2)),
            palette,
        );
        let flip = [Flip::None, Flip::Horizontal, Flip::Vertical, Flip::Both][below(4) as usize];
        let scroll = Point::new(below(99) as i32 - 50, below(99) as i32 - 50);
        let Ok(()) = match below(6) {
            0 => canvas.fill_solid(&area, ink),
            1 => {
                canvas.fill_contiguous(&Rectangle::new(at, Size::new(9, 60)), (0..500).map(colour))
            }
            2 => {
                Line::new(at, scroll).into_styled(PrimitiveStyle::with_stroke(ink, 2)).draw(canvas)
            }
            3 => canvas.tiles(&sheet, &area, scroll, |column, row| (column * 3 + row) as u16 % 9),
            _ => canvas.sprite(&sheet, below(6) as u16, at, flip),
        };
    }
}

struct Bench<'a> {
    screen: Screen<'a>,
    buffer: &'a mut [u16],
    glass: Glass,
}

impl Bench<'_> {
    fn new(picture: Size, display: Size, rows: u32) -> Self {
        let canvas = vec![0; canvas_len(picture, rows)].leak();
        let (screen, mut buffers) = Screen::new(picture, display, canvas);
        Self { glass: Glass::new(screen.size()), screen, buffer: buffers.next().unwrap() }
    }

    /// Returns how often it was drawn, and how many pixels were sent.
    fn show(&mut self, draw: &mut dyn FnMut(&mut Pen<'_, '_>)) -> (u32, u32) {
        let (mut drawings, mut sent) = (0, 0);
        self.screen.begin_picture();
        while let Some(need) = self.screen.need() {
            if need == Need::Drawing {
                self.screen.draw(draw);
                drawings += 1;
            } else if let Some(area) = self.screen.patch(self.buffer) {
                let pixels = self.buffer.iter().map(|&pixel| RawU16::new(pixel).into());
                let Ok(()) = self.glass.fill_contiguous(&area, pixels);
                sent += area.size.width * area.size.height;
            }
        }
        (drawings, sent)
    }
}

#[test]
fn patches_add_up_to_the_picture_for_any_memory_and_display() {
    let usual = SMALLEST_PICTURE;
    let (odd, wide) = (Size::new(331, 245), Size::new(700, 240));
    let (mut listed, mut banded) = (0, 0);
    for (picture, display, rows) in [
        (usual, usual, 120),
        (usual, usual, 1),
        (usual, usual, 24),
        (usual, Size::new(10, 100), 1),
        (odd, Size::new(480, 320), 40),
        (odd, usual, 240),
        (wide, wide, 16),
    ] {
        let (mut bench, mut rng) = (Bench::new(picture, display, rows), Rng::new(rows.into()));
        let mut seeds: Vec<u64> = Vec::new();
        for _ in 0..12 {
            seeds.retain(|_| rng.below(8) != 0);
            seeds.extend((0..6).map(|_| u64::from(rng.below(1 << 30))));
            let (drawings, _) = bench.show(&mut |pen| {
                pen.frame(picture);
                scribble(pen, &seeds);
            });
            *if drawings == 1 { &mut listed } else { &mut banded } += 1;
            let (mut whole, mut seen) = (Glass::new(picture), Glass::new(bench.glass.0));
            scribble(&mut Plain(&mut whole), &seeds);
            let area = Rectangle::with_center(seen.bounding_box().center(), picture);
            let pixels = whole.1.iter().map(|&pixel| RawU16::new(pixel).into());
            let Ok(()) = seen.fill_contiguous(&area, pixels);
            assert!(bench.glass.1 == seen.1, "{picture} on {display}, {rows} rows, {seeds:?}");
        }
    }
    assert!(listed > 20 && banded > 20, "{listed} from the list and {banded} in bands");
}

#[test]
fn only_cells_that_changed_are_sent_and_one_more() {
    for rows in [120, 1] {
        let mut bench = Bench::new(SMALLEST_PICTURE, SMALLEST_PICTURE, rows);
        let mut sent = |ball: Point| {
            let drawing = &mut |pen: &mut Pen<'_, '_>| {
                scribble(pen, &Vec::from_iter(0..60));
                let Ok(()) = pen.fill_solid(&Rectangle::new(ball, Size::new(4, 4)), Rgb565::RED);
            };
            bench.show(drawing).1
        };
        let places = [(100, 100), (100, 100), (200, 200)];
        assert_eq!(places.map(|place| sent(place.into())), [320 * 240, 128, 3 * 128]);
    }
}

#[test]
fn more_sheets_than_the_list_knows_are_drawn_all_the_same() {
    let mut bench = Bench::new(SMALLEST_PICTURE, SMALLEST_PICTURE, 120);
    bench.show(&mut |pen| {
        for x in 0..40 {
            let sheet = Sheet::new(&[0x11], Size::new(2, 1), Palette::new([colour(x); 16]));
            let Ok(()) = pen.sprite(&sheet, 0, Point::new(x as i32, 0), Flip::None);
        }
    });
    assert_eq!(bench.glass.1[..40], Vec::from_iter((0..40).map(|x| colour(x).into_storage())));
}

#[test]
fn shapes_at_the_ends_of_the_number_range_are_harmless() {
    let mut bench = Bench::new(SMALLEST_PICTURE, SMALLEST_PICTURE, 120);
    let sheet = Sheet::new(&ART, Size::new(8, 8), Palette::new([Rgb565::RED; 16]));
    bench.show(&mut |pen| {
        for far in [i32::MIN, i32::MAX].map(Point::new_equal) {
            let area = Rectangle::new(far, Size::new_equal(u32::MAX));
            let Ok(()) = pen.tiles(&sheet, &area, far, |_, _| u16::MAX);
            let Ok(()) = pen.sprite(&sheet, 0, far, Flip::Both);
            let Ok(()) = pen.fill_contiguous(&area, [Rgb565::GREEN; 9]);
            let Ok(()) = Pixel(far, Rgb565::GREEN).draw(pen);
        }
    });
    assert!(bench.glass.1.iter().all(|&pixel| pixel == Rgb565::RED.into_storage()));
}
