//! What happens between fighters: shoving, blows and fireballs.

use crate::fighter::{Action, Facing, HALF_WIDTH, WALL};
use crate::moves::Move;
use crate::round::Phase;
use crate::{Brawl, Effect, all_seats};
use serde::{Deserialize, Serialize};
use tickstep::math::{Angle, Fx, Vec2};
use tickstep::{MAX_EFFECTS_PER_FRAME, Seat, SeatSet};

const FIREBALL_SPEED: Fx = Fx::from_ratio(7, 2);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Fireball {
    pub position: Vec2,
    /// How steeply it rises.
    pub pitch: Angle,
    pub facing: Facing,
}

impl Fireball {
    /// Its direction, with length 1.
    pub fn heading(&self) -> Vec2 {
        self.facing.turn(Vec2::from_angle(self.pitch))
    }
}

/// A move that has reached its victim.
#[derive(Clone, Copy)]
struct Blow {
    attacker: Seat,
    victim: Seat,
    attack: Move,
    facing: Facing,
}

/// Effects that may be dropped from a crowded frame.
pub(crate) type Noises = heapless::Vec<Effect, MAX_EFFECTS_PER_FRAME>;

impl Brawl {
    /// Eases apart fighters who overlap. One who jumps high enough passes over.
    pub(crate) fn push_apart(&mut self, standing: SeatSet) {
        let mut others = standing;
        for seat in standing.iter() {
            others = others.without(seat);
            for other in others.iter() {
                let (a, b) = (seat.index(), other.index());
                let way = self.fighters[b].position - self.fighters[a].position;
                let overlap = HALF_WIDTH + HALF_WIDTH - way.x.abs();
                if overlap > Fx::ZERO && way.y.abs() < Fx::from_int(24) {
                    let side = Facing::toward(way.x).unwrap_or(self.fighters[a].facing);
                    let push = side.turn(Vec2::new(overlap / 2, Fx::ZERO));
                    self.fighters[a].position -= push;
                    self.fighters[b].position += push;
                }
            }
        }
    }

    /// Moves the fireballs and lands this frame's blows.
    pub(crate) fn fight(&mut self) -> Noises {
        let mut noises = Noises::new();
        let standing = self.standing();
        self.fly_fireballs();
        if self.round.phase != Phase::Fight {
            return noises;
        }
        // All blows are found before any lands, so two in one frame are a trade.
        let mut blows = heapless::Vec::<Blow, { 2 * Seat::COUNT }>::new();
        for seat in all_seats() {
            blows.extend(self.fireball_blow(seat, standing));
            match self.fighters[seat.index()].active_move() {
                Some(Move::Cast) => {
                    self.release_fireball(seat, standing);
                    noises.push(Effect::Fireball(seat)).ok();
                }
                Some(attack) => blows.extend(self.body_blow(seat, attack, standing)),
                None => {}
            }
        }
        for &blow in &blows {
            noises.push(self.land(blow)).ok();
        }
        noises
    }

    fn fly_fireballs(&mut self) {
        let mut flying = SeatSet::EMPTY;
        for (seat, slot) in all_seats().zip(&mut self.fireballs) {
            let Some(ball) = slot else { continue };
            ball.position += ball.heading() * FIREBALL_SPEED;
            if ball.position.x.abs() > WALL + Fx::from_int(30) || ball.position.y < Fx::ZERO {
                *slot = None;
            } else {
                flying = flying.with(seat);
            }
        }
        let meet = |a: Seat, b: Seat| match (self.fireballs[a.index()], self.fireballs[b.index()]) {
            (Some(a), Some(b)) if a.facing != b.facing => {
                const REACH: Fx = Fx::from_int(12);
                let way = a.position - b.position;
                // The box spares nearly every pair the square root.
                way.x.abs() < REACH && way.y.abs() < REACH && way.length() < REACH
            }
            _ => false,
        };
        let spent: SeatSet = flying.iter().filter(|&a| flying.iter().any(|b| meet(a, b))).collect();
        for seat in spent.iter() {
            self.fireballs[seat.index()] = None;
        }
    }

    /// Aims at the nearest rival if that is ahead, and at most 45° up or down.
    fn release_fireball(&mut self, seat: Seat, standing: SeatSet) {
        let fighter = &self.fighters[seat.index()];
        let facing = fighter.facing;
        let aim = self.way_to_rival(seat, standing).map(|(_, way)| facing.turn(way));
        let pitch = aim.filter(|aim| aim.y.abs() < aim.x).map_or(Angle::ZERO, Vec2::angle);
        let position = fighter.position + facing.turn(Move::Cast.data().tip);
        self.fireballs[seat.index()] = Some(Fireball { position, pitch, facing });
    }

    fn touched(&self, point: Vec2, targets: SeatSet) -> Option<Seat> {
        targets.iter().find(|target| self.fighters[target.index()].is_touched_at(point))
    }

    fn fireball_blow(&mut self, owner: Seat, standing: SeatSet) -> Option<Blow> {
        let ball = self.fireballs[owner.index()]?;
        let victim = self.touched(ball.position, standing.without(owner))?;
        self.fireballs[owner.index()] = None;
        Some(Blow { attacker: owner, victim, attack: Move::Cast, facing: ball.facing })
    }

    fn body_blow(&mut self, seat: Seat, attack: Move, standing: SeatSet) -> Option<Blow> {
        let fighter = &self.fighters[seat.index()];
        let facing = fighter.facing;
        let tip = fighter.position + facing.turn(attack.data().tip);
        let victim = self.touched(tip, standing.without(seat))?;
        if attack == Move::Grab && self.fighters[victim.index()].is_airborne() {
            return None;
        }
        self.fighters[seat.index()].landed = true;
        Some(Blow { attacker: seat, victim, attack, facing })
    }

    fn land(&mut self, Blow { attacker, victim, attack, facing }: Blow) -> Effect {
        let fighter = &mut self.fighters[victim.index()];
        let guards = matches!(fighter.action, Action::Guard | Action::Blocking);
        let guardable = fighter.facing != facing && attack != Move::Grab;
        if guards && guardable {
            fighter.block();
            return Effect::Guard(victim);
        }
        // A fireball has been in sight for longer than any lag.
        let sudden = guardable && attack != Move::Cast && fighter.is_at_leisure();
        let health = fighter.health;
        let data = attack.data();
        let (angle, speed) = data.launch;
        let luck = self.rng.below(3) as u8;
        fighter.health = fighter.health.saturating_sub(data.damage + luck);
        (fighter.action, fighter.timer) = (Action::Stunned, data.stun);
        fighter.velocity = facing.turn(Vec2::from_angle(angle) * speed);
        if sudden && fighter.health == 0 {
            self.reprieve(attacker, victim, health);
        }
        if attack == Move::Grab { Effect::Throw(victim) } else { Effect::Hit(victim) }
    }
}
