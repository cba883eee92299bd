//! The SPI display.

use crate::{Options, Panel};
use embassy_time::Delay;
use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::DrawTarget;
use embedded_hal::delay::DelayNs;
use embedded_hal::digital::OutputPin;
use embedded_hal::spi::SpiBus;
use embedded_hal_bus::spi::ExclusiveDevice;
use mipidsi::Builder;
use mipidsi::dcs::SetAddressMode;
use mipidsi::interface::{Interface, SpiInterface};
use mipidsi::models::{ILI9341Rgb565, Model, ST7789};
use mipidsi::options::{ColorInversion, ColorOrder, ModelOptions, Orientation, Rotation};
use static_cell::ConstStaticCell;

/// The display's pins, apart from the bus.
pub struct Pins<P> {
    /// Chip select.
    pub select: P,
    /// Low for a command, high for data.
    pub data: P,
    /// Reset, active low.
    pub reset: P,
}

/// Wakes the display and blanks it. Nothing is read back, so a board without one runs all the same.
///
/// # Panics
/// If called twice, or if the bus or a pin reports an error.
pub fn start(
    bus: impl SpiBus,
    pins: Pins<impl OutputPin>,
    options: Options,
) -> impl DrawTarget<Color = Rgb565> {
    static BUFFER: ConstStaticCell<[u8; 512]> = ConstStaticCell::new([0; _]);
    let device = ExclusiveDevice::new_no_delay(bus, pins.select).expect("the select pin works");
    let (inversion, order) = match options.panel {
        Panel::St7789 => (ColorInversion::Inverted, ColorOrder::Rgb),
        Panel::Ili9341 => (ColorInversion::Normal, ColorOrder::Bgr),
    };
    let rotation = if options.upside_down { Rotation::Deg270 } else { Rotation::Deg90 };
    let landscape = Orientation::new().rotate(rotation);
    // The ILI9341's modules have their columns wired from the other side.
    let mirrored = options.panel == Panel::Ili9341;
    let interface = SpiInterface::new(device, pins.data, BUFFER.take());
    let display = Builder::new(Controller(options.panel), interface)
        .reset_pin(pins.reset)
        .invert_colors(inversion)
        .color_order(order)
        .orientation(if mirrored { landscape.flip_horizontal() } else { landscape })
        .init(&mut Delay);
    let Ok(mut display) = display else { panic!("the display's bus failed") };
    let _ = display.clear(Rgb565::default());
    display
}

/// Either of mipidsi's models as one type, so that the cabinet is compiled once.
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
