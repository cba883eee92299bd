//! What players see: smooth drawing, fair duels, point-of-view replay, exports and `tune`.

#[cfg(feature = "browser")]
mod browser;
mod duel;
mod exports;
#[path = "../../examples/duel/game.rs"]
mod game;
#[path = "../../examples/duel/pair.rs"]
mod pair;
mod pov;
mod smooth;
mod support;
mod timeline;
mod tune;
