//! Commands for cabinets that run the real firmware: on a desktop, emulated, or on a LAN.

mod callees;
mod client;
#[cfg(unix)]
pub mod emulate;
mod image;
mod places;
pub mod play;
pub mod pull;
pub mod search;
pub(crate) mod status;

pub(crate) use places::Places;

use std::io::{self, BufRead};
use std::sync::mpsc::{self, Receiver};
use std::thread;

/// The lines of standard input, as they are typed.
fn typed_lines() -> Receiver<Vec<u8>> {
    let (sender, lines) = mpsc::sync_channel(16);
    thread::spawn(move || {
        io::stdin().lock().split(b'\n').map_while(Result::ok).try_for_each(|line| sender.send(line))
    });
    lines
}

fn seconds(text: &str) -> Result<std::time::Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.0..=1e9).contains(seconds));
    seconds.map(std::time::Duration::from_secs_f64).ok_or("give a number of seconds")
}
