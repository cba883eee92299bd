//! Rounds: the clock, who won, and lining up again.

use crate::fighter::WALL;
use crate::pad::MAX_STALENESS;
use crate::{Brawl, Effect};
use serde::{Deserialize, Serialize};
use tickstep::math::{Fx, Vec2};
use tickstep::{GameSettings, Seat, SeatSet, Step};

pub(crate) const SECOND: u16 = 60;
pub(crate) const READY_FRAMES: u16 = SECOND;
pub(crate) const OVER_FRAMES: u16 = 2 * SECOND;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Phase {
    Ready,
    Fight,
    Won(Seat),
    Drawn,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Round {
    pub phase: Phase,
    /// Frames left of the phase.
    pub clock: u16,
    pub number: u8,
    pub seconds: u8,
    pub wins_needed: u8,
    /// For how many frames a lethal blow is held open.
    pub grace: u8,
    /// Late input is guessed from the state.
    pub guesses: bool,
}

impl Round {
    pub fn first(settings: GameSettings) -> Self {
        let or = |setting, default| if setting == 0 { default } else { setting };
        let (seconds, wins_needed) = (or(settings[0], 60), or(settings[1], 2));
        let (grace, guesses) = (settings[2].min(MAX_STALENESS), settings[3] != 0);
        let (phase, clock) = (Phase::Ready, READY_FRAMES);
        Self { phase, clock, number: 1, seconds, wins_needed, grace, guesses }
    }

    /// For how many frames the fight has gone on; zero between rounds.
    pub fn frames_fought(&self) -> u16 {
        let full = u16::from(self.seconds) * SECOND;
        if self.phase == Phase::Fight { full.saturating_sub(self.clock) } else { 0 }
    }

    /// How far from the middle so many fighters may go.
    pub fn fence(&self, fighters: usize) -> Fx {
        const PIXELS_PER_FRAME: Fx = Fx::from_ratio(1, 4);
        let closing = self.frames_fought().saturating_sub(10 * SECOND).min(10 * SECOND);
        let closed = Fx::from_bits(PIXELS_PER_FRAME.bits() * i32::from(closing));
        (WALL - closed).max(Fx::from_int(12 + 12 * fighters as i16))
    }

    fn enter(&mut self, phase: Phase, frames: u16) {
        (self.phase, self.clock) = (phase, frames);
    }
}

impl Brawl {
    /// Spaces `cast` evenly over the floor, in good health.
    pub(crate) fn line_up(&mut self, cast: SeatSet) {
        let count = cast.len() as i32;
        for (place, seat) in (0..).zip(cast.iter()) {
            let x = Fx::from_ratio(140 * (2 * place + 1 - count), count);
            self.fighters[seat.index()].reset(Vec2::new(x, Fx::ZERO));
        }
        self.fireballs = Default::default();
    }

    /// Runs the clock, and moves on to the next phase when it is due.
    pub(crate) fn referee(&mut self, cast: SeatSet, step: &mut Step<'_, Self>) {
        self.round.clock = self.round.clock.saturating_sub(1);
        let time_up = self.round.clock == 0;
        match self.round.phase {
            Phase::Ready if time_up && !cast.is_empty() => {
                self.round.enter(Phase::Fight, u16::from(self.round.seconds) * SECOND);
                step.emit(Effect::RoundStart);
            }
            Phase::Fight if self.reprieve.is_some() => {}
            Phase::Fight if time_up || self.standing().len() <= 1 => self.end_round(step),
            Phase::Won(_) | Phase::Drawn if time_up => self.next_round(cast),
            _ => {}
        }
    }

    pub(crate) fn is_champion(&self, seat: Seat) -> bool {
        self.fighters[seat.index()].wins >= self.round.wins_needed
    }

    fn end_round(&mut self, step: &mut Step<'_, Self>) {
        let standing = self.standing();
        let health = |seat: Seat| self.fighters[seat.index()].health;
        let most = standing.iter().map(health).max();
        let leaders: SeatSet = standing.iter().filter(|&seat| Some(health(seat)) == most).collect();
        let winner = leaders.first().filter(|_| leaders.len() == 1);
        self.round.enter(winner.map_or(Phase::Drawn, Phase::Won), OVER_FRAMES);
        step.emit(Effect::RoundOver(winner));
        if let Some(seat) = winner {
            let wins = &mut self.fighters[seat.index()].wins;
            *wins = wins.saturating_add(1);
            if self.is_champion(seat) {
                step.emit(Effect::Victory(seat));
            }
        }
    }

    fn next_round(&mut self, cast: SeatSet) {
        if cast.iter().any(|seat| self.is_champion(seat)) {
            self.fighters.iter_mut().for_each(|fighter| fighter.wins = 0);
            self.round.number = 0;
        }
        self.round.number = self.round.number.saturating_add(1);
        self.round.enter(Phase::Ready, READY_FRAMES);
        self.line_up(cast);
    }
}
