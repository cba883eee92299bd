//! Brawl for one to four Game Boy Advances.

#![no_std]
#![no_main]

mod arena;
mod art;
mod console;
mod display;
mod lobby;
mod picture;
mod player;
mod roll;
mod sound;

use console::Console;
use core::panic::PanicInfo;
use gba::prelude::*;

#[unsafe(no_mangle)]
extern "C" fn main() -> ! {
    let mut console = Console::start();
    let nonce = console.wait_for_start();
    console.play(nonce)
}

#[panic_handler]
fn panic(info: &PanicInfo<'_>) -> ! {
    tickstep_gba::log_panic(info);
    BACKDROP_COLOR.write(Color::RED);
    DISPCNT.write(DisplayControl::new());
    // Interrupts stay on, so that the cable goes on carrying the others' match.
    loop {
        VBlankIntrWait();
    }
}
