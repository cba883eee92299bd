//! Brawl on the Nucleo-F767ZI.

#![no_std]
#![no_main]

use tickstep_nucleo_f767zi as board;

#[board::entry]
fn main() -> ! {
    board::main(board::memory!(brawl::Brawl), board::Options::default())
}
