//! The second reference game of tickstep: a co-operative scrolling twin-stick shooter.
//!
//! | controls | what they do |
//! |---|---|
//! | the stick, or the first two axes | fly |
//! | attack, special, guard, jump, or the other two axes | fire west, north, east, south |
//! | grab | drop a bomb |
//! | coin, start | add a credit; spend one to go on with the score after the last life |
//!
//! Play is free: without a credit a pilot starts again from nothing. Seats may come and go.
//!
//! ```
//! use raid::{Effect, Raid};
//! use tickstep::{Frame, FrameInputs, Game, Seat, Start, Step};
//! use tickstep_hal::{Button, Controls, Playable};
//!
//! let seat = Seat::new(0);
//! let mut inputs = FrameInputs::EMPTY;
//! inputs.set(seat, Raid::input(Controls::NONE.with(Button::Coin)));
//!
//! let mut game = Raid::start(&Start::new(1, [0; 8], inputs.seats(), &[]));
//! let mut step = Step::new(Frame::new(1), &inputs, &[]);
//! game.step(&mut step);
//! assert_eq!(step.effects(), [Effect::Coin(seat)]);
//! ```

#![no_std]
#![forbid(unsafe_code)]
#![deny(clippy::float_arithmetic)]

mod assets;
mod boss;
mod bot;
mod bullet;
mod combat;
mod debris;
mod enemy;
mod geometry;
mod grid;
mod list;
mod pad;
mod paint;
mod pilot;
#[cfg(test)]
mod tests;
mod wave;

pub use pad::Pad;

use assets::Assets;
use boss::Boss;
use bullet::Bullets;
use debris::{Blast, Pickup};
use enemy::Enemy;
use geometry::Place;
use list::List;
use pilot::Pilot;
use serde::{Deserialize, Serialize};
use tickstep::math::{Rng, Vec2};
use tickstep::{Game, GameId, Seat, Start, Step};
use tickstep_hal::{Bot, Canvas, Controls, Playable, Viewer};
use wave::Wave;

const MAX_ENEMIES: usize = 64;

/// Where the pilots are that enemies can go for.
type Targets = List<Place, { Seat::COUNT }>;

/// The whole state of a match. Any value of it, however damaged, can be stepped and painted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Raid {
    /// Counts frames, and wraps after a whole number of flights over the map.
    clock: u16,
    wave: Wave,
    rng: Rng,
    pilots: [Pilot; Seat::COUNT],
    boss: Option<Boss>,
    enemies: List<Enemy, MAX_ENEMIES>,
    bullets: Bullets,
    pickups: List<Pickup, 12>,
    blasts: List<Blast, 20>,
}

/// What a cabinet may want to sound, flash or count. Coins come first in a frame, so none is ever
/// dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Effect {
    /// This seat's coin switch closed.
    Coin(Seat),
    /// This seat spent a credit to go on.
    Continue(Seat),
    /// This pilot dropped a bomb.
    Bomb(Seat),
    /// This pilot lost armour.
    Hit(Seat),
    /// This pilot lost a life.
    Crash(Seat),
    /// This pilot picked something up.
    Pickup(Seat),
    /// This pilot destroyed an enemy.
    Kill(Seat),
    /// A wave begins.
    Wave,
    /// The fortress is destroyed.
    Victory,
}

impl Raid {
    /// How many bullets are in the air, the pilots' and the enemies' together.
    pub fn bullets(&self) -> usize {
        self.bullets.len()
    }

    /// How many enemies there are.
    pub fn enemies(&self) -> usize {
        self.enemies.len() + usize::from(self.boss.is_some())
    }

    fn move_pilots(&mut self, step: &mut Step<'_, Self>) {
        for (seat, pilot) in all_seats().zip(&mut self.pilots) {
            pilot.attend(seat, step.seats().contains(seat));
        }
        for (seat, pad) in step.inputs() {
            if self.pilots[seat.index()].takes_coin(pad) {
                step.emit(Effect::Coin(seat));
            }
        }
        for (seat, pad) in step.inputs() {
            if let Some(effect) = self.pilots[seat.index()].act(seat, pad, &mut self.bullets) {
                step.emit(effect);
            }
        }
    }

    fn move_enemies(&mut self) {
        let mut targets = Targets::default();
        for pilot in self.pilots.iter().filter(|pilot| pilot.is_flying()) {
            targets.push(pilot.at);
        }
        let quota = self.wave.bullets();
        if let Some(boss) = &mut self.boss {
            boss.act(&targets, &mut self.bullets, quota);
        }
        self.enemies.keep(|enemy| enemy.act(&targets, &mut self.bullets, quota));
    }
}

/// Every seat, whether taken or not.
fn all_seats() -> impl Iterator<Item = Seat> {
    (0..Seat::COUNT as u8).map(Seat::new)
}

impl Game for Raid {
    type Input = Pad;
    type Effect = Effect;

    const ID: GameId = GameId::new("raid", 1);
    /// It is all numbers and flat enums, and a Pico has no RAM for the default.
    const MAX_STATE_BYTES: usize = size_of::<Self>() * 3 / 2 + 16;

    fn start(start: &Start<'_>) -> Self {
        let mut pilots = [Pilot::default(); Seat::COUNT];
        for seat in start.seats().iter() {
            pilots[seat.index()].attend(seat, true);
        }
        Self {
            clock: 0,
            wave: Wave::default(),
            rng: Rng::new(start.seed()),
            pilots,
            boss: None,
            enemies: List::default(),
            bullets: Bullets::default(),
            pickups: List::default(),
            blasts: List::default(),
        }
    }

    fn step(&mut self, step: &mut Step<'_, Self>) {
        self.clock = self.clock.wrapping_add(1);
        self.bullets.fly();
        self.blasts.keep(Blast::burn);
        self.pickups.keep(Pickup::drift);
        self.move_pilots(step);
        self.move_enemies();
        self.man_turrets(Assets::new(step.assets()));
        self.direct(step);
        self.fight(step);
    }
}

impl Playable for Raid {
    fn input(controls: Controls) -> Pad {
        Pad::new(controls)
    }

    fn paint<'a, C: Canvas<'a>>(
        &self,
        viewer: &Viewer<'a>,
        canvas: &mut C,
    ) -> Result<(), C::Error> {
        paint::picture(self, viewer, canvas)
    }

    /// Where the pilot is in the picture whose camera follows that pilot.
    fn locate(&self, seat: Seat) -> Option<Vec2> {
        let pilot = &self.pilots[seat.index()];
        pilot.is_flying().then(|| paint::to_own_screen(pilot.at))
    }

    fn relocate(&mut self, seat: Seat, place: Vec2) {
        self.pilots[seat.index()].at = paint::from_own_screen(place);
    }

    /// A score never falls, nor a life comes back, because a guess was wrong.
    fn steady(&mut self, confirmed: &Self) {
        for (pilot, sure) in self.pilots.iter_mut().zip(&confirmed.pilots) {
            (pilot.score, pilot.lives) = (sure.score, sure.lives);
        }
    }

    fn bot(&self, seat: Seat, bot: &mut Bot) -> Controls {
        bot.react(|rng, _| self.play(seat, rng))
    }

    fn at_break(&self) -> bool {
        self.wave.is_new()
    }

    fn is_coin(effect: Effect) -> bool {
        matches!(effect, Effect::Coin(_))
    }
}
