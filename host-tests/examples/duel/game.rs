//! A quick draw. The attacker steps out of cover; whoever then fires first wins.

use crate::pair;
use serde::{Deserialize, Serialize};
use tickstep::feel::{Award, Contest, Latch};
use tickstep::{Frame, Frontend, Game, GameId, Prompt, Seat, SeatSet, Stage, Start, Step};
use tickstep_host::link::LinkModel;

const ROUND_FRAMES: u32 = 80;
/// The frame of its round in which the attacker steps out.
const CUE_FRAME: u32 = 30;
/// A quarter of a second.
const ATTACKER_REACTION: i32 = 15;

/// The bits of an input; staleness is above them.
const STEP_OUT: u8 = 1;
const FIRE: u8 = 2;
const BUTTON_BITS: u8 = 2;

/// With a `WINDOW` of 0 no lag is forgiven, and the shot in the earliest frame wins.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Duel<const WINDOW: u8>(Option<Contest>);

impl<const WINDOW: u8> Game for Duel<WINDOW> {
    type Input = u8;
    type Effect = Award;
    const ID: GameId = GameId::new("duel", 1);

    fn start(_: &Start<'_>) -> Self {
        Self(None)
    }

    fn step(&mut self, step: &mut Step<'_, Self>) {
        for (seat, input) in step.inputs() {
            if input & STEP_OUT != 0 {
                self.0.get_or_insert(Contest::new(SeatSet::EMPTY.with(seat), WINDOW));
            } else if let Some(contest) = self.0.as_mut().filter(|_| input & FIRE != 0) {
                contest.claim(seat, input >> BUTTON_BITS);
            }
        }
        if let Some(award) = self.0.as_mut().and_then(Contest::end_frame) {
            self.0 = None;
            step.emit(award);
        }
    }
}

/// The seats take turns, so that neither cabinet's timing is mistaken for the attacker's edge.
fn attacker(frame: Frame) -> Seat {
    Seat::new((frame.number() / ROUND_FRAMES % 2) as u8)
}

/// Fires a set time after the cue first shows on its own screen.
#[derive(Default)]
struct Gunner {
    defender_lead: i32,
    frames_since_cue: Option<i32>,
    latch: Latch,
    score: Score,
}

impl<const WINDOW: u8> Frontend<Duel<WINDOW>> for Gunner {
    fn input(&mut self, prompt: &Prompt<'_, Duel<WINDOW>>) -> Option<u8> {
        let attacks = attacker(prompt.frame) == prompt.seat;
        let clock = prompt.frame.number() % ROUND_FRAMES;
        self.frames_since_cue = match self.frames_since_cue {
            _ if clock < CUE_FRAME => None,
            Some(frames) => Some(frames + 1),
            None => prompt.state.0.map(|_| 1),
        };
        let reaction = ATTACKER_REACTION - if attacks { 0 } else { self.defender_lead };
        let buttons = match self.frames_since_cue {
            Some(frames) if frames >= reaction => FIRE,
            None if attacks && clock == CUE_FRAME => STEP_OUT,
            _ => 0,
        };
        Some(buttons | self.latch.hold(buttons.into(), prompt.staleness) << BUTTON_BITS)
    }

    fn effect(&mut self, frame: Frame, award: Award, stage: Stage) {
        match award {
            _ if stage != Stage::Confirmed => {}
            Award::Winner(seat) if seat == attacker(frame) => self.score.attacker += 1,
            Award::Winner(_) => self.score.defender += 1,
            _ => self.score.trades += 1,
        }
    }
}

/// Who won how many rounds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Score {
    pub attacker: u32,
    pub defender: u32,
    pub trades: u32,
}

/// Plays `rounds` in which the defender reacts `defender_lead` frames faster than the attacker.
pub fn duels(link: LinkModel, fair: bool, defender_lead: i32, rounds: u32) -> Score {
    let mut gunners = [(); 2].map(|()| Gunner { defender_lead, ..Gunner::default() });
    let frames = rounds * ROUND_FRAMES;
    if fair {
        pair::play(link, frames, &mut gunners, &Duel::<8>(None), |_, _, _| {});
    } else {
        pair::play(link, frames, &mut gunners, &Duel::<0>(None), |_, _, _| {});
    }
    assert_eq!(gunners[0].score, gunners[1].score, "the cabinets disagree");
    gunners[0].score
}

/// By how many frames a defender has to be faster to break even.
pub fn head_start(link: LinkModel, fair: bool, rounds: u32) -> f64 {
    const MOST: i32 = 9;
    let edge = |lead| {
        let Score { attacker, defender, .. } = duels(link, fair, lead, rounds);
        (f64::from(attacker) - f64::from(defender)) / f64::from(rounds)
    };
    // Each frame of head start turns one loss, of these evenly spread leads, into a win.
    (-MOST..=MOST).map(edge).sum::<f64>() / 2.0
}
