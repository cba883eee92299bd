//! Members whose messages have the right tag and say impossible things.

use crate::games::Mixer;
use crate::*;
use serde::{Serialize, de::DeserializeOwned};
use tickstep::{CabinetSet, Frame};
use tickstep_host::sim::{Simulation, Watcher};

const FACTORS: [u32; 2] = [0x9e37_79b1, 0x85eb_ca6b];
const FAR: [u32; 3] = [1 << 16, 1 << 30, (1 << 31) - 20];

fn absorb(state: u32, word: u32) -> u32 {
    let mixed = (state ^ word).wrapping_mul(FACTORS[0]);
    (mixed ^ mixed >> 15).wrapping_mul(FACTORS[1]).rotate_left(13)
}

fn unabsorb(state: u32, word: u32) -> u32 {
    let inverse = |odd: u32| odd.wrapping_pow(u32::MAX);
    let mixed = state.rotate_right(13).wrapping_mul(inverse(FACTORS[1]));
    (mixed ^ mixed >> 15 ^ mixed >> 30).wrapping_mul(inverse(FACTORS[0])) ^ word
}

fn words(bytes: &[u8]) -> impl DoubleEndedIterator<Item = u32> {
    let (words, tail) = bytes.as_chunks();
    let tail = tail.iter().fold(1, |word, &byte| word << 8 | u32::from(byte));
    words.iter().map(|word| u32::from_le_bytes(*word)).chain([tail])
}

/// A control message with another body. A tag without a key can be run backwards to its salt.
fn reworded<T: Serialize + DeserializeOwned>(genuine: &[u8], edit: impl Fn(&mut T)) -> Vec<u8> {
    let (tagged, tag) = genuine.split_last_chunk().unwrap();
    let salted = words(tagged).rfold(u32::from_le_bytes(*tag), unabsorb);
    let (mut body, rest) = postcard::take_from_bytes(&tagged[6..]).unwrap();
    edit(&mut body);
    let mut forged = [&tagged[..6], &postcard::to_allocvec(&body).unwrap(), rest].concat();
    let tag = words(&forged).fold(salted, absorb);
    forged.extend(tag.to_le_bytes());
    forged
}

struct Overheard {
    topic: u8,
    datagrams: Vec<(Cabinet, Vec<u8>)>,
}

impl Watcher<Mixer> for Overheard {
    fn sent(&mut self, _: Cabinet, to: Cabinet, datagram: &[u8]) {
        if matches!(datagram[0] & 0xf, 5 | 7) && datagram[5] == self.topic {
            self.datagrams.push((to, datagram.to_vec()));
        }
    }
}

/// Cabinet 2 joins, while an edited copy overtakes each message of `topic`. That has to be turned
/// away as malformed, and change nothing.
#[track_caller]
fn assert_rejected<T: Serialize + DeserializeOwned>(topic: u8, edit: impl Fn(&mut T)) {
    let line = "--cabinets 3 --rtt 40 --seconds 6; 4 on 2";
    let (scenario, mut overheard) = (scenario(line), Overheard { topic, datagrams: Vec::new() });
    let mut simulation = Simulation::<Mixer>::new(&scenario).unwrap();
    for millis in 4000..5000 {
        simulation.run_until(Duration::from_millis(millis), &mut overheard).unwrap();
        for (to, genuine) in overheard.datagrams.drain(..) {
            simulation.inject(to, &reworded(&genuine, &edit));
        }
    }
    let cabinets = simulation.finish(&mut ()).unwrap().cabinets;
    assert_together(&cabinets, &[0, 1, 2]);
    assert!(cabinets.iter().any(|cabinet| cabinet.rejected_packets > 0));
    for (disturbed, calm) in cabinets.iter().zip(play(line)) {
        assert_eq!((&disturbed.checksum, &disturbed.events), (&calm.checksum, &calm.events));
    }
}

/// The view, the closed cabinets, their ends, and the applicant with its ticket and frame.
type Report = (u32, CabinetSet, [Frame; 8], Option<(Cabinet, u32, Frame)>);

#[test]
fn a_join_proposed_or_decided_for_a_far_frame_is_rejected() {
    for (topic, far) in FAR.into_iter().flat_map(|far| [(3, far), (2, far)]) {
        assert_rejected(topic, |(.., joiner): &mut Report| {
            joiner.iter_mut().for_each(|(.., frame)| *frame = *frame + far);
        });
    }
}

#[test]
fn an_admission_for_a_far_frame_is_rejected() {
    for far in FAR {
        assert_rejected(10, |(.., arrival): &mut (u32, u64, CabinetSet, CabinetSet, Frame)| {
            *arrival = *arrival + far;
        });
    }
}
