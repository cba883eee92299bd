//! A cabinet in terms that belong to neither kernel. Times are microseconds, and sets are bits.

use crate::{released, today};
use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kernel {
    Released,
    Today,
}

#[derive(Clone, Debug)]
pub struct Setup {
    pub kernel: Kernel,
    pub number: u8,
    /// The seats of each playing cabinet.
    pub layout: Vec<u8>,
    /// Its storage has room for two cabinets only.
    pub pair: bool,
    /// It has memory for transfers and evidence, and recovers from a desync.
    pub lends: bool,
    pub key: Option<[u8; 16]>,
    pub window: u8,
    /// `None` is automatic.
    pub delay: Option<u8>,
    pub snapshots: u8,
    pub timeout: Duration,
    pub first_frame: u32,
}

impl Setup {
    pub fn boot(&self, nonce: u64) -> Box<dyn Cabinet> {
        match self.kernel {
            Kernel::Released => released::session::boot(self, nonce),
            Kernel::Today => today::session::boot(self, nonce),
        }
    }

    pub fn plays(&self) -> bool {
        usize::from(self.number) < self.layout.len()
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Call<'a> {
    Receive(u64, &'a [u8]),
    /// Advances, and transmits all that is due.
    Turn(u64),
    Leave,
    Restart,
    /// Flips a bit of the state, in every run of this frame, until a state is loaded.
    Flip(u32),
}

/// What a cabinet did during a call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Output {
    /// To nobody in particular is to everyone.
    Sent {
        to: Option<u8>,
        bytes: Vec<u8>,
    },
    Pressed {
        seat: u8,
        frame: u32,
        span: u8,
        input: u16,
    },
    Confirmed {
        frame: u32,
        inputs: Vec<(u8, u16)>,
        checksum: u32,
    },
    Effect {
        frame: u32,
        effect: u8,
        stage: u8,
    },
    Event(Event),
    Capture(Vec<u8>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    Loaded { frame: u32, fresh: bool },
    Started,
    Interrupted(u8),
    Resumed(u8),
    Dropped { cabinet: u8, frame: u32 },
    Joined { cabinet: u8, frame: u32 },
    Refused { cabinet: u8, for_key: bool },
    Desync { frame: u32, exact: bool, odd: u16 },
    Recovered(u8),
    MatchFound { senior: bool },
    Other(String),
}

/// What a cabinet answers when asked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reading {
    pub deadline: u64,
    pub status: Status,
    pub players: u16,
    pub frame: u32,
    /// The last confirmed frame and its checksum.
    pub confirmed: (u32, u32),
    pub malformed: u32,
    pub bad_tag: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Searching,
    Joining,
    Playing,
    Spectating,
    Waiting(u16),
    Stopped,
}

pub trait Cabinet {
    fn call(&mut self, call: Call<'_>) -> Vec<Output>;
    fn read(&self) -> Reading;
}
