//! Attract mode: two bots play a match of this cabinet's own, which nothing else knows of.

use core::time::Duration;
use tickstep::{Frame, FrameInputs, Instant, Seat, SeatSet, Start, Step};
use tickstep_hal::{Bot, Playable};

const SEATS: SeatSet = SeatSet::from_bits(0b11);
const LENGTH: Duration = Duration::from_secs(60);

pub(crate) struct Demo<'a, G> {
    state: &'a mut Option<G>,
    assets: &'a [u8],
    bots: [Bot; 2],
    frame: Frame,
    ends_at: Instant,
    next_frame_at: Instant,
}

impl<'a, G: Playable> Demo<'a, G> {
    pub fn new(state: &'a mut Option<G>, assets: &'a [u8], seed: u64) -> Self {
        let (bots, start) = ([Bot::new(seed), Bot::new(!seed)], Instant::default());
        Self { state, assets, bots, frame: Frame::ZERO, ends_at: start, next_frame_at: start }
    }

    pub fn state(&self) -> Option<&G> {
        self.state.as_ref()
    }

    /// Runs a frame if one is due, and returns whether it did.
    pub fn advance(&mut self, now: Instant) -> bool {
        if now < self.next_frame_at {
            return false;
        }
        let (frames, seconds) = G::TICK_RATE.ratio();
        let period = Duration::from_secs(seconds.into()) / frames;
        self.next_frame_at = (self.next_frame_at + period).max(now);
        if now >= self.ends_at {
            (self.ends_at, self.frame) = (now + LENGTH, Frame::ZERO);
            let start = Start::new(now.as_micros(), [0; 8], SEATS, self.assets);
            match self.state {
                Some(state) => state.restart(&start),
                // A state too large for the stack has a blank, and is never made here.
                None if const { has_blank::<G>() } => {}
                None => *self.state = Some(G::start(&start)),
            }
        }
        let Some(state) = self.state else { return false };
        let mut inputs = FrameInputs::EMPTY;
        for (seat, bot) in (0..).map(Seat::new).zip(&mut self.bots) {
            inputs.set(seat, G::input(state.bot(seat, bot)));
        }
        self.frame = self.frame + 1;
        state.step(&mut Step::new(self.frame, &inputs, self.assets));
        true
    }
}

const fn has_blank<G: Playable>() -> bool {
    let blank = G::BLANK;
    let has = blank.is_some();
    core::mem::forget(blank);
    has
}
