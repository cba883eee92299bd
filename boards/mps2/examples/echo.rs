//! Exercises every device of the board, for the tests of the emulated LAN.
//!
//! It takes the arguments `cabinet=N` and, to log the start of a host file, `file=PATH`. It echoes
//! datagrams, and sends back what arrives on the console. A command on the control channel is
//! three bytes: a target, and the number and quarter length of the datagrams to send there. Each
//! echo that comes back whole is reported as one byte, the number of the cabinet that made it.

#![no_std]
#![no_main]

use core::time::Duration;

use embassy_futures::select::{Either, select};
use heapless::{CString, String};
use tickstep::{Cabinet, Destination, MAX_DATAGRAM};
use tickstep_hal::{AsyncLink, Clock, EmbassyLink, LanAddress, Link};
use tickstep_mps2::io::Read;
use tickstep_mps2::{Board, Serial, argument, fs};

/// Targets other than cabinets.
const EVERYONE: u8 = 255;
const PANIC: u8 = 254;
const QUIT: u8 = 253;

/// A datagram is one of these, its sender, and a filling that follows from its length.
const REQUEST: u8 = 0;
const ECHO: u8 = 1;

#[tickstep_mps2::entry]
fn main() -> ! {
    tickstep_mps2::run(async |board: Board| {
        let cabinet = Cabinet::new(argument("cabinet").unwrap_or(0));
        let link = board.network.start(LanAddress::new(0, cabinet));
        if let Some(path) = argument::<String<255>>("file") {
            log_file(&path);
        }
        defmt::info!("cabinet {} is up", cabinet.number());
        select(serve(cabinet, link, board.control), loop_back(board.console)).await;
    })
}

fn log_file(path: &str) {
    let mut name = CString::<256>::new();
    name.extend_from_bytes(path.as_bytes()).unwrap();
    let mut text = [0; 64];
    let length = fs::File::open(name.as_c_str()).unwrap().read(&mut text).unwrap();
    defmt::info!("file: {=[u8]:a}", text[..length]);
}

async fn loop_back(mut console: Serial) {
    let mut bytes = [0; 64];
    loop {
        let count = console.read(&mut bytes).await;
        console.write(&bytes[..count]);
    }
}

async fn serve(cabinet: Cabinet, mut link: EmbassyLink<'_>, mut control: Serial) {
    let (mut command, mut filled) = ([0; 3], 0);
    let mut next_beat = link.now();
    loop {
        match select(control.read(&mut command[filled..]), link.wait(next_beat)).await {
            Either::First(count) => filled += count,
            Either::Second(()) => answer(cabinet, &mut link, &mut control),
        }
        if link.now() >= next_beat {
            defmt::info!("beat");
            next_beat = link.now() + Duration::from_millis(250);
        }
        if filled == command.len() {
            filled = 0;
            let [target, count, quarter_length] = command;
            let to = match target {
                QUIT => return,
                PANIC => panic!("told to panic"),
                EVERYONE => Destination::Everyone,
                number => Destination::Cabinet(Cabinet::new(number)),
            };
            let request = datagram(REQUEST, cabinet, 4 * usize::from(quarter_length));
            (0..count).for_each(|_| link.send(to, &request));
        }
    }
}

fn answer(cabinet: Cabinet, link: &mut impl Link, control: &mut Serial) {
    let mut buffer = [0; MAX_DATAGRAM];
    while let Some(length) = link.receive(&mut buffer) {
        let (kind, sender) = (buffer[0], Cabinet::new(buffer[1]));
        assert!(buffer[..length] == *datagram(kind, sender, length), "a datagram was damaged");
        match kind {
            REQUEST => link.send(Destination::Cabinet(sender), &datagram(ECHO, cabinet, length)),
            _ => control.write(&[sender.number()]),
        }
    }
}

fn datagram(kind: u8, sender: Cabinet, length: usize) -> heapless::Vec<u8, MAX_DATAGRAM> {
    [kind, sender.number()].into_iter().chain((2..length).map(|n| (n + length) as u8)).collect()
}
