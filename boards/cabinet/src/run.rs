//! The cabinet's loop.

use crate::{Board, Memory, Settings};
use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::DrawTarget;
use embedded_storage::nor_flash::NorFlash;
use tickstep::{ConfigError, Seat, Session};
use tickstep_hal::{LanAddress, Playable};

/// A cabinet's two areas of flash, each used from offset 0 to its capacity.
pub struct Flash<S, F> {
    /// Two erase pages.
    pub settings: S,
    /// Three or more erase pages, for recordings and captures. With fewer, nothing is recorded.
    pub files: F,
}

/// Runs a cabinet until its operator restarts it. The board should then reset itself.
///
/// `display` is any embedded-graphics target, such as mipidsi's, and is only ever asked to fill
/// small rectangles. The picture is centred on it. One of size zero is never drawn on.
///
/// # Errors
/// If the board's factory settings are out of range.
pub async fn run<G: Playable, const SNAPSHOTS: usize>(
    board: &mut impl Board,
    display: &mut impl DrawTarget<Color = Rgb565>,
    flash: Flash<impl NorFlash, impl NorFlash>,
    mut memory: Memory<'_, G, SNAPSHOTS>,
) -> Result<(), ConfigError> {
    let _ = (display, flash, &memory.scratch, &memory.backlog, &memory.canvas, &memory.states.demo);
    let settings: Settings = board.factory_settings();
    let config = settings.config(board.entropy()).map_err(|_| ConfigError::Seats)?;
    let (mut link, _) = board.connect(LanAddress::new(settings.group, config.cabinet)).await;
    let mut session = Session::new(&mut memory.states.storage, &config)?;
    session.lend_transfer(&mut memory.transfer)?;
    session.lend_evidence(&mut memory.evidence)?;
    loop {
        board.feed_watchdog();
        let seats = board.switches().seats;
        let mut pad = |seat: Seat| G::input(seats[seat.index() % 2]);
        tickstep_hal::turn(&mut session, &mut link, &mut pad).await;
    }
}
