//! The rig and the game without a session. What other images have beyond this is the kernel's.

#![no_std]
#![no_main]

use core::hint::black_box;
use rig::{Files, Tally};
use tickstep::MAX_DATAGRAM;
use workload::Crowd;

rig::main!(run);

fn run(files: &mut Files) {
    let setup = files.setup();
    rig::prices::<Crowd<Tally>>(setup).write(|word| files.put(word));
    while black_box(files.next_turn(&mut [0; MAX_DATAGRAM])).is_some() {}
}
