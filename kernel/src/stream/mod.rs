//! The flow of inputs between this cabinet and one other: what has come, what has been
//! acknowledged, and how timely it is.

mod coding;
mod recent;
mod timing;

pub(crate) use coding::write_inputs;
pub(crate) use recent::RecentCode;
pub(crate) use timing::Timing;

use crate::Frame;
use crate::engine::{Columns, Engine};
use crate::wire::Reject;
use crate::wire::steady::{self, ChangeCode, Header};
use recent::Marks;

#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Stream {
    /// The peer's last input that is here, with none missing before.
    have: Frame,
    /// This cabinet's last input that the peer is known to have.
    acked: Frame,
    /// Of the frames up to `have`.
    marks: Marks,
    columns: Columns,
    timing: Timing,
}

impl Stream {
    pub const BLANK: Self = Self {
        have: Frame::ZERO,
        acked: Frame::ZERO,
        marks: Marks::NONE,
        columns: Columns::NONE,
        timing: Timing::BLANK,
    };

    /// A new stream to the same peer, whose inputs are known up to `have` and who needs this
    /// cabinet's after `acked`.
    pub fn reopened(&self, columns: Columns, have: Frame, acked: Frame) -> Self {
        Self { have, acked, marks: Marks::NONE, columns, timing: self.timing.restarted() }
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

    pub fn columns(&self) -> Columns {
        self.columns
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
    pub fn timing_byte(&self, head: Frame, own_reach: u8) -> i8 {
        if steady::carries_reach(head) { own_reach as i8 } else { self.timing.slack_quarters() }
    }

    /// Takes a steady datagram whose last input came with this much slack. Returns whether it had
    /// any news, which a replay has not.
    #[inline]
    pub fn receive(
        &mut self,
        engine: &mut Engine<'_>,
        code: ChangeCode,
        (header, inputs): (&Header, &[u8]),
        slack: i32,
        own_reach: u8,
    ) -> Result<bool, Reject> {
        let had = self.have;
        if header.head.is_after(had) {
            let frames = (header.head - header.count, header.head);
            self.read_inputs(engine, code, frames, inputs).ok_or(Reject::Malformed)?;
        }
        let gained = self.have.since(had) as u32;
        if gained > 0 {
            self.timing.note_arrival(slack, gained, own_reach);
            match steady::carries_reach(header.head) {
                true => self.timing.note_reach(header.timing as u8),
                false => self.timing.note_their_slack(header.timing),
            }
        }
        let acknowledges = header.ack.is_after(self.acked);
        if acknowledges {
            self.acked = header.ack;
        }
        Ok(gained > 0 || acknowledges)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::SeatSet;
    use crate::engine::tests::with_engine;

    const CODE: ChangeCode = ChangeCode::new(16);
    const ORIGIN: Frame = Frame::new(u32::MAX - 5);

    fn input(ahead: u32, column: usize) -> u32 {
        [[0, 4, 4, 0xbeef], [0, 0, 1, 1]][column][ahead as usize / 2 % 4]
    }

    /// The inputs of these seats for the frames after `base` and up to `last`, counted from the origin.
    fn datagram(columns: Columns, base: u32, last: u32) -> (Header, heapless::Vec<u8, 64>) {
        with_engine(0, ORIGIN, |sender| {
            for (ahead, column) in
                (base..=last).flat_map(|ahead| columns.iter().map(move |c| (ahead, c)))
            {
                sender.set_input(ORIGIN + ahead, column, input(ahead, column));
            }
            let (mut bytes, frames) = ([0; 200], (ORIGIN + base, ORIGIN + last));
            let (head, bits) = write_inputs(sender.inputs(), CODE, columns, frames, &mut bytes);
            let header =
                Header { head, count: last - base, ack: ORIGIN, confirmed: None, timing: 0 };
            (header, heapless::Vec::from_slice(&bytes[..bits.div_ceil(8) as usize]).unwrap())
        })
    }

    #[test]
    fn overlapping_datagrams_give_each_input_once_and_as_far_as_there_is_room() {
        for columns in [0b01, 0b10, 0b11].map(|seats| Columns::of(SeatSet::from_bits(seats))) {
            with_engine(0, ORIGIN, |engine| {
                let mut stream = Stream::BLANK.reopened(columns, ORIGIN, ORIGIN);
                let outcomes = [(0, 3), (0, 3), (5, 9), (1, 12), (10, 20)].map(|(base, last)| {
                    let (header, bytes) = datagram(columns, base, last);
                    let news = stream.receive(engine, CODE, (&header, &bytes), 0, 8);
                    (news.ok(), stream.have().since(ORIGIN))
                });
                let (news, replay, gap) = (Some(true), Some(false), None);
                assert_eq!(outcomes, [(news, 3), (replay, 3), (gap, 3), (news, 12), (news, 16)]);
                for (ahead, column) in
                    (1..=16).flat_map(|ahead| columns.iter().map(move |c| (ahead, c)))
                {
                    assert_eq!(engine.inputs().get(ORIGIN + ahead, column), input(ahead, column));
                }
            });
        }
    }
}
