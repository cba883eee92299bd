//! One of up to eight cabinets, with a state of any size that the script may ask for.

#![no_std]
#![no_main]

use rig::{Files, Tally, play_plain};
use workload::{Crowd, KIB_4, KIB_64};

rig::main!(run);

fn run(files: &mut Files) {
    let setup = files.setup();
    match (setup.state_bytes, setup.cabinets) {
        (0x1_0000, _) => play_plain::<Crowd<Tally, KIB_64>, 2>(files, setup),
        (0x1000, _) => play_plain::<Crowd<Tally, KIB_4>, 2>(files, setup),
        (_, ..=2) => play_plain::<Crowd<Tally>, 2>(files, setup),
        (_, ..=4) => play_plain::<Crowd<Tally>, 4>(files, setup),
        _ => play_plain::<Crowd<Tally>, 8>(files, setup),
    }
}
