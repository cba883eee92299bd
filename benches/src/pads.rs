//! What the players press, and the states that must come of it.

use crate::trace::Trace;
use anyhow::Result;
use std::path::Path;
use tickstep::{Checksum, Digest, Frame, FrameInputs, Game, Seat, SeatSet, Start, Step};
use tickstep_hal::Bot;

/// More than any measured match lasts.
const FRAMES: usize = 6000;

/// A column of buttons for each seat. It is the same for every library, and loops.
pub struct Pads([Vec<u16>; Seat::COUNT]);

impl Pads {
    pub fn bot() -> Self {
        Self(std::array::from_fn(|seat| {
            let mut bot = Bot::new(seat as u64);
            (0..FRAMES).map(|_| bot.mash().bits()).collect()
        }))
    }

    pub fn read(path: &Path) -> Result<Self> {
        let trace = Trace::read(path)?;
        Ok(Self(std::array::from_fn(|seat| {
            let bytes: Vec<_> = trace.columns(SeatSet::from_bits(1 << seat), FRAMES).collect();
            bytes.as_chunks().0.iter().copied().map(u16::from_le_bytes).collect()
        })))
    }

    /// The input of the step that makes `frame`, which is 1 or more.
    pub fn at(&self, seat: u8, frame: u32) -> u16 {
        let column = &self.0[usize::from(seat)];
        column[(frame as usize - 1) % column.len()]
    }

    pub fn inputs<G: Game>(&self, seats: SeatSet, frame: u32) -> FrameInputs {
        let mut inputs = FrameInputs::EMPTY;
        for seat in seats.iter() {
            let bits = self.at(seat.number(), frame).into();
            inputs.set(seat, <G::Input as tickstep::Input>::unpack(bits));
        }
        inputs
    }

    /// The digest and checksum of every frame from 0 on, by a plain loop with no library in it.
    pub fn reference<G: Game>(&self, start: Start<'_>) -> impl Iterator<Item = (Digest, Checksum)> {
        let mut state = G::start(&start);
        let first = Digest::of(&state);
        let later = (1..).scan(Checksum::start(first), move |chain, frame| {
            let inputs = self.inputs::<G>(start.seats(), frame);
            state.step(&mut Step::new(Frame::new(frame), &inputs, &[]));
            let digest = Digest::of(&state);
            *chain = chain.then(digest);
            Some((digest, *chain))
        });
        std::iter::once((first, Checksum::start(first))).chain(later)
    }
}
