//! Raid on the W5500-EVB-Pico.

#![no_std]
#![no_main]

use tickstep_w5500_evb_pico as board;

#[board::entry]
fn main() -> ! {
    let mut options = board::Options::default();
    // The picture scrolls, so all of it is sent every time.
    options.display_hz = 62_500_000;
    // The first seat may have an analog stick. It does nothing until it has been calibrated.
    options.axes[0] = [Some(board::GPIO26), Some(board::GPIO27), None, None];
    // Fewer rows and snapshots than usual leave room for its code in RAM.
    board::main(board::memory!(raid::Raid, rows = 80, snapshots = 4), options)
}
