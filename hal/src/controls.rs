//! What one player's hands are doing.

use tickstep::Input;
use tickstep::math::Axis;

/// A switch on a JAMMA-style panel. Its value is its bit in [`Controls::bits`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Button {
    /// Stick up.
    Up = 0,
    /// Stick down.
    Down = 1,
    /// Stick left.
    Left = 2,
    /// Stick right.
    Right = 3,
    /// The first action button.
    Attack = 4,
    /// The second action button.
    Special = 5,
    /// The third action button.
    Jump = 6,
    /// The fourth action button.
    Guard = 7,
    /// The fifth action button.
    Grab = 8,
    /// The start button.
    Start = 9,
    /// The coin switch, closed while a coin falls past it.
    Coin = 10,
}

/// What one frame of [`Button::Coin`] stands for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Credit {
    /// A coin has just been put in.
    #[default]
    Coin,
    /// The service switch gives a coin's worth.
    Service,
    /// The cabinet still holds a coin that the match lacks, as after a power cut.
    Restored,
}

/// One seat's buttons and analog axes at one moment.
///
/// A game may use it as its [`Input`], which carries the eleven [`Button`]s and no axes.
///
/// ```
/// use tickstep_hal::{Button, Controls};
///
/// let controls = Controls::NONE.with(Button::Right).with(Button::Attack);
/// assert_eq!(controls, Controls::from_bits(0x18));
/// assert!(!controls.holds(Button::Jump));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Controls {
    buttons: u16,
    credit: Credit,
    /// By convention the main stick's x and y, then a second stick or two pedals.
    /// At rest on a panel that has none.
    pub axes: [Axis; 4],
}

impl Controls {
    /// Nothing pressed, and every axis at rest.
    pub const NONE: Self = Self::from_bits(0);

    /// These buttons, one bit for each [`Button`], with every axis at rest.
    /// Bits 11 to 15 are free for a panel's extra switches.
    pub const fn from_bits(buttons: u16) -> Self {
        Self { buttons, credit: Credit::Coin, axes: [Axis::ZERO; 4] }
    }

    /// The buttons, one bit for each.
    pub const fn bits(self) -> u16 {
        self.buttons
    }

    /// Whether `button` is down.
    pub const fn holds(self, button: Button) -> bool {
        self.buttons >> button as u16 & 1 != 0
    }

    /// These controls with `button` down.
    #[must_use]
    pub const fn with(mut self, button: Button) -> Self {
        self.buttons |= 1 << button as u16;
        self
    }

    /// What the coin is, if [`Button::Coin`] is down. A game that tells them apart packs this into
    /// its input.
    pub const fn credit(self) -> Option<Credit> {
        if self.holds(Button::Coin) { Some(self.credit) } else { None }
    }

    /// These controls with a coin of this kind.
    #[must_use]
    pub const fn with_credit(self, credit: Credit) -> Self {
        Self { credit, ..self.with(Button::Coin) }
    }

    /// These controls with `button` up. With the coin goes its kind.
    ///
    /// ```
    /// # use tickstep_hal::{Button, Controls, Credit};
    /// let service = Controls::NONE.with_credit(Credit::Service);
    /// assert_eq!(service.without(Button::Coin), Controls::NONE);
    /// ```
    #[must_use]
    pub const fn without(mut self, button: Button) -> Self {
        self.buttons &= !(1 << button as u16);
        if matches!(button, Button::Coin) {
            self.credit = Self::NONE.credit;
        }
        self
    }
}

impl Input for Controls {
    const BITS: u8 = Button::Coin as u8 + 1;

    #[inline]
    fn pack(self) -> u32 {
        self.buttons.into()
    }

    #[inline]
    fn unpack(bits: u32) -> Self {
        Self::from_bits(bits as u16)
    }
}
