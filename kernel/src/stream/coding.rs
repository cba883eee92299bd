//! One cabinet's inputs as bits: for each frame whether any seat changed, and if so how.

use super::Stream;
use crate::Frame;
use crate::bits::{BitReader, BitWriter};
use crate::engine::{Columns, Engine, Inputs};
use crate::packed::Packed;
use crate::wire::steady::ChangeCode;
use crate::wire::tag::Tagger;

/// Codes the inputs after `base` and up to `last`, as far as they fit. Returns the last frame coded
/// and the number of bits.
#[inline(never)]
pub(crate) fn write_inputs(
    inputs: &Inputs<'_>,
    code: ChangeCode,
    columns: Columns,
    (base, last): (Frame, Frame),
    out: &mut [u8],
) -> (Frame, u32) {
    let (mut writer, mut frame) = (BitWriter::new(out), base);
    while writer.room() > 8 * (code.max_run_len(columns.iter().len()) + Tagger::MAX_LEN) {
        let held = columns.iter().fold(last, |last, column| inputs.held_until(column, frame, last));
        writer.put_wide(0, held.since(frame) as u32);
        if held == last {
            frame = last;
            break;
        }
        frame = held + 1;
        write_changes(inputs, code, columns, frame, &mut |value, bits| {
            writer.put_wide(value, bits)
        });
    }
    (frame, writer.finish())
}

/// Codes a frame in which some seat changed.
#[inline(always)]
pub(super) fn write_changes(
    inputs: &Inputs<'_>,
    code: ChangeCode,
    columns: Columns,
    frame: Frame,
    put: &mut impl FnMut(u32, u32),
) {
    put(1, 1);
    for column in columns.iter() {
        let toggled = inputs.toggled(frame, column);
        if columns.are_several() {
            put((toggled != Packed::ZERO).into(), 1);
        }
        if toggled != Packed::ZERO {
            code.write(toggled, put);
        }
    }
}

#[inline]
fn is_set(bytes: &[u8], position: usize) -> Option<bool> {
    Some(bytes.get(position / 8)? >> (position % 8) & 1 == 1)
}

impl Stream {
    /// Takes those of the frames after `base` and up to `last` that are new and have room. `None` if
    /// the bytes are malformed or leave a gap.
    #[cfg_attr(target_pointer_width = "64", inline(always))]
    #[cfg_attr(not(target_pointer_width = "64"), inline(never))]
    pub fn read_inputs(
        &mut self,
        engine: &mut Engine<'_>,
        code: &ChangeCode,
        (base, last): (Frame, Frame),
        bytes: &[u8],
    ) -> Option<()> {
        if !self.have.is_before(last) {
            return Some(());
        }
        let known = self.have.since(base) as u32;
        let mut position = match self.lengths.of_last(known) {
            Some(bits) => bits as usize,
            None => self.skip(*code, known, bytes)?,
        };
        loop {
            let frame = self.have + 1;
            if !engine.make_room(frame) {
                return Some(());
            }
            position += 1;
            if is_set(bytes, position - 1)? {
                let bits =
                    self.read_changes(Some(engine), *code, BitReader::at(bytes, position)?)?;
                self.lengths.push_change(bits as u32);
                position += bits;
            } else {
                self.columns.iter().for_each(|column| engine.correct(frame, column, Packed::ZERO));
                self.lengths.push_held();
            }
            self.have = frame;
            if frame == last {
                return Some(());
            }
        }
    }

    /// The bits of the first so many `frames`. A gap, as a negative number, runs past the end.
    #[cold]
    #[inline(never)]
    fn skip(&self, code: ChangeCode, frames: u32, bytes: &[u8]) -> Option<usize> {
        (0..frames).try_fold(0, |position, _| match is_set(bytes, position)? {
            true => Some(
                position
                    + 1
                    + self.read_changes(None, code, BitReader::at(bytes, position + 1)?)?,
            ),
            false => Some(position + 1),
        })
    }

    /// Reads a frame in which some seat changed, as the next into any `engine`. Returns its bits.
    #[inline(never)]
    fn read_changes(
        &self,
        mut engine: Option<&mut Engine<'_>>,
        code: ChangeCode,
        mut reader: BitReader<'_>,
    ) -> Option<usize> {
        let left = reader.left();
        for column in self.columns.iter() {
            let changed = !self.columns.are_several() || reader.flag()?;
            let toggled = if changed { code.read(&mut reader)? } else { Packed::ZERO };
            if let Some(engine) = &mut engine {
                if code.is_move(toggled) {
                    engine.note_move();
                }
                engine.correct(self.have + 1, column, toggled);
            }
        }
        Some(left - reader.left())
    }
}
