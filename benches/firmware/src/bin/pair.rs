//! One of two cabinets, without joining or recording.

#![no_std]
#![no_main]

use rig::{Files, Tally};
use workload::Crowd;

rig::main!(run);

fn run(files: &mut Files) {
    let setup = files.setup();
    rig::play_plain::<Crowd<Tally>, 2>(files, setup);
}
