//! What a game drew, strip by strip, kept as marks instead of pixels.
//!
//! Hashing a strip's marks tells which of its cells have changed, so the others are never turned
//! into pixels. A mark is some words of a chain, and begins with the place of the next and a tag:
//!
//! | kind | further words |
//! |---|---|
//! | fill | left, right, colour |
//! | blit | left, right, the two halves of its first pixel's number |
//! | tiles | left, right, the first tile's first column and row, their count, their indices |
//! | dots | their count, then for each its place and its colour |

use super::bounds::Bounds;
use super::grid::{Grid, STRIP, Sums, halves, join, mix};
use super::raster::{Raster, Source, Style, TileRun};
use embedded_graphics::prelude::IntoStorage;
use tickstep_hal::Sheet;

const SHEETS: usize = 32;
/// No mark begins here, as the ends of the chains do.
const END: u16 = 0;
const ROW_BITS: u32 = STRIP.ilog2();
const ROW_MASK: u16 = STRIP as u16 - 1;
/// A dot's place is its column and its row in one word.
pub(super) const MAX_WIDTH: u32 = 1 << (u16::BITS - ROW_BITS);

/// From the lowest bit: the first and the last row within the strip, the kind, and for a blit its
/// style and its sheet.
#[derive(Clone, Copy)]
struct Tag(u16);

impl Tag {
    const FILL: u16 = 0;
    const BLIT: u16 = 1 << (2 * ROW_BITS);
    const DOTS: u16 = 2 << (2 * ROW_BITS);
    const TILES: u16 = 3 << (2 * ROW_BITS);
    const STYLE_SHIFT: u32 = 2 * ROW_BITS + 2;
    const SHEET_SHIFT: u32 = Self::STYLE_SHIFT + Style::BITS;

    #[inline(always)]
    fn rows(top: i32, bottom: i32) -> u16 {
        top as u16 & ROW_MASK | ((bottom - 1) as u16 & ROW_MASK) << ROW_BITS
    }

    #[inline(always)]
    fn bounds(self, strip_top: i32, left: u16, right: u16) -> Bounds {
        let top = strip_top + i32::from(self.0 & ROW_MASK);
        let bottom = strip_top + i32::from(self.0 >> ROW_BITS & ROW_MASK) + 1;
        Bounds { left: left.into(), top, right: right.into(), bottom }
    }

    #[inline(always)]
    fn kind(self) -> u16 {
        self.0 & Self::TILES
    }

    #[inline(always)]
    fn style(self) -> Style {
        Style(self.0 >> Self::STYLE_SHIFT & ((1 << Style::BITS) - 1))
    }

    #[inline(always)]
    fn sheet(self) -> usize {
        (self.0 >> Self::SHEET_SHIFT).into()
    }

    /// A sheet's number depends on what else is in the picture.
    #[inline(always)]
    fn without_sheet(self) -> u16 {
        self.0 & ((1 << Self::SHEET_SHIFT) - 1)
    }
}

pub(super) struct DrawList<'a> {
    /// For each strip its first and its last mark, and then the marks.
    words: &'a mut [u16],
    used: usize,
    /// The strip of the newest mark, if more dots may be added to that; otherwise no strip's number.
    dotted_strip: usize,
    /// Where that mark's count is.
    dot_count: usize,
    /// Each with its hash.
    sheets: heapless::Vec<(Sheet<'static>, u32), SHEETS>,
    overflowed: bool,
}

impl<'a> DrawList<'a> {
    pub fn new(words: &'a mut [u16]) -> Self {
        let sheets = heapless::Vec::new();
        Self { words, used: 0, dotted_strip: usize::MAX, dot_count: 0, sheets, overflowed: false }
    }

    pub fn clear(&mut self, grid: Grid) {
        (self.used, self.dotted_strip) = (2 * grid.strips(), usize::MAX);
        self.overflowed = self.words.get_mut(..self.used).map(|ends| ends.fill(END)).is_none();
        self.sheets.clear();
    }

    /// Whether something did not fit. The list is then of no use.
    #[inline(always)]
    pub fn has_overflowed(&self) -> bool {
        self.overflowed
    }

    /// Its memory, for another use until it is next cleared.
    pub fn memory(&mut self) -> &mut [u16] {
        self.words
    }

    /// Claims the next `N` words.
    #[inline(always)]
    fn claim<const N: usize>(&mut self) -> Option<&mut [u16; N]> {
        let at = self.used;
        if at + N > self.words.len().min(u16::MAX.into()) {
            self.overflowed = true;
            return None;
        }
        self.used += N;
        self.words[at..].first_chunk_mut()
    }

    /// Adds a mark to the end of a strip's chain, and returns where it is.
    #[inline(always)]
    fn push<const N: usize>(&mut self, strip: usize, mark: [u16; N]) -> Option<usize> {
        let at = self.used;
        *self.claim()? = mark;
        let link = match core::mem::replace(&mut self.words[2 * strip + 1], at as u16) {
            END => 2 * strip,
            last => last.into(),
        };
        (self.words[link], self.dotted_strip) = (at as u16, usize::MAX);
        Some(at)
    }

    /// Calls `each` with the number of each strip that `area` reaches, and its first and end rows.
    #[inline(always)]
    fn slices(area: Bounds, mut each: impl FnMut(usize, i32, i32)) {
        let mut top = area.top;
        while top < area.bottom {
            let bottom = ((top | (STRIP - 1)) + 1).min(area.bottom);
            each(top as usize >> ROW_BITS, top, bottom);
            top = bottom;
        }
    }

    /// Here and below, what is drawn lies within the grid.
    pub fn fill(&mut self, area: Bounds, colour: u16) {
        Self::slices(area, |strip, top, bottom| {
            let tag = Tag::FILL | Tag::rows(top, bottom);
            self.push(strip, [END, tag, area.left as u16, area.right as u16, colour]);
        });
    }

    pub fn blit(&mut self, area: Bounds, sheet: &Sheet<'static>, source: Source) {
        let kind = Tag::BLIT | source.style.0 << Tag::STYLE_SHIFT | self.number(sheet);
        Self::slices(area, |strip, top, bottom| {
            let [low, high] = halves(source.skip(sheet, 0, top - area.top).first as u32);
            let tag = kind | Tag::rows(top, bottom);
            self.push(strip, [END, tag, area.left as u16, area.right as u16, low, high]);
        });
    }

    pub fn tiles(&mut self, area: Bounds, sheet: &Sheet<'static>, run: TileRun<'_>) {
        let (kind, count) = (Tag::TILES | self.number(sheet), run.indices.len() as u16);
        let (left, right, across) = (area.left as u16, area.right as u16, run.across as u16);
        Self::slices(area, |strip, top, bottom| {
            let (tag, down) = (kind | Tag::rows(top, bottom), (run.down + top - area.top) as u16);
            self.push(strip, [END, tag, left, right, across, down, count]);
            for &index in run.indices {
                self.claim().into_iter().for_each(|word| *word = [index]);
            }
        });
    }

    #[inline(always)]
    pub fn dot(&mut self, x: i32, y: i32, colour: u16) {
        let strip = y as usize >> ROW_BITS;
        if strip != self.dotted_strip {
            self.begin_dots(strip);
        }
        if let Some(dot) = self.claim() {
            *dot = [(x as u16) << ROW_BITS | y as u16 & ROW_MASK, colour];
            // After an overflow it may be any word, and the list is of no use anyway.
            self.words[self.dot_count] = self.words[self.dot_count].wrapping_add(1);
        }
    }

    #[inline(never)]
    fn begin_dots(&mut self, strip: usize) {
        if let Some(at) = self.push(strip, [END, Tag::DOTS, 0]) {
            (self.dotted_strip, self.dot_count) = (strip, at + 2);
        }
    }

    /// The sheet's part of a tag.
    fn number(&mut self, sheet: &Sheet<'static>) -> u16 {
        let is_same = |(known, _): &(Sheet<'_>, u32)| {
            core::ptr::eq(known.pixels(), sheet.pixels())
                && known.size() == sheet.size()
                && known.palette() == sheet.palette()
        };
        let place = self.sheets.iter().rposition(is_same).unwrap_or_else(|| {
            let colours = (0..16).map(|number| sheet.palette().colour(number).into_storage());
            let shape = mix(sheet.pixels().as_ptr().addr() as u32, sheet.size().width);
            let hash = colours.fold(shape, |hash, colour| mix(hash, colour.into()));
            self.overflowed |= self.sheets.push((*sheet, hash)).is_err();
            self.sheets.len() - 1
        });
        (place as u16) << Tag::SHEET_SHIFT
    }

    /// Calls `each` with the tag and the further words of a strip's marks, the oldest first.
    #[inline(always)]
    fn marks(&self, strip: usize, mut each: impl FnMut(Tag, &[u16])) {
        let mut at = self.words[2 * strip];
        while at != END
            && let [next, tag, rest @ ..] = &self.words[at.into()..]
        {
            each(Tag(*tag), rest);
            at = *next;
        }
    }

    /// Hashes each mark of a strip into the cells that it reaches.
    #[inline(never)] // Apart, each of these two loops has the few registers of a Cortex-M0 to itself.
    pub fn sum(&self, grid: Grid, strip: usize, sums: &mut Sums) {
        self.marks(strip, |tag, words| {
            let (left, right, content) = match (tag.kind(), words) {
                (Tag::FILL, &[left, right, colour, ..]) => (left, right, colour.into()),
                (Tag::BLIT, &[left, right, low, high, ..]) => {
                    (left, right, mix(self.sheets[tag.sheet()].1, join(low, high)))
                }
                (Tag::TILES, &[left, right, ..]) => {
                    let ((sheet, hash), run) = (&self.sheets[tag.sheet()], tile_run(words));
                    let shared = mix(*hash, join(tag.without_sheet(), run.down as u16));
                    return run.each(
                        tag.bounds(0, left, right),
                        sheet,
                        |left, right, across, index| {
                            let hash = mix(shared, join(across as u16, index));
                            spread(grid, sums, left as u16, right as u16, hash);
                        },
                    );
                }
                _ => {
                    for &[place, colour] in dots(words) {
                        let sum = &mut sums[grid.column((place >> ROW_BITS).into())];
                        *sum = mix(*sum, join(place, colour));
                    }
                    return;
                }
            };
            spread(grid, sums, left, right, mix(mix(1, content), tag.without_sheet().into()));
        });
    }

    /// Draws a strip's marks on `raster`, which is some of its cells.
    #[inline(never)]
    pub fn replay(&self, strip: usize, raster: &mut Raster<'_>) {
        let Bounds { top, left: from, right: to, .. } = raster.bounds();
        self.marks(strip, |tag, words| match (tag.kind(), words) {
            (Tag::DOTS, _) => {
                let (first, places) = ((from as u32) << ROW_BITS, ((to - from) as u32) << ROW_BITS);
                for &[place, colour] in dots(words) {
                    let within = u32::from(place).wrapping_sub(first);
                    if within < places {
                        let row = usize::from(place & ROW_MASK);
                        raster.set((within >> ROW_BITS) as usize, row, colour);
                    }
                }
            }
            (_, &[left, right, ..]) if i32::from(right) <= from || i32::from(left) >= to => {}
            (Tag::FILL, &[left, right, colour, ..]) => {
                raster.fill(tag.bounds(top, left, right), colour);
            }
            (Tag::TILES, &[left, right, ..]) => {
                let sheet = &self.sheets[tag.sheet()].0;
                raster.tiles(tag.bounds(top, left, right), sheet, tile_run(words));
            }
            (_, &[left, right, low, high, ..]) => {
                let source = Source { first: join(low, high) as i32, style: tag.style() };
                raster.blit(tag.bounds(top, left, right), &self.sheets[tag.sheet()].0, source);
            }
            _ => unreachable!("marks are whole"),
        });
    }
}

#[inline(always)]
fn dots(words: &[u16]) -> &[[u16; 2]] {
    &words[1..].as_chunks().0[..words[0].into()]
}

#[inline(always)]
fn tile_run(words: &[u16]) -> TileRun<'_> {
    TileRun {
        across: words[2].into(),
        down: words[3].into(),
        indices: &words[5..][..words[4].into()],
    }
}

/// Hashes something into the cells that it reaches.
#[inline(always)]
fn spread(grid: Grid, sums: &mut Sums, left: u16, right: u16, content: u32) {
    let hash = mix(content, join(left, right));
    let columns = grid.column(left.into())..grid.column(usize::from(right) - 1) + 1;
    sums[columns].iter_mut().for_each(|sum| *sum = mix(*sum, hash));
}
