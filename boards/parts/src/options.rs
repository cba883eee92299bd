//! What the builder of a cabinet decides when compiling.

/// How a cabinet is built. Start from the default and change fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// The display's controller. The default is [`Panel::St7789`].
    pub panel: Panel,
    /// The most that the display's clock may be. The default is 32 MHz.
    pub display_hz: u32,
    /// Turns the picture by half a turn.
    pub upside_down: bool,
    /// The game's read-only assets.
    pub assets: &'static [u8],
}

impl Default for Options {
    fn default() -> Self {
        Self { panel: Panel::St7789, display_hz: 32_000_000, upside_down: false, assets: &[] }
    }
}

/// The controller of a display of 320 by 240 pixels with a four-wire SPI port.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Panel {
    /// An ST7789 on IPS glass, which needs its colours inverted.
    St7789,
    /// An ILI9341 on glass with blue first, as on the common red modules.
    Ili9341,
}
