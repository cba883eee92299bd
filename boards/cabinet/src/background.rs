//! A cabinet whose pictures are painted apart from its loop. It serves this project's own boards,
//! and may change in any release.

pub use crate::run::run_with as run;
pub use crate::screen::MOST_PATCHES;
pub use crate::view::{Painter, Patches, Presenter, Scene};

use crate::Memory;
use crate::memory::MatchMemory;
use crate::screen::{Screen, picture_size};
use embedded_graphics::prelude::Size;
use tickstep_hal::Playable;

/// Divides a cabinet's memory between its loop, the scene that the loop shares with the painter,
/// the painter for a `display`, and the buffers for patches. The scene is made where it stays, since
/// each move of it would cost stack.
pub fn divide<'a, G: Playable, const SNAPSHOTS: usize>(
    memory: Memory<'a, G, SNAPSHOTS>,
    assets: &'static [u8],
    display: Size,
) -> (
    MatchMemory<'a, G, SNAPSHOTS>,
    impl FnOnce() -> Scene<'a, G>,
    Painter<'a>,
    impl Iterator<Item = &'a mut [u16]>,
) {
    let (screen, buffers) = Screen::new(picture_size(G::SCREEN), display, memory.canvas);
    (memory.for_match, move || Scene::new(memory.shown, assets), Painter(screen), buffers)
}
