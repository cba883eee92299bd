//! Each datagram repeats the frames that are not yet acknowledged. Remembering their code, and how
//! long it is, spares the sender coding those frames again and the receiver decoding them.

use super::coding::write_changes;
use crate::Frame;
use crate::engine::{Columns, Inputs};
use crate::packed::Packed;
use crate::wire::steady::ChangeCode;

/// How long the codes of the last frames are. That of a frame without a change is one bit.
#[derive(Clone, Copy)]
pub(super) struct Lengths {
    /// A bit for each frame, the last one lowest: whether it has a change.
    changed: u32,
    /// A byte for each of the last changes: the bits that it adds, or zero if they are not known.
    added: u32,
}

impl Lengths {
    pub const BLANK: Self = Self { changed: 0, added: 0 };
    /// Nothing is known of the frames so far.
    pub const NONE: Self = Self { changed: 1, added: 0 };

    #[inline]
    pub fn push_held(&mut self) {
        self.changed <<= 1;
    }

    #[inline]
    pub fn push_change(&mut self, added_bits: u32) {
        self.changed = self.changed << 1 | 1;
        self.added = self.added << 8 | u32::from(u8::try_from(added_bits).unwrap_or(0));
    }

    /// The bits of the last `frames` frames, if they are known.
    #[inline]
    pub fn of_last(self, frames: u32) -> Option<u32> {
        let mut changed = self.changed & !u32::MAX.checked_shl(frames)?;
        let (mut bits, mut added) = (frames, self.added);
        while changed != 0 {
            if added as u8 == 0 {
                return None;
            }
            (bits, added, changed) = (bits + (added & 0xff), added >> 8, changed & (changed - 1));
        }
        Some(bits)
    }
}

/// The last 32 bits of the code of this cabinet's inputs.
pub(crate) struct RecentCode {
    /// It ends at the highest bit.
    code: u32,
    lengths: Lengths,
}

impl RecentCode {
    pub const NONE: Self = Self { code: 0, lengths: Lengths::NONE };

    /// Adds a frame without a change.
    #[inline]
    pub fn push_held(&mut self) {
        self.code >>= 1;
        self.lengths.push_held();
    }

    /// Adds the frames after the last one added, and up to `last`.
    #[inline(never)]
    pub fn push(
        &mut self,
        inputs: &Inputs<'_>,
        code: ChangeCode,
        columns: Columns,
        (mut frame, last): (Frame, Frame),
    ) {
        while frame != last {
            frame = frame + 1;
            if columns.iter().all(|column| inputs.toggled(frame, column) == Packed::ZERO) {
                self.push_held();
                continue;
            }
            let mut bits = 0;
            write_changes(inputs, code, columns, frame, &mut |value, count| {
                (self.code, bits) =
                    (self.code >> 1 >> (count - 1) | value << (u32::BITS - count), bits + count);
            });
            self.lengths.push_change(bits - 1);
        }
    }

    /// The code of the last `frames` frames and its number of bits, if it is remembered.
    #[inline]
    pub fn last(&self, frames: u32) -> Option<(u32, u32)> {
        let bits = self.lengths.of_last(frames)?;
        Some((self.code.checked_shr(u32::BITS.wrapping_sub(bits))?, bits))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::SeatSet;
    use crate::engine::tests::with_engine;
    use crate::math::Rng;
    use crate::stream::write_inputs;

    #[test]
    fn what_is_remembered_is_what_coding_afresh_gives() {
        let (code, columns) = (ChangeCode::new(32), Columns::of(SeatSet::from_bits(0b11)));
        let (mut rng, mut recent, mut hits) = (Rng::new(1), RecentCode::NONE, 0);
        with_engine(0, Frame::ZERO, |engine| {
            for frame in (1..500).map(Frame::new) {
                for column in columns.iter() {
                    let toggled = [1 << (rng.next_u32() % 32), 0b1001, rng.next_u32()];
                    let toggled =
                        Packed::new(*toggled.get(rng.next_u32() as usize % 30).unwrap_or(&0));
                    engine.set_input(
                        frame,
                        column,
                        engine.inputs().get(frame - 1, column) ^ toggled,
                    );
                }
                recent.push(engine.inputs(), code, columns, (frame - 1, frame));
                for (frames, (word, bits)) in (1..15).filter_map(|n| Some((n, recent.last(n)?))) {
                    let mut bytes = [0; 200];
                    let written = write_inputs(
                        engine.inputs(),
                        code,
                        columns,
                        (frame - frames, frame),
                        &mut bytes,
                    );
                    assert_eq!((written, &bytes[..4]), ((frame, bits), &word.to_le_bytes()[..]));
                    hits += 1;
                }
            }
        });
        assert!(hits > 2000, "{hits}");
    }
}
