//! The bits above a seat's input that carry messages: a flag, and with it a symbol.
//!
//! A message is its length and then its bytes, low bits first, in frames that follow each other. A
//! frame without the flag ends it, whole or not.

use crate::Game;
use crate::described::Origin;
use crate::input::width;
use crate::packed::Packed;

#[derive(Clone, Copy)]
pub(crate) struct Lane {
    input_bits: u8,
    /// A divisor of 8, or 0 for a game without messages.
    symbol_bits: u8,
}

impl Lane {
    pub const fn of<G: Game>() -> Self {
        let input_bits = match G::ORIGIN {
            Origin::Type => width::<G::Input>(),
            // Its description has the true width.
            _ if <G::Input as crate::Input>::BITS > 32 => Packed::MAX_INPUT_BITS,
            _ => 32,
        };
        Self::new(input_bits, G::MESSAGES).expect(
            "messages beside an input of over 30 bits need tickstep's feature `wide-inputs`",
        )
    }

    /// `None` if there is no room for that.
    pub const fn new(input_bits: u8, messages: bool) -> Option<Self> {
        let symbol_bits = match input_bits {
            _ if input_bits == 0 || input_bits > Packed::MAX_INPUT_BITS => return None,
            _ if !messages => 0,
            ..=23 => 8,
            24..=27 => 4,
            28..=29 => 2,
            30 => 1,
            _ if input_bits + 9 <= Packed::MAX_BITS => 8,
            _ => return None,
        };
        Some(Self { input_bits, symbol_bits })
    }

    pub const fn input_bits(self) -> u8 {
        self.input_bits
    }

    /// As many of `bits` as an input has.
    #[inline(always)]
    pub fn fit(self, bits: Packed) -> Packed {
        bits.truncated(self.input_bits)
    }

    pub const fn symbol_bits(self) -> u8 {
        self.symbol_bits
    }

    /// The width of a packed input together with its lane.
    pub const fn end(self) -> u8 {
        self.input_bits + self.symbol_bits + (self.symbol_bits > 0) as u8
    }

    /// `packed` without its lane.
    #[inline(always)]
    pub fn input(self, packed: Packed) -> Packed {
        if self.symbol_bits == 0 { packed } else { self.fit(packed) }
    }

    #[inline]
    pub fn symbol(self, packed: Packed) -> Option<u8> {
        let lane = packed.field(self.input_bits);
        (lane & 1 == 1).then(|| (lane >> 1) as u8 & self.mask())
    }

    /// The lane that carries the low bits of `symbol`.
    pub fn carrying(self, symbol: u8) -> Packed {
        Packed::placed(u32::from(symbol & self.mask()) << 1 | 1, self.input_bits)
    }

    fn mask(self) -> u8 {
        u8::MAX >> (8 - self.symbol_bits)
    }
}
