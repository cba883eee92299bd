//! One cabinet's inputs as bits: for each frame whether any seat changed, and if so how.

use super::Stream;
use crate::Frame;
use crate::bits::{BitReader, BitWriter};
use crate::engine::{Columns, Engine, Inputs};
use crate::wire::steady::{ChangeCode, MAX_RUN_LEN};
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
    while writer.room() > 8 * (MAX_RUN_LEN + Tagger::MAX_LEN) {
        let held = columns.iter().fold(last, |last, column| inputs.held_until(column, frame, last));
        writer.put(0, held.since(frame) as u32);
        if held == last {
            frame = last;
            break;
        }
        frame = held + 1;
        write_changes(inputs, code, columns, frame, &mut writer);
    }
    (frame, writer.finish())
}

/// Codes a frame in which some seat changed.
#[inline(never)]
pub(super) fn write_changes(
    inputs: &Inputs<'_>,
    code: ChangeCode,
    columns: Columns,
    frame: Frame,
    writer: &mut BitWriter<&mut [u8]>,
) {
    writer.flag(true);
    for column in columns.iter() {
        let toggled = inputs.toggled(frame, column);
        if columns.are_several() {
            writer.put_wide((toggled != 0).into(), 1);
        }
        if toggled != 0 {
            code.write(toggled, writer);
        }
    }
}

impl Stream {
    /// Takes those of the frames after `base` and up to `last` that are new and have room. `None` if
    /// the bytes are malformed or leave a gap.
    #[inline(always)]
    pub fn read_inputs(
        &mut self,
        engine: &mut Engine<'_>,
        code: ChangeCode,
        (base, last): (Frame, Frame),
        bytes: &[u8],
    ) -> Option<()> {
        let known = u32::try_from(self.have.since(base)).ok()?;
        let (mut frame, mut position) = match self.marks.bits_of_last(known) {
            Some(bits) => (self.have, bits as usize),
            None => (base, 0),
        };
        while last.is_after(frame) {
            frame = frame + 1;
            let new = frame.is_after(self.have);
            if new && !engine.make_room(frame) {
                break;
            }
            let mut bits = 1;
            if bytes.get(position / 8)? >> (position % 8) & 1 == 1 {
                let engine = new.then_some(&mut *engine);
                bits +=
                    self.read_changes(engine, code, frame, BitReader::at(bytes, position + 1)?)?;
            } else if new {
                self.columns.iter().for_each(|column| engine.correct(frame, column, 0));
            }
            position += bits;
            if new {
                self.have = frame;
                self.marks.push(bits as u32);
            }
        }
        Some(())
    }

    /// Reads a frame in which some seat changed, into `engine` if there is one. Returns its bits.
    #[inline(never)]
    fn read_changes(
        &self,
        mut engine: Option<&mut Engine<'_>>,
        code: ChangeCode,
        frame: Frame,
        mut reader: BitReader<'_>,
    ) -> Option<usize> {
        let left = reader.left();
        for column in self.columns.iter() {
            let changed = !self.columns.are_several() || reader.flag()?;
            let toggled = if changed { code.read(&mut reader)? } else { 0 };
            if let Some(engine) = &mut engine {
                engine.correct(frame, column, toggled);
            }
        }
        Some(left - reader.left())
    }
}
