//! Pairs of pictures on a reel. `page/film.js` reads it.
//!
//! Each sprite is given by one of the picture before, which is expected to move on as it did, and
//! to change into what the last like it changed into. Most sprites then take one byte that
//! compresses well. The second picture of a pair is given by the first.

use super::reel::Reel;
use super::sprites::Placed;
use embedded_graphics::prelude::Point;
use std::collections::HashMap;
use std::io;

/// A sprite's first byte has the way from its expected place, if within this many pixels.
const NEAR: i32 = 3;
const FAR: u8 = ((2 * NEAR + 1) * (2 * NEAR + 1)) as u8;
const OTHER_MODEL: u8 = 0x40;
const OTHER_SPRITE: u8 = 0x80;
/// A longer step than this is a jump, and says nothing about the next.
const FASTEST: i32 = 16;
/// How far in the list a model is looked for, to either side.
const SEARCH: usize = 128;

const NO_SECOND: u64 = 0;
const SAME_AS_FIRST: u64 = 1;
const OWN_SECOND: u64 = 2;

/// Speeds are kept in this many parts of a pixel, and averaged over this many pictures.
const PARTS: i32 = 64;
const MEMORY: i32 = 8;

/// A sprite of the picture before.
#[derive(Clone, Copy, Default)]
struct Model {
    placed: Placed,
    speed: Point,
    /// Of how many steps that is the mean.
    age: i32,
}

impl Model {
    fn expected_at(&self) -> Point {
        let pixels = |parts: i32| (parts + PARTS / 2).div_euclid(PARTS);
        self.placed.at + Point::new(pixels(self.speed.x), pixels(self.speed.y))
    }
}

#[derive(Default)]
pub(super) struct Film {
    reel: Reel,
    last: Vec<Model>,
}

impl Film {
    pub fn add(&mut self, first: &[Placed], second: Option<&[Placed]>) -> io::Result<()> {
        if self.reel.begin_entry()? {
            self.last.clear();
        }
        self.last = put_picture(&mut self.reel, first, &self.last);
        match second {
            None => self.reel.put(NO_SECOND),
            Some(second) if second == first => self.reel.put(SAME_AS_FIRST),
            Some(second) => {
                self.reel.put(OWN_SECOND);
                let still: Vec<_> =
                    first.iter().map(|&placed| Model { placed, ..Model::default() }).collect();
                put_picture(&mut self.reel, second, &still);
            }
        }
        Ok(())
    }

    pub fn finish(self) -> io::Result<String> {
        self.reel.finish()
    }
}

fn put_picture(reel: &mut Reel, picture: &[Placed], models: &[Model]) -> Vec<Model> {
    reel.put(picture.len() as u64);
    let drift = drift(picture, models);
    reel.put_signed(drift.x.into());
    reel.put_signed(drift.y.into());
    let mut models = models.to_vec();
    models.iter_mut().for_each(|model| model.placed.at += drift);
    let (mut next, mut changes) = (0, HashMap::new());
    let put = |&placed: &Placed| {
        let expected = |sprite| changes.get(&sprite).copied().unwrap_or(sprite);
        let index = closest(&models, next, placed);
        let model = models.get(index).copied().unwrap_or_default();
        let old = model.placed;
        let (way, is_other) =
            (placed.at - model.expected_at(), expected(old.sprite) != placed.sprite);
        let is_near = reach(way) <= NEAR;
        let code =
            if is_near { ((way.y + NEAR) * (2 * NEAR + 1) + way.x + NEAR) as u8 } else { FAR };
        let flag = |flag, is_set| if is_set { flag } else { 0 };
        reel.put_byte(code | flag(OTHER_MODEL, index != next) | flag(OTHER_SPRITE, is_other));
        if index != next {
            reel.put_signed(index as i64 - next as i64);
        }
        if is_other {
            reel.put(placed.sprite.into());
        }
        if !is_near {
            reel.put_signed(way.x.into());
            reel.put_signed(way.y.into());
        }
        let step = placed.at - old.at;
        let is_same_thing = reach(step) <= FASTEST;
        if is_other && is_same_thing {
            changes.insert(old.sprite, placed.sprite);
        }
        next = index + usize::from(is_same_thing);
        if !is_same_thing {
            return Model { placed, ..Model::default() };
        }
        let age = if is_near { MEMORY.min(model.age + 1) } else { 1 };
        Model { placed, speed: model.speed + (step * PARTS - model.speed) / age, age }
    };
    picture.iter().map(put).collect()
}

/// The way by which most sprites miss their expected place, as when a camera has moved.
fn drift(picture: &[Placed], models: &[Model]) -> Point {
    let (mut next, mut ways) = (0, Vec::new());
    for &placed in picture {
        let index = closest(models, next, placed);
        let way = models.get(index).map(|model| placed.at - model.expected_at());
        let way = way.filter(|&way| reach(way) <= FASTEST);
        next = index + usize::from(way.is_some());
        ways.extend(way);
    }
    ways.sort();
    ways.chunk_by(PartialEq::eq).max_by_key(|same| same.len()).map_or(Point::zero(), |same| same[0])
}

/// The index of the best model for `placed`, which is `next` unless another is clearly better.
fn closest(models: &[Model], next: usize, placed: Placed) -> usize {
    let cost = |index: usize| {
        let Some(model) = models.get(index) else { return 2 * FASTEST };
        let way = reach(placed.at - model.expected_at()).min(2 * FASTEST);
        way + i32::from(model.placed.sprite != placed.sprite) + if index == next { 0 } else { NEAR }
    };
    if cost(next) <= NEAR {
        return next;
    }
    let around =
        (next..models.len().min(next + SEARCH)).chain((next.saturating_sub(SEARCH)..next).rev());
    around.min_by_key(|&index| cost(index)).filter(|&index| cost(index) <= FASTEST).unwrap_or(next)
}

fn reach(way: Point) -> i32 {
    way.x.abs().max(way.y.abs())
}
