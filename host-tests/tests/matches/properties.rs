//! What holds for any input, link and settings.

use crate::bad_input::{assert_harmless, tapped};
use crate::games::{Contrary, Duet, Mixer, trace};
use crate::*;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tickstep_host::swarm;

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 96,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_cabinet_equals_the_reference_loop(
        pads in vec((any::<[u16; 2]>(), 1..12usize), 1..60),
        (cabinets, seats) in (1..=4, 1..=2),
        (window, delay, snapshots) in (0..=12, 0..=8, 1..=10),
        (rtt, jitter, loss, duplicate) in (0..300, 0..60, 0..30, 0..30),
        seed: u32,
    ) {
        let frames: Vec<_> = pads.iter().flat_map(|&(pads, held)| vec![pads; held]).collect();
        let file = trace(frames.len() as u32, |frame| frames[frame as usize - 1]);
        let outcome = outcome::<Mixer>(&format!(
            "--cabinets {cabinets} --seats {seats} --window {window} --delay {delay} --snapshots {snapshots} \
             --rtt {rtt} --jitter {jitter} --loss {loss} --duplicate {duplicate} --seed {seed} --seconds 6 \
             --inputs {}",
            file.path().display()
        ));
        prop_assert!(outcome.ok, "{outcome}");
        assert_uneventful(&outcome.cabinets);
        prop_assert!(outcome.cabinets.iter().all(|cabinet| cabinet.confirmed_frames > 10));
    }

    #[test]
    fn no_byte_string_panics_or_disturbs_the_receiver(noise in vec(vec(any::<u8>(), 0..80), 1..200)) {
        assert_harmless("--cabinets 3 --seconds 2", &noise);
    }

    #[test]
    fn no_damage_to_an_honest_datagram_gets_through(flips in vec((0..1000usize, 1..=255u8), 1..100)) {
        let line = "--cabinets 3 --rtt 20 --seconds 3; 1 leave 1; 1.3 on 1";
        let honest = tapped(line).datagrams;
        let damage = |(datagram, &(at, bits)): (&Vec<u8>, &(usize, u8))| {
            let mut damaged = datagram.clone();
            damaged[at % datagram.len()] ^= bits;
            damaged
        };
        assert_harmless(line, &honest.iter().zip(flips.iter().cycle()).map(damage).collect::<Vec<_>>());
    }
}

#[test]
fn a_swarm_of_faults_breaks_no_promise() {
    for report in [
        swarm::explore::<brawl::Brawl>(0..200),
        swarm::explore::<Duet>(200..400),
        swarm::explore::<Contrary>(400..450),
    ] {
        assert!(report.ok, "{report}");
    }
}

/// Counts its steps outside its state, so a re-run gives another result.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Leaky(u32);

thread_local!(static STEPS: std::cell::Cell<u32> = const { std::cell::Cell::new(0) });

impl tickstep::Game for Leaky {
    type Input = u16;
    type Effect = ();
    const ID: tickstep::GameId = tickstep::GameId::new("leaky", 1);

    fn start(_: &tickstep::Start<'_>) -> Self {
        Self(0)
    }

    fn step(&mut self, _: &mut tickstep::Step<'_, Self>) {
        self.0 = STEPS.replace(STEPS.get() + 1);
    }
}

impl Playable for Leaky {
    fn input(controls: tickstep_hal::Controls) -> u16 {
        controls.bits()
    }

    fn draw<D: embedded_graphics::prelude::DrawTarget>(&self, _: &mut D) -> Result<(), D::Error> {
        Ok(())
    }
}

#[test]
fn a_swarm_shrinks_a_failure_to_a_short_command_line() {
    let report = swarm::explore::<Leaky>(7..8);
    let expected =
        "tickstep sim --seed 7 --cabinets 1 --seconds 36 --at \"12 link 40 5 1\" --eager";
    assert_eq!((report.ok, report.failures[0].command.as_str()), (false, expected));
}
