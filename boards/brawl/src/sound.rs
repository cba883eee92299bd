//! What the effects sound like.

use crate::Effect;
use tickstep_hal::{Sound, Viewer};

pub(crate) fn of(effect: Effect, _: &Viewer<'static>) -> Sound {
    match effect {
        Effect::Coin(_) => Sound::tune(&[988, 1319], 110).loudness(80),
        Effect::Refill(_) => Sound::tone(330, 400).slide_to(990).loudness(70),
        Effect::Hit(_) => Sound::noise(1400, 150).slide_to(500),
        Effect::Guard(_) => Sound::tone(1568, 70).loudness(60),
        Effect::Throw(_) => Sound::noise(600, 300).slide_to(200),
        Effect::Fireball(_) => Sound::tone(880, 220).slide_to(220).loudness(70),
        Effect::KnockOut(_) => Sound::noise(800, 900).slide_to(80),
        Effect::RoundStart => Sound::tone(784, 600).loudness(80),
        Effect::RoundOver(_) => Sound::tone(392, 800).loudness(80),
        Effect::Victory(_) => Sound::tune(&[392, 523, 659, 784, 0, 659, 784], 140),
    }
}
