//! What a typed game says in its constants, as a value.

use super::Facts;
use crate::message::{self, Arrivals, Lane};
use crate::settings::Constants;
use crate::{GameId, TickRate};
use core::fmt;

/// The most that a length takes in postcard's encoding.
const LENGTH_BYTES: usize = 5;

/// A game's name, rate and sizes. Cabinets that differ in the name, the rules, the rate or the width
/// of an input refuse each other.
#[derive(Clone)]
pub struct Description {
    name: heapless::String<{ GameId::MAX_NAME }>,
    rules: u16,
    tick_rate: TickRate,
    lane: Lane,
    min_cabinets: u8,
    message_bytes: u8,
    state_bytes: usize,
    constants: Constants,
}

impl Description {
    /// The widest input.
    pub const MAX_INPUT_BITS: u8 = 32;

    /// The largest state, which still fits a record of a file.
    pub const MAX_STATE_BYTES: usize = 15 << 20;

    /// A game whose inputs have `input_bits` bits a seat, and whose saved state has `state_bytes` at
    /// most. Raise `rules` whenever the same inputs could give another state.
    ///
    /// # Errors
    /// If the name, the width or the size is out of range.
    pub fn new(
        name: &str,
        rules: u16,
        tick_rate: TickRate,
        input_bits: u8,
        state_bytes: usize,
    ) -> Result<Self, DescriptionError> {
        let lane = Lane::new(input_bits, false).filter(|_| input_bits <= Self::MAX_INPUT_BITS);
        let lane = lane.ok_or(DescriptionError::InputBits)?;
        if state_bytes > Self::MAX_STATE_BYTES {
            return Err(DescriptionError::StateBytes);
        }
        let facts = Facts { name, rules, tick_rate, min_cabinets: 1, max_state_bytes: 0, lane };
        Ok(Self {
            name: name.try_into().map_err(|_| DescriptionError::Name)?,
            rules,
            tick_rate,
            lane,
            min_cabinets: 1,
            message_bytes: 0,
            state_bytes,
            constants: Constants::new(&facts),
        })
    }

    /// With fewer cabinets than this a match does not start, and a running one waits.
    ///
    /// # Errors
    /// If it is over 8.
    pub fn with_min_cabinets(self, min_cabinets: u8) -> Result<Self, DescriptionError> {
        if min_cabinets > 8 {
            return Err(DescriptionError::MinCabinets);
        }
        Ok(Self { min_cabinets, ..self }.settled())
    }

    /// The game takes [agreed messages](crate::message) of up to `bytes`, and skips longer ones. To
    /// change this is a change of rules.
    ///
    /// # Errors
    /// If `bytes` is not 1 to 64, or the input leaves no two bits free.
    pub fn with_messages(self, bytes: usize) -> Result<Self, DescriptionError> {
        let lane = Lane::new(self.input_bits(), true);
        let lane = lane.filter(|_| (1..=message::MAX_BYTES).contains(&bytes));
        let lane = lane.ok_or(DescriptionError::Messages)?;
        Ok(Self { lane, message_bytes: bytes as u8, ..self }.settled())
    }

    fn settled(self) -> Self {
        Self { constants: Constants::new(&self.facts()), ..self }
    }

    /// The game's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The version of its rules.
    pub fn rules(&self) -> u16 {
        self.rules
    }

    /// How fast it runs.
    pub fn tick_rate(&self) -> TickRate {
        self.tick_rate
    }

    /// How many bits an input has. Higher ones are discarded.
    pub fn input_bits(&self) -> u8 {
        self.lane.input_bits()
    }

    /// The most that a saved state takes.
    pub fn state_bytes(&self) -> usize {
        self.state_bytes
    }

    /// The size of each buffer that holds a [`Described`](super::Described) state.
    pub fn buffer_bytes(&self) -> usize {
        self.state_bytes + self.arrivals_bytes()
    }

    /// [`transfer_bytes`](crate::transfer_bytes) for this game.
    pub fn transfer_bytes(&self, seats: usize) -> usize {
        self.facts().transfer_bytes(seats)
    }

    /// [`evidence_bytes`](crate::evidence_bytes) for this game.
    pub fn evidence_bytes(&self, seats: usize, history: usize) -> usize {
        self.facts().evidence_bytes(seats, history)
    }

    pub(super) fn arrivals_bytes(&self) -> usize {
        if self.message_bytes == 0 { 0 } else { Arrivals::bytes(self.message_bytes.into()) }
    }

    pub(super) fn lane(&self) -> Lane {
        self.lane
    }

    pub(crate) fn constants(&self) -> &Constants {
        &self.constants
    }

    pub(crate) fn facts(&self) -> Facts<'_> {
        let Self { ref name, rules, tick_rate, min_cabinets, lane, .. } = *self;
        let max_state_bytes = 2 * LENGTH_BYTES + self.state_bytes + self.arrivals_bytes();
        Facts { name, rules, tick_rate, min_cabinets, max_state_bytes, lane }
    }
}

impl fmt::Debug for Description {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Description")
            .field("name", &self.name)
            .field("rules", &self.rules)
            .field("tick_rate", &self.tick_rate)
            .field("input_bits", &self.input_bits())
            .field("state_bytes", &self.state_bytes)
            .finish_non_exhaustive()
    }
}

/// Why a game cannot be described so.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum DescriptionError {
    /// The name is longer than [`GameId::MAX_NAME`].
    Name,
    /// An input has no bits, or more than [`Description::MAX_INPUT_BITS`].
    InputBits,
    /// The state is larger than [`Description::MAX_STATE_BYTES`].
    StateBytes,
    /// It needs more cabinets than can have seats.
    MinCabinets,
    /// Its messages are too long, or its input leaves no room for them.
    Messages,
}

impl fmt::Display for DescriptionError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Name => "a game's name has at most 32 bytes",
            Self::InputBits => "an input has 1 to 32 bits",
            Self::StateBytes => "a state has at most 15 MiB",
            Self::MinCabinets => "a game can need at most 8 cabinets",
            Self::Messages => "messages have 1 to 64 bytes, and need two bits beside the input",
        })
    }
}

impl core::error::Error for DescriptionError {}
