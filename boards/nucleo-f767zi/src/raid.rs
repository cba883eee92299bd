//! Raid on the Nucleo-F767ZI.

#![no_std]
#![no_main]

use tickstep_nucleo_f767zi as board;

#[board::entry]
fn main() -> ! {
    let mut options = board::Options::default();
    // The picture scrolls, so all of it is sent every time.
    options.display_hz = 54_000_000;
    board::main(board::memory!(raid::Raid), options)
}
