//! What a game author writes.

use crate::described::{Description, Origin};
use crate::tracked::Tracking;
use crate::{Input, Seat, SeatSet, Step, TickRate};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};

/// A deterministic game. The value is its whole state; checksums and field names come from
/// its `Serialize`, snapshots from its `Clone`.
///
/// Only the two types, [`ID`](Self::ID), [`start`](Self::start) and [`step`](Self::step) are
/// required.
pub trait Game: Clone + Serialize + DeserializeOwned + 'static {
    /// One seat's input for one frame.
    type Input: Input;

    /// What `step` tells the world outside, such as a sound or a coin; or `()`.
    type Effect: Copy + PartialEq;

    /// The game's name and the version of its rules.
    const ID: GameId;

    /// How fast the game runs.
    const TICK_RATE: TickRate = TickRate::hz(60);

    /// With fewer cabinets than this a match does not start, and a running one waits.
    const MIN_CABINETS: u8 = 1;

    /// Whether the game takes [agreed messages](crate::message). An input of over 30 bits then
    /// needs the feature `wide-inputs`. To change this is a change of rules.
    const MESSAGES: bool = false;

    /// A bound on the state's size in postcard's encoding, which sizes the buffers for joining
    /// and captures. The default is twice the size in memory, which covers numbers and enums within
    /// an `Option`, and up to 2 KiB more for those nested deeper. Raise it for a state that owns
    /// heap memory, or lower it to save RAM; `tickstep synctest` checks it. A tracked memory counts once.
    const MAX_STATE_BYTES: usize = match Self::TRACKING {
        Some(tracking) => tracking.state_bytes(),
        None => default_state_bytes(size_of::<Self>()),
    };

    /// `Some(Tracking::new())` for a state that is a [`Tracked`](crate::tracked::Tracked). A session
    /// then undoes what frames wrote, and keeps no copies.
    const TRACKING: Option<Tracking<Self>> = None;

    /// For a state too large for the stack: any constant value of it. Storage is then born full,
    /// and only [`restart`](Self::restart), [`copy_from`](Self::copy_from) and
    /// [`restore`](Self::restore) write to it, so override those three as well.
    const BLANK: Option<Self> = None;

    /// Only [described games](crate::described) have another.
    #[doc(hidden)]
    const ORIGIN: Origin<Self> = Origin::Type;

    /// The state before the first frame.
    fn start(start: &Start<'_>) -> Self;

    /// Runs one frame. The result may depend on `self` and `step` alone.
    fn step(&mut self, step: &mut Step<'_, Self>);

    /// Guesses the next input of a seat whose real one is late. `self` is the state before that
    /// frame and `last` the seat's input, real or guessed, for the frame before.
    fn predict(&self, seat: Seat, last: Self::Input) -> Self::Input {
        let _ = seat;
        last
    }

    /// [`start`](Self::start), in place.
    #[inline(never)] // Or its caller would keep room for a state on the stack while it goes on.
    fn restart(&mut self, start: &Start<'_>) {
        *self = Self::start(start);
    }

    /// Makes this state equal to `other`, in place.
    fn copy_from(&mut self, other: &Self) {
        self.clone_from(other);
    }

    /// Reads what `Serialize` wrote, in place. After an error the state may hold anything.
    fn restore<'de, D: Deserializer<'de>>(&mut self, from: D) -> Result<(), D::Error> {
        Deserialize::deserialize_in_place(from, self)
    }
}

pub(crate) const fn default_state_bytes(size: usize) -> usize {
    2 * size + if size < 1024 { 2 * size } else { 2048 } + 16
}

/// The bounds that a lent buffer may be sized for, the better first. A program may have fixed its
/// size by the smaller default of release 0.1.0.
#[inline(always)]
pub(crate) fn state_bounds<G: Game>(description: Option<&Description>) -> [usize; 2] {
    if let Some(description) = description {
        return [description.facts().max_state_bytes; 2];
    }
    let is_default = G::MAX_STATE_BYTES == default_state_bytes(size_of::<G>());
    [G::MAX_STATE_BYTES, if is_default { size_of::<G>() * 3 / 2 + 16 } else { G::MAX_STATE_BYTES }]
}

/// A game's name and the version of its rules. Raise the version whenever the same inputs could
/// give another state; cabinets that differ in either refuse each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct GameId {
    name: &'static str,
    rules: u16,
}

impl GameId {
    /// The longest name, in bytes.
    pub const MAX_NAME: usize = 32;

    /// Names a game.
    ///
    /// # Panics
    /// If the name is longer than [`MAX_NAME`](Self::MAX_NAME).
    pub const fn new(name: &'static str, rules: u16) -> Self {
        assert!(name.len() <= Self::MAX_NAME, "a game's name has at most 32 bytes");
        Self { name, rules }
    }

    /// The game's name.
    pub const fn name(self) -> &'static str {
        self.name
    }

    /// The version of its rules.
    pub const fn rules(self) -> u16 {
        self.rules
    }
}

/// A few bytes of options, such as a round length, whose meaning is the game's own.
/// A match uses those of the lowest-numbered cabinet that started it.
pub type GameSettings = [u8; 8];

/// What all cabinets agreed before the first frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Start<'a> {
    seed: u64,
    settings: GameSettings,
    seats: SeatSet,
    assets: &'a [u8],
}

impl<'a> Start<'a> {
    /// A start for running a game without a session, as in a unit test.
    pub const fn new(seed: u64, settings: GameSettings, seats: SeatSet, assets: &'a [u8]) -> Self {
        Self { seed, settings, seats, assets }
    }

    /// A seed made from every starting cabinet's nonce.
    pub const fn seed(&self) -> u64 {
        self.seed
    }

    /// The match's settings; all zero unless the application set some.
    pub const fn settings(&self) -> GameSettings {
        self.settings
    }

    /// The seats that are there for the first frame. Others may come later.
    pub const fn seats(&self) -> SeatSet {
        self.seats
    }

    /// The read-only assets, equal on every cabinet.
    pub const fn assets(&self) -> &'a [u8] {
        self.assets
    }
}
