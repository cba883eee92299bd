//! Effects through their stages, and events that nobody reads.

use crate::games::{Effect, Mixer, trace};
use crate::*;
use tickstep::Stage::{Cancelled, Confirmed, Predicted};
use tickstep::{Desync, Frame, Game, Instant, Seat, Session, Stage};
use tickstep_host::sim::{Simulation, Watcher};

const ATTACK: u16 = 1 << 4;
const GUARD: u16 = 1 << 7;
const COIN: u16 = 1 << 10;

/// What cabinet 0 was told.
struct Told<G: Game> {
    effects: Vec<(u32, G::Effect, Stage)>,
    desync: Option<Desync>,
}

impl<G: Game> Watcher<G> for Told<G> {
    fn effect(&mut self, cabinet: Cabinet, frame: Frame, effect: G::Effect, stage: Stage) {
        if cabinet.number() == 0 {
            self.effects.push((frame.number(), effect, stage));
        }
    }

    fn polled(&mut self, _: Instant, session: &Session<'_, G>) {
        if session.cabinet().number() == 0 {
            self.desync = session.desync();
        }
    }
}

fn told<G: Playable>(line: &str) -> (Told<G>, Outcome) {
    let (scenario, mut told) = (scenario(line), Told { effects: Vec::new(), desync: None });
    let outcome = Simulation::new(&scenario).unwrap().finish(&mut told).unwrap();
    (told, outcome)
}

#[test]
fn one_predicted_hit_is_undone_and_another_appears_only_on_the_re_run() {
    let pads = trace(600, |frame| match frame {
        60 => [ATTACK, GUARD],
        120 => [0, ATTACK],
        180 => [ATTACK, 1],
        _ => [0, 0],
    });
    let (told, _) = told::<Mixer>(&format!("--rtt 100 --inputs {}", pads.path().display()));
    let [own, other] = [0, 1].map(|seat| Effect::Hit(Seat::new(seat)));
    let expected = [
        (60, own, Predicted),
        (60, own, Cancelled),
        (120, other, Predicted),
        (120, other, Confirmed),
        (180, own, Predicted),
        (180, own, Confirmed),
    ];
    assert_eq!(told.effects, expected);
}

#[test]
fn a_coin_pulse_of_one_frame_before_a_silence_is_one_credit() {
    let pads = trace(600, |frame| [0, if frame == 60 { COIN } else { 0 }]);
    let (told, outcome) =
        told::<Mixer>(&format!("--inputs {}; 0.99 cut 1 0; 1.1 heal 1 0", pads.path().display()));
    let coin = Effect::Coin(Seat::new(1));
    assert_eq!(told.effects, [(60, coin, Predicted), (60, coin, Confirmed)]);
    assert!(
        outcome.cabinets[0].resimulated_frames >= 6,
        "the pulse was guessed to last\n{outcome}"
    );
}

#[test]
fn brawl_has_effects_in_all_three_stages() {
    let (told, _) = told::<brawl::Brawl>(&format!("{LINK_C} --seconds 120"));
    let count = |stage| told.effects.iter().filter(|effect| effect.2 == stage).count();
    assert!(count(Confirmed) > 50 && count(Cancelled) > 0);
    assert!(
        count(Predicted) - count(Confirmed) - count(Cancelled) < 4,
        "only the last frames' are open"
    );
}

#[test]
fn a_desync_can_still_be_read_after_a_link_has_flapped_200_times() {
    let flaps: String = (1..=200).map(|n| format!("; {n} cut 1 0; {n}.7 heal 1 0")).collect();
    let (told, outcome) = told::<Mixer>(&format!("--rtt 20 --seconds 205{flaps}; 202 flip 1"));
    assert_eq!(events(&outcome.cabinets[0], "resumed").len(), 200);
    assert_eq!(told.desync.map(|desync| desync.frame), Some(outcome.planted[0].frame));
}
