//! The reference game of tickstep: a free-for-all fight for one to eight seats.
//!
//! | controls | move |
//! |---|---|
//! | left, right, jump | walk and jump; a fighter turns to the nearest rival by itself |
//! | down | crouch, under jabs and fireballs |
//! | attack | jab; with down a sweep, with up an uppercut, in the air a kick |
//! | special | a fireball, aimed at the nearest rival |
//! | guard | block whatever comes from the front, except a grab |
//! | grab | throw a rival over the shoulder |
//! | coin, start | add a credit; spend one to refill health, once a round |
//!
//! Play is free. A seat that comes in mid-round drops in at once, and a lone seat gets a sparring
//! partner. A round goes to the last fighter standing, or to the healthiest when time is up;
//! after ten seconds fences close in, so that nobody can keep away.
//!
//! | settings byte | meaning | if zero |
//! |---|---|---|
//! | 0 | a round's seconds | 60 |
//! | 1 | the rounds to win | 2 |
//! | 2 | grace: up to so many frames of lag, 15 at most, are forgiven a guard against a lethal blow | none |
//! | 3 | late input is guessed from the state | it is repeated |
//!
//! ```
//! use brawl::{Brawl, Effect};
//! use tickstep::{Frame, FrameInputs, Game, Seat, Start, Step};
//! use tickstep_hal::{Button, Controls};
//!
//! let seat = Seat::new(0);
//! let mut inputs = FrameInputs::EMPTY;
//! inputs.set(seat, Controls::NONE.with(Button::Coin));
//!
//! let mut game = Brawl::start(&Start::new(1, [0; 8], inputs.seats(), &[]));
//! let mut step = Step::new(Frame::new(1), &inputs, &[]);
//! game.step(&mut step);
//! assert_eq!(step.effects(), [Effect::Coin(seat)]);
//! ```

#![no_std]
#![forbid(unsafe_code)]
#![deny(clippy::float_arithmetic)]

mod bot;
mod combat;
mod draw;
mod fighter;
mod grace;
mod guess;
mod moves;
mod pad;
mod round;
#[doc(hidden)]
pub mod scene;
mod sound;
mod stance;
#[cfg(test)]
mod tests;

pub use pad::Pad;

use combat::Fireball;
use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::{DrawTarget, DrawTargetExt, Point};
use embedded_graphics::primitives::Rectangle;
use fighter::Fighter;
use grace::Reprieve;
use round::{Phase, Round};
use serde::{Deserialize, Serialize};
use tickstep::feel::Latch;
use tickstep::math::{Rng, Vec2};
use tickstep::{Game, GameId, Seat, SeatSet, Start, Step};
use tickstep_hal::{Bot, Button, Canvas, Controls, Playable, Setting, Sounds, Viewer};

/// The whole state of a match. Any value of it, however damaged, can be stepped and drawn.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Brawl {
    fighters: [Fighter; Seat::COUNT],
    /// Each fighter has at most one in flight.
    fireballs: [Option<Fireball>; Seat::COUNT],
    reprieve: Option<Reprieve>,
    round: Round,
    rng: Rng,
}

/// What a cabinet may want to sound, flash or count. In a crowded frame coins are kept first,
/// then knock-outs and results, so no coin is ever dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Effect {
    /// This seat's coin switch closed.
    Coin(Seat),
    /// This seat spent a credit on health.
    Refill(Seat),
    /// This fighter was struck.
    Hit(Seat),
    /// This fighter blocked a blow.
    Guard(Seat),
    /// This fighter was grabbed and thrown.
    Throw(Seat),
    /// This fighter let a fireball go.
    Fireball(Seat),
    /// This fighter ran out of health.
    KnockOut(Seat),
    /// The fighting begins.
    RoundStart,
    /// The round went to this fighter, or was drawn.
    RoundOver(Option<Seat>),
    /// This fighter has won enough rounds.
    Victory(Seat),
}

/// Every seat, whether taken or not.
fn all_seats() -> impl Iterator<Item = Seat> {
    (0..Seat::COUNT as u8).map(Seat::new)
}

impl Brawl {
    /// The fighters that are in the ring and not knocked out.
    fn standing(&self) -> SeatSet {
        all_seats().filter(|seat| self.fighters[seat.index()].is_standing()).collect()
    }

    /// The way from `seat` to the nearest other of `standing`.
    #[inline(always)] // A board can then run the whole step from RAM.
    fn way_to_rival(&self, seat: Seat, standing: SeatSet) -> Option<(Seat, Vec2)> {
        let from = self.fighters[seat.index()].position;
        let way = |rival: Seat| (rival, self.fighters[rival.index()].position - from);
        standing.without(seat).iter().map(way).min_by_key(|(_, way)| way.x.abs())
    }

    /// Brings fighters in and out to match `seats`, and returns those in the ring.
    #[inline(always)] // A board can then run the whole step from RAM.
    fn cast(&mut self, seats: SeatSet) -> SeatSet {
        let lone = seats.len() == 1;
        let partner = SeatSet::from_bits(!seats.bits()).first().filter(|_| lone);
        let cast = partner.map_or(seats, |partner| seats.with(partner));
        for seat in all_seats() {
            let fighter = &mut self.fighters[seat.index()];
            fighter.sparring = partner == Some(seat);
            match (fighter.is_present(), cast.contains(seat)) {
                (false, true) => fighter.drop_in(seat),
                (true, false) => {
                    fighter.leave();
                    self.fireballs[seat.index()] = None;
                }
                _ => {}
            }
        }
        cast
    }

    /// Counts coins and sells health.
    fn take_money(&mut self, step: &mut Step<'_, Self>) {
        for (seat, Pad { controls, .. }) in step.inputs() {
            let fighter = &mut self.fighters[seat.index()];
            if fighter.presses(controls, Button::Coin) {
                fighter.credits = fighter.credits.saturating_add(1);
                step.emit(Effect::Coin(seat));
            }
        }
        if self.round.phase != Phase::Fight {
            return;
        }
        for (seat, Pad { controls, .. }) in step.inputs() {
            let fighter = &mut self.fighters[seat.index()];
            if fighter.presses(controls, Button::Start) && fighter.can_refill() {
                fighter.refill();
                step.emit(Effect::Refill(seat));
            }
        }
    }

    fn move_fighters(&mut self, cast: SeatSet, step: &Step<'_, Self>) {
        let standing = self.standing();
        // All decide before any moves, so that no seat has an edge.
        for seat in cast.iter() {
            let pressed = step.input(seat).map(|pad| pad.controls);
            let controls = pressed.unwrap_or_else(|| self.spar(seat, step.frame()));
            let rival = self.way_to_rival(seat, standing).map(|(_, way)| way.x);
            let obeyed = if self.round.phase == Phase::Fight { controls } else { Controls::NONE };
            let can_cast = self.fireballs[seat.index()].is_none();
            let fighter = &mut self.fighters[seat.index()];
            fighter.act(obeyed, rival, can_cast);
            fighter.held = controls.bits();
        }
        self.push_apart(standing);
        let fence = self.round.fence(cast.len());
        for seat in cast.iter() {
            self.fighters[seat.index()].travel(fence);
        }
    }
}

impl Game for Brawl {
    type Input = Pad;
    type Effect = Effect;

    const ID: GameId = GameId::new("brawl", 1);

    fn start(start: &Start<'_>) -> Self {
        let mut game = Self {
            fighters: Default::default(),
            fireballs: Default::default(),
            reprieve: None,
            round: Round::first(start.settings()),
            rng: Rng::new(start.seed()),
        };
        let cast = game.cast(start.seats());
        game.line_up(cast);
        game
    }

    fn step(&mut self, step: &mut Step<'_, Self>) {
        let cast = self.cast(step.seats());
        self.take_money(step);
        self.hear_plea(step);
        self.move_fighters(cast, step);
        let noises = self.fight();
        let pardon = self.judge_reprieve();
        for seat in cast.iter() {
            if !self.is_reprieved(seat) && self.fighters[seat.index()].collapse() {
                step.emit(Effect::KnockOut(seat));
            }
        }
        self.referee(cast, step);
        for noise in pardon.into_iter().chain(noises) {
            step.emit(noise);
        }
    }

    fn predict(&self, seat: Seat, last: Pad) -> Pad {
        if self.round.guesses {
            Pad { controls: self.guess(seat, last.controls), ..last }
        } else {
            last
        }
    }
}

impl Playable for Brawl {
    const BUILD: Option<&'static str> = option_env!("CARGO_PKG_VERSION");
    const SETTINGS: &'static [Setting] = &[
        Setting::number(0, "round-seconds", 1..=255, 60),
        Setting::number(1, "rounds-to-win", 1..=9, 2),
        Setting::number(2, "grace", 0..=pad::MAX_STALENESS, 0),
        Setting::switch(3, "guesses", false),
    ];
    const SOUNDS: Option<Sounds<Self>> = Some(sound::of);

    fn input(controls: Controls) -> Pad {
        Pad { controls, staleness: 0 }
    }

    fn stamped_input(&self, controls: Controls, staleness: u8, latch: &mut Latch) -> Pad {
        let guard = controls.holds(Button::Guard).into();
        Pad {
            controls,
            staleness: latch.hold(guard, staleness.min(self.round.grace).min(pad::MAX_STALENESS)),
        }
    }

    fn draw<D: DrawTarget<Color = Rgb565>>(&self, screen: &mut D) -> Result<(), D::Error> {
        draw::picture(self, &mut screen.clipped(&Rectangle::new(Point::zero(), Self::SCREEN)))
    }

    /// A canvas is as large as the picture, and clips much faster by itself.
    fn paint<'a, C: Canvas<'a>>(&self, _: &Viewer<'a>, canvas: &mut C) -> Result<(), C::Error> {
        draw::picture(self, canvas)
    }

    fn locate(&self, seat: Seat) -> Option<Vec2> {
        let fighter = &self.fighters[seat.index()];
        fighter.is_present().then(|| draw::to_screen(fighter.position))
    }

    fn relocate(&mut self, seat: Seat, place: Vec2) {
        self.fighters[seat.index()].position = draw::to_ring(place);
    }

    /// A health bar never refills, nor a win vanishes, because a guess was wrong.
    fn steady(&mut self, confirmed: &Self) {
        for (fighter, sure) in self.fighters.iter_mut().zip(&confirmed.fighters) {
            (fighter.health, fighter.wins) = (sure.health, sure.wins);
        }
    }

    fn bot(&self, seat: Seat, bot: &mut Bot) -> Controls {
        bot.react(|rng, held| self.play(seat, rng, held))
    }

    fn at_break(&self) -> bool {
        self.round.phase != Phase::Fight
    }

    fn is_coin(effect: Effect) -> bool {
        matches!(effect, Effect::Coin(_))
    }

    fn coins(&self, seat: Seat) -> Option<u8> {
        Some(self.fighters[seat.index()].credits)
    }

    fn payment(effect: Effect) -> Option<(Seat, u8)> {
        if let Effect::Refill(seat) = effect { Some((seat, 1)) } else { None }
    }
}
