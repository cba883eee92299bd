//! What must hold of a hall whatever its cabinets have been through.

use crate::cabinet::{Event, Output, Status};
use crate::hall::{Hall, MILLISECOND, SECOND};
use std::collections::{BTreeMap, BTreeSet};

/// Runs until `done`, which has to come within `limit`.
pub fn run_until(hall: &mut Hall, limit: u64, what: &str, done: impl Fn(&Hall) -> bool) {
    let end = hall.now() + limit;
    while !done(hall) {
        assert!(hall.now() < end, "not within {limit} µs: {what}\n{}", describe(hall));
        hall.run_for(20 * MILLISECOND);
    }
}

fn describe(hall: &Hall) -> String {
    let events = hall.log().iter().filter(|(_, output)| matches!(output, Output::Event(_)));
    let mut lines: Vec<_> = events.rev().take(24).map(|event| format!("{event:?}")).collect();
    lines.reverse();
    lines.extend(hall.setups().iter().map(|it| format!("{it:?}\n  {:?}", hall.read(it.number))));
    lines.join("\n")
}

/// Waits until these cabinets are in one match, in which no other plays. Then each must confirm a
/// stretch of the same frames, with the same inputs and checksums.
pub fn play_together(hall: &mut Hall, cabinets: &[u8]) {
    let plays = |number: &&u8| hall.setups()[usize::from(**number)].plays();
    let players = cabinets.iter().filter(plays).fold(0, |set, number| set | 1 << number);
    run_until(hall, 10 * SECOND, "one match", |hall| {
        cabinets.iter().map(|&number| hall.read(number).unwrap()).all(|it| {
            it.players == players && matches!(it.status, Status::Playing | Status::Spectating)
        })
    });
    let from = hall.log().len();
    run_until(hall, 10 * SECOND, "40 frames that all confirm alike", |hall| {
        let mut witnesses = BTreeMap::<_, BTreeSet<u8>>::new();
        for (number, output) in &hall.log()[from..] {
            if let Output::Confirmed { frame, inputs, checksum } = output {
                witnesses.entry((frame, checksum, inputs)).or_default().insert(*number);
            }
        }
        let common = |by: &&BTreeSet<u8>| cabinets.iter().all(|number| by.contains(number));
        witnesses.values().filter(common).count() >= 40
    });
}

/// Frames follow on, with inputs that were pressed; nobody reports a desync but at a flip; and
/// nobody found a datagram malformed.
pub fn review(hall: &Hall, flips: &[u32]) {
    let (mut pressed, mut last) = (BTreeSet::new(), BTreeMap::new());
    for (number, output) in hall.log() {
        match *output {
            Output::Pressed { seat, frame, span, input } => {
                let frames = (0..span).map(|back| frame.wrapping_sub(back.into()));
                pressed.extend(frames.map(|frame| (frame, (seat, input))));
            }
            Output::Event(Event::Loaded { frame, .. }) => _ = last.insert(number, frame),
            Output::Confirmed { frame, ref inputs, .. } => {
                assert_eq!(last.insert(number, frame), Some(frame.wrapping_sub(1)), "a gap");
                let real = inputs.iter().all(|&input| pressed.contains(&(frame, input)));
                assert!(real, "cabinet {number} confirmed {inputs:?} at {frame}, never pressed");
            }
            Output::Event(Event::Desync { frame, .. }) => {
                assert!(flips.contains(&frame), "a desync at {frame}\n{}", describe(hall));
            }
            _ => {}
        }
    }
    for reading in hall.setups().iter().filter_map(|setup| hall.read(setup.number)) {
        assert_eq!(reading.malformed, 0, "malformed datagrams\n{}", describe(hall));
    }
}
