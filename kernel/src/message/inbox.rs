//! Puts messages together again, within the game's state.

use super::{Lane, MAX_BYTES};
use crate::{Array, Game, Seat, Step};
use serde::{Deserialize, Serialize};

/// The part of a game's state that holds messages while they arrive.
///
/// It takes about `8 * (BYTES + 6)` bytes, and skips any message that is longer than `BYTES`.
/// A state may have several, and each gets every message that fits it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Inbox<const BYTES: usize = MAX_BYTES> {
    arriving: [Option<Arrival<BYTES>>; Seat::COUNT],
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Arrival<const BYTES: usize> {
    /// Those of the length count too.
    bits_seen: u16,
    length: u8,
    bytes: Array<u8, BYTES>,
}

impl<const BYTES: usize> Arrival<BYTES> {
    const NEW: Self = Self { bits_seen: 0, length: 0, bytes: Array([0; BYTES]) };

    fn push(&mut self, symbol: u8, bits: u8) {
        let byte = match usize::from(self.bits_seen / 8).checked_sub(1) {
            None => Some(&mut self.length),
            Some(index) => self.bytes.get_mut(index),
        };
        if let Some(byte) = byte {
            *byte |= symbol << (self.bits_seen % 8);
        }
        self.bits_seen = self.bits_seen.saturating_add(bits.into());
    }

    /// The message, if the last symbol ended it.
    fn whole(&self) -> Option<&[u8]> {
        let ended = self.bits_seen == 8 * (1 + u16::from(self.length));
        self.bytes.get(..self.length.into()).filter(|_| ended)
    }
}

impl<const BYTES: usize> Inbox<BYTES> {
    /// An empty inbox.
    pub const fn new() -> Self {
        Self { arriving: [const { None }; Seat::COUNT] }
    }

    /// The messages that end in this frame, each with the first seat of its cabinet, lowest first.
    /// Call it once in every [`step`](Game::step). As with inputs, any bytes may come.
    pub fn receive<'s, G: Game>(
        &'s mut self,
        step: &Step<'_, G>,
    ) -> impl Iterator<Item = (Seat, &'s [u8])> + use<'s, G, BYTES> {
        const { assert!(G::MESSAGES, "a game with an inbox must set Game::MESSAGES") };
        let (lane, mut busy) = (const { Lane::of::<G>() }, 0);
        for (number, arrival) in (0..).zip(&mut self.arriving) {
            match step.packed(Seat::new(number)).and_then(|packed| lane.symbol(packed)) {
                Some(symbol) => {
                    arrival.get_or_insert(Arrival::NEW).push(symbol, lane.symbol_bits());
                    busy = number + 1;
                }
                None => *arrival = None,
            }
        }
        let arrivals = (0..busy).map(Seat::new).zip(&self.arriving);
        arrivals.filter_map(|(seat, arrival)| Some((seat, arrival.as_ref()?.whole()?)))
    }
}
