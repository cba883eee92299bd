//! Who hits whom, and what comes of it.

use crate::debris::{Blast, Pickup, Prize};
use crate::enemy::Kind;
use crate::geometry::{PIXEL, Place};
use crate::grid::Grid;
use crate::{Effect, Raid};
use tickstep::{Seat, SeatSet, Step};

const RAM_DAMAGE: u8 = 6;
const BOSS_POINTS: u32 = 5000;
/// A pickup within so many pixels is taken.
const GRASP: i32 = 16;

impl Raid {
    pub(crate) fn fight(&mut self, step: &mut Step<'_, Self>) {
        let grid = Grid::new(&self.enemies);
        let mut killers = self.land_shots(&grid);
        for seat in step.seats().iter() {
            if self.spread_shock(seat) {
                killers = killers.with(seat);
            }
            if self.pilots[seat.index()].is_flying() {
                self.collect(seat, step);
                self.endanger(seat, &grid, step);
            }
        }
        self.sink_boss(step);
        self.clear_wrecks();
        for seat in killers.iter() {
            step.emit(Effect::Kill(seat));
        }
    }

    /// Returns the seats that destroyed something.
    fn land_shots(&mut self, grid: &Grid) -> SeatSet {
        let mut killers = SeatSet::EMPTY;
        let enemies = &mut *self.enemies;
        self.bullets.shots.keep(|shot| {
            let at = shot.at();
            let points = if let Some(enemy) = grid.find(enemies, at) {
                enemy.hurt(1);
                if enemy.health > 0 {
                    return false;
                }
                killers = killers.with(shot.seat());
                enemy.kind.traits().points
            } else if let Some(boss) = self.boss.as_mut().filter(|boss| boss.covers(at)) {
                boss.hurt(1);
                10
            } else {
                return true;
            };
            self.pilots[shot.seat().index()].earn(points.into());
            false
        });
        killers
    }

    /// A bomb's shock wave sweeps away flak and wears down enemies. Returns whether it killed.
    fn spread_shock(&mut self, seat: Seat) -> bool {
        let pilot = &mut self.pilots[seat.index()];
        // Seats take turns, so that many bombs at once make no slow frame.
        let has_turn = pilot.shock > 0 && (self.clock ^ u16::from(seat.number())) & 3 == 0;
        let Some(radius) = pilot.shock_radius().filter(|_| has_turn) else { return false };
        let centre = pilot.at;
        let reaches = |place: Place| centre.distance(place) < radius * PIXEL;
        self.bullets.flak.keep(|flak| !reaches(flak.at()));
        if let Some(boss) = self.boss.as_mut().filter(|it| reaches(it.at) && !it.is_dying()) {
            boss.hurt(8);
        }
        let mut killed = false;
        for enemy in self.enemies.iter_mut().filter(|it| it.health > 0 && reaches(it.at)) {
            enemy.hurt(8);
            if enemy.health == 0 {
                pilot.earn(enemy.kind.traits().points.into());
                killed = true;
            }
        }
        killed
    }

    fn collect(&mut self, seat: Seat, step: &mut Step<'_, Self>) {
        let pilot = &mut self.pilots[seat.index()];
        self.pickups.keep(|pickup| {
            let taken = pickup.at.is_near(pilot.at, GRASP);
            if taken {
                pilot.collect(pickup.prize);
                step.emit(Effect::Pickup(seat));
            }
            !taken
        });
    }

    fn endanger(&mut self, seat: Seat, grid: &Grid, step: &mut Step<'_, Self>) {
        let pilot = &mut self.pilots[seat.index()];
        if pilot.shield > 0 {
            return;
        }
        let rammed = grid.find(&mut self.enemies, pilot.at).filter(|it| it.kind != Kind::Turret);
        if let Some(enemy) = rammed {
            enemy.hurt(RAM_DAMAGE);
        } else if !self.bullets.strikes(pilot.at)
            && !self.boss.as_ref().is_some_and(|boss| boss.covers(pilot.at))
        {
            return;
        }
        let crashed = pilot.hurt();
        self.blasts.push(if crashed { Blast::big(pilot.at) } else { Blast::small(pilot.at) });
        step.emit(if crashed { Effect::Crash(seat) } else { Effect::Hit(seat) });
    }

    /// A beaten fortress burns for a while, and takes everything with it.
    fn sink_boss(&mut self, step: &mut Step<'_, Self>) {
        let Some(boss) = self.boss.filter(|boss| boss.is_dying()) else { return };
        if boss.age & 3 == 0 {
            let dice = self.rng.next_u32();
            let way = (i32::from(dice as i8) * 3, i32::from((dice >> 8) as i8) * 3 / 2);
            self.blasts.push(Blast::big(boss.at.moved(way)));
        }
        if boss.is_gone() {
            (self.boss, self.bullets.flak) = (None, Default::default());
            self.enemies.iter_mut().for_each(|enemy| enemy.health = 0);
            step.seats().iter().for_each(|seat| self.pilots[seat.index()].earn(BOSS_POINTS));
            step.emit(Effect::Victory);
        }
    }

    fn clear_wrecks(&mut self) {
        self.enemies.keep(|enemy| {
            if enemy.health > 0 {
                return true;
            }
            let at = enemy.at;
            let is_big = matches!(enemy.kind, Kind::Gunship | Kind::Turret);
            self.blasts.push(if is_big { Blast::big(at) } else { Blast::small(at) });
            let prize = match (enemy.kind, self.rng.next_u32() & 63) {
                (Kind::Gunship, 0..40) | (_, 0..3) => Prize::Power,
                (Kind::Gunship, 40..52) | (_, 3) => Prize::Bomb,
                (Kind::Gunship, _) | (_, 4) => Prize::Repair,
                (Kind::Turret, _) | (_, 5..9) => Prize::Medal,
                _ => return false,
            };
            self.pickups.push(Pickup { at: at.confined(8), prize });
            false
        });
    }
}
