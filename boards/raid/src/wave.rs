//! The waves of a stage, and where their enemies come from.

use crate::assets::{self, Assets, COLUMNS, TILE};
use crate::boss::Boss;
use crate::enemy::{Enemy, Kind};
use crate::geometry::{HEIGHT, Heading, PIXEL, Place, WIDTH};
use crate::{Effect, Raid};
use serde::{Deserialize, Serialize};
use tickstep::Step;
use tickstep::math::Fx;

/// A wave keeps up its numbers, so it is as busy for good pilots as for idle ones.
struct Plan {
    /// None for the fortress, which lasts until it is destroyed.
    frames: Option<u16>,
    /// How many there are with four pilots or more.
    enemies: u8,
    bullets: u8,
    /// Each squad is of one of these.
    kinds: [Kind; 8],
}

static PLANS: [Plan; 5] = {
    use Kind::{Dart as A, Drone as D, Gunship as G, Spinner as S};
    [
        Plan { frames: Some(330), enemies: 18, bullets: 70, kinds: [A, A, A, A, D, D, D, G] },
        Plan { frames: Some(390), enemies: 40, bullets: 140, kinds: [A, A, D, D, D, S, S, G] },
        Plan { frames: Some(600), enemies: 64, bullets: 220, kinds: [A, D, D, S, S, S, G, G] },
        Plan { frames: None, enemies: 64, bullets: 220, kinds: [A, A, D, D, D, S, S, G] },
        Plan { frames: Some(240), enemies: 0, bullets: 0, kinds: [D; 8] },
    ]
};

/// The frames for which a wave is announced.
const NEW: u16 = 100;

/// Enemies that come in as a wedge, one each frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
struct Squad {
    kind: Kind,
    tip: Place,
    heading: Heading,
    left: u8,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Wave {
    /// Both count from 0.
    pub stage: u8,
    pub number: u8,
    pub age: u16,
    /// In eighths of the plan's numbers.
    strength: u8,
    squad: Squad,
}

impl Wave {
    fn plan(&self) -> &'static Plan {
        PLANS.get(usize::from(self.number)).unwrap_or(&PLANS[0])
    }

    pub fn is_new(&self) -> bool {
        self.age < NEW
    }

    pub fn has_boss(&self) -> bool {
        self.plan().frames.is_none()
    }

    /// The lull after the fortress.
    pub fn is_rest(&self) -> bool {
        self.plan().enemies == 0
    }

    fn enemies(&self) -> usize {
        usize::from(self.plan().enemies) * usize::from(self.strength) / 8
    }

    /// Enemies hold their fire while there are this many.
    pub fn bullets(&self) -> usize {
        usize::from(self.plan().bullets) * usize::from(self.strength) / 8
    }

    fn advance(&mut self) {
        (self.number, self.age) = (self.number.saturating_add(1), 0);
        if usize::from(self.number) >= PLANS.len() {
            (self.stage, self.number) = (self.stage.saturating_add(1), 0);
        }
    }
}

impl Raid {
    /// Moves on through the waves, and sends in enemies.
    pub(crate) fn direct(&mut self, step: &mut Step<'_, Self>) {
        let (wave, pilots) = (&mut self.wave, step.seats().len() as u8);
        wave.age = wave.age.saturating_add(1);
        wave.strength = (2 * pilots.max(1)).saturating_add(wave.stage.saturating_add(1)).min(8);
        if wave.plan().frames.map_or(self.boss.is_none(), |frames| wave.age >= frames) {
            wave.advance();
            let health = 200 * u16::from(pilots) + 100 * u16::from(wave.stage) + 100;
            self.boss = wave.has_boss().then(|| Boss::new(health));
            step.emit(Effect::Wave);
        }
        if self.enemies.len() < self.wave.enemies() {
            self.reinforce();
        }
    }

    fn reinforce(&mut self) {
        let dice = self.rng.next_u32();
        if self.wave.squad.left == 0 {
            self.wave.squad = Squad::new(&self.wave.plan().kinds, dice);
        }
        let squad = &mut self.wave.squad;
        squad.left -= 1;
        let rank = (i32::from(squad.left) + 1) >> 1;
        let side = squad.heading.turned(if squad.left & 1 == 0 { 21 } else { -21 });
        let at = squad.tip.moved(side.way(rank * 22 * PIXEL));
        self.enemies.push(Enemy::new(squad.kind, at, squad.heading, (dice >> 24) as u8));
    }

    /// Puts a turret on each emplacement of a row of the map that is about to come into view.
    pub(crate) fn man_turrets(&mut self, assets: Assets<'_>) {
        let top = assets::arena_top(self.clock);
        if self.clock & 1 != 0 || top & (TILE - 1) != 0 || self.wave.is_rest() {
            return;
        }
        for column in (0..COLUMNS).filter(|&column| assets.cell(column, top / TILE - 1) == b'T') {
            let at = Place::pixel(column * TILE + TILE / 2, -TILE / 2);
            let age = self.rng.next_u32() as u8;
            self.enemies.push(Enemy::new(Kind::Turret, at, Heading::SOUTH, age));
        }
    }
}

impl Squad {
    fn new(kinds: &[Kind; 8], dice: u32) -> Self {
        let kind = kinds[dice as usize & 7];
        let part = Fx::from_bits(dice as i32 & 0xff00);
        let along = |length| Fx::from_int(40).lerp(Fx::from_int(length as i16 - 40), part).floor();
        let (tip, heading) = match (kind, dice >> 3 & 7) {
            (Kind::Gunship, _) | (_, 0..3) => (Place::pixel(along(WIDTH), -16), Heading::SOUTH),
            (_, 3..5) => (Place::pixel(-10, along(HEIGHT)), Heading::EAST),
            (_, 5..7) => (Place::pixel(WIDTH + 10, along(HEIGHT)), Heading::WEST),
            _ => (Place::pixel(along(WIDTH), HEIGHT + 10), Heading::NORTH),
        };
        let left = match kind {
            Kind::Drone | Kind::Dart => 5,
            Kind::Spinner => 3,
            Kind::Gunship | Kind::Turret => 1,
        };
        Self { kind, tip, heading, left }
    }
}
