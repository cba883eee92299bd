//! Sound. The cabinet tells a [`Mixer`] what the match does, and the board takes samples from it.

mod cues;
mod hurry;
#[cfg(test)]
mod tests;
mod voice;
mod voices;

use crate::Board;
use crate::view::frame_time;
use core::marker::PhantomData;
use cues::Cues;
use hurry::Hurry;
use tickstep::{Frame, Instant, SeatSet};
use tickstep_hal::{Playable, Sound, Viewer};
use voices::Voices;

const SAMPLE_RATE: u32 = 16_000;
/// For each volume, of 256. The steps are of 3 dB.
const GAINS: [u16; 11] = [0, 11, 16, 23, 32, 45, 64, 91, 128, 181, 256];
pub(crate) const LOUDEST: u8 = GAINS.len() as u8 - 1;
/// The loudest at which four sounds together are never clipped.
pub(crate) const USUAL_VOLUME: u8 = 8;
/// Lets the operator hear the volume that is being set.
const BEEP: Sound = Sound::tone(880, 200);

/// A board's way to its loudspeaker: a [`Mixer`] behind a lock. An interrupt or a thread of the
/// board's own calls [`Mixer::mix`], so that a long tick causes no gap.
pub trait Speaker {
    /// Calls `change` with the lock held. That takes microseconds.
    fn with_mixer(&self, change: &mut dyn FnMut(&mut Mixer));
}

/// The sounds that a cabinet is playing. It can be a `static`.
pub struct Mixer {
    cues: Cues,
    voices: Voices,
}

impl Mixer {
    /// Samples a second.
    pub const SAMPLE_RATE: u32 = SAMPLE_RATE;

    /// A silent one.
    pub const fn new() -> Self {
        Self { cues: Cues::new(), voices: Voices::new() }
    }

    /// Whether all samples are zero until the cabinet starts a sound. They need not be taken.
    #[inline]
    pub fn is_silent(&self) -> bool {
        self.voices.are_silent()
    }

    /// Fills `samples` with what comes next, in the form that `convert` gives.
    #[inline]
    pub fn mix<T: Copy>(&mut self, samples: &mut [T], convert: impl Fn(i16) -> T) {
        self.voices.mix(samples, convert);
    }
}

impl Default for Mixer {
    fn default() -> Self {
        Self::new()
    }
}

/// Turns a match into sounds. For a game that has none, all of it compiles to nothing.
pub(crate) struct Soundtrack<G>(Option<Wired>, PhantomData<G>);

struct Wired {
    speaker: &'static dyn Speaker,
    viewer: Viewer<'static>,
    volume: u8,
    /// The last frame that has been run.
    latest: Frame,
    hurry: Hurry,
}

impl<G: Playable> Soundtrack<G> {
    pub fn new(board: &mut impl Board, seats: SeatSet, volume: u8) -> Self {
        let speaker = if const { G::SOUNDS.is_some() } { board.speaker() } else { None };
        Self::on(speaker, Viewer::new(seats, board.assets()), volume)
    }

    #[inline]
    fn on(speaker: Option<&'static dyn Speaker>, viewer: Viewer<'static>, volume: u8) -> Self {
        let wired = speaker.map(|speaker| {
            speaker.with_mixer(&mut |mixer| mixer.voices.set_gain(GAINS[usize::from(volume)]));
            let hurry = Hurry::new(const { frame_time::<G>() });
            Wired { speaker, viewer, volume, latest: Frame::ZERO, hurry }
        });
        Self(wired, PhantomData)
    }

    #[inline]
    fn wired(&mut self) -> Option<&mut Wired> {
        if const { G::SOUNDS.is_some() } { self.0.as_mut() } else { None }
    }

    /// A change takes effect at once, with a beep.
    #[inline]
    pub fn set_volume(&mut self, volume: u8) {
        if let Some(wired) = self.wired().filter(|wired| wired.volume != volume) {
            wired.volume = volume;
            wired.speaker.with_mixer(&mut |mixer| {
                mixer.voices.set_gain(GAINS[usize::from(volume)]);
                mixer.voices.start(BEEP);
            });
        }
    }

    /// The state of `frame` has replaced the old one. Unless it `begins` a match, the frames that
    /// follow it are past.
    #[inline]
    pub fn loaded(&mut self, frame: Frame, begins: bool, now: Instant) {
        if let Some(wired) = self.wired() {
            wired.latest = frame;
            wired.hurry.expect(!begins, now);
            wired.speaker.with_mixer(&mut |mixer| mixer.cues.forget());
        }
    }

    /// A run of `frame` has emitted `effects`. They start no sound unless the match is `shown`.
    #[inline]
    pub fn emitted(&mut self, frame: Frame, effects: &[G::Effect], shown: bool, now: Instant) {
        let (Some(wired), Some(sound_of)) = (self.wired(), G::SOUNDS) else { return };
        let first_run = frame.is_after(wired.latest);
        if first_run {
            wired.latest = frame;
            wired.hurry.note_frame(now);
        }
        let audible = shown && !wired.hurry.is_on();
        wired.speaker.with_mixer(&mut |Mixer { cues, voices }| {
            if !first_run {
                cues.undo_from(frame);
            }
            let sounds = effects.iter().map(|&effect| sound_of(effect, &wired.viewer));
            for sound in sounds.filter(|sound| sound.percent > 0) {
                cues.note(frame, sound, audible, voices);
            }
            if first_run {
                cues.reach(frame, voices);
            }
        });
    }
}
