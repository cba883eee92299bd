//! What the effects sound like.

use crate::Effect;
use tickstep::Seat;
use tickstep_hal::{Sound, Viewer};

pub(crate) fn of(effect: Effect, viewer: &Viewer<'static>) -> Sound {
    // Of eight pilots, those of this cabinet stand out. A spectator hears all alike.
    let is_near = |seat: Seat| viewer.seats().is_empty() || viewer.seats().contains(seat);
    let of_pilot = |seat, sound: Sound, percent: u8| {
        sound.loudness(if is_near(seat) { percent } else { percent / 3 })
    };
    match effect {
        Effect::Coin(seat) | Effect::Service(seat) => {
            of_pilot(seat, Sound::tune(&[988, 1319], 110), 80)
        }
        Effect::Play(seat, _) => of_pilot(seat, Sound::tone(200, 400).slide_to(900), 70),
        Effect::Bomb(seat) => of_pilot(seat, Sound::noise(700, 900).slide_to(80), 100),
        Effect::Hit(seat) => of_pilot(seat, Sound::tone(330, 160).slide_to(110), 90),
        Effect::Crash(seat) => of_pilot(seat, Sound::noise(1600, 700).slide_to(120), 100),
        Effect::Pickup(seat) => of_pilot(seat, Sound::tune(&[784, 1047, 1568], 50), 60),
        Effect::Kill(seat) => of_pilot(seat, Sound::noise(1200, 140).slide_to(400), 60),
        Effect::Wave => Sound::tune(&[392, 0, 392, 587], 100).loudness(60),
        Effect::Victory => Sound::tune(&[523, 659, 784, 1047, 0, 784, 1047], 140),
    }
}
