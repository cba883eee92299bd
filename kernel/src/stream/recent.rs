//! Each datagram repeats the frames that are not yet acknowledged. Remembering the last 32 bits of
//! code spares the sender coding those frames again, and the receiver decoding them.

use super::coding::write_changes;
use crate::Frame;
use crate::bits::BitWriter;
use crate::engine::{Columns, Inputs};
use crate::wire::steady::ChangeCode;

/// Where the codes of the last frames begin. Bit `n` is set if one begins `n + 1` bits from the end.
#[derive(Clone, Copy)]
pub(super) struct Marks(u32);

impl Marks {
    pub const NONE: Self = Self(0);

    /// Notes a frame whose code has so many bits, at least one.
    #[inline]
    pub fn push(&mut self, bits: u32) {
        self.0 = if bits < u32::BITS { (self.0 << 1 | 1) << (bits - 1) } else { 0 };
    }

    /// The bits of the last `frames` frames, if there are any and they are remembered.
    #[inline]
    pub fn bits_of_last(self, frames: u32) -> Option<u32> {
        let mut marks = self.0;
        for _ in 0..frames.checked_sub(1)? {
            marks &= marks.wrapping_sub(1);
        }
        (marks != 0).then(|| marks.trailing_zeros() + 1)
    }
}

/// The code of this cabinet's last inputs.
pub(crate) struct RecentCode {
    /// It ends at the highest bit.
    code: u32,
    marks: Marks,
}

impl RecentCode {
    pub const NONE: Self = Self { code: 0, marks: Marks::NONE };

    /// Adds `frame`, which follows the last one added.
    #[inline]
    pub fn push(&mut self, inputs: &Inputs<'_>, code: ChangeCode, columns: Columns, frame: Frame) {
        let holds = |column| inputs.toggled(frame, column) == 0;
        if columns.iter().all(holds) {
            self.code >>= 1;
            self.marks.push(1);
        } else {
            self.push_change(inputs, code, columns, frame);
        }
    }

    #[inline(never)]
    fn push_change(
        &mut self,
        inputs: &Inputs<'_>,
        code: ChangeCode,
        columns: Columns,
        frame: Frame,
    ) {
        let mut bytes = [0; 4];
        let mut writer = BitWriter::new(&mut bytes[..]);
        write_changes(inputs, code, columns, frame, &mut writer);
        let bits = writer.finish();
        // A longer code leaves rubbish here, and no mark that points to it.
        self.code = self.code.wrapping_shr(bits) | u32::from_le_bytes(bytes).rotate_right(bits);
        self.marks.push(bits);
    }

    /// The code of the last `frames` frames and its number of bits, if it is remembered.
    #[inline]
    pub fn last(&self, frames: u32) -> Option<(u32, u32)> {
        self.marks.bits_of_last(frames).map(|bits| (self.code >> (u32::BITS - bits), bits))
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
                    let toggled = toggled.get(rng.next_u32() as usize % 30).unwrap_or(&0);
                    engine.set_input(
                        frame,
                        column,
                        engine.inputs().get(frame - 1, column) ^ toggled,
                    );
                }
                recent.push(engine.inputs(), code, columns, frame);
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
