//! Effects, on the first tone channel and the noise channel.

use brawl::Effect;
use gba::prelude::*;

pub fn start() {
    SOUND_ENABLED.write(SoundEnable::new().with_enabled(true));
    SOUND_MIX.write(SoundMix::new().with_psg(PsgMix::_100));
    let left =
        LeftRightVolume::new().with_left_volume(7).with_tone1_left(true).with_noise_left(true);
    LEFT_RIGHT_VOLUME
        .write(left.with_right_volume(7).with_tone1_right(true).with_noise_right(true));
}

const FLAT: SweepControl = SweepControl::new();
const RISING: SweepControl = SweepControl::new().with_sweep_time(3).with_sweep_num(7);
/// The bit makes the period grow.
const FALLING: SweepControl = RISING.with_sweep_num(5).with_sweep_increasing(true);

pub fn play(effect: Effect) {
    match effect {
        Effect::Hit(_) => noise(5, 1),
        Effect::Throw(_) => noise(6, 2),
        Effect::KnockOut(_) => noise(7, 5),
        Effect::Guard(_) => tone::<1568>(FLAT, 1),
        Effect::Fireball(_) => tone::<880>(FALLING, 1),
        Effect::Coin(_) => tone::<1319>(FLAT, 2),
        Effect::Refill(_) => tone::<330>(RISING, 3),
        Effect::RoundStart => tone::<784>(FLAT, 4),
        Effect::RoundOver(_) => tone::<392>(FLAT, 5),
        Effect::Victory(_) => tone::<196>(RISING, 7),
        _ => {}
    }
}

/// It fades for `fade` fifths of a second, up to 7.
fn tone<const HERTZ: u32>(sweep: SweepControl, fade: u16) {
    let pitch = const { (2048 - 131_072 / HERTZ) as u16 };
    TONE1_SWEEP.write(sweep);
    TONE1_PATTERN.write(TonePattern::new().with_duty(2).with_volume(11).with_step_time(fade));
    TONE1_FREQUENCY.write(ToneFrequency::new().with_frequency(pitch).with_enabled(true));
}

/// Each step of `depth` is an octave down.
fn noise(depth: u16, fade: u16) {
    NOISE_LEN_ENV.write(NoiseLenEnvelope::new().with_volume(13).with_step_time(fade));
    NOISE_FREQ.write(NoiseFrequency::new().with_r(1).with_s(depth).with_enabled(true));
}
