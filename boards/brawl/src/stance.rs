//! Where a fighter's joints are.

use crate::fighter::{Action, Fighter};
use crate::moves::{Move, Stage};
use tickstep::math::{Angle, Fx};

/// Pixels ahead of and above the feet.
pub type Joint = (i16, i16);

/// Limbs are an elbow and a hand, or a knee and a foot; the far one comes first.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct Pose {
    pub head: Joint,
    pub neck: Joint,
    pub hip: Joint,
    pub arms: [[Joint; 2]; 2],
    pub legs: [[Joint; 2]; 2],
}

const STAND: Pose = Pose {
    head: (2, 50),
    neck: (0, 41),
    hip: (-1, 24),
    arms: [[(8, 35), (14, 42)], [(2, 31), (10, 35)]],
    legs: [[(-5, 13), (-10, 2)], [(7, 14), (8, 2)]],
};
const CROUCH: Pose = Pose {
    head: (6, 29),
    neck: (2, 22),
    hip: (-5, 10),
    arms: [[(9, 17), (15, 22)], [(4, 14), (12, 15)]],
    legs: [[(2, 6), (-10, 2)], [(8, 11), (7, 2)]],
};
const JUMP: Pose = Pose { legs: [[(3, 16), (-7, 9)], [(11, 23), (5, 12)]], ..STAND };
const GUARD: Pose =
    Pose { head: (-2, 48), arms: [[(10, 37), (10, 50)], [(7, 34), (8, 45)]], ..STAND };
const WIND_UP: Pose =
    Pose { head: (-2, 50), arms: [[(6, 35), (11, 41)], [(-11, 35), (-4, 37)]], ..STAND };
const STUNNED: Pose = Pose {
    head: (-11, 47),
    neck: (-6, 39),
    arms: [[(3, 41), (10, 46)], [(0, 32), (9, 32)]],
    ..STAND
};
const FLAT: Pose = Pose {
    head: (-24, 6),
    neck: (-15, 4),
    hip: (1, 4),
    arms: [[(-10, 10), (-4, 8)], [(-9, 2), (-2, 2)]],
    legs: [[(10, 11), (17, 2)], [(12, 3), (23, 2)]],
};

/// How far a foot swings either way.
const STRIDE: i16 = 9;
const STILLS: [Pose; 6] = [STAND, CROUCH, JUMP, GUARD, STUNNED, FLAT];
const STRIDES: usize = 2 * STRIDE as usize + 1;
// These two are in the order of their enums.
const MOVES: [Move; 6] =
    [Move::Jab, Move::Sweep, Move::Uppercut, Move::Kick, Move::Grab, Move::Cast];
const STAGES: [Stage; 3] = [Stage::StartUp, Stage::Active, Stage::Recovery];

/// One of the few poses that there are, so that a machine with sprites can paint them all ahead.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stance(usize);

impl Stance {
    /// How many there are.
    pub const COUNT: usize = STILLS.len() + STRIDES + MOVES.len() * STAGES.len();
    /// At rest.
    pub const STAND: Self = Self(0);
    /// Ducking.
    pub const CROUCH: Self = Self(1);
    const JUMP: Self = Self(2);
    const GUARD: Self = Self(3);
    const STUNNED: Self = Self(4);
    const FLAT: Self = Self(5);

    /// In the order of their [`index`](Self::index).
    pub fn all() -> impl Iterator<Item = Self> {
        (0..Self::COUNT).map(Self)
    }

    /// Below [`COUNT`](Self::COUNT).
    pub fn index(self) -> usize {
        self.0
    }

    pub(crate) fn of(fighter: &Fighter) -> Self {
        match fighter.action {
            Action::Attack(attack) => {
                let stage = (attack.stage(fighter.timer) as usize).min(Stage::Recovery as usize);
                Self(STILLS.len() + STRIDES + attack as usize * STAGES.len() + stage)
            }
            Action::Crouch => Self::CROUCH,
            Action::Guard | Action::Blocking => Self::GUARD,
            Action::KnockedOut if !fighter.is_airborne() => Self::FLAT,
            Action::Stunned | Action::KnockedOut => Self::STUNNED,
            _ if fighter.is_airborne() => Self::JUMP,
            _ if fighter.velocity.x == Fx::ZERO => Self::STAND,
            _ => {
                // The stride follows the distance covered, so it needs no state of its own.
                let stride = Angle::from_degrees(fighter.position.x.round() * 9);
                let swing = (stride.sin() * i32::from(STRIDE)).round() as i16;
                Self(STILLS.len() + (swing + STRIDE) as usize)
            }
        }
    }

    /// Where the joints are.
    pub fn pose(self) -> Pose {
        let Some(stride) = self.0.checked_sub(STILLS.len()) else { return STILLS[self.0] };
        if let Some(blow) = stride.checked_sub(STRIDES) {
            return attacking(MOVES[blow / STAGES.len()], STAGES[blow % STAGES.len()]);
        }
        let swing = stride as i16 - STRIDE;
        let leg = |swing| [(3 + swing / 2, 13), (swing, 2)];
        Pose { legs: [leg(-swing), leg(swing)], ..STAND }
    }
}

/// The striking limb ends where the rules test for a hit.
fn attacking(attack: Move, stage: Stage) -> Pose {
    let mut pose = match attack {
        Move::Sweep => CROUCH,
        Move::Kick => JUMP,
        _ if stage == Stage::StartUp => WIND_UP,
        _ => Pose { head: (6, 49), neck: (4, 41), ..STAND },
    };
    if stage == Stage::StartUp {
        return pose;
    }
    let tip = attack.data().tip;
    let withdrawn = if stage == Stage::Active { 0 } else { 8 };
    let tip = (tip.x.round() as i16 - withdrawn, tip.y.round() as i16);
    let reach = |(x, y): Joint| [((x + tip.0) / 2 + 1, (y + tip.1) / 2 - withdrawn / 2), tip];
    match attack {
        Move::Sweep | Move::Kick => pose.legs[1] = reach(pose.hip),
        Move::Jab | Move::Uppercut => pose.arms[1] = reach(pose.neck),
        Move::Grab | Move::Cast => pose.arms = [reach((4, 47)), reach((4, 35))],
    }
    pose
}
