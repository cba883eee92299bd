//! A pilot for demos and tests. It uses only the switches of a JAMMA panel.

use crate::Raid;
use crate::geometry::{HEIGHT, Heading, PIXEL, Place, WIDTH};
use crate::pilot::{Phase, Pilot};
use crate::rules::Rules;
use tickstep::Seat;
use tickstep::math::Rng;
use tickstep_hal::{Button, Controls};

/// It minds what will be within so many pixels.
const WARY: i32 = 26;
/// Under a threat this great, and with little armour, it drops a bomb.
const PANIC: i32 = 300;

/// Holds the switches, given as west, east, north and south, that come nearest to `way`.
fn push(controls: Controls, (x, y): (i32, i32), switches: [Button; 4]) -> Controls {
    let pushes =
        [(-x, y), (x, y), (-y, x), (y, x)].map(|(along, across)| 5 * along > 2 * across.abs());
    let held = switches.into_iter().zip(pushes).filter(|&(_, pushed)| pushed);
    held.fold(controls, |controls, (button, _)| controls.with(button))
}

impl Raid {
    pub(crate) fn play(&self, seat: Seat, rng: &mut Rng) -> Controls {
        use Button::{Attack, Coin, Down, Grab, Guard, Jump, Left, Right, Special, Start, Up};
        let pilot = &self.pilots[seat.index()];
        let button = match pilot.phase {
            Phase::Waiting | Phase::GameOver(_) if pilot.coins < Rules(&self.house).fare() => {
                Some(Coin)
            }
            Phase::Waiting | Phase::GameOver(_) => Some(Start),
            Phase::Signing(_) => Some(if rng.chance(1, 3) { Start } else { Up }),
            _ => None,
        };
        if let Some(button) = button {
            return if rng.chance(1, 4) { Controls::NONE.with(button) } else { Controls::NONE };
        }
        let (escape, threat) = self.escape(pilot.at);
        let lure = Heading::of(pilot.at.way_to(self.goal(seat, pilot))).way(40);
        let way = (escape.0 + lure.0, escape.1 + lure.1);
        let mut controls = push(Controls::NONE, way, [Left, Right, Up, Down]);
        if let Some(prey) = self.prey(pilot.at) {
            controls = push(controls, pilot.at.way_to(prey), [Attack, Guard, Special, Jump]);
        }
        let panics = threat > PANIC && pilot.armour <= 2 && pilot.shield == 0;
        if panics { controls.with(Grab) } else { controls }
    }

    /// The way out of danger, and how great that is.
    fn escape(&self, from: Place) -> ((i32, i32), i32) {
        let flak = self.bullets.flak.iter().map(|flak| flak.ahead(6));
        let dangers = flak.chain(self.enemies.iter().map(|enemy| enemy.at));
        let (mut way, mut threat) = ((0, 0), 0);
        for danger in dangers.filter(|danger| danger.is_near(from, WARY)) {
            let urge = (WARY * PIXEL - from.distance(danger)).max(0);
            let (x, y) = Heading::of(danger.way_to(from)).way(urge);
            (way, threat) = ((way.0 + x, way.1 + y), threat + urge);
        }
        (way, threat)
    }

    /// A pickup that is near, or else a point that circles, each seat's at another place.
    fn goal(&self, seat: Seat, pilot: &Pilot) -> Place {
        let pickups = self.pickups.iter().map(|pickup| pickup.at);
        let near = pickups.filter(|at| at.is_near(pilot.at, 70));
        near.min_by_key(|&at| pilot.at.distance(at)).unwrap_or_else(|| {
            let round =
                Heading::new(u32::from(self.clock) >> 3).turned(15 * i32::from(seat.number()));
            let (x, y) = round.way(130 * PIXEL);
            Place::pixel(WIDTH / 2, HEIGHT * 2 / 3).moved((x, y / 2))
        })
    }

    /// The nearest enemy, but the fortress unless that one is close.
    fn prey(&self, from: Place) -> Option<Place> {
        let nearest = self.enemies.iter().map(|it| it.at).min_by_key(|&at| from.distance(at));
        let boss = self.boss.map(|boss| boss.at);
        nearest.filter(|at| at.is_near(from, 48)).or(boss).or(nearest)
    }
}
