//! Attract mode: two bots play a match of this cabinet's own, which nothing else knows of.

use core::time::Duration;
use tickstep::{Frame, FrameInputs, Game, Instant, Seat, SeatSet, Start, Step};
use tickstep_hal::{Bot, Playable};

pub(super) const SEATS: SeatSet = SeatSet::from_bits(0b11);
const LENGTH: Duration = Duration::from_secs(60);
/// Where pictures are rarer than this many frames, the demonstration slows down.
const MOST_FRAMES_A_PICTURE: usize = 4;

pub(crate) const fn frame_time<G: Game>() -> Duration {
    let (frames, seconds) = G::TICK_RATE.ratio();
    Duration::from_micros(seconds as u64 * 1_000_000 / frames as u64)
}

pub(super) struct Demo {
    bots: [Bot; 2],
    frame: Frame,
    ends_at: Instant,
    next_frame_at: Instant,
}

impl Demo {
    /// Puts a new match into `state`.
    pub fn start<G: Playable>(
        state: &mut Option<G>,
        assets: &[u8],
        seed: u64,
        now: Instant,
    ) -> Self {
        let start = Start::new(seed, [0; 8], SEATS, assets);
        match state {
            Some(state) => state.restart(&start),
            None if const { has_blank::<G>() } => {}
            None => fill(state, &start),
        }
        let bots = [Bot::new(seed), Bot::new(!seed)];
        Self { bots, frame: Frame::ZERO, ends_at: now + LENGTH, next_frame_at: now }
    }

    pub fn is_over(&self, now: Instant) -> bool {
        now >= self.ends_at
    }

    /// Runs the frames that are due.
    pub fn advance<G: Playable>(&mut self, state: &mut G, assets: &[u8], now: Instant) {
        for _ in 0..MOST_FRAMES_A_PICTURE {
            if now < self.next_frame_at {
                return;
            }
            let mut inputs = FrameInputs::EMPTY;
            for (seat, bot) in (0..).map(Seat::new).zip(&mut self.bots) {
                inputs.set(seat, G::input(state.bot(seat, bot)));
            }
            self.frame = self.frame + 1;
            self.next_frame_at = self.next_frame_at + const { frame_time::<G>() };
            state.step(&mut Step::new(self.frame, &inputs, assets));
        }
        self.next_frame_at = self.next_frame_at.max(now);
    }
}

#[inline(never)] // Or the painter would keep room for a state on its stack for good.
fn fill<G: Game>(state: &mut Option<G>, start: &Start<'_>) {
    *state = Some(G::start(start));
}

/// A state too large for the stack has a blank, so that it never has to be made there.
pub(super) const fn has_blank<G: Game>() -> bool {
    let blank = G::BLANK;
    let has = blank.is_some();
    core::mem::forget(blank);
    has
}
