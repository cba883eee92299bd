//! A cabinet whose pictures are painted apart from its loop. It serves this project's own boards,
//! and may change in any release.

pub use crate::screen::MOST_PATCHES;
pub use crate::view::{Painter, Patches, Presenter, Scene};

use crate::memory::MatchMemory;
use crate::screen::{Screen, picture_size};
use crate::{Board, Flash, Memory, SettingsError};
use embedded_graphics::prelude::Size;
use embedded_storage::nor_flash::NorFlash;
use tickstep_hal::Playable;

/// Divides a cabinet's memory between its loop, the scene that the loop shares with the painter,
/// the painter for a `display`, and the buffers for patches.
pub fn divide<'a, G: Playable, const SNAPSHOTS: usize>(
    memory: Memory<'a, G, SNAPSHOTS>,
    assets: &'static [u8],
    display: Size,
) -> (MatchMemory<'a, G, SNAPSHOTS>, Scene<'a, G>, Painter<'a>, impl Iterator<Item = &'a mut [u16]>)
{
    let (screen, buffers) = Screen::new(picture_size(G::SCREEN), display, memory.canvas);
    (memory.for_match, Scene::new(memory.shown, assets), Painter(screen), buffers)
}

/// As [`run`](crate::run), with a presenter in place of the display.
///
/// # Errors
/// If the board's factory settings are needed and out of range.
pub async fn run<G: Playable, const SNAPSHOTS: usize>(
    board: &mut impl Board,
    presenter: &mut impl Presenter<G>,
    flash: Flash<impl NorFlash, impl NorFlash>,
    memory: MatchMemory<'_, G, SNAPSHOTS>,
) -> Result<(), SettingsError> {
    crate::run::run_with(board, presenter, flash, memory).await.map(drop)
}
