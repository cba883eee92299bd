//! A player: presses Start, and then plays a trace or mashes the keys.

use crate::boards::product::Hands;
use crate::scenario::Scenario;
use std::time::Duration;
use tickstep::{Cabinet, Frame, Game};
use tickstep_hal::{Bot, Button, Controls};

const A: u16 = 1 << 0;
const B: u16 = 1 << 1;
const SELECT: u16 = 1 << 2;
const START: u16 = 1 << 3;
const R: u16 = 1 << 8;
const L: u16 = 1 << 9;

/// What a player presses to have `tickstep_gba::Keypad` give each button.
const KEYS: [(Button, u16); 11] = [
    (Button::Right, 1 << 4),
    (Button::Left, 1 << 5),
    (Button::Up, 1 << 6),
    (Button::Down, 1 << 7),
    (Button::Attack, A),
    (Button::Special, L),
    (Button::Jump, B),
    (Button::Guard, R),
    (Button::Grab, R | A),
    (Button::Start, START),
    (Button::Coin, SELECT),
];

enum Play {
    Trace(Hands),
    Mashing { bot: Bot, held: Controls, next: Duration, tick: Duration },
}

pub(super) struct Thumbs {
    play: Play,
    /// From when Start is held, until a session has begun.
    start_at: Option<Duration>,
}

impl Thumbs {
    pub fn new<G: Game>(scenario: &Scenario, cabinet: Cabinet, seed: u64) -> Self {
        let (frames, seconds) = G::TICK_RATE.ratio();
        let tick = Duration::from_secs(seconds.into()) / frames;
        let play = match &scenario.trace {
            Some(trace) => Play::Trace(Hands::new(trace, scenario.layout.seats(cabinet), tick)),
            None => Play::Mashing {
                bot: Bot::new(seed),
                held: Controls::NONE,
                next: Duration::ZERO,
                tick,
            },
        };
        Self { play, start_at: None }
    }

    pub fn press_start_at(&mut self, time: Duration) {
        self.start_at = Some(time);
    }

    pub fn release_start(&mut self) {
        self.start_at = None;
    }

    /// The console is in a match, at this frame.
    pub fn begin(&mut self, now: Duration, frame: Frame) {
        if let Play::Trace(hands) = &mut self.play {
            hands.begin(now, frame);
        }
    }

    pub fn keys(&mut self, now: Duration) -> u16 {
        let controls = match &mut self.play {
            Play::Trace(hands) => hands.first_seat(now).unwrap_or_default(),
            Play::Mashing { bot, held, next, tick } => {
                while *next <= now {
                    (*held, *next) = (bot.mash(), *next + *tick);
                }
                *held
            }
        };
        match self.start_at {
            Some(time) if now >= time => START,
            Some(_) => 0,
            None => KEYS
                .iter()
                .filter(|(button, _)| controls.holds(*button))
                .fold(0, |all, (_, keys)| all | keys),
        }
    }
}
