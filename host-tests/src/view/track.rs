//! One cabinet's moments on a page. `page/track.js` reads it.

use super::film::Film;
use super::ghost::Ghost;
use super::page::Stock;

use super::states::States;
use anyhow::Result;
use embedded_graphics::prelude::Point;
use serde::{Serialize, Serializer};
use tickstep::{Cabinet, Digest, Frame, FrameInputs, Seat};
use tickstep_hal::{Playable, Viewer};

/// The lists of numbers have an entry for each moment; they are apart because they compress better so.
#[derive(Default, Serialize)]
pub(super) struct Track {
    pub cabinet: Option<Cabinet>,
    /// Whose each seat is.
    pub owners: [Option<Cabinet>; Seat::COUNT],
    /// Of the left and the right picture, each from a moment on.
    pub captions: Vec<(usize, [String; 2])>,
    /// The moments after which there is nothing to show, each with the time at which that begins.
    ends: Vec<(usize, f64)>,
    /// In milliseconds. They rise.
    #[serde(serialize_with = "steps")]
    times: Vec<i64>,
    #[serde(serialize_with = "steps")]
    frames: Vec<i64>,
    /// By seat: the moments at which its input changes, and to what. Null while it is absent.
    inputs: [Vec<(usize, Option<u32>)>; Seat::COUNT],
    pub guessed: Vec<u8>,
    pub corrected: Vec<u8>,
    /// For how many more ticks it was shown, by the views.
    pub repeats: Vec<u16>,
    /// How many pixels differ between the two pictures.
    misses: Vec<u32>,
    /// The numbers of the confirmed states.
    #[serde(serialize_with = "steps")]
    states: Vec<i64>,
    /// The numbers of its film and its shown states, unless it has no pictures.
    reels: Option<[usize; 2]>,
    pub ghost: Option<Ghost>,
    #[serde(skip)]
    shooting: Option<(Film, States)>,
}

fn steps<S: Serializer>(numbers: &[i64], to: S) -> Result<S::Ok, S::Error> {
    to.collect_seq(
        numbers.iter().scan(0, |last, &number| Some(number - std::mem::replace(last, number))),
    )
}

impl Track {
    pub fn len(&self) -> usize {
        self.times.len()
    }

    pub fn last_time(&self) -> Option<f64> {
        self.times.last().map(|&time| time as f64)
    }

    /// Adds a moment. Either every moment is then [shot](Self::shoot) or none is, and the same
    /// goes for `guessed`, `corrected` and `repeats`.
    pub fn push(&mut self, time: f64, frame: Frame, inputs: &FrameInputs) {
        let moment = self.len();
        // Several views of one frame have one time.
        self.times.push((time.round() as i64).max(self.times.last().map_or(i64::MIN, |it| it + 1)));
        self.frames.push(frame.number().into());
        for (seat, changes) in (0..Seat::COUNT as u8).map(Seat::new).zip(&mut self.inputs) {
            // A lane has 32 rows, which the words of a wide input share.
            let folded = |bits: u128| (bits ^ bits >> 32 ^ bits >> 64 ^ bits >> 96) as u32;
            let input = inputs.packed_wide(seat).map(folded);
            if changes.last().and_then(|last| last.1) != input {
                changes.push((moment, input));
            }
        }
    }

    /// Captions the moments that are pushed from now on.
    pub fn caption(&mut self, left: &str, right: &str) {
        if self.captions.last().is_none_or(|(_, last)| *last != [left, right]) {
            self.captions.push((self.len(), [left.into(), right.into()]));
        }
    }

    /// The last moment lasts until `time`, and nothing follows on it.
    pub fn end(&mut self, time: f64) {
        let last =
            self.len().checked_sub(1).filter(|&it| self.ends.last().is_none_or(|end| end.0 != it));
        self.ends.extend(last.map(|last| (last, time.round())));
    }

    /// Returns how far the left picture is scrolled.
    pub fn shoot<G: Playable>(
        &mut self,
        stock: &mut Stock,
        viewer: &Viewer<'_>,
        left: &G,
        right: Option<&G>,
    ) -> Result<Option<Point>> {
        let Stock { album, vocabulary, states, state_keys, .. } = stock;
        let (digest, picture) = (Digest::of(left), album.paint(left, viewer));
        let (number, is_new) = state_keys.insert_full((self.frames[self.len() - 1], digest.bits()));
        self.states.push(number as i64);
        let other = right.filter(|&right| Digest::of(right) != digest);
        let fields = if is_new || other.is_some() { vocabulary.fields(left) } else { Vec::new() };
        if is_new {
            states.add(&fields)?;
        }
        let (film, shown) = self.shooting.get_or_insert_default();
        if let Some(other) = other {
            let second = album.paint(other, viewer).sprites;
            self.misses.push(album.difference(&picture.sprites, &second, G::SCREEN));
            film.add(&picture.sprites, Some(&second))?;
            shown.add_like(&vocabulary.fields(other), &fields)?;
        } else {
            self.misses.push(0);
            film.add(&picture.sprites, right.map(|_| &picture.sprites[..]))?;
            // No state has no fields, so this stands for the confirmed one.
            shown.add_like(&[], &[])?;
        }
        Ok(picture.scroll)
    }

    pub fn finish(&mut self, stock: &mut Stock) -> Result<()> {
        if let Some((film, states)) = self.shooting.take() {
            self.reels = Some([stock.shelve(film.finish()?), stock.shelve(states.finish()?)]);
        }
        self.ghost.as_mut().map_or(Ok(()), |ghost| ghost.finish(stock))
    }
}
