//! Writes a capture.

use super::Summary;
use crate::described::{Description, process_description};
use crate::file::record::{self, Format, Kind};
use crate::file::{Error, Header, Meta, Sink};
use crate::wire::body;
use crate::{Cabinet, Checksum, Digest, Frame, FrameInputs, Game, Seat};

/// A frame's seats, its checksum, and a varint for each seat.
const MAX_FRAME_BYTES: usize = 1 + 4 + 5 * Seat::COUNT;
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
        Ok(Self { sink })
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
        let mut bytes = [0; BLOCK_BYTES];
        loop {
            let (first, mut block) = (next, body::Writer::new(&mut bytes, 0));
            while block.len() + MAX_FRAME_BYTES <= BLOCK_BYTES
                && let Some((inputs, checksum)) = frames.next()
            {
                block.put(&inputs.seats);
                block.raw(&checksum.bits().to_le_bytes());
                inputs.seats.iter().for_each(|seat| block.put(&inputs.packed[seat.index()]));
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
