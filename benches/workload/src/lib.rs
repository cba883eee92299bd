//! The game and the loop that the benchmarks run, on the host and as firmware.

#![no_std]
#![forbid(unsafe_code)]

mod crowd;
pub mod large;
pub mod script;

pub use crowd::{Crowd, KIB_4, KIB_64, Meter, Part, Unmetered};

use tickstep::{
    Cabinet, Config, Destination, Frontend, Game, Instant, Layout, MAX_DATAGRAM, Session, SharedKey,
};

/// How many frames every library may run on guesses.
pub const WINDOW: u8 = 8;

/// The key of matches that have everything switched on.
pub const KEY: SharedKey = SharedKey::new(*b"sixteen byte key");

/// The settings of one of `cabinets` cabinets with a seat each.
///
/// # Panics
/// Unless there are 1 to 8 cabinets.
pub fn config(cabinet: u8, cabinets: u8, snapshots: u8) -> Config<'static> {
    let layout = Layout::uniform(cabinets, 1).expect("a match has 1 to 8 seats");
    let mut config = Config::new(Cabinet::new(cabinet), layout, u64::from(cabinet) + 1);
    (config.window, config.max_snapshots) = (WINDOW, snapshots);
    config
}

/// All that a cabinet asks of the kernel when it wakes, for a datagram or for its deadline.
/// Returns the next deadline.
#[inline]
pub fn turn<G: Game>(
    session: &mut Session<'_, G>,
    frontend: &mut impl Frontend<G>,
    now: Instant,
    arrival: Option<&[u8]>,
    buffer: &mut [u8; MAX_DATAGRAM],
    mut send: impl FnMut(Destination, &[u8]),
) -> Instant {
    if let Some(datagram) = arrival {
        session.handle_datagram(now, datagram, frontend);
    }
    session.advance(now, frontend);
    while let Some((to, datagram)) = session.poll_transmit(buffer) {
        send(to, datagram);
    }
    session.deadline()
}
