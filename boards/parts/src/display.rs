//! The SPI display.

use crate::{Options, Panel};
use embassy_time::Delay;
use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::Size;
use embedded_graphics::primitives::Rectangle;
use embedded_hal::delay::DelayNs;
use embedded_hal::digital::OutputPin;
use embedded_hal::spi::SpiBus;
use embedded_hal_bus::spi::ExclusiveDevice;
use mipidsi::Builder;
use mipidsi::dcs::SetAddressMode;
use mipidsi::interface::{Interface, SpiInterface};
use mipidsi::models::{ILI9341Rgb565, Model, ST7789};
use mipidsi::options::{ColorInversion, ColorOrder, ModelOptions, Orientation, Rotation};

/// Either controller's, lying on its side.
pub const SIZE: Size = Size::new(320, 240);

// Sent as a word, a command follows a zero byte, which is the command to do nothing.
const SET_COLUMNS: u16 = 0x2a;
const SET_ROWS: u16 = 0x2b;
const WRITE_PIXELS: u16 = 0x2c;

/// An SPI bus that sends 16 bits at a time. Both calls end when the last bit has left.
pub trait WordBus {
    /// For a few words.
    fn write_now(&mut self, words: &[u16]);

    /// By DMA.
    fn write(&mut self, words: &[u16]) -> impl Future<Output = ()>;
}

/// The display's pins, apart from the bus.
pub struct Pins<P> {
    /// Chip select.
    pub select: P,
    /// Low for a command, high for data.
    pub data: P,
    /// Reset, active low.
    pub reset: P,
}

/// A display that has been [woken](wake).
pub struct Display<B, P> {
    bus: B,
    pins: Pins<P>,
}

impl<B: WordBus, P: OutputPin> Display<B, P> {
    /// The display at `pins`.
    pub fn new(bus: B, pins: Pins<P>) -> Self {
        Self { bus, pins }
    }

    /// Fills `area` from the start of `pixels`. The display stays selected until the picture ends.
    pub async fn send(&mut self, area: Rectangle, pixels: &[u16]) {
        let (Size { width, height }, corner) = (area.size, area.top_left);
        let span = |start: i32, length: u32| [start as u16, start as u16 + length as u16 - 1];
        self.pins.select.set_low().ok();
        self.command(SET_COLUMNS);
        self.bus.write_now(&span(corner.x, width));
        self.command(SET_ROWS);
        self.bus.write_now(&span(corner.y, height));
        self.command(WRITE_PIXELS);
        self.bus.write(&pixels[..(width * height) as usize]).await;
    }

    /// Lets go of the chip select, so that a logic analyser shows one pulse for each picture.
    pub fn end_picture(&mut self) {
        self.pins.select.set_high().ok();
    }

    fn command(&mut self, command: u16) {
        self.pins.data.set_low().ok();
        self.bus.write_now(&[command]);
        self.pins.data.set_high().ok();
    }
}

/// Resets the display and sets it up. Nothing is read back, so a board without one runs all the same.
///
/// # Panics
/// If the bus or a pin reports an error.
pub fn wake(bus: &mut impl SpiBus, pins: &mut Pins<impl OutputPin>, options: Options) {
    let device = ExclusiveDevice::new_no_delay(bus, &mut pins.select).expect("the pin works");
    let (inversion, order) = match options.panel {
        Panel::St7789 => (ColorInversion::Inverted, ColorOrder::Rgb),
        Panel::Ili9341 => (ColorInversion::Normal, ColorOrder::Bgr),
    };
    let rotation = if options.upside_down { Rotation::Deg270 } else { Rotation::Deg90 };
    let landscape = Orientation::new().rotate(rotation);
    // The ILI9341's modules have their columns wired from the other side.
    let mirrored = options.panel == Panel::Ili9341;
    let mut buffer = [0; 2];
    let interface = SpiInterface::new(device, &mut pins.data, &mut buffer);
    let display = Builder::new(Controller(options.panel), interface)
        .reset_pin(&mut pins.reset)
        .invert_colors(inversion)
        .color_order(order)
        .orientation(if mirrored { landscape.flip_horizontal() } else { landscape })
        .init(&mut Delay);
    assert!(display.is_ok(), "the display's bus failed");
}

/// Either of mipidsi's models as one type, so that the set-up is compiled once.
struct Controller(Panel);

impl Model for Controller {
    type ColorFormat = Rgb565;
    const FRAMEBUFFER_SIZE: (u16, u16) = ST7789::FRAMEBUFFER_SIZE;

    fn init<D: DelayNs, I: Interface>(
        &mut self,
        interface: &mut I,
        delay: &mut D,
        options: &ModelOptions,
    ) -> Result<SetAddressMode, I::Error> {
        match self.0 {
            Panel::St7789 => ST7789.init(interface, delay, options),
            Panel::Ili9341 => ILI9341Rgb565.init(interface, delay, options),
        }
    }
}
