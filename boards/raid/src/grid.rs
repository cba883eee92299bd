//! Finds the enemy at a place without trying every one.

use crate::MAX_ENEMIES;
use crate::enemy::Enemy;
use crate::geometry::{PIXEL, Place};

/// A cell is 32 pixels wide, and no enemy reaches further than half of that.
const CELL_SHIFT: u32 = 8;
const HALF_CELL: i32 = 16 * PIXEL;
const SIDE: usize = 16;

/// For each cell, a chain of the enemies whose middle is in it. Links count from 1, and 0 ends a
/// chain. Cells wrap around, which only makes a chain longer.
pub(crate) struct Grid {
    first: [u8; SIDE * SIDE],
    next: [u8; MAX_ENEMIES],
}

#[inline]
fn cell(at: Place) -> usize {
    ((at.y >> CELL_SHIFT) as usize % SIDE) * SIDE + (at.x >> CELL_SHIFT) as usize % SIDE
}

impl Grid {
    #[inline]
    pub fn new(enemies: &[Enemy]) -> Self {
        let mut grid = Self { first: [0; SIDE * SIDE], next: [0; MAX_ENEMIES] };
        for (index, (enemy, next)) in enemies.iter().zip(&mut grid.next).enumerate() {
            *next = core::mem::replace(&mut grid.first[cell(enemy.at)], index as u8 + 1);
        }
        grid
    }

    /// A living one of `enemies`, from which the grid was made, that covers `at`.
    #[inline]
    pub fn find<'a>(&self, enemies: &'a mut [Enemy], at: Place) -> Option<&'a mut Enemy> {
        let corner = cell(at.moved((-HALF_CELL, -HALF_CELL)));
        let beside = corner / SIDE * SIDE + (corner + 1) % SIDE;
        for cell in [corner, beside, corner + SIDE, beside + SIDE] {
            let mut link = self.first[cell % (SIDE * SIDE)];
            while link != 0 {
                let index = usize::from(link - 1) % MAX_ENEMIES;
                let enemy = &enemies[index];
                if enemy.at.is_near(at, enemy.kind.traits().reach.into()) && enemy.health > 0 {
                    return Some(&mut enemies[index]);
                }
                link = self.next[index];
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::enemy::Kind;
    use crate::geometry::{HEIGHT, Heading, WIDTH};
    use tickstep::math::Rng;

    #[test]
    fn the_grid_finds_what_trying_every_enemy_finds() {
        let mut rng = Rng::new(1);
        let mut place = || {
            let mut along = |size: i32| rng.below(((size + 80) * PIXEL) as u32) as i32;
            Place::pixel(-40, -40).moved((along(WIDTH), along(HEIGHT)))
        };
        let mut enemies: [Enemy; MAX_ENEMIES] = core::array::from_fn(|index| {
            Enemy::new([Kind::Drone, Kind::Gunship][index % 2], place(), Heading::NORTH, 0)
        });
        let grid = Grid::new(&enemies);
        for at in core::iter::repeat_with(place).take(50_000) {
            let covers = |enemy: &Enemy| enemy.at.is_near(at, enemy.kind.traits().reach.into());
            let expected = enemies.iter().any(covers).then_some(true);
            assert_eq!(grid.find(&mut enemies, at).map(|enemy| covers(enemy)), expected);
        }
    }
}
