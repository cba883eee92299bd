extern crate std;

use super::cues::{CUES, NEAR};
use super::voice::FADE;
use super::*;
use core::cell::RefCell;
use core::convert::identity;
use std::{boxed::Box, vec::Vec};
use tickstep::{Game, GameId, Start, Step, TickRate};
use tickstep_hal::{Controls, Sounds};

const A_FRAME: usize = SAMPLE_RATE as usize / 50;
const SOUNDS: [Sound; 3] = [Sound::tone(500, 1000), Sound::noise(900, 700), Sound::SILENCE];
const TONE: &[usize] = &[0];

#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Jukebox;

impl Game for Jukebox {
    type Input = u8;
    type Effect = usize;
    const ID: GameId = GameId::new("jukebox", 1);
    const TICK_RATE: TickRate = TickRate::hz(50);

    fn start(_: &Start<'_>) -> Self {
        Self
    }

    fn step(&mut self, _: &mut Step<'_, Self>) {}
}

impl Playable for Jukebox {
    const SOUNDS: Option<Sounds<Self>> =
        Some(|effect, _| SOUNDS.get(effect).copied().unwrap_or(Sound::tone(effect as u16, 10)));

    fn input(_: Controls) -> u8 {
        0
    }
}

impl Speaker for RefCell<Mixer> {
    fn with_mixer(&self, change: &mut dyn FnMut(&mut Mixer)) {
        change(&mut self.borrow_mut());
    }
}

struct Listener {
    track: Soundtrack<Jukebox>,
    mixer: &'static RefCell<Mixer>,
    heard: Vec<i16>,
    shown: bool,
}

impl Listener {
    fn new() -> Self {
        let mixer = &*Box::leak(Box::new(RefCell::new(Mixer::new())));
        let track = Soundtrack::on(Some(mixer), Viewer::new(SeatSet::EMPTY, &[]), USUAL_VOLUME);
        Self { track, mixer, heard: Vec::new(), shown: true }
    }

    fn now(&self) -> Instant {
        Instant::from_micros(self.heard.len() as u64 * 1_000_000 / u64::from(SAMPLE_RATE))
    }

    /// Runs `frames` at once. Those that are `loud` have the effects.
    fn run(&mut self, frames: impl Iterator<Item = u32>, loud: &[u32], effects: &[usize]) {
        for frame in frames {
            let effects = if loud.contains(&frame) { effects } else { &[] };
            self.track.emitted(Frame::new(frame), effects, self.shown, self.now());
        }
    }

    fn listen(&mut self) {
        let mut samples = [0; A_FRAME];
        self.mixer.borrow_mut().mix(&mut samples, identity);
        self.heard.extend(samples);
    }
}

/// 80 frames. Each belief is a tick, and the frames that have the tone as seen from then on. Every
/// tick rolls back as far as a cabinet can.
fn heard(beliefs: &[(u32, &[u32])]) -> Vec<i16> {
    let mut listener = Listener::new();
    for tick in 1..=80 {
        let loud = beliefs.iter().rfind(|(since, _)| *since <= tick).map_or(&[][..], |it| it.1);
        listener.run(tick.saturating_sub(8).max(1)..=tick, loud, TONE);
        listener.listen();
    }
    listener.heard
}

fn alone(sounds: &[Sound], samples: usize) -> Vec<i16> {
    let (mut voices, mut heard) = (Voices::new(), std::vec![0; samples]);
    voices.set_gain(256);
    sounds.iter().for_each(|&sound| _ = voices.start(sound));
    voices.mix(&mut heard, identity);
    heard
}

fn peak(samples: &[i16]) -> u16 {
    samples.iter().map(|sample| sample.unsigned_abs()).max().unwrap_or(0)
}

fn waves(samples: &[i16]) -> usize {
    samples.windows(2).filter(|pair| pair[0] > 0 && pair[1] <= 0).count()
}

#[test]
fn a_sound_starts_with_its_frame_and_rollbacks_do_not_repeat_it() {
    let heard = heard(&[(0, &[10])]);
    let (before, rest) = heard.split_at(9 * A_FRAME);
    let (tone, after) = rest.split_at(SAMPLE_RATE as usize);
    assert_eq!(
        (peak(before), tone[0], peak(tone), waves(tone), peak(after)),
        (0, 8192, 8192, 500, 0)
    );
}

#[test]
fn a_sound_that_moves_a_little_either_way_is_heard_as_if_it_had_stayed() {
    let stayed = heard(&[(0, &[10])]);
    for to in 10 - NEAR as u32..=10 + NEAR as u32 {
        for tick in 11..=to.min(10) + 8 {
            assert!(heard(&[(0, &[10]), (tick, &[to])]) == stayed, "to {to} at tick {tick}");
        }
    }
    assert!(heard(&[(0, &[10]), (12, &[13]), (14, &[8]), (15, &[]), (15, &[10])]) == stayed);
    assert!(heard(&[(0, &[10]), (11, &[]), (14, &[12])]) == stayed);
}

#[test]
fn a_cancelled_sound_fades() {
    let (whole, cut) = (heard(&[(0, &[10])]), heard(&[(0, &[10]), (12, &[])]));
    let (begins, fade) = ((9 + NEAR as usize) * A_FRAME, FADE as usize);
    assert!(cut[..begins] == whole[..begins]);
    let halfway = |heard: &[i16]| peak(&heard[begins + fade / 2..][..64]);
    assert!((halfway(&whole) / 4..halfway(&whole) * 3 / 4).contains(&halfway(&cut)));
    assert_eq!(peak(&cut[begins + fade + 32..]), 0);
}

#[test]
fn a_faded_sound_that_turns_out_right_goes_on_where_it_would_be() {
    let (whole, back) = (heard(&[(0, &[10])]), heard(&[(0, &[10]), (11, &[]), (20, &[13])]));
    assert!(back != whole && back[24 * A_FRAME..] == whole[24 * A_FRAME..]);
}

#[test]
fn two_sounds_close_together_are_both_heard_on_time() {
    let (first, second) = (heard(&[(0, &[10])]), heard(&[(0, &[12])]));
    let sum = first.iter().zip(&second).map(|(first, second)| first + second);
    assert!(sum.eq(heard(&[(0, &[10, 12])])));
}

#[test]
fn a_sound_that_moves_far_is_another_one() {
    let moved = heard(&[(0, &[10]), (12, &[17])]);
    assert!(moved[20 * A_FRAME..] == heard(&[(0, &[17])])[20 * A_FRAME..]);
}

#[test]
fn equal_sounds_of_one_frame_are_one_and_silence_is_none() {
    let heard = |effects| {
        let mut listener = Listener::new();
        listener.run(1..=1, &[1], effects);
        listener.listen();
        listener.heard
    };
    assert!(heard(&[0, 2, 0]) == heard(TONE) && heard(&[0, 1]) != heard(TONE));
}

#[test]
fn what_came_unseen_is_not_heard_in_a_later_rollback() {
    let mut listener = Listener { shown: false, ..Listener::new() };
    listener.run(1..=3, &[2], TONE);
    listener.shown = true;
    listener.run(1..=4, &[2], TONE);
    assert!(listener.mixer.borrow().is_silent());
}

#[test]
fn catching_up_is_silent_and_play_is_heard_soon_after() {
    let (mut listener, every) = (Listener::new(), Vec::from_iter(1000..2000));
    listener.track.loaded(Frame::new(1000), false, listener.now());
    for tick in 0..50 {
        listener.run(1001 + 2 * tick..1003 + 2 * tick, &every, TONE);
        listener.listen();
    }
    assert_eq!(peak(&listener.heard), 0);
    for frame in 1101..1120 {
        listener.run(frame..=frame, &every, TONE);
        listener.listen();
    }
    assert_ne!(peak(&listener.heard), 0);
}

#[test]
fn more_sounds_than_cues_do_not_start_again_in_a_rollback() {
    let (mut listener, many) = (Listener::new(), Vec::from_iter(100..110 + CUES));
    listener.run(1..=1, &[1], &many);
    listener.listen();
    assert!(peak(&listener.heard) > 0 && listener.mixer.borrow().is_silent());
    listener.run(1..=2, &[1], &many);
    assert!(listener.mixer.borrow().is_silent());
}

#[test]
fn a_tune_has_its_pitches_and_rests_and_a_slide_its_ends() {
    let tune = alone(&[Sound::tune(&[440, 0, 1230], 100)], 6400);
    let counts = Vec::from_iter(tune.chunks(1600).map(waves));
    assert!(matches!(counts[..], [43..=45, 0, 122..=124, 0]), "{counts:?}");
    let slide = alone(&[Sound::tone(2000, 1000).slide_to(1000)], 16_000);
    assert_eq!((waves(&slide[..160]), waves(&slide[15_680..15_840])), (20, 10));
}

#[test]
fn a_recording_is_played_at_its_rate_and_loudness() {
    let heard = alone(&[Sound::sample(&[192, 0, 128, 160], 8000).loudness(50)], 10);
    assert_eq!(heard, [4096, 4096, -8192, -8192, 0, 0, 2048, 2048, 0, 0]);
}

#[test]
fn too_loud_a_sum_is_clipped_and_the_faintest_voice_is_taken() {
    let steady = |percent| Sound::sample(&[192; 100], 1000).loudness(percent);
    assert_eq!(alone(&[steady(100); 5], 1), [i16::MAX]);
    let crowd = [50, 25, 1, 25, 25, 25, 50].map(steady);
    assert_eq!(alone(&crowd, 1), [16_384]);
}

#[test]
fn any_sound_ends_and_leaves_silence() {
    let extremes = [0, 1, 20, 8000, u16::MAX];
    for (one, other) in extremes.into_iter().flat_map(|one| extremes.map(|other| (one, other))) {
        let sounds = [
            Sound::tone(one, other / 64).slide_to(other),
            Sound::noise(other, 3).slide_to(one).loudness(u8::MAX),
            Sound::tune(&[0, 1, u16::MAX], one / 256),
            Sound::tune(&[], other),
            Sound::sample(&[0, 255, 0], one),
            Sound::sample(&[], other),
        ];
        let mut voices = Voices::new();
        voices.set_gain(256);
        sounds.into_iter().for_each(|sound| _ = voices.start(sound));
        voices.mix(&mut [(); 17_000], drop);
        assert!(voices.are_silent(), "{one}, {other}");
        voices.mix(&mut [()], |sample| assert_eq!(sample, 0));
    }
}
