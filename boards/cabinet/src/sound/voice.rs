//! One sound while it plays.
//!
//! Every sound is a level that jumps now and then. A voice writes only the jumps, which the mixer
//! adds up, so a tone costs by its pitch and not by the sample rate.

use super::SAMPLE_RATE;
use tickstep_hal::{Sound, SoundSource};

/// Time is counted in these parts of a sample.
const PARTS: u32 = 256;
const SECOND: u32 = SAMPLE_RATE * PARTS;
/// The fixed-point one, for fractions of a note's length and of the full amplitude.
const ONE: i32 = 1 << 12;
/// The samples that a fade takes.
pub(super) const FADE: i32 = 1024;

/// A stretch of one pitch or glide, or a whole recording.
#[derive(Clone, Copy)]
struct Note {
    length: u32,
    /// The fraction of it that one part of a sample is, times 2³¹.
    pace: u32,
    /// The time between two jumps at its start, and how much that grows by its end.
    period: i32,
    glide: i32,
    amplitude: i32,
}

impl Note {
    const NONE: Self = Self { length: 0, pace: 0, period: 0, glide: 0, amplitude: 0 };

    /// Note `index` of `sound`, unless that has ended before.
    #[inline(never)] // Rare, so a linker script can leave it out of RAM.
    fn of(sound: &Sound, index: usize) -> Option<Self> {
        let half_wave = |hertz: u16| (SECOND / 2 / u32::from(hertz.clamp(20, 8000))) as i32;
        let time = |millis| u32::from(millis) * (SECOND / 1000);
        let (length, period, last_period, percent) = match sound.source {
            SoundSource::Tune { notes, millis } => {
                let hertz = *notes.get(index)?;
                let percent = if hertz == 0 { 0 } else { sound.percent };
                (time(millis), half_wave(hertz), half_wave(hertz), percent)
            }
            _ if index > 0 => return None,
            SoundSource::Sweep { from, to, millis, .. } => {
                (time(millis), half_wave(from), half_wave(to), sound.percent)
            }
            SoundSource::Sample { levels, rate } => {
                let period = SECOND / u32::from(rate.clamp(1000, 48_000));
                let length = (levels.len() as u32).saturating_mul(period).min(1 << 31);
                (length, period as i32, period as i32, sound.percent)
            }
        };
        let (pace, amplitude) =
            ((1_u32 << 31).checked_div(length)?, i32::from(percent) * ONE / 100);
        Some(Self { length, pace, period, glide: last_period - period, amplitude })
    }
}

pub(super) struct Voice {
    sound: Sound,
    /// Of no length once the sound has ended.
    note: Note,
    note_index: usize,
    /// The time of the next jump, from the start of the note and from that of the next block.
    age: u32,
    wait: u32,
    jumps: usize,
    noise: u32,
    level: i32,
    /// From [`FADE`] down to nothing.
    presence: i32,
    fading: bool,
}

impl Voice {
    pub const SILENT: Self = Self {
        sound: Sound::SILENCE,
        note: Note::NONE,
        note_index: 0,
        age: 0,
        wait: 0,
        jumps: 0,
        noise: 0,
        level: 0,
        presence: 0,
        fading: false,
    };

    /// Drops what it was playing. The `seed` keeps two noises apart.
    pub fn start(&mut self, sound: Sound, seed: u32) {
        let note = Note::of(&sound, 0).unwrap_or(Note::NONE);
        let (level, presence) = (self.level, FADE);
        *self = Self { sound, note, noise: seed, level, presence, ..Self::SILENT };
    }

    /// A voice that has faded runs on unheard, so that it can come back in time.
    pub fn set_fading(&mut self, fading: bool) {
        self.fading = fading;
    }

    pub fn is_busy(&self) -> bool {
        self.note.length > 0 || self.level != 0
    }

    /// How much it would be missed.
    pub fn weight(&self) -> i32 {
        let left = match self.sound.source {
            _ if self.fading => 0,
            SoundSource::Tune { .. } => ONE,
            _ => ONE - self.progress(),
        };
        self.note.amplitude * left + i32::from(self.is_busy())
    }

    fn progress(&self) -> i32 {
        ((self.age * self.note.pace) >> 19) as i32
    }

    /// Adds to each of `jumps` how the level changes at that sample. The last is the next block's
    /// first. At a `gain` of 256 the level reaches half of an `i16`'s range.
    #[inline(never)]
    pub fn play(&mut self, jumps: &mut [i32], gain: i32) {
        let samples = jumps.len() as i32 - 1;
        let change = if self.fading { -samples } else { samples };
        self.presence = (self.presence + change).clamp(0, FADE);
        let (gain, end) = (gain * self.presence / FADE, samples as u32 * PARTS);
        while self.wait < end {
            let (level, period) = self.next(gain).unwrap_or((0, end));
            let jump = level - core::mem::replace(&mut self.level, level);
            // A jump between two samples is shared by them, which keeps a pitch clean.
            let (at, late) = (self.wait / PARTS, (jump * (self.wait % PARTS) as i32) >> 8);
            jumps[at as usize] += jump - late;
            jumps[at as usize + 1] += late;
            self.wait += period;
        }
        self.wait -= end;
    }

    /// The next level, and for how long it holds.
    #[inline(always)]
    fn next(&mut self, gain: i32) -> Option<(i32, u32)> {
        if self.age >= self.note.length {
            (self.note_index, self.age) = (self.note_index + 1, 0);
            let Some(note) = Note::of(&self.sound, self.note_index) else {
                self.note = Note::NONE;
                return None;
            };
            self.note = note;
        }
        let progress = self.progress();
        let square = |high| if high { ONE - progress } else { progress - ONE };
        let wave = match self.sound.source {
            SoundSource::Sample { levels, .. } => {
                (i32::from(levels[self.jumps]) - 128) * (ONE / 128)
            }
            SoundSource::Sweep { noisy: true, .. } => {
                self.noise = self.noise.wrapping_mul(0x0019_660d).wrapping_add(0x3c6e_f35f);
                square(self.noise >> 31 == 0)
            }
            _ => square(self.jumps.is_multiple_of(2)),
        };
        let period = (self.note.period + ((self.note.glide * progress) >> 12)) as u32;
        // The last wave of a note is cut short, so that a tune keeps time.
        let period = period.min(self.note.length - self.age);
        (self.age, self.jumps) = (self.age + period, self.jumps + 1);
        Some(((((wave * self.note.amplitude) >> 12) * gain) >> 6, period))
    }
}
