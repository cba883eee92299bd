//! Pong stays in step, whatever is pressed and whatever the network does.

use pong::Pong;
use proptest::prelude::*;
use tickstep::math::Axis;
use tickstep_host::{swarm, synctest};

#[test]
fn any_input_survives_rollbacks_and_transfers() {
    let sticks = any::<i8>().prop_map(Axis::new);
    synctest::check::<Pong>(&synctest::Options::default(), &[], sticks).unwrap();
}

#[test]
fn cabinets_agree_through_random_faults() {
    let report = swarm::explore::<Pong>(0..20);
    assert!(report.ok, "{report}");
}
