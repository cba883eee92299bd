//! An ST7789 or ILI9341 module of 240 by 320 pixels, mounted on its side.

use crate::Fault;
use std::fmt;
use std::sync::Arc;

const SWRESET: u8 = 0x01;
const SLPIN: u8 = 0x10;
const SLPOUT: u8 = 0x11;
const INVOFF: u8 = 0x20;
const INVON: u8 = 0x21;
const DISPOFF: u8 = 0x28;
const DISPON: u8 = 0x29;
const CASET: u8 = 0x2a;
const RASET: u8 = 0x2b;
const RAMWR: u8 = 0x2c;
const MADCTL: u8 = 0x36;
const COLMOD: u8 = 0x3a;
const RAMWRC: u8 = 0x3c;

// The bits of MADCTL.
const MIRROR_ROWS: u8 = 0x80;
const MIRROR_COLUMNS: u8 = 0x40;
const EXCHANGE: u8 = 0x20;
const BLUE_FIRST: u8 = 0x08;

/// What a display shows: RGB565, row by row.
#[derive(Clone, PartialEq, Eq)]
pub struct Picture(Arc<[u16]>);

impl Picture {
    /// In pixels.
    pub const WIDTH: usize = 320;
    /// In pixels.
    pub const HEIGHT: usize = 240;

    /// From the top left corner.
    pub fn pixels(&self) -> &[u16] {
        &self.0
    }
}

impl fmt::Debug for Picture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Picture(..)")
    }
}

/// A display, fed with the bytes that reach it while it is selected.
///
/// The firmware is built for the module that is fitted, so its colour order says which that is: red
/// first is an ST7789 on glass that inverts, and blue first an ILI9341 with mirrored columns.
pub struct Display {
    /// As the viewer sees it.
    memory: Vec<u16>,
    controller: Controller,
}

/// All that a reset clears.
#[derive(Default)]
struct Controller {
    awake: bool,
    on: bool,
    inverted: bool,
    addressing: u8,
    format: Format,
    /// The first and last of the window.
    columns: [u16; 2],
    rows: [u16; 2],
    column: u16,
    row: u16,
    command: u8,
    /// The last four bytes of data, and how many have come for this parameter or pixel.
    bytes: u32,
    count: u8,
    progress: Progress,
}

#[derive(Clone, Copy, Default)]
enum Format {
    Bits12,
    Bits16,
    #[default]
    Bits18,
}

/// How far a picture has come since the display was selected.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Progress {
    #[default]
    Nothing,
    Begun,
    Painted,
}

impl Default for Display {
    fn default() -> Self {
        let memory = vec![0; Picture::WIDTH * Picture::HEIGHT];
        let mut display = Self { memory, controller: Controller::default() };
        display.reset();
        display
    }
}

impl Display {
    /// As by its reset pin. The memory stays.
    pub fn reset(&mut self) {
        self.controller = Controller { columns: [0, 239], rows: [0, 319], ..Default::default() };
    }

    /// A byte with D/C low.
    ///
    /// # Errors
    /// If the command would change the picture in a way that is not modelled.
    pub fn command(&mut self, command: u8) -> Result<(), Fault> {
        let it = &mut self.controller;
        (it.command, it.count) = (command, 0);
        match command {
            SWRESET => self.reset(),
            SLPIN | SLPOUT => it.awake = command == SLPOUT,
            INVOFF | INVON => it.inverted = command == INVON,
            DISPOFF | DISPON => it.on = command == DISPON,
            RAMWR | RAMWRC => {
                if command == RAMWR {
                    (it.column, it.row) = (it.columns[0], it.rows[0]);
                }
                if it.progress == Progress::Nothing {
                    it.progress = Progress::Begun;
                }
            }
            // No operation, normal mode, gamma curve, tearing signal, idle mode off and brightness.
            CASET
            | RASET
            | MADCTL
            | COLMOD
            | 0x00
            | 0x13
            | 0x26
            | 0x34
            | 0x35
            | 0x38
            | 0x51..=0x55 => {}
            // Voltages, porches and gamma. 0xb0 and 0xf6 can swap a pixel's bytes.
            0xb1..=0xf5 | 0xf7.. => {}
            _ => {
                return Err(Fault::unmodelled(format_args!(
                    "the display's command {command:#04x}"
                )));
            }
        }
        Ok(())
    }

    /// A byte with D/C high.
    #[inline]
    pub fn data(&mut self, byte: u8) {
        let it = &mut self.controller;
        (it.bytes, it.count) = (it.bytes << 8 | u32::from(byte), it.count.saturating_add(1));
        let bytes = it.bytes;
        match (it.command, it.count, it.format) {
            (RAMWR | RAMWRC, 2, Format::Bits16) => self.finish_group(bytes as u16),
            (RAMWR | RAMWRC, 2, Format::Bits12) => self.put(widen(bytes >> 4)),
            (RAMWR | RAMWRC, 3, Format::Bits12) => self.finish_group(widen(bytes)),
            (RAMWR | RAMWRC, 3, Format::Bits18) => {
                self.finish_group(
                    (bytes >> 8 & 0xf800 | bytes >> 5 & 0x07e0 | bytes >> 3 & 0x1f) as u16,
                );
            }
            (CASET, 4, _) => it.columns = [(bytes >> 16) as u16, bytes as u16],
            (RASET, 4, _) => it.rows = [(bytes >> 16) as u16, bytes as u16],
            (MADCTL, 1, _) => it.addressing = byte,
            (COLMOD, 1, _) if byte & 7 == 3 => it.format = Format::Bits12,
            (COLMOD, 1, _) if byte & 7 == 5 => it.format = Format::Bits16,
            (COLMOD, 1, _) => it.format = Format::Bits18,
            _ => {}
        }
    }

    /// The chip select rises. That ends a picture, if a memory write began while it was low.
    pub fn deselect(&mut self) -> Option<Picture> {
        (std::mem::take(&mut self.controller.progress) == Progress::Painted).then(|| self.picture())
    }

    /// What it shows now.
    pub fn picture(&self) -> Picture {
        let Controller { awake, on, inverted, addressing, .. } = self.controller;
        let glass_inverts = addressing & BLUE_FIRST == 0;
        let flipped = if inverted == glass_inverts { 0 } else { u16::MAX };
        let lit = if awake && on { u16::MAX } else { 0 };
        Picture(self.memory.iter().map(|pixel| (pixel ^ flipped) & lit).collect())
    }

    #[inline]
    fn finish_group(&mut self, colour: u16) {
        self.controller.count = 0;
        self.put(colour);
    }

    #[inline]
    fn put(&mut self, colour: u16) {
        let it = &mut self.controller;
        let has = |bit: u8| it.addressing & bit != 0;
        let (across, along) = if has(EXCHANGE) { (it.row, it.column) } else { (it.column, it.row) };
        let (across, along) = (usize::from(across), usize::from(along));
        if across < Picture::HEIGHT && along < Picture::WIDTH {
            let x = if has(MIRROR_ROWS) { Picture::WIDTH - 1 - along } else { along };
            let upright = has(MIRROR_COLUMNS) != has(BLUE_FIRST);
            let y = if upright { across } else { Picture::HEIGHT - 1 - across };
            self.memory[y * Picture::WIDTH + x] = colour;
        }
        if it.progress == Progress::Begun {
            it.progress = Progress::Painted;
        }
        if it.column < it.columns[1] {
            it.column += 1;
        } else {
            it.column = it.columns[0];
            it.row = if it.row < it.rows[1] { it.row + 1 } else { it.rows[0] };
        }
    }
}

/// From four bits of each colour.
fn widen(bits: u32) -> u16 {
    let (red, green, blue) = (bits >> 8 & 15, bits >> 4 & 15, bits & 15);
    ((red << 1 | red >> 3) << 11 | (green << 2 | green >> 2) << 5 | (blue << 1 | blue >> 3)) as u16
}

#[cfg(test)]
mod tests {
    use super::*;

    fn send(display: &mut Display, commands: &[&[u8]]) {
        for bytes in commands {
            display.command(bytes[0]).unwrap();
            bytes[1..].iter().for_each(|&byte| display.data(byte));
        }
    }

    fn lit(display: &Display) -> Vec<(usize, usize, u16)> {
        let picture = display.picture();
        let pixels = picture.pixels().iter().enumerate().filter(|(_, pixel)| **pixel != 0);
        pixels.map(|(at, &pixel)| (at % Picture::WIDTH, at / Picture::WIDTH, pixel)).collect()
    }

    /// With a window of two by two at (300, 10).
    fn landscape(addressing: u8, inversion: u8) -> Display {
        let mut display = Display::default();
        send(
            &mut display,
            &[&[SLPOUT], &[DISPON], &[inversion], &[MADCTL, addressing], &[COLMOD, 0x55]],
        );
        send(&mut display, &[&[CASET, 1, 44, 1, 45], &[RASET, 0, 10, 0, 11]]);
        display
    }

    #[test]
    fn both_modules_fill_a_window_row_by_row_and_can_be_turned() {
        let upright = [(300, 10, 0x0102), (301, 10, 0x0304), (300, 11, 0x0506)];
        let turned = [(19, 228, 0x0506), (18, 229, 0x0304), (19, 229, 0x0102)];
        for (addressing, inversion, expected) in
            [(0x60, INVON, upright), (0x28, INVOFF, upright), (0xa0, INVON, turned)]
        {
            let mut display = landscape(addressing, inversion);
            send(&mut display, &[&[RAMWR, 1, 2, 3, 4], &[RAMWRC, 5, 6]]);
            assert_eq!(lit(&display), expected, "{addressing:#x}");
        }
    }

    #[test]
    fn the_colour_depth_the_inversion_and_a_reset_show() {
        let mut display = landscape(0x60, INVON);
        send(&mut display, &[&[COLMOD, 0x53], &[RAMWR, 0xf0, 0x00, 0x0f]]);
        send(&mut display, &[&[COLMOD, 0x66], &[RAMWRC, 0, 0xfc, 0]]);
        assert_eq!(lit(&display), [(300, 10, 0xf800), (301, 10, 0x001f), (300, 11, 0x07e0)]);
        send(&mut display, &[&[INVOFF]]);
        assert_eq!(display.picture().pixels()[0], 0xffff);
        display.reset();
        assert_eq!(lit(&display), []);
        assert!(display.command(0x37).unwrap_err().to_string().contains("0x37"));
    }

    #[test]
    fn a_picture_is_a_command_and_its_pixels_under_one_chip_select() {
        let mut display = landscape(0x60, INVON);
        send(&mut display, &[&[RAMWR]]);
        assert_eq!(display.deselect(), None);
        [1, 2].into_iter().for_each(|byte| display.data(byte));
        assert_eq!(display.deselect(), None);
        send(&mut display, &[&[RAMWR, 3, 4]]);
        assert_eq!(display.deselect(), Some(display.picture()));
    }
}
