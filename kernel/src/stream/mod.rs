//! The flow of inputs between this cabinet and one other: what has come, what has been
//! acknowledged, and how timely it is.

mod coding;
mod recent;
mod timing;

pub(crate) use coding::write_inputs;
pub(crate) use recent::RecentCode;
pub(crate) use timing::Timing;

use crate::Frame;
use crate::engine::Columns;
use crate::wire::steady;
use recent::Lengths;

#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Stream {
    /// The peer's last input that is here, with none missing before.
    have: Frame,
    /// This cabinet's last input that the peer is known to have.
    acked: Frame,
    /// Of the frames up to `have`.
    lengths: Lengths,
    columns: Columns,
    timing: Timing,
}

impl Stream {
    pub const BLANK: Self = Self {
        have: Frame::ZERO,
        acked: Frame::ZERO,
        lengths: Lengths::BLANK,
        columns: Columns::NONE,
        timing: Timing::BLANK,
    };

    /// A new stream to the same peer, whose inputs are known up to `have` and who needs this
    /// cabinet's after `acked`.
    pub fn reopened(&self, columns: Columns, (have, acked): (Frame, Frame), legacy: bool) -> Self {
        Self { have, acked, lengths: Lengths::NONE, columns, timing: self.timing.restarted(legacy) }
    }

    /// Moves the beginning of a stream on which nothing has flowed yet.
    pub fn skip_to(&mut self, have: Frame, acked: Frame) {
        (self.have, self.acked) = (have, acked);
    }

    #[inline]
    pub fn have(&self) -> Frame {
        self.have
    }

    #[inline]
    pub fn acked(&self) -> Frame {
        self.acked
    }

    #[inline]
    pub fn timing(&self) -> &Timing {
        &self.timing
    }

    pub fn timing_mut(&mut self) -> &mut Timing {
        &mut self.timing
    }

    /// The timing byte for a datagram whose inputs end at `head`.
    #[inline]
    pub fn timing_byte(&self, head: Frame, own_reach: u8) -> u8 {
        if steady::carries_reach(head) { own_reach } else { self.timing.slack_quarters() }
    }

    /// Takes the timing byte of a datagram that brought new inputs up to `head`.
    #[inline]
    pub fn note_timing_byte(&mut self, head: Frame, byte: u8) {
        match steady::carries_reach(head) {
            true => self.timing.note_reach(byte),
            false => self.timing.note_their_slack(byte),
        }
    }

    /// Whether the peer, when last heard, had run as far as this cabinet's inputs let it.
    pub fn was_held_up(&self) -> bool {
        self.have.since(self.acked) > self.timing.their_reach().into()
    }

    /// Returns whether this is news, which a replay is not.
    #[inline]
    pub fn acknowledge(&mut self, frame: Frame) -> bool {
        let news = self.acked.is_before(frame);
        if news {
            self.acked = frame;
        }
        news
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::SeatSet;
    use crate::engine::tests::with_engine;
    use crate::packed::Packed;
    use crate::wire::steady::ChangeCode;

    const CODE: ChangeCode = ChangeCode::new(16);
    const ORIGIN: Frame = Frame::new(u32::MAX - 5);

    fn input(ahead: u32, column: usize) -> Packed {
        Packed::new([[0, 4, 4, 0xbeef], [0, 0, 1, 1]][column][ahead as usize / 2 % 4])
    }

    /// The inputs of these seats for the frames after `base` and up to `last`, counted from the origin.
    fn datagram(columns: Columns, base: u32, last: u32) -> heapless::Vec<u8, 64> {
        with_engine(0, ORIGIN, |sender| {
            for (ahead, column) in
                (base..=last).flat_map(|ahead| columns.iter().map(move |c| (ahead, c)))
            {
                sender.set_input(ORIGIN + ahead, column, input(ahead, column));
            }
            let (mut bytes, frames) = ([0; 200], (ORIGIN + base, ORIGIN + last));
            let (_, bits) = write_inputs(sender.inputs(), CODE, columns, frames, &mut bytes);
            heapless::Vec::from_slice(&bytes[..bits.div_ceil(8) as usize]).unwrap()
        })
    }

    #[test]
    fn overlapping_datagrams_give_each_input_once_and_as_far_as_there_is_room() {
        for columns in [0b01, 0b10, 0b11].map(|seats| Columns::of(SeatSet::from_bits(seats))) {
            with_engine(0, ORIGIN, |engine| {
                let mut stream = Stream::BLANK.reopened(columns, (ORIGIN, ORIGIN), false);
                let outcomes = [(0, 3), (0, 3), (5, 9), (1, 12), (10, 20)].map(|(base, last)| {
                    let (frames, bytes) =
                        ((ORIGIN + base, ORIGIN + last), datagram(columns, base, last));
                    stream.read_inputs(engine, &CODE, frames, &bytes)?;
                    Some(stream.have().since(ORIGIN))
                });
                assert_eq!(outcomes, [Some(3), Some(3), None, Some(12), Some(16)]);
                for (ahead, column) in
                    (1..=16).flat_map(|ahead| columns.iter().map(move |c| (ahead, c)))
                {
                    assert_eq!(engine.inputs().get(ORIGIN + ahead, column), input(ahead, column));
                }
            });
        }
    }
}
