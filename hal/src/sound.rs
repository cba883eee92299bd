//! What a game's effects sound like.

use crate::Viewer;
use tickstep::Game;

/// Gives the sound of an effect, for the players in front of one cabinet. It is asked again after
/// a rollback, and must then give the same.
pub type Sounds<G> = fn(<G as Game>::Effect, &Viewer<'static>) -> Sound;

/// A tone, a noise, a tune or a recording, for [`Playable::SOUNDS`](crate::Playable::SOUNDS).
/// Pitches are kept within 20 to 8,000 Hz.
///
/// ```
/// use tickstep_hal::Sound;
///
/// let laser = Sound::tone(1800, 150).slide_to(300);
/// let far_blast = Sound::noise(1500, 400).slide_to(200).loudness(40);
/// let fanfare = Sound::tune(&[523, 659, 784, 0, 1047], 90);
/// let click = Sound::sample(&[128, 255, 0, 190, 70, 128], 8000);
/// ```
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Sound {
    #[doc(hidden)]
    pub source: SoundSource,
    #[doc(hidden)]
    pub percent: u8,
}

#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub enum SoundSource {
    Sweep { noisy: bool, from: u16, to: u16, millis: u16 },
    Tune { notes: &'static [u16], millis: u16 },
    Sample { levels: &'static [u8], rate: u16 },
}

impl Sound {
    /// For an effect that is not heard.
    pub const SILENCE: Self = Self::tone(0, 0).loudness(0);

    /// A square wave that dies away within `millis`.
    pub const fn tone(hertz: u16, millis: u16) -> Self {
        Self::of(SoundSource::Sweep { noisy: false, from: hertz, to: hertz, millis })
    }

    /// A noise that dies away within `millis`. It rumbles at 200 Hz and hisses at 4,000.
    pub const fn noise(hertz: u16, millis: u16) -> Self {
        Self::of(SoundSource::Sweep { noisy: true, from: hertz, to: hertz, millis })
    }

    /// Tones of `millis` each, at these pitches in hertz. A pitch of 0 is a rest.
    pub const fn tune(notes: &'static [u16], millis: u16) -> Self {
        Self::of(SoundSource::Tune { notes, millis })
    }

    /// A recording of one channel, with `rate` levels a second, from 1,000 to 48,000. Each is an
    /// unsigned byte with silence at 128, as in an 8-bit WAV file without its header.
    pub const fn sample(levels: &'static [u8], rate: u16) -> Self {
        Self::of(SoundSource::Sample { levels, rate })
    }

    /// Has a tone or a noise glide to this pitch by its end. It changes no tune or recording.
    #[must_use]
    pub const fn slide_to(mut self, hertz: u16) -> Self {
        if let SoundSource::Sweep { to, .. } = &mut self.source {
            *to = hertz;
        }
        self
    }

    /// Sets the amplitude, up to the 100 percent that a sound has at first.
    #[must_use]
    pub const fn loudness(self, percent: u8) -> Self {
        Self { percent: if percent < 100 { percent } else { 100 }, ..self }
    }

    const fn of(source: SoundSource) -> Self {
        Self { source, percent: 100 }
    }
}
