//! One cabinet's inputs as bits: for each frame whether any seat changed, and if so how.

use super::Stream;
use crate::Frame;
use crate::bits::{BitReader, BitWriter};
use crate::engine::{Columns, Engine, Inputs};
use crate::wire::Reject;
use crate::wire::steady::{ChangeCode, MAX_RUN_LEN};
use crate::wire::tag::Tagger;

/// Codes the inputs after `base` and up to `last`, as far as they fit. Returns the last frame coded
/// and the length.
pub(crate) fn write_inputs(
    inputs: &Inputs<'_>,
    code: ChangeCode,
    columns: Columns,
    (base, last): (Frame, Frame),
    out: &mut [u8],
) -> (Frame, usize) {
    let (mut writer, mut frame) = (BitWriter::new(out), base);
    while writer.room() > 8 * (MAX_RUN_LEN + Tagger::MAX_LEN) {
        let held = columns.iter().fold(last, |last, column| inputs.held_until(column, frame, last));
        writer.put(0, held.since(frame) as u32);
        if held == last {
            frame = last;
            break;
        }
        frame = held + 1;
        writer.flag(true);
        for column in columns.iter() {
            let toggled = inputs.get(held, column) ^ inputs.get(frame, column);
            if columns.are_several() {
                writer.put((toggled != 0).into(), 1);
            }
            if toggled != 0 {
                code.write(toggled, &mut writer);
            }
        }
    }
    (frame, writer.finish())
}

impl Stream {
    /// Takes those of the frames after `base` and up to `last` that are new and have room.
    pub fn read_inputs(
        &mut self,
        engine: &mut Engine<'_>,
        code: ChangeCode,
        base: Frame,
        last: Frame,
        bytes: &[u8],
    ) -> Result<(), Reject> {
        let known = u32::try_from(self.have.since(base)).map_err(|_| Reject::Malformed)?;
        let (mut reader, count) = (BitReader::new(bytes), last.since(base) as u32);
        let mut done = 0;
        while done < count {
            done += 1;
            let (frame, new) = (base + done, done > known);
            if new && !engine.make_room(frame) {
                break;
            }
            let changed = reader.flag().ok_or(Reject::Malformed)?;
            for column in self.columns.iter().filter(|_| changed || new) {
                let toggled = match changed {
                    true => self.read_change(code, &mut reader).ok_or(Reject::Malformed)?,
                    false => 0,
                };
                if new {
                    engine.correct(frame, column, engine.inputs().get(frame - 1, column) ^ toggled);
                }
            }
            if new {
                self.have = frame;
            } else {
                done += reader.skip_zeros(known - done);
            }
        }
        Ok(())
    }

    /// The toggles of one seat, in a frame in which some seat changed.
    #[inline(always)]
    fn read_change(&self, code: ChangeCode, reader: &mut BitReader<'_>) -> Option<u32> {
        if !self.columns.are_several() || reader.flag()? { code.read(reader) } else { Some(0) }
    }
}
