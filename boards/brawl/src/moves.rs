//! Frame data: how long each attack takes, how far it reaches and what it does.

use serde::{Deserialize, Serialize};
use tickstep::math::{Angle, Fx, Vec2};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Move {
    Jab,
    Sweep,
    Uppercut,
    Kick,
    Grab,
    Cast,
}

/// Where a move is in its course. Only an active one can land.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stage {
    StartUp,
    Active,
    Recovery,
    Done,
}

pub(crate) struct FrameData {
    pub start_up: u8,
    pub active: u8,
    pub recovery: u8,
    /// The point that strikes, from the feet of a fighter who faces right.
    pub tip: Vec2,
    pub damage: u8,
    /// For how many frames the victim can do nothing.
    pub stun: u8,
    /// Which way and how fast a fighter who faces right sends the victim.
    pub launch: (Angle, Fx),
}

const fn data(
    [start_up, active, recovery]: [u8; 3],
    [x, y]: [i16; 2],
    [damage, stun]: [u8; 2],
    [degrees, speed]: [i16; 2],
) -> FrameData {
    let (tip, launch) =
        (Vec2::from_ints(x, y), (Angle::from_degrees(degrees as i32), Fx::from_int(speed)));
    FrameData { start_up, active, recovery, tip, damage, stun, launch }
}

impl Move {
    /// For [`Move::Cast`], the tip is where the fireball appears, and the harm is the fireball's.
    pub fn data(self) -> &'static FrameData {
        match self {
            Self::Jab => &const { data([4, 3, 8], [28, 42], [6, 14], [0, 3]) },
            Self::Sweep => &const { data([8, 3, 16], [36, 5], [9, 22], [60, 4]) },
            Self::Uppercut => &const { data([6, 5, 22], [18, 56], [13, 30], [78, 7]) },
            Self::Kick => &const { data([5, 9, 8], [24, 6], [9, 18], [20, 4]) },
            Self::Grab => &const { data([6, 2, 22], [20, 28], [12, 32], [118, 7]) },
            Self::Cast => &const { data([13, 1, 18], [24, 42], [8, 16], [15, 3]) },
        }
    }

    /// The stage so many frames after the press.
    pub fn stage(self, frames: u8) -> Stage {
        let FrameData { start_up, active, recovery, .. } = *self.data();
        match frames {
            _ if frames < start_up => Stage::StartUp,
            _ if frames < start_up + active => Stage::Active,
            _ if frames < start_up + active + recovery => Stage::Recovery,
            _ => Stage::Done,
        }
    }
}
