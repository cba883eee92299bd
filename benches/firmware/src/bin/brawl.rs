//! One of two cabinets that play brawl.

#![no_std]
#![no_main]

use rig::Files;

rig::main!(run);

fn run(files: &mut Files) {
    let setup = files.setup();
    rig::play_plain::<brawl::Brawl, 2>(files, setup);
}
