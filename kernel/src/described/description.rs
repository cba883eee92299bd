//! What a typed game says in its constants, as a value.

use super::Facts;
use super::parts::Sizes;
use crate::message::{self, Arrivals, Lane};
use crate::packed::Packed;
use crate::settings::Constants;
use crate::tracked::PAGE;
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
    sizes: Sizes,
    constants: Constants,
}

impl Description {
    /// The widest input: 128 with the feature `wide-inputs`, and otherwise 32.
    pub const MAX_INPUT_BITS: u8 = Packed::MAX_INPUT_BITS;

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
        let lane = Lane::new(input_bits, false).ok_or(DescriptionError::InputBits)?;
        if state_bytes > Self::MAX_STATE_BYTES {
            return Err(DescriptionError::StateBytes);
        }
        let (min_cabinets, max_state_bytes, undo_frames) = (1, 0, None);
        let facts =
            Facts { name, rules, tick_rate, min_cabinets, max_state_bytes, undo_frames, lane };
        Ok(Self {
            name: name.try_into().map_err(|_| DescriptionError::Name)?,
            rules,
            tick_rate,
            lane,
            min_cabinets,
            sizes: Sizes {
                memory: 0,
                saved: state_bytes,
                arrivals: 0,
                undo_frames: 0,
                undo_bytes: 0,
            },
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
    /// If `bytes` is not 1 to 64, or an input of over 30 bits lacks the feature `wide-inputs`.
    pub fn with_messages(self, bytes: usize) -> Result<Self, DescriptionError> {
        let lane = Lane::new(self.input_bits(), true);
        let lane = lane.filter(|_| (1..=message::MAX_BYTES).contains(&bytes));
        let lane = lane.ok_or(DescriptionError::Messages)?;
        let sizes = Sizes { arrivals: Arrivals::bytes(bytes), ..self.sizes };
        sizes.total().ok_or(DescriptionError::StateBytes)?;
        Ok(Self { lane, sizes, ..self }.settled())
    }

    /// Beside what the machine saves, the state has a [tracked](crate::tracked) memory of `bytes`,
    /// whose snapshots and checksums cost only what a frame writes. The machine reaches it through
    /// its [`Step`](super::Step). To change `bytes` is a change of rules.
    ///
    /// A session can undo `window` frames that each write to `written` bytes, counted in whole
    /// [pages](PAGE), and needs no snapshot for that.
    ///
    /// # Errors
    /// If a size is 0, the state becomes too large, or `window` is not 1 to 47.
    pub fn with_memory(
        self,
        bytes: usize,
        written: usize,
        window: u8,
    ) -> Result<Self, DescriptionError> {
        if bytes > Self::MAX_STATE_BYTES - self.sizes.saved {
            return Err(DescriptionError::StateBytes);
        } else if bytes == 0 || written == 0 || !(1..=47).contains(&window) {
            return Err(DescriptionError::Memory);
        }
        let undo_bytes = written.min(bytes).next_multiple_of(PAGE) * usize::from(window);
        let sizes = Sizes { memory: bytes, undo_frames: window, undo_bytes, ..self.sizes };
        sizes.total().ok_or(DescriptionError::StateBytes)?;
        Ok(Self { sizes, ..self })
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
        self.sizes.saved
    }

    /// The size of a buffer that holds a [`Described`](super::Described) state.
    pub fn buffer_bytes(&self) -> usize {
        self.sizes.total().unwrap_or(usize::MAX)
    }

    /// The size of one that holds only snapshots, which is less where there is a tracked memory.
    pub fn snapshot_bytes(&self) -> usize {
        self.sizes.content()
    }

    /// [`transfer_bytes`](crate::transfer_bytes) for this game.
    pub fn transfer_bytes(&self, seats: usize) -> usize {
        self.facts().transfer_bytes(seats)
    }

    /// [`evidence_bytes`](crate::evidence_bytes) for this game.
    pub fn evidence_bytes(&self, seats: usize, history: usize) -> usize {
        self.facts().evidence_bytes(seats, history)
    }

    pub(super) fn sizes(&self) -> Sizes {
        self.sizes
    }

    pub(super) fn lane(&self) -> Lane {
        self.lane
    }

    pub(crate) fn constants(&self) -> &Constants {
        &self.constants
    }

    pub(crate) fn facts(&self) -> Facts<'_> {
        let Self { ref name, rules, tick_rate, min_cabinets, lane, sizes, .. } = *self;
        let max_state_bytes = 3 * LENGTH_BYTES + sizes.content();
        let undo_frames = (sizes.memory > 0).then_some(sizes.undo_frames);
        Facts { name, rules, tick_rate, min_cabinets, max_state_bytes, undo_frames, lane }
    }
}

impl fmt::Debug for Description {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Description")
            .field("name", &self.name)
            .field("rules", &self.rules)
            .field("tick_rate", &self.tick_rate)
            .field("input_bits", &self.input_bits())
            .field("state_bytes", &self.state_bytes())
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
    /// Its tracked memory is empty or never written, or the window is out of range.
    Memory,
}

impl fmt::Display for DescriptionError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Name => "a game's name has at most 32 bytes",
            Self::InputBits => "an input has 1 to 32 bits, or to 128 with the feature wide-inputs",
            Self::StateBytes => "a state has at most 15 MiB",
            Self::MinCabinets => "a game can need at most 8 cabinets",
            Self::Messages => {
                "messages have 1 to 64 bytes; beside over 30 bits they need wide-inputs"
            }
            Self::Memory => "a tracked memory needs a size, bytes written, and a window of 1 to 47",
        })
    }
}

impl core::error::Error for DescriptionError {}
