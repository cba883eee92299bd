//! Writes a recording.

use super::{Mark, View, inputs, views};
use crate::described::{
    Described, Description, Facts, Machine, description_of, process_description,
};
use crate::encode;
use crate::file::record::{self, Format, Kind};
use crate::file::{Error, Header, Meta, Sink};
use crate::{Checksum, Digest, Frame, FrameInputs, Game, Start};
use core::marker::PhantomData;

/// A keyframe waits until the inputs since the last state take this many times its room.
const INPUTS_PER_KEYFRAME: usize = 16;
/// What an entry point takes beside its state, roughly.
const ENTRY_POINT_BYTES: usize = 64;

/// Turns what a [`Frontend`](crate::Frontend) hears into a recording.
///
/// It holds up to 600 frames in about 500 bytes, and hands whole records to the sink. Every call
/// must be given the same sink. See the [module](super) for an example.
///
/// # Errors
/// Methods that may store a state fail with [`Error::State`] or [`Error::TooLong`] if it cannot be
/// serialised in under 16 MiB. The file stays valid.
pub struct Recorder<G> {
    assets: Digest,
    /// The frame that would follow what is recorded; `None` until there is a state to go on from.
    next: Option<Frame>,
    /// Bytes of input still to be written before a keyframe is due.
    until_keyframe: usize,
    inputs: inputs::Encoder,
    views: views::Encoder,
    game: PhantomData<fn(&G)>,
}

impl<M: Machine, B: AsRef<[u8]> + AsMut<[u8]> + Clone + 'static> Recorder<Described<M, B>> {
    /// [`new`](Recorder::new), for a game that is [described at run time](crate::described).
    pub fn described(
        sink: &mut dyn Sink,
        description: &Description,
        assets: &[u8],
        metadata: &[Meta<'_>],
    ) -> Result<Self, Error> {
        Self::begin(sink, Some(description), assets, metadata)
    }
}

impl<G: Game> Recorder<G> {
    /// Begins a file with its header and `metadata`.
    ///
    /// # Errors
    /// [`Error::TooLong`] if a piece of metadata is.
    pub fn new(sink: &mut dyn Sink, assets: &[u8], metadata: &[Meta<'_>]) -> Result<Self, Error> {
        Self::begin(sink, process_description::<G>(), assets, metadata)
    }

    #[inline(always)]
    fn begin(
        sink: &mut dyn Sink,
        description: Option<&Description>,
        assets: &[u8],
        metadata: &[Meta<'_>],
    ) -> Result<Self, Error> {
        let assets = Digest::of_bytes(assets);
        Header::write::<G>(sink, Format::Recording, description, assets)?;
        metadata.iter().try_for_each(|meta| meta.write(sink))?;
        Ok(Self {
            assets,
            next: None,
            until_keyframe: 0,
            inputs: inputs::Encoder::new(Facts::or_of::<G>(description).seat_bits()),
            views: views::Encoder::new(),
            game: PhantomData,
        })
    }

    /// Adds metadata that was not known at the beginning, such as the score.
    ///
    /// # Errors
    /// [`Error::TooLong`] if it is.
    pub fn note(&mut self, sink: &mut dyn Sink, meta: Meta<'_>) -> Result<(), Error> {
        self.flush(sink)?;
        meta.write(sink)
    }

    /// The state was replaced. If it is [`Game::start`]'s, `start` is stored in its stead.
    pub fn loaded(
        &mut self,
        sink: &mut dyn Sink,
        frame: Frame,
        checksum: Checksum,
        state: &G,
        start: Option<Start<'_>>,
    ) -> Result<(), Error> {
        self.flush(sink)?;
        if self.next.take().is_some() || sink.wants_entry_point() {
            Header::write::<G>(sink, Format::Recording, description_of(state), self.assets)?;
        }
        let Some(start) = start else {
            return self.store(sink, Kind::RELOAD, frame, checksum, state);
        };
        let fields = (frame, checksum, start.seed(), start.settings(), start.seats());
        record::write(sink, Kind::START, &fields, &[])?;
        self.go_on_from(frame, state)
    }

    /// A frame is final. `state` is the one after it, if at hand, and now and then is stored as a
    /// keyframe. A recording that has not got the frame before this one, as when it is begun in
    /// mid-match, takes up at the first frame that comes with its state.
    pub fn confirmed(
        &mut self,
        sink: &mut dyn Sink,
        frame: Frame,
        inputs: &FrameInputs,
        checksum: Checksum,
        state: Option<&G>,
    ) -> Result<(), Error> {
        if self.next != Some(frame) {
            return state.map_or(Ok(()), |state| self.loaded(sink, frame, checksum, state, None));
        }
        if !self.inputs.accepts(inputs.seats()) {
            self.flush_inputs(sink)?;
        }
        self.inputs.push(frame, inputs, checksum);
        self.next = Some(frame + 1);
        match state {
            Some(state) if self.until_keyframe == 0 || sink.wants_entry_point() => {
                self.flush(sink)?;
                Header::write::<G>(sink, Format::Recording, description_of(state), self.assets)?;
                self.store(sink, Kind::KEYFRAME, frame, checksum, state)
            }
            _ => Ok(()),
        }
    }

    /// Notes what the cabinet showed at this tick.
    pub fn view(&mut self, sink: &mut dyn Sink, view: View) -> Result<(), Error> {
        self.views.push(sink, view)
    }

    /// Adds to the timeline what a [`Timekeeper`](super::Timekeeper) has found.
    pub fn mark(&mut self, sink: &mut dyn Sink, mark: Mark) -> Result<(), Error> {
        mark.write(sink)
    }

    /// Hands over the frames and views that are held, at a cost of about 20 bytes.
    pub fn flush(&mut self, sink: &mut dyn Sink) -> Result<(), Error> {
        self.flush_inputs(sink)?;
        self.views.flush(sink)
    }

    /// Ends the file. One that was never ended plays too, and counts as truncated.
    pub fn finish(mut self, sink: &mut dyn Sink) -> Result<(), Error> {
        self.flush(sink)?;
        record::write(sink, Kind::END, &(), &[])
    }

    fn flush_inputs(&mut self, sink: &mut dyn Sink) -> Result<(), Error> {
        self.until_keyframe = self.until_keyframe.saturating_sub(self.inputs.flush(sink)?);
        Ok(())
    }

    fn store(
        &mut self,
        sink: &mut dyn Sink,
        kind: Kind,
        frame: Frame,
        checksum: Checksum,
        state: &G,
    ) -> Result<(), Error> {
        record::write(sink, kind, &(frame, checksum, state), &[])?;
        self.go_on_from(frame, state)
    }

    fn go_on_from(&mut self, frame: Frame, state: &G) -> Result<(), Error> {
        let keyframe_bytes = encode::size_of(state)? + ENTRY_POINT_BYTES;
        self.until_keyframe = keyframe_bytes.saturating_mul(INPUTS_PER_KEYFRAME);
        self.next = Some(frame + 1);
        Ok(())
    }
}
