//! An ST7789 behind mipidsi, on an SPI bus whose bytes take time.

use crate::arcade::Handle;
use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::*;
use embedded_hal::spi::{self, Operation, SpiDevice};
use embedded_hal::{delay::DelayNs, digital};
use mipidsi::options::{Orientation, Rotation};
use mipidsi::{Builder, interface::SpiInterface, models::ST7789};
use std::convert::Infallible;
use std::time::Duration;

pub const WIDTH: usize = 320;

pub struct Lcd {
    hertz: u64,
    pub bus_bytes: u64,
    pub pixels: Vec<u16>,
    is_data: bool,
    command: u8,
    data: Vec<u8>,
    columns: [usize; 2],
    top: usize,
}

impl Lcd {
    pub fn new(megahertz: u64) -> Option<Self> {
        let (hertz, pixels) = (megahertz * 1_000_000, vec![0xdead; WIDTH * 240]);
        let (data, columns) = (Vec::new(), [0; 2]);
        Some(Self {
            hertz,
            bus_bytes: 0,
            pixels,
            is_data: false,
            command: 0,
            data,
            columns,
            top: 0,
        })
    }

    fn take(&mut self, byte: u8) {
        if !self.is_data {
            self.command = byte;
            return self.data.clear();
        }
        self.data.push(byte);
        let word = |at: usize| u16::from_be_bytes([self.data[at], self.data[at + 1]]);
        match (self.command, self.data.len()) {
            (0x2a, 4) => self.columns = [word(0).into(), word(2).into()],
            (0x2b, 4) => self.top = word(0).into(),
            (0x2c, length) if length % 2 == 0 => {
                let ([left, right], index) = (self.columns, length / 2 - 1);
                let (x, y) = (index % (right + 1 - left), index / (right + 1 - left));
                self.pixels[(self.top + y) * WIDTH + left + x] = word(length - 2);
            }
            _ => {}
        }
    }
}

impl spi::ErrorType for Handle {
    type Error = Infallible;
}

impl SpiDevice for Handle {
    fn transaction(&mut self, operations: &mut [Operation<'_, u8>]) -> Result<(), Infallible> {
        let hardware = &mut *self.0.borrow_mut();
        let lcd = hardware.lcd.as_mut().unwrap();
        for operation in operations {
            let Operation::Write(bytes) = operation else { panic!("the display is only written") };
            bytes.iter().for_each(|&byte| lcd.take(byte));
            lcd.bus_bytes += bytes.len() as u64;
            let nanos = bytes.len() as u64 * 8_000_000_000 / lcd.hertz;
            hardware.now = hardware.now + Duration::from_micros(nanos.div_ceil(1000));
        }
        Ok(())
    }
}

impl digital::ErrorType for Handle {
    type Error = Infallible;
}

/// The pin that tells data from commands.
impl digital::OutputPin for Handle {
    fn set_low(&mut self) -> Result<(), Infallible> {
        self.0.borrow_mut().lcd.as_mut().unwrap().is_data = false;
        Ok(())
    }

    fn set_high(&mut self) -> Result<(), Infallible> {
        self.0.borrow_mut().lcd.as_mut().unwrap().is_data = true;
        Ok(())
    }
}

impl DelayNs for Handle {
    fn delay_ns(&mut self, _: u32) {}
}

pub fn display(board: &Handle) -> Option<impl DrawTarget<Color = Rgb565> + use<>> {
    board.0.borrow().lcd.as_ref()?;
    let interface = SpiInterface::new(board.clone(), board.clone(), vec![0; 512].leak());
    let landscape = Orientation::new().rotate(Rotation::Deg90);
    Some(Builder::new(ST7789, interface).orientation(landscape).init(&mut board.clone()).unwrap())
}

pub struct Absent;

impl OriginDimensions for Absent {
    fn size(&self) -> Size {
        Size::zero()
    }
}

impl DrawTarget for Absent {
    type Color = Rgb565;
    type Error = Infallible;

    fn draw_iter<I>(&mut self, _: I) -> Result<(), Infallible> {
        panic!("a display of size zero was drawn on")
    }
}
