//! One fighter: what the controls make it do, and how it moves.
//!
//! Lengths are in pixels from the middle of the floor, with y upward; speeds are per frame.

use crate::moves::{Move, Stage};
use serde::{Deserialize, Serialize};
use tickstep::Seat;
use tickstep::math::{Fx, Vec2};
use tickstep_hal::{Button, Controls};

pub(crate) const FULL_HEALTH: u8 = 100;
pub(crate) const WALL: Fx = Fx::from_int(146);
pub(crate) const HALF_WIDTH: Fx = Fx::from_int(10);

const BLOCK_FRAMES: u8 = 9;
const WALK: Fx = Fx::from_ratio(7, 4);
const JUMP: Fx = Fx::from_ratio(15, 2);
const GRAVITY: Fx = Fx::from_ratio(2, 5);
const FRICTION: Fx = Fx::from_ratio(4, 5);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Facing {
    Left,
    #[default]
    Right,
}

impl Facing {
    /// The side on which `x` lies, unless it is zero.
    pub fn toward(x: Fx) -> Option<Self> {
        (x != Fx::ZERO).then_some(if x < Fx::ZERO { Self::Left } else { Self::Right })
    }

    /// Mirrors a vector that was given for facing right.
    pub fn turn(self, vector: Vec2) -> Vec2 {
        if self == Self::Left { Vec2::new(-vector.x, vector.y) } else { vector }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Action {
    #[default]
    Absent,
    /// Standing, walking or in a jump.
    Free,
    Crouch,
    Guard,
    Attack(Move),
    /// Held in the guard by a blocked blow.
    Blocking,
    Stunned,
    KnockedOut,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Fighter {
    pub health: u8,
    pub position: Vec2,
    pub velocity: Vec2,
    pub facing: Facing,
    pub action: Action,
    /// Frames since an attack's press, or frames left of a stun or block.
    pub timer: u8,
    /// The attack has found its victim, and cannot land again.
    pub landed: bool,
    /// The buttons of the seat's last frame, to tell a press from a hold.
    pub held: u16,
    pub wins: u8,
    pub credits: u8,
    /// A credit was spent in this round.
    pub refilled: bool,
    /// Played by the game, for a lone seat.
    pub sparring: bool,
}

impl Fighter {
    pub fn is_present(&self) -> bool {
        self.action != Action::Absent
    }

    pub fn is_standing(&self) -> bool {
        !matches!(self.action, Action::Absent | Action::KnockedOut)
    }

    pub fn is_airborne(&self) -> bool {
        self.position.y > Fx::ZERO
    }

    pub fn presses(&self, controls: Controls, button: Button) -> bool {
        controls.holds(button) && !Controls::from_bits(self.held).holds(button)
    }

    /// Whether it could have been guarding instead.
    pub fn is_at_leisure(&self) -> bool {
        matches!(self.action, Action::Free | Action::Crouch) && !self.is_airborne()
    }

    /// For how long it has been rising, as far as its speed tells.
    pub fn frames_since_jump(&self) -> Option<u8> {
        let rising = self.is_airborne() && self.velocity.y > Fx::ZERO;
        rising.then(|| ((JUMP - self.velocity.y) / GRAVITY).round() as u8)
    }

    /// Takes a blow from the front on its guard.
    pub fn block(&mut self) {
        (self.action, self.timer) = (Action::Blocking, BLOCK_FRAMES);
        self.velocity = self.facing.turn(Vec2::from_ints(-2, 0));
    }

    /// The move that can land in this frame.
    pub fn active_move(&self) -> Option<Move> {
        let Action::Attack(attack) = self.action else { return None };
        (!self.landed && attack.stage(self.timer) == Stage::Active).then_some(attack)
    }

    /// Whether a fist, foot or fireball at `point` touches this fighter.
    pub fn is_touched_at(&self, point: Vec2) -> bool {
        const MARGIN: Fx = Fx::from_int(6);
        let low = matches!(self.action, Action::Crouch | Action::Attack(Move::Sweep));
        let height = Fx::from_int(if low { 32 } else { 56 });
        let offset = point - self.position;
        offset.x.abs() <= HALF_WIDTH + MARGIN && (-MARGIN..=height + MARGIN).contains(&offset.y)
    }

    /// Puts the fighter at `position`, fresh. What belongs to the seat is kept.
    pub fn reset(&mut self, position: Vec2) {
        let Self { held, wins, credits, sparring, .. } = *self;
        let facing = Facing::toward(-position.x).unwrap_or_default();
        let fresh = Self { health: FULL_HEALTH, action: Action::Free, ..Self::default() };
        *self = Self { position, facing, held, wins, credits, sparring, ..fresh };
    }

    pub fn drop_in(&mut self, seat: Seat) {
        self.reset(Vec2::from_ints(i16::from(seat.number()) * 32 - 112, 150));
    }

    /// Credits wait for the seat's return, and a coin switch that stays closed is not a new coin.
    pub fn leave(&mut self) {
        *self = Self { held: self.held, credits: self.credits, ..Self::default() };
    }

    pub fn can_refill(&self) -> bool {
        self.credits > 0 && !self.refilled && self.health < FULL_HEALTH
    }

    pub fn refill(&mut self) {
        self.credits = self.credits.saturating_sub(1);
        self.refilled = true;
        self.health = FULL_HEALTH;
        if self.action == Action::KnockedOut {
            self.action = Action::Free;
        }
    }

    /// Knocks the fighter out if its health is gone, and says whether that happened just now.
    pub fn collapse(&mut self) -> bool {
        let collapses = self.health == 0 && self.is_standing();
        if collapses {
            self.action = Action::KnockedOut;
            self.velocity.y = self.velocity.y.max(Fx::from_int(4));
        }
        collapses
    }

    /// Goes on with the action, or starts another. `rival` is how far right the nearest one is.
    pub fn act(&mut self, controls: Controls, rival: Option<Fx>, can_cast: bool) {
        if self.stays_busy() {
            return;
        }
        (self.action, self.timer, self.landed) = (Action::Free, 0, false);
        if self.is_airborne() {
            if self.presses(controls, Button::Attack) {
                self.action = Action::Attack(Move::Kick);
            }
            return;
        }
        self.facing = rival.and_then(Facing::toward).unwrap_or(self.facing);
        self.action = self.ground_action(controls, can_cast);
        if self.action == Action::Free {
            let held = |button| i32::from(controls.holds(button));
            self.velocity.x = WALK * (held(Button::Right) - held(Button::Left));
            if self.presses(controls, Button::Jump) {
                self.velocity = Vec2::new(self.velocity.x * Fx::from_ratio(3, 2), JUMP);
            }
        }
    }

    /// Runs the timer of an action that cannot be interrupted, and says whether it goes on.
    fn stays_busy(&mut self) -> bool {
        match self.action {
            Action::Free | Action::Crouch | Action::Guard => false,
            Action::Absent | Action::KnockedOut => true,
            Action::Attack(attack) => {
                self.timer = self.timer.saturating_add(1);
                attack.stage(self.timer) != Stage::Done
            }
            Action::Blocking | Action::Stunned => {
                self.timer = self.timer.saturating_sub(1);
                self.timer > 0
            }
        }
    }

    fn ground_action(&self, controls: Controls, can_cast: bool) -> Action {
        let presses = |button| self.presses(controls, button);
        let (up, down) = (controls.holds(Button::Up), controls.holds(Button::Down));
        match () {
            () if presses(Button::Grab) => Action::Attack(Move::Grab),
            () if presses(Button::Attack) && down => Action::Attack(Move::Sweep),
            () if presses(Button::Attack) && up => Action::Attack(Move::Uppercut),
            () if presses(Button::Attack) => Action::Attack(Move::Jab),
            () if presses(Button::Special) && can_cast => Action::Attack(Move::Cast),
            () if controls.holds(Button::Guard) => Action::Guard,
            () if down => Action::Crouch,
            () => Action::Free,
        }
    }

    /// One frame of motion, within the floor and the fences, which are `fence` from the middle.
    pub fn travel(&mut self, fence: Fx) {
        self.position += self.velocity;
        if self.is_airborne() {
            self.velocity.y -= GRAVITY;
        } else {
            self.position.y = Fx::ZERO;
            self.velocity.y = Fx::ZERO;
            if self.action != Action::Free {
                self.velocity.x *= FRICTION;
            }
        }
        if self.position.x.abs() > fence {
            self.position.x = self.position.x.clamp(-fence, fence);
            let bounces = matches!(self.action, Action::Stunned | Action::KnockedOut);
            self.velocity.x = if bounces { self.velocity.x / -2 } else { Fx::ZERO };
        }
    }
}
