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
    /// The pin of each stick, wheel or pedal, by seat and axis as in
    /// [`Controls::axes`](tickstep_hal::Controls::axes). By default there is none.
    pub axes: AxisPins,
}

/// For each of the two seats, the pins of its four axes.
pub type AxisPins = [[Option<AnalogPin>; 4]; 2];

/// Made by a loop, it would hide from the compiler that there are none.
const NO_AXES: AxisPins = [[None; 4]; 2];

/// An input of a board's converter. The board's crate has a constant for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AnalogPin(u8);

impl AnalogPin {
    #[doc(hidden)]
    pub const fn new(index: u8) -> Self {
        Self(index)
    }

    #[doc(hidden)]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

impl Options {
    /// Inlined, so that firmware without them links no code for them.
    #[doc(hidden)]
    #[inline(always)]
    pub fn has_axes(&self) -> bool {
        !matches!(self.axes, [[None, None, None, None], [None, None, None, None]])
    }
}

impl Default for Options {
    #[inline(always)] // As `has_axes`.
    fn default() -> Self {
        Self {
            panel: Panel::St7789,
            display_hz: 32_000_000,
            upside_down: false,
            assets: &[],
            axes: NO_AXES,
        }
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
