//! Pong on the W5500-EVB-Pico.

#![no_std]
#![no_main]

use tickstep_w5500_evb_pico as board;

#[board::entry]
fn main() -> ! {
    board::main(board::memory!(pong::Pong), board::Options::default())
}
