//! The voices, and their sum.

use super::voice::Voice;
use tickstep_hal::Sound;

pub(super) const VOICES: usize = 6;
/// Samples that are mixed at a time.
const BLOCK: usize = 128;

/// Stands for one playing of a sound, also after its voice has gone to another.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Ticket(u16);

pub(super) struct Voices {
    voices: [(Ticket, Voice); VOICES],
    issued: u16,
    /// Of 256.
    gain: i32,
    /// The sum of all jumps so far.
    level: i32,
}

impl Voices {
    pub const fn new() -> Self {
        Self { voices: [const { (Ticket(0), Voice::SILENT) }; _], issued: 0, gain: 0, level: 0 }
    }

    pub fn set_gain(&mut self, gain: u16) {
        self.gain = gain.into();
    }

    /// Takes the voice that would be missed least.
    #[inline(never)]
    pub fn start(&mut self, sound: Sound) -> Ticket {
        self.issued = self.issued.wrapping_add(1);
        if let Some((ticket, voice)) = self.voices.iter_mut().min_by_key(|it| it.1.weight()) {
            *ticket = Ticket(self.issued);
            voice.start(sound, self.issued.into());
        }
        Ticket(self.issued)
    }

    pub fn set_fading(&mut self, ticket: Ticket, fading: bool) {
        if let Some((_, voice)) = self.voices.iter_mut().find(|it| it.0 == ticket) {
            voice.set_fading(fading);
        }
    }

    #[inline]
    pub fn are_silent(&self) -> bool {
        !self.voices.iter().any(|it| it.1.is_busy())
    }

    #[inline]
    pub fn mix<T: Copy>(&mut self, samples: &mut [T], convert: impl Fn(i16) -> T) {
        for block in samples.chunks_mut(BLOCK) {
            let jumps = &mut [0; BLOCK + 1][..=block.len()];
            for (_, voice) in self.voices.iter_mut().filter(|it| it.1.is_busy()) {
                voice.play(jumps, self.gain);
            }
            self.level = add_up(self.level, jumps, block, &convert) + jumps[block.len()];
        }
    }
}

/// Returns the last level.
#[inline(never)] // Inlined, its loop has too few registers on a Cortex-M0.
fn add_up<T: Copy>(
    mut level: i32,
    jumps: &[i32],
    block: &mut [T],
    convert: impl Fn(i16) -> T,
) -> i32 {
    let clipped = |level: i32| convert(level.clamp(i16::MIN.into(), i16::MAX.into()) as i16);
    let mut held = clipped(level);
    for (sample, &jump) in block.iter_mut().zip(jumps) {
        if jump != 0 {
            level += jump;
            held = clipped(level);
        }
        *sample = held;
    }
    level
}
