//! One seat's input.

use tickstep::Input;
use tickstep_hal::Controls;

const STALENESS_BITS: u8 = 4;
pub(crate) const MAX_STALENESS: u8 = (1 << STALENESS_BITS) - 1;

/// The eleven buttons and, in a match with grace, how stale the player's view was when guard last
/// went down or up. [`Playable`](tickstep_hal::Playable) makes one from [`Controls`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pad {
    pub(crate) controls: Controls,
    pub(crate) staleness: u8,
}

impl Input for Pad {
    const BITS: u8 = Controls::BITS + STALENESS_BITS;

    #[inline]
    fn pack(self) -> u32 {
        // A panel's extra switches must not pass for staleness.
        let buttons = self.controls.pack() & !(u32::MAX << Controls::BITS);
        buttons | u32::from(self.staleness) << Controls::BITS
    }

    #[inline]
    fn unpack(bits: u32) -> Self {
        let controls = Controls::unpack(bits & !(u32::MAX << Controls::BITS));
        Self { controls, staleness: (bits >> Controls::BITS) as u8 & MAX_STALENESS }
    }
}
