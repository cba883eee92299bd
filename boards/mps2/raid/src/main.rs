//! Raid on the emulated board.

#![no_std]
#![no_main]

#[tickstep_mps2::entry]
fn main() -> ! {
    tickstep_mps2::main::<raid::Raid>()
}
