//! The bytes that a match sends, so that none changes unnoticed. Those of the release are read in
//! `kernel/src/wire/tests.rs`.

use crate::games::Mixer;
use crate::*;
use std::collections::BTreeMap;
use std::fmt::Write;
use tickstep_host::sim::{Simulation, Watcher};

/// The first datagram of each kind and topic, and steady ones of each length.
#[derive(Default)]
struct Samples(BTreeMap<String, Vec<u8>>);

impl Watcher<Mixer> for Samples {
    fn sent(&mut self, _: Cabinet, _: Cabinet, datagram: &[u8]) {
        let name = match datagram[0] & 0xf {
            1 => "hello".into(),
            5 | 7 => format!("topic-{:02}", datagram[5]),
            kind @ (9 | 11 | 13 | 15) => format!("kind-{}", kind / 2),
            _ if datagram.len() < 22 => format!("steady-{}", datagram.len()),
            _ => return,
        };
        self.0.entry(name).or_insert_with(|| datagram.to_vec());
    }
}

#[test]
fn every_message_has_its_golden_bytes() {
    let mut text = String::new();
    let faults = "1 cut 2 1; 1.1 off 2; 1.2 heal 2 1; 4 on 2; 6 flip 1";
    for (title, options) in [
        ("plain", format!("--cabinets 3 --no-line --rtt 60; {faults}")),
        ("keyed", "--key 1 --no-line --seats 2".into()),
        ("line", "--cabinets 3 --shared --mtu 32".into()),
        ("wide line", "--seconds 0.1".into()),
    ] {
        let (scenario, mut samples) = (scenario(&options), Samples::default());
        Simulation::new(&scenario).unwrap().finish(&mut samples).unwrap();
        for (name, bytes) in samples.0 {
            let hex: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
            writeln!(text, "{title} {name} {hex}").unwrap();
        }
    }
    assert_eq!(text.matches("plain topic").count(), 13, "all but the release's own and a refusal");
    assert!((4..8).all(|kind| text.contains(&format!("line kind-{kind}"))));
    assert!(text == include_str!("wire.txt"), "the datagrams are now:\n{text}");
}
