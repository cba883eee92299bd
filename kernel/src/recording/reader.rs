//! Reads a recording without running the game.

use super::{Mark, View, inputs, views};
use crate::file::record::{Format, Kind, Record, SHORT_PAYLOAD};
use crate::file::{Error, Header, Meta, Source};
use crate::{Checksum, Frame, FrameInputs, GameSettings, SeatSet};

/// One thing in a recording.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Entry<'a> {
    /// A piece of metadata.
    Meta(Meta<'a>),
    /// A match starts.
    #[non_exhaustive]
    Start {
        /// The start state's frame.
        frame: Frame,
        /// Its checksum.
        checksum: Checksum,
        /// The match's seed.
        seed: u64,
        /// The match's settings.
        settings: GameSettings,
        /// The seats that were there.
        seats: SeatSet,
    },
    /// A whole state.
    #[non_exhaustive]
    State {
        /// Its frame.
        frame: Frame,
        /// The chain up to and including it.
        checksum: Checksum,
        /// The state in postcard's encoding.
        bytes: &'a [u8],
        /// False for a keyframe, which only repeats what the frames before it lead to.
        reload: bool,
    },
    /// A confirmed frame. It always follows on the start, state or frame before it.
    #[non_exhaustive]
    Frame {
        /// Its number.
        frame: Frame,
        /// Its seats and their inputs.
        inputs: FrameInputs,
        /// Its checksum, stored for at least one frame in 60 and for the last.
        checksum: Option<Checksum>,
    },
    /// What the cabinet showed at one tick. Views are in order among themselves only.
    View(View),
    /// What happened, and when. Marks are in order among themselves and with starts and states.
    Mark(Mark),
}

/// What the bytes in the reader's buffer are being decoded as.
#[cfg_attr(
    feature = "wide-inputs",
    expect(clippy::large_enum_variant, reason = "there is no heap")
)]
enum Block {
    Inputs(inputs::Decoder),
    Views(views::Decoder),
}

/// Lists what is in a recording of any game, in about 500 bytes of RAM.
///
/// ```
/// use tickstep::file::Error;
/// use tickstep::recording::{Entry, Reader};
///
/// fn count_frames(file: &[u8]) -> Result<u64, Error> {
///     let (mut reader, mut frames) = (Reader::open(file)?, 0);
///     while let Some(entry) = reader.next_entry()? {
///         frames += u64::from(matches!(entry, Entry::Frame { .. }));
///     }
///     Ok(frames)
/// }
///
/// assert_eq!(count_frames(b"GIF89a"), Err(Error::Foreign));
/// ```
pub struct Reader<S> {
    source: S,
    header: Header,
    /// Where the record last read begins, and where the next does.
    current: usize,
    offset: usize,
    /// The frame that must come next; `None` before the first state.
    next: Option<Frame>,
    ended: bool,
    block: Option<Block>,
    buffer: heapless::Vec<u8, SHORT_PAYLOAD>,
}

impl Reader<()> {
    /// The most bytes that are asked of a [`Source`] at once, but for a state and the 10 bytes
    /// before it.
    pub const WINDOW: usize = SHORT_PAYLOAD;
}

impl<S: Source> Reader<S> {
    /// Reads the header.
    ///
    /// # Errors
    /// If the file is not a recording, is newer, or is cut or damaged within its header.
    pub fn open(mut source: S) -> Result<Self, Error> {
        let (header, offset) = Header::read(&mut source, Format::Recording, 0)?;
        let buffer = heapless::Vec::new();
        Ok(Self {
            source,
            header,
            current: 0,
            offset,
            next: None,
            ended: false,
            block: None,
            buffer,
        })
    }

    /// Which game made the recording.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// Once the entries have run out: whether the file was cut, or never finished.
    pub fn truncated(&self) -> bool {
        !self.ended
    }

    /// The next entry, or `None` after the last whole record.
    ///
    /// # Errors
    /// If the record is damaged, or is one that a newer format requires to be understood.
    pub fn next_entry(&mut self) -> Result<Option<Entry<'_>>, Error> {
        loop {
            if let Some(entry) = self.next_in_block()? {
                return Ok(Some(entry));
            }
            let Some(record) = self.next_record()? else { return Ok(None) };
            match record.kind {
                Kind::INPUTS | Kind::VIEWS => self.begin_block(record)?,
                Kind::START => return self.start(record).map(Some),
                Kind::RELOAD | Kind::KEYFRAME => return self.state(record).map(Some),
                Kind::META if Meta::is_known(record.short_payload(&mut self.source)?) => {
                    let (meta, _) = record.parse(record.payload(&mut self.source)?)?;
                    return Ok(Some(Entry::Meta(meta)));
                }
                Kind::MARK => {
                    let (fields, _) = record.parse(record.short_payload(&mut self.source)?)?;
                    if let Some(mark) = Mark::from_fields(fields) {
                        return Ok(Some(Entry::Mark(mark)));
                    }
                }
                Kind::END => self.ended = true,
                other => other.skip()?,
            }
        }
    }

    /// Where the record of the last entry begins.
    pub(super) fn position(&self) -> usize {
        self.current
    }

    /// Goes on at a record's [`position`](Self::position), or 0, as if nothing came before it.
    pub(super) fn jump(&mut self, position: usize) {
        (self.offset, self.next, self.ended, self.block) = (position, None, false, None);
    }

    fn next_in_block(&mut self) -> Result<Option<Entry<'static>>, Error> {
        let entry = match &mut self.block {
            Some(Block::Inputs(decoder)) if !decoder.is_done() => decoder
                .next(&self.buffer)
                .filter(|&(frame, ..)| self.next.replace(frame + 1) == Some(frame))
                .map(|(frame, inputs, checksum)| Entry::Frame { frame, inputs, checksum }),
            Some(Block::Views(decoder)) if !decoder.is_done() => {
                decoder.next(&self.buffer).map(Entry::View)
            }
            _ => return Ok(None),
        };
        if entry.is_none() {
            self.jump(self.current);
        }
        entry.map(Some).ok_or(Error::Damaged { offset: self.current })
    }

    /// The next whole record, passing over the headers of entry points.
    fn next_record(&mut self) -> Result<Option<Record>, Error> {
        while let Some(kind) = Kind::at(&mut self.source, self.offset)? {
            self.ended = false;
            if kind != Kind::PREAMBLE {
                let record = Record::read(&mut self.source, self.offset)?;
                if let Some(record) = record {
                    (self.current, self.offset) = (record.offset, record.end());
                }
                return Ok(record);
            }
            match Header::read(&mut self.source, Format::Recording, self.offset) {
                Ok((header, end)) if header == self.header => self.offset = end,
                Ok(_) => return Err(Error::Damaged { offset: self.offset }),
                Err(Error::Cut) => break,
                Err(error) => return Err(error),
            }
        }
        Ok(None)
    }

    fn begin_block(&mut self, record: Record) -> Result<(), Error> {
        let payload = record.short_payload(&mut self.source)?;
        self.buffer.clear();
        self.buffer.extend_from_slice(payload).map_err(|_| Error::Unreadable)?;
        self.block = match record.kind {
            Kind::INPUTS => {
                inputs::Decoder::new(payload, self.header.input_bits).map(Block::Inputs)
            }
            _ => views::Decoder::new(payload).map(Block::Views),
        };
        self.block.as_ref().map(drop).ok_or(record.damaged())
    }

    fn start(&mut self, record: Record) -> Result<Entry<'static>, Error> {
        let ((frame, checksum, seed, settings, seats), _) =
            record.parse::<(Frame, _, _, _, _)>(record.short_payload(&mut self.source)?)?;
        self.next = Some(frame + 1);
        Ok(Entry::Start { frame, checksum, seed, settings, seats })
    }

    fn state(&mut self, record: Record) -> Result<Entry<'_>, Error> {
        let ((frame, checksum), bytes) =
            record.parse::<(Frame, _)>(record.payload(&mut self.source)?)?;
        // A keyframe with nothing leading up to it is where an overwritten recording begins.
        let follows = self.next.replace(frame + 1) == Some(frame + 1);
        Ok(Entry::State { frame, checksum, bytes, reload: record.kind == Kind::RELOAD || !follows })
    }
}
