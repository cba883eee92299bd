//! Runs the game through a recording.

use super::{Entry, Reader};
use crate::described::{Described, Machine};
use crate::file::{Error, Source};
use crate::tracked::settle;
use crate::{Checksum, Digest, Frame, FrameInputs, Game, Start, Step};

/// How a [`Replay`] came to its present state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Advance {
    /// It ran one frame with these inputs.
    Stepped(FrameInputs),
    /// The state was replaced, as it was on the cabinet. The frame number may have jumped.
    Loaded,
}

/// A recording being played, checked against its checksums as it goes.
///
/// It shares nothing with a session, so it can be a ghost beside a live game: call
/// [`advance`](Self::advance) once a frame and draw its [`state`](Self::state).
/// See the [module](super) for an example.
pub struct Replay<'a, G, S> {
    reader: Reader<S>,
    assets: &'a [u8],
    state: G,
    frame: Frame,
    checksum: Checksum,
}

impl<'a, M: Machine, B: AsRef<[u8]> + AsMut<[u8]> + Clone + 'static, S: Source>
    Replay<'a, Described<M, B>, S>
{
    /// [`open`](Replay::open), for a game that is [described at run time](crate::described). It plays
    /// in `state`, which needs its machine.
    ///
    /// # Errors
    /// As `open`, and [`Error::State`] if `state` has no machine.
    pub fn described(source: S, assets: &'a [u8], state: Described<M, B>) -> Result<Self, Error> {
        let reader = Reader::open(source)?;
        reader.header().check_facts(state.description().facts(), assets)?;
        state.machine().ok_or(Error::State)?;
        let (frame, checksum) = Default::default();
        let mut replay = Self { reader, assets, state, frame, checksum };
        replay.advance()?.ok_or(Error::Cut)?;
        Ok(replay)
    }
}

impl<'a, G: Game, S: Source> Replay<'a, G, S> {
    /// Opens a recording at its first state.
    ///
    /// # Errors
    /// Those of [`Reader::open`] and [`Header::check`](crate::file::Header::check), and
    /// [`Error::Cut`] if it ends before its first state.
    pub fn open(source: S, assets: &'a [u8]) -> Result<Self, Error> {
        let mut reader = Reader::open(source)?;
        reader.header().check::<G>(assets)?;
        let (state, frame, checksum) = loop {
            match reader.next_entry()?.ok_or(Error::Cut)? {
                Entry::Start { frame, seed, settings, seats, .. } => {
                    let state = G::start(&Start::new(seed, settings, seats, assets));
                    let checksum = Checksum::start(Digest::of(&state));
                    break (state, frame, checksum);
                }
                Entry::State { frame, checksum, bytes, .. } => {
                    break (
                        postcard::from_bytes(bytes).map_err(|_| Error::State)?,
                        frame,
                        checksum,
                    );
                }
                _ => {}
            }
        };
        Ok(Self { reader, assets, state, frame, checksum })
    }

    /// The state after [`frame`](Self::frame).
    pub fn state(&self) -> &G {
        &self.state
    }

    /// The frame that has been reached.
    pub fn frame(&self) -> Frame {
        self.frame
    }

    /// The chain up to and including that frame, as computed here.
    pub fn checksum(&self) -> Checksum {
        self.checksum
    }

    /// Once it has ended: whether the file was cut, or never finished.
    pub fn truncated(&self) -> bool {
        self.reader.truncated()
    }

    /// Goes on by one frame or one reload. `None` at the end.
    ///
    /// # Errors
    /// Those of [`Reader::next_entry`], [`Error::State`], and [`Error::Diverged`], after which the
    /// frame has been run all the same and playing may go on.
    pub fn advance(&mut self) -> Result<Option<Advance>, Error> {
        while let Some(entry) = self.reader.next_entry()? {
            match entry {
                Entry::Frame { frame, inputs, checksum } => {
                    self.state.step(&mut Step::new(frame, &inputs, self.assets));
                    settle(&mut self.state);
                    self.frame = frame;
                    self.checksum = self.checksum.then(Digest::of(&self.state));
                    return match checksum {
                        Some(stored) if stored != self.checksum => Err(Error::Diverged { frame }),
                        _ => Ok(Some(Advance::Stepped(inputs))),
                    };
                }
                Entry::Start { frame, seed, settings, seats, .. } => {
                    self.state.restart(&Start::new(seed, settings, seats, self.assets));
                    (self.frame, self.checksum) = (frame, Checksum::start(Digest::of(&self.state)));
                }
                Entry::State { frame, checksum, bytes, reload: true } => {
                    let mut from = postcard::Deserializer::from_bytes(bytes);
                    self.state.restore(&mut from).map_err(|_| Error::State)?;
                    (self.frame, self.checksum) = (frame, checksum);
                }
                _ => continue,
            }
            return Ok(Some(Advance::Loaded));
        }
        Ok(None)
    }

    /// Goes to `frame`, forward or back, by running on from the last state stored before it.
    /// If reloads brought that number round more than once, it goes to the first.
    ///
    /// # Errors
    /// [`Error::NoSuchFrame`], which leaves the replay at its beginning, and those of
    /// [`advance`](Self::advance).
    pub fn seek(&mut self, frame: Frame) -> Result<(), Error> {
        let base = self.base_of(frame)?;
        self.reader.jump(base.unwrap_or(0));
        while self.advance()?.is_some() && base.is_some() {
            if self.frame == frame {
                return Ok(());
            }
        }
        Err(Error::NoSuchFrame(frame))
    }

    /// The position of the last start or state before `target` first comes up.
    fn base_of(&mut self, target: Frame) -> Result<Option<usize>, Error> {
        self.reader.jump(0);
        let mut base = None;
        while let Some(entry) = self.reader.next_entry()? {
            let frame = match entry {
                Entry::Start { frame, .. } | Entry::State { frame, .. } => {
                    base = Some(self.reader.position());
                    frame
                }
                Entry::Frame { frame, .. } => frame,
                _ => continue,
            };
            if frame == target {
                return Ok(base);
            }
        }
        Ok(None)
    }
}
