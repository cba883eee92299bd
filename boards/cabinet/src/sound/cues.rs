//! Which sounds the latest frames have had, so that running them again repeats none.
//!
//! The kernel's stages do not serve here. They tell of a cancellation only when its frame is
//! confirmed, which is too late to tell a sound that has moved from a second one.

use super::voices::{Ticket, Voices};
use crate::settings::WINDOW;
use core::ptr;
use tickstep::Frame;
use tickstep_hal::{Sound, SoundSource};

/// A sound that a rollback moves by up to this many frames is the same sound.
pub(super) const NEAR: i32 = 5;
/// No rollback reaches a cue that is older, nor moves a sound near it.
const MEMORY: i32 = WINDOW as i32 + NEAR;
pub(super) const CUES: usize = 24;

struct Cue {
    sound: Sound,
    frame: Frame,
    /// None if it came while the cabinet was to be quiet.
    ticket: Option<Ticket>,
    /// A rollback has gone back beyond it, and not come upon it again.
    undone: bool,
}

pub(super) struct Cues(heapless::Vec<Cue, CUES>);

impl Cues {
    pub const fn new() -> Self {
        Self(heapless::Vec::new())
    }

    /// What is playing plays on.
    pub fn forget(&mut self) {
        self.0.clear();
    }

    /// `frame` has been run again, and its sounds follow.
    pub fn undo_from(&mut self, frame: Frame) {
        for cue in &mut self.0 {
            cue.undone |= !frame.is_after(cue.frame);
        }
    }

    /// The latest run of `frame` had `sound`.
    #[inline(never)]
    pub fn note(&mut self, frame: Frame, sound: Sound, audible: bool, voices: &mut Voices) {
        let distance = |cue: &Cue| cue.frame.since(frame).unsigned_abs();
        // Twice the same in one frame is one sound.
        let fits = |cue: &&mut Cue| {
            let reach = if cue.undone { NEAR as u32 } else { 0 };
            distance(cue) <= reach && is_same(&cue.sound, &sound)
        };
        if let Some(cue) = self.0.iter_mut().filter(fits).min_by_key(|cue| distance(cue)) {
            (cue.frame, cue.undone) = (frame, false);
            cue.ticket.inspect(|&ticket| voices.set_fading(ticket, false));
        } else if !self.0.is_full() {
            // Without a cue, a sound would start anew in every rollback.
            let ticket = audible.then(|| voices.start(sound));
            self.0.push(Cue { sound, frame, ticket, undone: false }).ok();
        }
    }

    /// `frame` has had its first run. What was undone, and has not come back by now, fades.
    pub fn reach(&mut self, frame: Frame, voices: &mut Voices) {
        for index in (0..self.0.len()).rev() {
            let Cue { ticket, undone, frame: cued, .. } = self.0[index];
            if let Some(ticket) = ticket.filter(|_| undone && frame.since(cued) >= NEAR) {
                voices.set_fading(ticket, true);
            }
            if frame.since(cued) > MEMORY {
                self.0.swap_remove(index);
            }
        }
    }
}

fn is_same(one: &Sound, other: &Sound) -> bool {
    use SoundSource::{Sample, Sweep, Tune};
    match (one.source, other.source) {
        _ if one.percent != other.percent => false,
        (Sweep { noisy, from, to, millis }, Sweep { noisy: a, from: b, to: c, millis: d }) => {
            (noisy, from, to, millis) == (a, b, c, d)
        }
        (Tune { notes, millis }, Tune { notes: a, millis: b }) => (notes, millis) == (a, b),
        // A recording is too long to compare in a tick.
        (Sample { levels, rate }, Sample { levels: a, rate: b }) => ptr::eq(levels, a) && rate == b,
        _ => false,
    }
}
