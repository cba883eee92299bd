//! A plain state of 64 KiB, with the one snapshot that there is RAM for.

#![no_std]
#![no_main]

use rig::{Files, Tally};
use tickstep::Storage;
use workload::large::BoardPlain;

rig::main!(run);

fn run(files: &mut Files) {
    static mut STORAGE: Storage<BoardPlain<Tally>, 2, 1> = Storage::new();
    // SAFETY: this runs once, and nothing else names the static.
    rig::play_large(files, unsafe { (&raw mut STORAGE).as_mut_unchecked() });
}
