//! What there is to see, for a machine that draws with hardware of its own.
//!
//! Places are in pixels from the middle of the floor, with y upward.

pub use crate::stance::{Joint, Pose, Stance};

use crate::fighter::{Action, FULL_HEALTH, Facing, Fighter};
use crate::moves::Stage;
use crate::round::{Phase, SECOND};
use crate::{Brawl, all_seats};
use tickstep::Seat;
use tickstep::math::{Fx, Vec2};

/// A fighter who is in the ring.
#[derive(Clone, Copy, Debug)]
pub struct Figure {
    pub seat: Seat,
    /// Of its feet.
    pub position: Vec2,
    pub faces_left: bool,
    pub stance: Stance,
    /// It is white for a moment, having been hit.
    pub flashes: bool,
    /// It is taking a blow on its guard.
    pub blocks: bool,
    /// Where its own blow is landing.
    pub spark: Option<Vec2>,
    /// In percent.
    pub health: u8,
    pub wins: u8,
    /// Start would buy it health.
    pub can_refill: bool,
    /// The game plays it.
    pub sparring: bool,
}

impl Figure {
    fn of(seat: Seat, fighter: &Fighter) -> Self {
        let spark = match fighter.action {
            Action::Attack(attack)
                if fighter.landed && attack.stage(fighter.timer) == Stage::Active =>
            {
                Some(fighter.position + fighter.facing.turn(attack.data().tip))
            }
            _ => None,
        };
        Self {
            seat,
            position: fighter.position,
            faces_left: fighter.facing == Facing::Left,
            stance: Stance::of(fighter),
            flashes: fighter.action == Action::Stunned && fighter.timer % 8 >= 5,
            blocks: fighter.action == Action::Blocking,
            spark,
            health: fighter.health.min(FULL_HEALTH),
            wins: fighter.wins,
            can_refill: fighter.can_refill(),
            sparring: fighter.sparring,
        }
    }
}

/// A fireball in flight.
#[derive(Clone, Copy, Debug)]
pub struct Shot {
    pub seat: Seat,
    pub position: Vec2,
    pub flies_left: bool,
}

/// What the referee says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Call {
    Round(u8),
    Fight,
    Winner(Seat),
    Champion(Seat),
    Draw,
}

#[doc(hidden)]
impl Brawl {
    pub fn figures(&self) -> impl Iterator<Item = Figure> {
        let present = all_seats().zip(&self.fighters).filter(|(_, fighter)| fighter.is_present());
        present.map(|(seat, fighter)| Figure::of(seat, fighter))
    }

    pub fn shots(&self) -> impl Iterator<Item = Shot> {
        all_seats().zip(&self.fireballs).filter_map(|(seat, ball)| {
            let ball = ball.as_ref()?;
            Some(Shot { seat, position: ball.position, flies_left: ball.facing == Facing::Left })
        })
    }

    /// How far from the middle the fighters may go.
    pub fn fence(&self) -> Fx {
        self.round.fence(self.fighters.iter().filter(|fighter| fighter.is_present()).count())
    }

    pub fn call(&self) -> Option<Call> {
        match self.round.phase {
            Phase::Ready => Some(Call::Round(self.round.number)),
            Phase::Fight => (self.round.frames_fought() < SECOND / 2).then_some(Call::Fight),
            Phase::Won(seat) if self.is_champion(seat) => Some(Call::Champion(seat)),
            Phase::Won(seat) => Some(Call::Winner(seat)),
            Phase::Drawn => Some(Call::Draw),
        }
    }

    /// `None` between fights.
    pub fn seconds_left(&self) -> Option<u16> {
        (self.round.phase == Phase::Fight).then(|| self.round.clock.div_ceil(SECOND))
    }
}
