//! The video hardware: scenery on one layer, sprites before it, and text on a layer before those.

use crate::art::{self, FIGURE_TILES, Palette, Prop};
use crate::console::SEATS;
use crate::picture::{COLUMNS, Picture, ROWS};
use brawl::scene::Stance;
use core::mem::MaybeUninit;
use gba::prelude::*;
use tickstep::Seat;

const SCENERY_MAP: usize = 30;
const TEXT_MAP: usize = 31;
/// From these lines there is time to put a picture up before the next refresh is drawn.
const IN_TIME: core::ops::Range<u16> = 160..205;

/// Video memory holds only the stances on show, so all are kept in the slow RAM.
type Figures = [[Tile4; FIGURE_TILES]; Stance::COUNT];

#[unsafe(link_section = ".uninit.figures")]
static mut FIGURES: MaybeUninit<Figures> = MaybeUninit::uninit();

pub struct Display {
    figures: &'static Figures,
    stances: [Option<Stance>; SEATS],
    sprites: usize,
}

impl Display {
    /// Paints all the art. Called once.
    pub fn start() -> Self {
        BACKDROP_COLOR.write(Color::BLACK);
        DISPCNT.write(DisplayControl::new());
        // SAFETY: nothing else names the static, and zeros are valid tiles.
        let figures = unsafe {
            let figures = (&raw mut FIGURES).cast::<Figures>();
            figures.write_bytes(0, 1);
            &mut *figures
        };
        load_fixed_art(figures.as_flattened_mut());
        for (stance, tiles) in Stance::all().zip(&mut *figures) {
            art::paint_figure(&stance.pose(), tiles);
        }
        let display = Self { figures, stances: [None; _], sprites: OBJ_ATTR0.len() };
        let layer = |map: usize| BackgroundControl::new().with_screenblock(map as u16);
        BG0CNT.write(layer(TEXT_MAP).with_charblock(2));
        BG1CNT.write(layer(SCENERY_MAP).with_priority(2));
        BLDCNT.write(BlendControl::new().with_target1_bg1(true).with_mode(ColorEffectMode::Darken));
        display
    }

    /// Puts the picture up, unless it is too late in the refresh to do so unseen.
    pub fn show(&mut self, picture: &Picture) -> bool {
        if !IN_TIME.contains(&VCOUNT.read()) {
            return false;
        }
        for (number, (stance, shown)) in
            (0..).zip(picture.stances().into_iter().zip(&mut self.stances))
        {
            if shown.replace(stance) != Some(stance) {
                let (tile, _) = Prop::Fighter(Seat::new(number)).tiles();
                upload(&self.figures[stance.index()], OBJ_TILES.index(tile.into()).as_usize());
            }
        }
        upload(picture.text_map(), TEXT_SCREENBLOCKS.get_frame(TEXT_MAP).unwrap().as_usize());
        for (index, &sprite) in picture.sprites().iter().enumerate() {
            OBJ_ATTR0.index(index).write(sprite.0);
            OBJ_ATTR1.index(index).write(sprite.1);
            OBJ_ATTR2.index(index).write(sprite.2);
        }
        for index in picture.sprites().len()..self.sprites {
            OBJ_ATTR0.index(index).write(ObjAttr0::new().with_style(ObjDisplayStyle::NotDisplayed));
        }
        self.sprites = picture.sprites().len();
        BLDY.write(if picture.is_dark() { 7 } else { 0 });
        let layers = DisplayControl::new().with_show_bg0(true).with_show_bg1(true);
        DISPCNT.write(layers.with_show_obj(true).with_obj_vram_1d(true));
        true
    }
}

/// Paints what never changes, by way of `scratch`, which comes blank and is left so.
fn load_fixed_art(scratch: &mut [Tile4]) {
    for palette in Palette::all() {
        for (index, colour) in palette.colours().into_iter().enumerate().skip(1) {
            bg_palbank(palette.bank().into()).index(index).write(colour);
            obj_palbank(palette.bank().into()).index(index).write(colour);
        }
    }
    let map = TEXT_SCREENBLOCKS.get_frame(SCENERY_MAP).unwrap();
    for tile in 0..COLUMNS * ROWS {
        let entry = TextEntry::from_tile(tile as u16).with_palbank(Palette::SCENERY.bank());
        map.index(tile % COLUMNS, tile / COLUMNS).write(entry);
    }
    // The font can only be unpacked into video memory, and is read back from there.
    Cga8x8Thick.bitunpack_4bpp(CHARBLOCK2_4BPP.as_region(), 0);
    let font = |letter: u8| CHARBLOCK2_4BPP.index(letter.into()).read();
    let mut load = |count: usize, address: usize, paint: &dyn Fn(&mut [Tile4])| {
        let tiles = &mut scratch[..count];
        paint(tiles);
        upload(tiles, address);
        tiles.fill([0; 8]);
    };
    load(COLUMNS * ROWS, CHARBLOCK0_4BPP.as_usize(), &art::paint_scenery);
    load(art::PROP_TILES, OBJ_TILES.as_usize(), &|tiles| art::paint_props(tiles, font));
    load(art::GLYPH_TILES, CHARBLOCK2_4BPP.as_usize(), &|tiles| art::paint_glyphs(tiles, font));
}

/// Copies into video memory. DMA would be faster, but holds off the cable's interrupt.
fn upload<T: ?Sized>(source: &T, address: usize) {
    let bytes = size_of_val(source);
    assert!(align_of_val(source) >= 4 && bytes.is_multiple_of(32) && address.is_multiple_of(4));
    assert!(address >= 0x0600_0000 && address + bytes <= 0x0601_8000);
    // SAFETY: both ends are aligned and in bounds, and no Rust object lies in video memory.
    unsafe { gba::mem::copy_u32x8_unchecked(address as _, (&raw const *source).cast(), bytes / 32) }
}
