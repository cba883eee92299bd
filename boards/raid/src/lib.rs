//! The second reference game of tickstep: a co-operative scrolling twin-stick shooter.
//!
//! | controls | what they do |
//! |---|---|
//! | the stick, or the first two axes | fly |
//! | attack, special, guard, jump, or the other two axes | fire west, north, east, south |
//! | grab | drop a bomb |
//! | coin, start | add a coin; spend a credit to play, or to go on with the score after the last life |
//! | up, down, start | enter initials for a high score |
//!
//! By default a new game is free. Seats may come and go.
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
mod rules;
mod signature;
mod sound;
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
use rules::Rules;
use serde::{Deserialize, Serialize};
use tickstep::math::{Rng, Vec2};
use tickstep::{Game, GameId, Seat, Start, Step};
use tickstep_hal::{Bot, Canvas, Controls, House, Playable, Setting, Sounds, Viewer};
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
    house: House,
}

/// What a cabinet may want to sound, flash or count. Plays come first in a frame, so none is ever
/// dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Effect {
    /// This seat began a game or went on with one, for so many coins.
    Play(Seat, u8),
    /// A coin was put in at this seat.
    Coin(Seat),
    /// The service switch gave this seat a coin's worth.
    Service(Seat),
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
    fn keep_house(&mut self, step: &Step<'_, Self>) {
        let (before, _) = self.house.settings();
        self.house.update(step);
        if self.house.settings().0 != before {
            self.pilots.iter_mut().for_each(|pilot| pilot.obey(Rules(&self.house)));
        }
    }

    fn move_pilots(&mut self, step: &mut Step<'_, Self>) {
        for (seat, pilot) in all_seats().zip(&mut self.pilots) {
            pilot.attend(seat, step.seats().contains(seat), Rules(&self.house));
        }
        for (seat, pad) in step.inputs() {
            if let Some(play) = self.pilots[seat.index()].buy(seat, pad, Rules(&self.house)) {
                step.emit(play);
            }
        }
        for (seat, pad) in step.inputs() {
            let pilot = &mut self.pilots[seat.index()];
            let coin = pilot.take_coin(seat, pad);
            if let Some(effect) = coin.or(pilot.act(seat, pad, &mut self.bullets, &mut self.house))
            {
                step.emit(effect);
            }
        }
    }

    fn move_enemies(&mut self) {
        let mut targets = Targets::default();
        for pilot in self.pilots.iter().filter(|pilot| pilot.is_flying()) {
            targets.push(pilot.at);
        }
        let quota = self.wave.bullets() >> u8::from(Rules(&self.house).is_easy());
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

    const ID: GameId = GameId::new("raid", 2);
    const MESSAGES: bool = true;
    /// It is all numbers and flat enums, and a Pico has no RAM for the default.
    const MAX_STATE_BYTES: usize = size_of::<Self>() * 3 / 2 + 16;

    fn start(start: &Start<'_>) -> Self {
        let (mut pilots, house) = ([Pilot::default(); Seat::COUNT], House::new(start));
        for seat in start.seats().iter() {
            pilots[seat.index()].attend(seat, true, Rules(&house));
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
            house,
        }
    }

    fn step(&mut self, step: &mut Step<'_, Self>) {
        self.clock = self.clock.wrapping_add(1);
        self.bullets.fly();
        self.blasts.keep(Blast::burn);
        self.pickups.keep(Pickup::drift);
        self.keep_house(step);
        self.move_pilots(step);
        self.move_enemies();
        self.man_turrets(Assets::new(step.assets()));
        self.direct(step);
        self.fight(step);
    }
}

impl Playable for Raid {
    const BUILD: Option<&'static str> = option_env!("CARGO_PKG_VERSION");
    const SETTINGS: &'static [Setting] = rules::SETTINGS;
    const SOUNDS: Option<Sounds<Self>> = Some(sound::of);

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
        self.wave.is_new() || !self.pilots.iter().any(Pilot::is_manned)
    }

    fn is_coin(effect: Effect) -> bool {
        matches!(effect, Effect::Coin(_))
    }

    fn coins(&self, seat: Seat) -> Option<u8> {
        Some(self.pilots[seat.index()].coins)
    }

    fn price(&self) -> u8 {
        Rules(&self.house).price()
    }

    fn payment(effect: Effect) -> Option<(Seat, u8)> {
        if let Effect::Play(seat, coins) = effect { Some((seat, coins)) } else { None }
    }

    fn house(&self) -> Option<&House> {
        Some(&self.house)
    }
}
