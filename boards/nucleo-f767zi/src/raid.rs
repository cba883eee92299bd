//! Raid on the Nucleo-F767ZI.

#![no_std]
#![no_main]

use tickstep_nucleo_f767zi as board;

#[board::entry]
fn main() -> ! {
    let mut options = board::Options::default();
    // The picture scrolls, so all of it is sent every time.
    options.display_hz = 54_000_000;
    // The first seat may have an analog stick. It does nothing until it has been calibrated.
    options.axes[0] = [Some(board::A0), Some(board::A1), None, None];
    board::main(board::memory!(raid::Raid), options)
}
