//! A second recording beside the first, and its players laid over it.
//!
//! A seat's sprites are those that move along when it is [relocated](Playable::relocate). That
//! leaves out scenery and scores, whether they stand still or scroll.

use super::film::Film;
use super::page::Stock;
use super::sprites::{Album, Placed, envelope};
use anyhow::Result;
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::Rectangle;
use serde::Serialize;
use std::collections::HashSet;
use tickstep::Seat;
use tickstep::math::Vec2;
use tickstep_hal::{Playable, Viewer};

/// How many pixels a seat is moved to find its sprites.
const NUDGE: i32 = 6;

/// Where a seat is, and the top of its sprites.
type Spot = (i32, i32, i32);

/// It has the first moments of its track, and may end before that does.
#[derive(Default, Serialize)]
pub(super) struct Ghost {
    name: String,
    /// By moment, then by seat. The seats after the last that is there are left off.
    places: Vec<Vec<Option<Spot>>>,
    /// The number of its film: its whole picture, and its players alone.
    reel: usize,
    #[serde(skip)]
    film: Film,
}

impl Ghost {
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    pub fn len(&self) -> usize {
        self.places.len()
    }

    /// `scroll` is that of the picture that it is laid over.
    pub fn add<G: Playable>(
        &mut self,
        album: &mut Album,
        viewer: &Viewer<'_>,
        state: &G,
        scroll: Option<Point>,
    ) -> Result<()> {
        let whole = album.paint(state, viewer);
        // Over the same ground, its players keep their place on that and not on the screen.
        let shift = whole.scroll.zip(scroll).and_then(|(own, other)| {
            let shift = Point::new(own.x.checked_sub(other.x)?, own.y.checked_sub(other.y)?);
            let Size { width, height } = G::SCREEN;
            (shift.x.unsigned_abs() < width && shift.y.unsigned_abs() < height).then_some(shift)
        });
        let (shift, mut players, mut places) = (shift.unwrap_or_default(), Vec::new(), Vec::new());
        for seat in (0..Seat::COUNT as u8).map(Seat::new) {
            let Some(place) = state.locate(seat) else { continue };
            // Towards the middle, as an edge would cut its sprites.
            let nudge = if place.x.round() < G::SCREEN.width as i32 / 2 { NUDGE } else { -NUDGE };
            let mut moved = state.clone();
            moved.relocate(seat, place + Vec2::from_ints(nudge as i16, 0));
            let mut own = moved_along(&whole.sprites, &album.paint(&moved, viewer).sprites, nudge);
            let place = Point::new(place.x.round(), place.y.round());
            let areas = Vec::from_iter(own.iter().map(|&placed| album.bounds(placed)));
            let bounds = figure(&areas, place);
            own.retain(|&placed| touches(&bounds, &album.bounds(placed)));
            // With a camera for each cabinet, `locate` speaks of the seat's own.
            let is_astray = !own.is_empty() && !bounds.offset(2).contains(place);
            let at = shift + if is_astray { bounds.center() } else { place };
            let top = if own.is_empty() { at.y } else { bounds.top_left.y + shift.y };
            places.resize(seat.index(), None);
            places.push(Some((at.x, at.y, top)));
            players.extend(own.iter().map(|&placed| Placed { at: placed.at + shift, ..placed }));
        }
        self.places.push(places);
        Ok(self.film.add(&whole.sprites, Some(&players))?)
    }

    pub fn finish(&mut self, stock: &mut Stock) -> Result<()> {
        self.reel = stock.shelve(std::mem::take(&mut self.film).finish()?);
        Ok(())
    }
}

/// The sprites of `before` that are about `nudge` pixels further along in `after`. A camera that
/// follows the seat moves all others the opposite way.
fn moved_along(before: &[Placed], after: &[Placed], nudge: i32) -> Vec<Placed> {
    let (old, new): (HashSet<_>, HashSet<_>) = (before.iter().collect(), after.iter().collect());
    let ways = (NUDGE - 1..=NUDGE * 3 / 2 + 1).map(|x| x * nudge.signum());
    let ways: Vec<_> = ways.flat_map(|x| (-1..=1).map(move |y| Point::new(x, y))).collect();
    let has_arrived = |placed: Placed| new.contains(&placed) && !old.contains(&placed);
    let has_moved = |placed: &&Placed| {
        !new.contains(placed)
            && ways.iter().any(|&way| has_arrived(Placed { at: placed.at + way, ..**placed }))
    };
    before.iter().filter(has_moved).copied().collect()
}

/// The area of the sprites that hang together with the one at `place`, or else with the largest.
/// The rest only seemed to move, being one of many alike.
fn figure(areas: &[Rectangle], place: Point) -> Rectangle {
    let rank = |area: &&Rectangle| (area.contains(place), area.size.width * area.size.height);
    let mut figure = areas.iter().max_by_key(rank).copied().unwrap_or_default();
    loop {
        let grown = envelope(areas.iter().copied().filter(|area| touches(&figure, area)));
        if std::mem::replace(&mut figure, grown) == grown {
            return figure;
        }
    }
}

fn touches(one: &Rectangle, other: &Rectangle) -> bool {
    !one.is_zero_sized() && !one.offset(NUDGE).intersection(other).is_zero_sized()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ship_is_told_from_scrolling_ground_scores_and_a_row_of_bullets() {
        let picture = |places: [(u32, i32, i32); 5]| {
            places.map(|(sprite, x, y)| Placed { sprite, at: Point::new(x, y) })
        };
        let before = picture([(0, 0, 0), (1, 100, 100), (2, 40, 20), (2, 50, 20), (3, 5, 5)]);
        let after = picture([(0, -3, 0), (1, 106, 100), (2, 37, 20), (2, 47, 20), (3, 5, 5)]);
        let moved = moved_along(&before, &after, NUDGE);
        assert_eq!(moved, before[1..3]);
        let areas =
            [(0, 24), (1, 8)].map(|(n, side)| Rectangle::new(moved[n].at, Size::new_equal(side)));
        assert_eq!(figure(&areas, Point::zero()), areas[0]);
    }
}
