//! Messages from being handed in until their fate is known.

use super::{Lane, MAX_BYTES};
use crate::packed::Packed;
use crate::{Frame, FrameInputs, Game, Seat};
use core::fmt;

/// Holds a cabinet's messages until they are confirmed. A session reaches it through
/// [`Frontend::outbox`](crate::Frontend::outbox).
///
/// They leave in order, while the cabinet plays. One of `n` bytes takes `n + 2` frames, which limits
/// their rate. With inputs of 24 to 27 bits a byte takes 2 frames, with 28 or 29 bits 4, and with 30 bits 8.
#[derive(Clone, Debug, Default)]
pub struct Outbox {
    /// Each message's length, and then its bytes.
    waiting: heapless::Vec<u8, { 2 * (1 + MAX_BYTES) }>,
    /// Of the first that waits.
    bits_sent: u16,
    /// The seat that carries them, and its last frame with input in this match.
    carrier: Option<(Seat, Frame)>,
    /// That frame carried nothing, so a message may begin.
    rested: bool,
    /// The frames in which the unconfirmed ones end.
    sent: heapless::Deque<Frame, 8>,
    issued: u32,
    settled: u32,
}

/// Names a message to its sender. They count up from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Ticket(u32);

impl Ticket {
    /// How many messages its outbox took before it.
    pub const fn number(self) -> u32 {
        self.0
    }
}

/// What became of a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Delivery {
    /// `step` got it in this frame, which is confirmed.
    Confirmed(Frame),
    /// This cabinet left its match before the message was confirmed. It is not sent again, since
    /// cabinets that went on with that match may have got it.
    Lost,
}

/// Why an outbox does not take a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum SendError {
    /// It has over [`MAX_BYTES`] bytes.
    TooLong,
    /// Too much is waiting to leave. There is room for two of the longest.
    Full,
}

impl fmt::Display for SendError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::TooLong => "a message has at most 64 bytes",
            Self::Full => "too many messages are waiting",
        })
    }
}

impl core::error::Error for SendError {}

impl Outbox {
    /// An empty outbox.
    pub const fn new() -> Self {
        Self {
            waiting: heapless::Vec::new(),
            bits_sent: 0,
            carrier: None,
            rested: false,
            sent: heapless::Deque::new(),
            issued: 0,
            settled: 0,
        }
    }

    /// Hands a message in. [`Frontend::delivery`](crate::Frontend::delivery) hears of it once.
    ///
    /// # Errors
    /// If it is too long, or there is no room for it yet.
    pub fn send(&mut self, message: &[u8]) -> Result<Ticket, SendError> {
        if message.len() > MAX_BYTES {
            return Err(SendError::TooLong);
        } else if self.waiting.len() + message.len() >= self.waiting.capacity() {
            return Err(SendError::Full);
        }
        self.waiting.push(message.len() as u8).ok();
        self.waiting.extend_from_slice(message).ok();
        Ok(take_ticket(&mut self.issued))
    }

    /// Whether the fate of every message is known.
    pub fn is_empty(&self) -> bool {
        self.issued == self.settled
    }

    /// For running a game without a session, as in a unit test: adds this frame's part of a message
    /// to the input that `seat` has in `inputs`. The first frame carries none.
    pub fn feed<G: Game>(&mut self, frame: Frame, seat: Seat, inputs: &mut FrameInputs) {
        let lane = Lane::of::<G>();
        if let Some(packed) = inputs.whole(seat).filter(|_| G::MESSAGES) {
            inputs.set_whole(seat, lane.input(packed) | self.take_bits(lane, seat, frame));
            self.confirm(frame);
        }
    }

    /// What to add to the input of `seat` that ends at `frame`. The lowest seat is asked first, and
    /// so becomes the carrier.
    pub(crate) fn take_bits(&mut self, lane: Lane, seat: Seat, frame: Frame) -> Packed {
        if self.carrier.is_some_and(|(carrier, _)| carrier != seat) {
            return Packed::ZERO;
        }
        // An input that fills several frames would repeat its symbol.
        let follows = self.carrier.replace((seat, frame)) == Some((seat, frame - 1));
        let may_go = self.bits_sent > 0 || self.rested && !self.sent.is_full();
        let byte = self.waiting.get(usize::from(self.bits_sent / 8)).filter(|_| follows && may_go);
        self.rested = byte.is_none();
        let Some(bits) = byte.map(|byte| lane.carrying(byte >> (self.bits_sent % 8))) else {
            self.bits_sent = 0;
            return Packed::ZERO;
        };
        self.bits_sent += u16::from(lane.symbol_bits());
        let bytes = self.waiting.first().map_or(0, |&length| 1 + usize::from(length));
        if usize::from(self.bits_sent) == 8 * bytes {
            self.waiting.drain(..bytes);
            self.bits_sent = 0;
            self.sent.push_back(frame).ok();
        }
        bits
    }

    /// The message that ends in `frame`, which is now confirmed.
    pub(crate) fn confirm(&mut self, frame: Frame) -> Option<Ticket> {
        self.sent.pop_front_if(|last| *last == frame).map(|_| take_ticket(&mut self.settled))
    }

    /// The match is over for this cabinet. Gives a lost message, until there is none. One that had
    /// left only in part begins again in the next match.
    pub(crate) fn give_up(&mut self) -> Option<Ticket> {
        self.carrier = None;
        self.sent.pop_front().map(|_| take_ticket(&mut self.settled))
    }
}

fn take_ticket(count: &mut u32) -> Ticket {
    Ticket(core::mem::replace(count, count.wrapping_add(1)))
}
