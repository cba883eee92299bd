//! Writes a capture.

use super::Summary;
use crate::described::{Description, Facts, process_description};
use crate::file::record::{self, Format, Kind};
use crate::file::{Error, Header, Meta, Sink};
use crate::packed::word_count;
use crate::wire::body;
use crate::{Cabinet, Checksum, Digest, Frame, FrameInputs, Game, Seat};

const BLOCK_BYTES: usize = 240;

/// Streams a capture to a sink: [`checkpoint`](Self::checkpoint) once, [`side`](Self::side) for
/// this cabinet and then for one that disagrees, if it was reachable, and [`finish`](Self::finish).
///
/// States are in postcard's encoding. See the [module](super) for an example.
///
/// # Errors
/// [`Error::TooLong`] if a state or a piece of metadata is.
pub struct Writer<'a> {
    sink: &'a mut dyn Sink,
    seat_bits: u8,
}

impl<'a> Writer<'a> {
    /// Begins a capture of a match of `G`.
    pub fn new<G: Game>(
        sink: &'a mut dyn Sink,
        assets: &[u8],
        metadata: &[Meta<'_>],
        summary: Summary,
    ) -> Result<Self, Error> {
        Self::begin::<G>(sink, process_description::<G>(), assets, metadata, summary)
    }

    pub(crate) fn begin<G: Game>(
        sink: &'a mut dyn Sink,
        description: Option<&Description>,
        assets: &[u8],
        metadata: &[Meta<'_>],
        summary: Summary,
    ) -> Result<Self, Error> {
        Header::write::<G>(sink, Format::Capture, description, Digest::of_bytes(assets))?;
        metadata.iter().try_for_each(|meta| meta.write(sink))?;
        record::write(sink, Kind::DESYNC, &summary, &[])?;
        Ok(Self { sink, seat_bits: Facts::or_of::<G>(description).seat_bits() })
    }

    /// A state from before the fault, on which all cabinets agreed.
    pub fn checkpoint(
        &mut self,
        frame: Frame,
        checksum: Checksum,
        state: &[u8],
    ) -> Result<(), Error> {
        record::write(self.sink, Kind::CHECKPOINT, &(frame, checksum), state)
    }

    /// What `cabinet` confirmed from frame `first` on, and the earliest diverged state it held.
    ///
    /// A diagnosis needs inputs from the checkpoint up to the diverged states. Where one side
    /// lacks them it uses the other's.
    pub fn side(
        &mut self,
        cabinet: Cabinet,
        first: Frame,
        frames: impl IntoIterator<Item = (FrameInputs, Checksum)>,
        diverged: Option<(Frame, &[u8])>,
    ) -> Result<(), Error> {
        self.write_side(cabinet, first, &mut frames.into_iter().fuse(), diverged)
    }

    /// Ends the file.
    pub fn finish(self) -> Result<(), Error> {
        record::write(self.sink, Kind::END, &(), &[])
    }

    #[inline(never)]
    fn write_side(
        &mut self,
        cabinet: Cabinet,
        mut next: Frame,
        frames: &mut dyn Iterator<Item = (FrameInputs, Checksum)>,
        diverged: Option<(Frame, &[u8])>,
    ) -> Result<(), Error> {
        record::write(self.sink, Kind::SIDE, &(cabinet, next), &[])?;
        let (mut bytes, words) = ([0; BLOCK_BYTES], word_count(self.seat_bits));
        // Its seats, its checksum, and a varint for each word of each seat.
        let max_frame_bytes = 1 + 4 + 5 * words * Seat::COUNT;
        loop {
            let (first, mut block) = (next, body::Writer::new(&mut bytes, 0));
            while block.len() + max_frame_bytes <= BLOCK_BYTES
                && let Some((inputs, checksum)) = frames.next()
            {
                block.put(&inputs.seats);
                block.raw(&checksum.bits().to_le_bytes());
                for seat in inputs.seats.iter() {
                    (0..words)
                        .for_each(|index| block.put(&inputs.packed[seat.index()].word(index)));
                }
                next = next + 1;
            }
            match block.len() {
                0 => break,
                length => record::write(self.sink, Kind::FRAMES, &first, &bytes[..length])?,
            }
        }
        diverged.map_or(Ok(()), |(frame, state)| {
            record::write(self.sink, Kind::DIVERGED, &frame, state)
        })
    }
}
