//! What the host and a cabinet on the test rig say to each other.

use core::time::Duration;
use serde::{Deserialize, Serialize};
use tickstep::{
    Cabinet, CabinetSet, Checksum, Delay, Event, Frame, GameSettings, OnDesync, Seat, SeatSet,
    Stats, Status,
};

/// Raised whenever a message changes, so that firmware and host of different releases say so.
pub const VERSION: u8 = 2;
/// The most raw bytes in one message.
pub const MAX_PIECE: usize = 192;
/// No message is longer than this once framed.
pub const MAX_MESSAGE: usize = 256;
/// The most that a board takes of assets and trace together.
pub const MAX_UPLOAD: usize = 1 << 20;

/// Everything that a cabinet is told before it boots.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Plan {
    pub cabinet: Cabinet,
    pub cabinets: u8,
    pub seats: u8,
    pub nonce: u64,
    pub window: u8,
    pub delay: Delay,
    pub timeout: Duration,
    pub auto_timeout: bool,
    pub countdown: Duration,
    pub on_desync: OnDesync,
    pub key: Option<[u8; 16]>,
    pub settings: GameSettings,
    pub snapshots: u8,
    pub history: u8,
    pub first_frame: Frame,
    /// The period of the display that it is locked to.
    pub refresh: Option<Duration>,
    /// It joins a senior match at once, not at the game's next break.
    pub eager: bool,
    pub max_datagram: u16,
    pub shared: bool,
    /// It has no line, as a game that lends none.
    pub plain: bool,
    pub record: bool,
    pub record_view: bool,
    pub boot_count: u32,
    /// The upload is this many bytes of assets, then a trace: for each frame, each local seat's
    /// buttons as two bytes, low first. Without a trace the game's bot plays.
    pub assets_len: u32,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Command {
    Boot(Plan),
    Leave,
    Restart,
    Pause,
    Unpause,
    Kick(Cabinet),
    SetDelay(Delay),
    /// Gives no input for so long.
    Idle(Duration),
    Flip {
        lasting: bool,
    },
    /// Hands over what the recorder holds, and reports the status.
    Flush,
    /// Ends the files, and answers with the status and `Finished`.
    Finish,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FileKind {
    Recording,
    Capture,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Condition {
    pub status: Status,
    pub players: CabinetSet,
    pub stats: Stats,
    pub delay: u8,
    /// The longest round trip to another cabinet.
    pub round_trip: Duration,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Report<'a> {
    /// A board's first words. This variant and its first field never change.
    Ready {
        version: u8,
        game: &'a str,
        rules: u16,
    },
    Pressed {
        seat: Seat,
        frame: Frame,
        span: u8,
        bits: u128,
    },
    Loaded {
        frame: Frame,
        checksum: Checksum,
        start: Option<(u64, GameSettings, SeatSet)>,
    },
    Confirmed {
        frame: Frame,
        seats: SeatSet,
        checksum: Checksum,
    },
    Event(Event),
    /// It has been told to give up its match.
    Released,
    Flipped(Frame),
    Condition(Condition),
    Piece(FileKind, &'a [u8]),
    /// The pieces so far end on a whole record.
    Whole(FileKind),
    Finished,
}
