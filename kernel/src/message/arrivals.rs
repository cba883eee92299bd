//! What an [`Inbox`](super::Inbox) does, in plain bytes whose number is chosen at run time.

use crate::Seat;

/// A seat's part begins with the count of bits that have come. The message follows as it travels.
const COUNT_BYTES: usize = size_of::<u16>();

/// An equal part for each seat; all zeros while nothing arrives.
#[derive(Clone, Copy)]
pub(crate) struct Arrivals<'b>(&'b [u8]);

impl<'b> Arrivals<'b> {
    /// The room for messages of up to `longest` bytes.
    pub const fn bytes(longest: usize) -> usize {
        Seat::COUNT * (COUNT_BYTES + 1 + longest)
    }

    /// Adds each seat's symbol of one frame.
    pub fn receive(room: &'b mut [u8], bits: u8, symbol: impl Fn(Seat) -> Option<u8>) -> Self {
        let part_len = (room.len() / Seat::COUNT).max(1);
        for (part, seat) in room.chunks_exact_mut(part_len).zip((0..).map(Seat::new)) {
            let Some((count, message)) = part.split_first_chunk_mut::<COUNT_BYTES>() else { break };
            let seen = u16::from_le_bytes(*count);
            match symbol(seat) {
                Some(symbol) => {
                    if let Some(byte) = message.get_mut(usize::from(seen / 8)) {
                        *byte |= symbol << (seen % 8);
                    }
                    *count = seen.saturating_add(bits.into()).to_le_bytes();
                }
                None if seen > 0 => part.fill(0),
                None => {}
            }
        }
        Self(room)
    }

    /// The messages that the last symbols ended.
    pub fn whole(self) -> impl Iterator<Item = (Seat, &'b [u8])> {
        let parts = self.0.chunks_exact((self.0.len() / Seat::COUNT).max(1));
        parts.zip(0..).filter_map(|(part, number)| {
            let &[low, high, length, ref bytes @ ..] = part else { return None };
            let ended = u16::from_le_bytes([low, high]) == 8 * (1 + u16::from(length));
            Some((Seat::checked(number)?, bytes.get(..length.into()).filter(|_| ended)?))
        })
    }
}
