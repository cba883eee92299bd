//! How a cabinet is set up.

use crate::{Cabinet, CabinetSet, Frame, GameSettings, Seat, SeatSet, SharedKey};
use core::fmt;
use core::time::Duration;
use serde::{Deserialize, Serialize};

/// How many seats each cabinet has. Seats are numbered in the order of their cabinets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Layout {
    seats: [SeatSet; Seat::COUNT],
}

impl Layout {
    /// Cabinet `n` has `seats[n]` seats. `None` unless that makes 1 to 8 seats, all on cabinets
    /// 0 to 7.
    pub const fn new(seats: &[u8]) -> Option<Self> {
        let mut sets = [SeatSet::EMPTY; Seat::COUNT];
        let (mut cabinet, mut total) = (0, 0);
        while cabinet < seats.len() {
            let count = seats[cabinet] as usize;
            if cabinet >= Seat::COUNT || total + count > Seat::COUNT {
                return None;
            }
            sets[cabinet] = SeatSet::from_bits((((1u32 << count) - 1) << total) as u8);
            total += count;
            cabinet += 1;
        }
        if total == 0 { None } else { Some(Self { seats: sets }) }
    }

    /// `cabinets` cabinets with `seats` seats each. `None` unless that makes 1 to 8 seats.
    pub const fn uniform(cabinets: u8, seats: u8) -> Option<Self> {
        match [seats; Seat::COUNT].split_at_checked(cabinets as usize) {
            Some((seats, _)) => Self::new(seats),
            None => None,
        }
    }

    /// The seats of `cabinet`; none for a spectator.
    #[inline]
    pub const fn seats(&self, cabinet: Cabinet) -> SeatSet {
        if cabinet.index() < Seat::COUNT { self.seats[cabinet.index()] } else { SeatSet::EMPTY }
    }

    /// The cabinets that have seats.
    pub fn cabinets(&self) -> CabinetSet {
        CabinetSet::from_bits(0xff).iter().filter(|&c| !self.seats(c).is_empty()).collect()
    }

    /// The seats of all these cabinets.
    #[inline(never)]
    pub fn seats_of(&self, cabinets: CabinetSet) -> SeatSet {
        cabinets.iter().fold(SeatSet::EMPTY, |seats, cabinet| seats | self.seats(cabinet))
    }
}

/// For how many frames local input is held back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Delay {
    /// This many.
    Frames(u8),
    /// As many as the slowest link needs, less half the window. It follows the link.
    Auto,
}

/// What a cabinet does after a desync.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum OnDesync {
    /// It stops.
    Halt,
    /// It plays on or, as the odd one out, leaves and rejoins. After three such tries less than a
    /// minute apart it stops.
    Recover,
}

/// One cabinet's settings. Cabinets must agree on `layout`, `key`, `assets` and the history in use;
/// all else may differ.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Config<'a> {
    /// This cabinet's number. One that has no seats in `layout` spectates.
    pub cabinet: Cabinet,
    /// Who has which seats.
    pub layout: Layout,
    /// A random number, new at every boot. It keeps old packets out and goes into the seed.
    pub nonce: u64,
    /// How many frames may run on guesses; 0 is input-delay mode. Default 8.
    pub window: u8,
    /// The delay of every local seat. Default 0.
    pub delay: Delay,
    /// The silence after which a cabinet is dropped, 0.1 s to 10 minutes. Default 2 s.
    /// [`Event::Interrupted`](crate::Event::Interrupted) comes after a quarter of it, or 0.5 s at
    /// most.
    pub timeout: Duration,
    /// Shortens `timeout` to suit the links, down to 0.4 s. Default false.
    pub auto_timeout: bool,
    /// Drops a member that holds the match to under half speed for 5 s. Default true.
    pub drop_laggards: bool,
    /// How long to wait for missing cabinets before starting without them, up to 10 minutes.
    /// Default 3 s.
    pub countdown: Duration,
    /// Default: halt.
    pub on_desync: OnDesync,
    /// Frames run in [`Session::vblank`](crate::Session::vblank) alone. Default false.
    pub display_locked: bool,
    /// With a key, only cabinets that have it are heard.
    pub key: Option<SharedKey>,
    /// Handed to [`Game::start`](crate::Game::start) if this is the lowest cabinet at the start.
    pub settings: GameSettings,
    /// Read-only data for the game, such as levels or a ROM.
    pub assets: &'a [u8],
    /// Uses no more of the storage's snapshots than this.
    pub max_snapshots: u8,
    /// Uses no more of the storage's history than this; a power of two.
    pub max_history: u8,
    /// The frame of the start state, should this cabinet start the match. Tests put it near the wrap.
    pub first_frame: Frame,
}

impl Config<'_> {
    /// The defaults: rollback with a window of 8 and no delay.
    pub const fn new(cabinet: Cabinet, layout: Layout, nonce: u64) -> Self {
        Self {
            cabinet,
            layout,
            nonce,
            window: 8,
            delay: Delay::Frames(0),
            timeout: Duration::from_secs(2),
            auto_timeout: false,
            drop_laggards: true,
            countdown: Duration::from_secs(3),
            on_desync: OnDesync::Halt,
            display_locked: false,
            key: None,
            settings: [0; 8],
            assets: &[],
            max_snapshots: u8::MAX,
            max_history: 128,
            first_frame: Frame::ZERO,
        }
    }
}

/// Why settings cannot be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum ConfigError {
    /// The layout has more seats than the storage.
    Seats,
    /// A cabinet's number is too high for the storage.
    Cabinets,
    /// A window needs at least one snapshot.
    Snapshots,
    /// The history is not a power of two from 8 to 128.
    History,
    /// Window and delay together are too long for the history.
    Lead {
        /// The most that they may add up to.
        limit: u8,
    },
    /// The timeout or the countdown is out of range.
    Time,
    /// The seat belongs to another cabinet.
    NotLocal,
    /// A lent buffer is too small.
    Buffer {
        /// The bytes that it needs.
        needed: usize,
    },
    /// The window is longer than a [`Tracked`](crate::tracked::Tracked) state's.
    Window {
        /// That of the state.
        limit: u8,
    },
}

impl fmt::Display for ConfigError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Seats => f.write_str("the layout has too many seats: raise the storage's SEATS"),
            Self::Cabinets => {
                f.write_str("a cabinet's number is too high: raise the storage's CABINETS")
            }
            Self::Snapshots => f.write_str("rollback needs a snapshot: add one or set window to 0"),
            Self::History => f.write_str("make the history a power of two from 8 to 128"),
            Self::Lead { limit } => write!(
                f,
                "window and delay may add up to {limit} frames: lower them or raise the history"
            ),
            Self::Time => f.write_str("keep the timeout within 0.1 to 600 s, the countdown 600 s"),
            Self::NotLocal => f.write_str("that seat belongs to another cabinet"),
            Self::Buffer { needed } => write!(f, "the buffer is too small: lend {needed} bytes"),
            Self::Window { limit } => {
                write!(f, "the state can undo {limit} frames: lower the window or raise its WINDOW")
            }
        }
    }
}

impl core::error::Error for ConfigError {}
