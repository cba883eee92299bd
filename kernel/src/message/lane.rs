//! The bits above a seat's input that carry messages: a flag, and with it a symbol.
//!
//! A message is its length and then its bytes, low bits first, in frames that follow each other. A
//! frame without the flag ends it, whole or not.

use crate::{Game, Input};

#[derive(Clone, Copy)]
pub(crate) struct Lane {
    input_bits: u8,
    /// A divisor of 8, or 0 for a game without messages.
    symbol_bits: u8,
}

impl Lane {
    pub const fn of<G: Game>() -> Self {
        Self::new(G::Input::BITS, G::MESSAGES)
            .expect("an input has 1 to 32 bits, and at most 30 in a game with messages")
    }

    /// `None` if there is no room for that.
    pub const fn new(input_bits: u8, messages: bool) -> Option<Self> {
        let symbol_bits = match input_bits {
            0 | 33.. => return None,
            _ if !messages => 0,
            ..=23 => 8,
            24..=27 => 4,
            28..=29 => 2,
            30 => 1,
            _ => return None,
        };
        Some(Self { input_bits, symbol_bits })
    }

    pub const fn input_bits(self) -> u8 {
        self.input_bits
    }

    /// As many of `bits` as an input has.
    pub const fn fit(self, bits: u32) -> u32 {
        bits & u32::MAX >> (32 - self.input_bits)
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
    pub const fn input(self, packed: u32) -> u32 {
        if self.symbol_bits == 0 { packed } else { packed & !(u32::MAX << self.input_bits) }
    }

    #[inline]
    pub fn symbol(self, packed: u32) -> Option<u8> {
        let lane = packed >> self.input_bits;
        (lane & 1 == 1).then(|| (lane >> 1) as u8 & self.mask())
    }

    /// The lane that carries the low bits of `symbol`.
    pub fn carrying(self, symbol: u8) -> u32 {
        (u32::from(symbol & self.mask()) << 1 | 1) << self.input_bits
    }

    fn mask(self) -> u8 {
        u8::MAX >> (8 - self.symbol_bits)
    }
}
