//! Datagrams that are damaged, replayed, forged or foreign.

use crate::games::Mixer;
use crate::*;
use tickstep_host::sim::{Simulation, Watcher};

/// Every datagram that was sent to cabinet 0, and how many bytes that one sent.
#[derive(Default)]
pub struct Tap {
    pub datagrams: Vec<Vec<u8>>,
    replied: usize,
}

impl Watcher<Mixer> for Tap {
    fn sent(&mut self, from: Cabinet, to: Cabinet, datagram: &[u8]) {
        if to.number() == 0 {
            self.datagrams.push(datagram.to_vec());
        } else if (from.number(), to.number()) == (0, 1) {
            self.replied += datagram.len();
        }
    }
}

pub fn tapped(line: &str) -> Tap {
    let (scenario, mut tap) = (scenario(line), Tap::default());
    Simulation::new(&scenario).unwrap().finish(&mut tap).unwrap();
    tap
}

/// Plays `line` while cabinet 0 gets `extra` datagrams from second 1 on. They must change nothing
/// in the match. Returns how many were rejected, and the bytes that cabinet 0 sent to 1.
#[track_caller]
pub fn assert_harmless(line: &str, extra: &[Vec<u8>]) -> (u64, usize) {
    let (scenario, mut tap) = (scenario(line), Tap::default());
    let mut simulation = Simulation::<Mixer>::new(&scenario).unwrap();
    for (index, datagram) in extra.iter().enumerate() {
        simulation.run_until(seconds(1.0 + index as f64 / extra.len() as f64), &mut tap).unwrap();
        simulation.inject(Cabinet::new(0), datagram);
    }
    let (disturbed, calm) = (simulation.finish(&mut tap).unwrap(), play(line));
    assert!(disturbed.ok);
    for (disturbed, calm) in disturbed.cabinets.iter().zip(&calm) {
        assert_eq!((&disturbed.checksum, &disturbed.events), (&calm.checksum, &calm.events));
    }
    (disturbed.cabinets[0].rejected_packets, tap.replied)
}

const CALM: &str = "--rtt 40 --seconds 3";

#[test]
fn truncated_and_padded_datagrams_are_counted_and_dropped() {
    for line in [CALM.to_string(), format!("{CALM} --key 5ec2e7")] {
        let honest = &tapped(&line).datagrams[60..120];
        let cut = honest.iter().flat_map(|whole| (0..whole.len()).map(|len| whole[..len].to_vec()));
        let padded = honest
            .iter()
            .flat_map(|whole| [1, 600].map(|pad| [whole.clone(), vec![0; pad]].concat()));
        let bad: Vec<_> = cut.chain(padded).collect();
        assert_eq!(assert_harmless(&line, &bad).0, bad.len() as u64);
    }
}

#[test]
fn frames_far_in_the_past_or_the_future_are_counted_and_dropped() {
    let far = &tapped("--rtt 40 --seconds 20").datagrams[400..];
    assert_eq!(assert_harmless(CALM, far).0, far.len() as u64);

    let scenario = scenario("--rtt 40 --seconds 20");
    let (mut simulation, mut old) = (Simulation::<Mixer>::new(&scenario).unwrap(), Tap::default());
    simulation.run_until(seconds(1.0), &mut old).unwrap();
    let steady = old.datagrams[10..].iter().filter(|datagram| datagram[0] & 1 == 0);
    // The low bits of these frame numbers come round every 256 frames.
    for (index, datagram) in steady.cycle().take(900).enumerate() {
        simulation.run_until(seconds(4.0 + index as f64 / 60.0), &mut ()).unwrap();
        simulation.inject(Cabinet::new(0), datagram);
    }
    let outcome = simulation.finish(&mut ()).unwrap();
    assert_eq!((outcome.ok, outcome.cabinets[0].rejected_packets), (true, 900));
}

#[test]
fn replayed_datagrams_do_not_keep_a_dead_cabinet_alive() {
    let scenario = scenario("--key 1 --rtt 40 --seconds 6; 1 cut 0 1; 1.4 off 1");
    let (mut simulation, mut old) = (Simulation::<Mixer>::new(&scenario).unwrap(), Tap::default());
    simulation.run_until(seconds(1.5), &mut old).unwrap();
    for (index, datagram) in old.datagrams.iter().rev().cycle().take(4000).enumerate() {
        simulation.run_until(seconds(1.5 + index as f64 / 1000.0), &mut ()).unwrap();
        simulation.inject(Cabinet::new(0), datagram);
    }
    let cabinets = simulation.finish(&mut ()).unwrap().cabinets;
    assert!(events(&cabinets[0], "dropped")[0].time < 3.5);
    assert_together(&cabinets, &[0]);
}

#[test]
fn a_twin_match_under_another_key_or_none_changes_nothing() {
    // The same seed gives the same nonces, so only the key tells these datagrams apart.
    for other in ["--key 2", ""] {
        let forged = tapped(&format!("{CALM} {other}; 1.5 leave 1")).datagrams;
        assert!(assert_harmless(&format!("{CALM} --key 1"), &forged).0 > 80);
    }
}

#[test]
fn a_strangers_hello_disturbs_nothing_and_draws_no_larger_reply() {
    let quiet = tapped(CALM).replied;
    for stranger in ["--seed 2", "--seed 2 --key 1", "--seed 2 --seats 2"] {
        let hellos = tapped(&format!("--seconds 2 {stranger}; 0 off 0")).datagrams;
        let (_, replied) = assert_harmless(CALM, &hellos);
        assert!(hellos.len() > 10 && replied <= quiet + hellos.iter().map(Vec::len).sum::<usize>());
    }
}

#[test]
fn a_spectators_replayed_requests_draw_no_answer() {
    let line = "--cabinets 1 --spectators 1 --key 1 --rtt 40 --seconds 3";
    let calm = tapped(line);
    let is_request = |datagram: &&Vec<u8>| datagram[0] & 0xf == 7;
    let requests: Vec<_> = calm.datagrams.iter().filter(is_request).take(20).cloned().collect();
    assert_eq!((requests.len(), assert_harmless(line, &requests).1), (20, calm.replied));
}
