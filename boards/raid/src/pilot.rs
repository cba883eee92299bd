//! A player's ship, lives and money.

use crate::Effect;
use crate::bullet::Bullets;
use crate::debris::Prize;
use crate::geometry::{HEIGHT, Heading, PIXEL, Place, WIDTH};
use crate::pad::{Key, Pad};
use crate::rules::Rules;
use crate::signature::Signature;
use serde::{Deserialize, Serialize};
use tickstep::Seat;
use tickstep_hal::{Credit, House, Score};

pub(crate) const FULL_ARMOUR: u8 = 4;
const FIRST_BOMBS: u8 = 2;
const MAX_BOMBS: u8 = 5;
const MAX_SCORE: u32 = 999_999;
const SPEED: i32 = 18;

// In frames.
const RELOAD: u8 = 8;
const SHIELD_AT_LAUNCH: u8 = 150;
const SHIELD_AFTER_HIT: u8 = 70;
const WRECKED: u16 = 80;
const COUNTDOWN: u16 = 5 * 64 - 1;
pub(crate) const SHOCK_WAVE: u8 = 24;

/// The barrels at each level of power: pixels to the right of the nose, and steps of heading.
const GUNS: [&[(i8, i8)]; 4] = [
    &[(-3, 0), (3, 0)],
    &[(0, 0), (-4, -2), (4, 2)],
    &[(-3, 0), (3, 0), (-6, -2), (6, 2)],
    &[(0, 0), (-4, -2), (4, 2), (-7, -4), (7, 4)],
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Phase {
    #[default]
    Absent,
    /// For a credit and a press of start.
    Waiting,
    Flying,
    /// The frames until the next ship.
    Wrecked(u16),
    /// The frames left in which a credit saves the score.
    GameOver(u16),
    Signing(Signature),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Pilot {
    pub phase: Phase,
    pub at: Place,
    pub facing: Heading,
    pub score: u32,
    pub coins: u8,
    pub lives: u8,
    pub armour: u8,
    pub bombs: u8,
    pub power: u8,
    /// The frames for which nothing hurts.
    pub shield: u8,
    /// The frames that the shock wave of a bomb has left.
    pub shock: u8,
    reload: u8,
    /// Somebody has paid for this game or fired in it, so it is not flying by itself.
    manned: bool,
    /// The keys of the frame before.
    held: u8,
}

impl Pilot {
    #[inline]
    pub fn is_flying(&self) -> bool {
        self.phase == Phase::Flying
    }

    pub fn is_manned(&self) -> bool {
        self.manned && self.phase != Phase::Absent
    }

    /// Comes or goes with the seat. Its cabinet keeps its coins, and brings them back.
    #[inline]
    pub fn attend(&mut self, seat: Seat, present: bool, rules: Rules<'_>) {
        if !present {
            (self.phase, self.shock, self.coins) = (Phase::Absent, 0, 0);
        } else if self.phase == Phase::Absent {
            let offset = 24 + 48 * (i32::from(seat.number()) >> 1);
            let x = WIDTH / 2 + if seat.number() & 1 == 0 { -offset } else { offset };
            (self.at, self.held) = (Place::pixel(x, HEIGHT * 3 / 4), 0);
            self.begin_anew(rules);
        }
    }

    /// The settings have changed. A game that somebody has begun goes on.
    pub fn obey(&mut self, rules: Rules<'_>) {
        if self.phase != Phase::Absent && !self.manned {
            self.begin_anew(rules);
        }
    }

    fn begin_anew(&mut self, rules: Rules<'_>) {
        (self.phase, self.score, self.lives, self.manned) = (Phase::Waiting, 0, 0, false);
        if rules.starts_free() {
            self.enlist(rules);
        }
    }

    fn enlist(&mut self, rules: Rules<'_>) {
        (self.lives, self.power) = (rules.lives(), 0);
        self.launch(rules);
    }

    fn launch(&mut self, rules: Rules<'_>) {
        (self.phase, self.facing) = (Phase::Flying, Heading::NORTH);
        (self.armour, self.shield) = (FULL_ARMOUR >> u8::from(rules.is_hard()), SHIELD_AT_LAUNCH);
        self.bombs = self.bombs.max(FIRST_BOMBS);
    }

    fn presses(&self, pad: Pad, key: Key) -> bool {
        pad.keys() & !self.held & key as u8 != 0
    }

    /// Counts a coin, if one has just come in.
    #[inline]
    pub fn take_coin(&mut self, seat: Seat, pad: Pad) -> Option<Effect> {
        if !self.presses(pad, Key::Coin) {
            return None;
        }
        self.coins = self.coins.saturating_add(1);
        match pad.credit() {
            Credit::Coin => Some(Effect::Coin(seat)),
            Credit::Service => Some(Effect::Service(seat)),
            _ => None,
        }
    }

    /// Begins or goes on with a game, if the player asks for that and can pay.
    #[inline]
    pub fn buy(&mut self, seat: Seat, pad: Pad, rules: Rules<'_>) -> Option<Effect> {
        let coins = match self.phase {
            Phase::Flying if !self.manned && pad.aim().is_some() => 0,
            Phase::Waiting | Phase::GameOver(_) if self.presses(pad, Key::Start) => {
                self.coins = self.coins.checked_sub(rules.fare())?;
                self.enlist(rules);
                rules.fare()
            }
            _ => return None,
        };
        self.manned = true;
        Some(Effect::Play(seat, coins))
    }

    pub fn act(
        &mut self,
        seat: Seat,
        pad: Pad,
        bullets: &mut Bullets,
        house: &mut House,
    ) -> Option<Effect> {
        let pressed = pad.keys() & !core::mem::replace(&mut self.held, pad.keys());
        let presses = |key: Key| pressed & key as u8 != 0;
        for timer in [&mut self.shield, &mut self.shock, &mut self.reload] {
            *timer = timer.saturating_sub(1);
        }
        match self.phase {
            Phase::Absent | Phase::Waiting => {}
            Phase::Flying => {
                self.fly(seat, pad, bullets);
                if presses(Key::Bomb) && self.bombs > 0 && self.shock == 0 {
                    (self.bombs, self.shock) = (self.bombs - 1, SHOCK_WAVE);
                    self.shield = self.shield.max(SHIELD_AFTER_HIT);
                    return Some(Effect::Bomb(seat));
                }
            }
            Phase::Wrecked(0) if self.lives == 0 => self.phase = Phase::GameOver(COUNTDOWN),
            Phase::Wrecked(0) => self.launch(Rules(house)),
            Phase::Wrecked(frames) => self.phase = Phase::Wrecked(frames - 1),
            Phase::GameOver(0) if self.manned && house.scores().admits(self.score) => {
                self.phase = Phase::Signing(Signature::BLANK);
            }
            Phase::GameOver(0) => self.begin_anew(Rules(house)),
            Phase::GameOver(frames) => self.phase = Phase::GameOver(frames - 1),
            Phase::Signing(ref mut signature) => {
                if signature.write(presses) {
                    house.record(Score::new(self.score, signature.initials()));
                    self.begin_anew(Rules(house));
                }
            }
        }
        None
    }

    fn fly(&mut self, seat: Seat, pad: Pad, bullets: &mut Bullets) {
        if let Some(course) = pad.course() {
            let speed = if pad.is_gentle() { SPEED / 2 } else { SPEED };
            self.at = self.at.moved(course.way(speed)).confined(14);
        }
        self.facing = self.facing.towards(pad.aim().or(pad.course()).unwrap_or(self.facing), 6);
        let Some(aim) = pad.aim().filter(|_| self.reload == 0) else { return };
        self.reload = RELOAD;
        let nose = self.at.moved(aim.way(8 * PIXEL));
        for &(right, turn) in GUNS[usize::from(self.power) % GUNS.len()] {
            let muzzle = nose.moved(aim.turned(16).way(i32::from(right) * PIXEL));
            bullets.shoot(seat, muzzle, aim.turned(turn.into()));
        }
    }

    /// How many pixels the shock wave of a bomb has spread, if there is one.
    pub fn shock_radius(&self) -> Option<i32> {
        (self.shock > 0).then(|| 5 * i32::from(SHOCK_WAVE.saturating_sub(self.shock) + 1))
    }

    /// Takes a hit, and returns whether that was the end of the ship.
    pub fn hurt(&mut self) -> bool {
        (self.armour, self.shield) = (self.armour.saturating_sub(1), SHIELD_AFTER_HIT);
        if self.armour == 0 {
            self.phase = Phase::Wrecked(WRECKED);
            (self.lives, self.power) = (self.lives.saturating_sub(1), self.power.saturating_sub(1));
        }
        self.armour == 0
    }

    pub fn earn(&mut self, points: u32) {
        self.score = self.score.saturating_add(points).min(MAX_SCORE);
    }

    pub fn collect(&mut self, prize: Prize) {
        let raise = |level: &mut u8, most: u8| *level = (*level).min(most - 1) + 1;
        match prize {
            Prize::Medal => self.earn(200),
            Prize::Power => raise(&mut self.power, GUNS.len() as u8 - 1),
            Prize::Bomb => raise(&mut self.bombs, MAX_BOMBS),
            Prize::Repair => self.armour = FULL_ARMOUR,
        }
    }
}
