//! Pong for two seats, with analog paddles.

#![no_std]

use embedded_graphics::mono_font::{MonoTextStyle, ascii::FONT_10X20};
use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::Rectangle;
use embedded_graphics::text::Text;
use serde::{Deserialize, Serialize};
use tickstep::math::{Axis, Fx, Rng, Vec2};
use tickstep::{Game, GameId, Seat, Start, Step};
use tickstep_hal::{Bot, Button, Controls, House, Playable, Score, Setting, Sound, Sounds};

// In pixels from the middle of the court.
const GOAL: Fx = Fx::from_int(150);
const WALL: Fx = Fx::from_int(116);
const HALF_PADDLE: Fx = Fx::from_int(20);

const SPEED: Setting = Setting::number(0, "speed", 1..=6, 3);

/// The whole state. Checksums, snapshots and field names come from these derives.
#[derive(Clone, Serialize, Deserialize)]
pub struct Pong {
    ball: Vec2,
    velocity: Vec2,
    paddles: [Fx; 2],
    scores: [u8; 2],
    rng: Rng,
    /// How often this ball has been returned.
    rally: u32,
    /// The operator's settings and the high scores.
    house: House,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    Bounce,
    Goal,
}

impl Pong {
    fn serve(&mut self) {
        let speed = Fx::from_int(self.house.get(SPEED).into());
        let across = if self.rng.chance(1, 2) { speed } else { -speed };
        self.velocity = Vec2::new(across, self.rng.fraction() * 4 - Fx::from_int(2));
        (self.ball, self.rally) = (Vec2::ZERO, 0);
    }
}

impl Game for Pong {
    type Input = Axis;
    type Effect = Effect;
    const ID: GameId = GameId::new("pong", 2);
    const MESSAGES: bool = true;

    fn start(start: &Start) -> Self {
        let (ball, velocity, rng) = (Vec2::ZERO, Vec2::ZERO, Rng::new(start.seed()));
        let (paddles, house) = ([Fx::ZERO; 2], House::new(start));
        let mut pong = Self { ball, velocity, paddles, scores: [0; 2], rng, rally: 0, house };
        pong.serve();
        pong
    }

    fn step(&mut self, step: &mut Step<'_, Self>) {
        self.house.update(step);
        for (seat, stick) in step.inputs() {
            let paddle = &mut self.paddles[seat.index() % 2];
            *paddle = (*paddle + stick.to_fx() * 4).clamp(HALF_PADDLE - WALL, WALL - HALF_PADDLE);
        }
        self.ball += self.velocity;
        if self.ball.y.abs() >= WALL {
            self.ball.y = self.ball.y.clamp(-WALL, WALL);
            self.velocity.y = -self.velocity.y;
            step.emit(Effect::Bounce);
        }
        if self.ball.x.abs() >= GOAL {
            let defender = usize::from(self.ball.x > Fx::ZERO);
            let offset = self.ball.y - self.paddles[defender];
            if offset.abs() <= HALF_PADDLE {
                self.ball.x = self.ball.x.clamp(-GOAL, GOAL);
                self.velocity = Vec2::new(-self.velocity.x * 17 / 16, offset / 5);
                self.rally = self.rally.saturating_add(1);
                step.emit(Effect::Bounce);
            } else {
                self.scores[1 - defender] = (self.scores[1 - defender] % 10 + 1) % 10;
                self.house.record(Score::new(self.rally, [*b"RGT", *b"LFT"][defender]));
                self.serve();
                step.emit(Effect::Goal);
            }
        }
    }
}

impl Playable for Pong {
    const BUILD: Option<&str> = option_env!("CARGO_PKG_VERSION");
    const SETTINGS: &[Setting] = &[SPEED];
    const SOUNDS: Option<Sounds<Self>> = Some(|effect, _| match effect {
        Effect::Bounce => Sound::tone(660, 80),
        Effect::Goal => Sound::tone(440, 500).slide_to(110),
    });

    fn house(&self) -> Option<&House> {
        Some(&self.house)
    }

    fn input(controls: Controls) -> Axis {
        // A cabinet with a digital stick can play too.
        match (controls.holds(Button::Up), controls.holds(Button::Down)) {
            (true, false) => Axis::new(-127),
            (false, true) => Axis::new(127),
            // Up is positive on a stick, and negative on the screen.
            _ => Axis::new(-controls.axes[1].value()),
        }
    }

    fn draw<D: DrawTarget<Color = Rgb565>>(&self, screen: &mut D) -> Result<(), D::Error> {
        let at = |x: Fx, y: Fx| Point::new(160 + x.round(), 120 + y.round());
        let font = MonoTextStyle::new(&FONT_10X20, Rgb565::CYAN);
        screen.clear(Rgb565::BLACK)?;
        for (side, x) in [-GOAL, GOAL].into_iter().enumerate() {
            let paddle = Rectangle::with_center(at(x, self.paddles[side]), Size::new(4, 40));
            screen.fill_solid(&paddle, Rgb565::WHITE)?;
            let digit = usize::from(self.scores[side] % 10);
            Text::new(&"0123456789"[digit..=digit], at(x / 4, -WALL / 4 * 3), font).draw(screen)?;
        }
        let ball = Rectangle::with_center(at(self.ball.x, self.ball.y), Size::new(6, 6));
        screen.fill_solid(&ball, Rgb565::YELLOW)
    }

    /// Leans the stick towards the ball.
    fn bot(&self, seat: Seat, bot: &mut Bot) -> Controls {
        let above = self.paddles[seat.index() % 2] - self.ball.y;
        bot.react(|_, mut controls| {
            controls.axes[1] = Axis::from_offset(above.round(), 2, 30);
            controls
        })
    }
}
