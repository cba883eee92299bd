//! How a session takes a state back without a copy of it.

use super::Tracked;
use crate::Game;
use crate::game::default_state_bytes;
use serde::Deserialize;
use serde::de::DeserializeOwned;

/// A state that keeps its own snapshots, in slots numbered from 0.
pub trait Undo {
    /// Brings its digest up to date, after a frame.
    fn settle(&mut self);
    /// Makes `slot` stand for the present state.
    fn save(&mut self, slot: u8);
    /// Goes back to `slot`, after which later ones are void. False, with nothing changed, if it can't.
    fn load(&mut self, slot: u8) -> bool;
    /// Like `load`, only to read. After true, [`come_back`](Self::come_back) must follow.
    fn look_back(&mut self, slot: u8) -> bool;
    /// Ends a look back to `slot`.
    fn come_back(&mut self, slot: u8);
    /// Where its memory was written without a mark, for a state in which that is possible.
    fn unmarked(&mut self) -> Option<usize> {
        None
    }
}

/// The value of [`Game::TRACKING`] for a state that is a [`Tracked`].
pub struct Tracking<G> {
    window: u8,
    state_bytes: usize,
    undo: fn(&mut G) -> &mut dyn Undo,
    restore: Option<Restore<G>>,
}

type Restore<G> = for<'de> fn(&mut G, &mut Decoder<'de>) -> postcard::Result<()>;
type Decoder<'de> = postcard::Deserializer<'de, postcard::de_flavors::Slice<'de>>;

impl<G> Tracking<G> {
    /// For a state that is one [`Tracked`], or a `Box` of one, and that gives it out through `AsMut`.
    /// It does not compile if the state has another field, which no rollback would restore.
    ///
    /// ```compile_fail,E0080
    /// use tickstep::tracked::{Tracked, Tracking};
    ///
    /// struct Console(Tracked<u32, 4, 1>, u8);
    /// # impl AsMut<Tracked<u32, 4, 1>> for Console {
    /// #     fn as_mut(&mut self) -> &mut Tracked<u32, 4, 1> { &mut self.0 }
    /// # }
    /// const TRACKING: Tracking<Console> = Tracking::new();
    /// ```
    pub const fn new<T, const KIB: usize, const UNDO_KIB: usize, const WINDOW: usize>() -> Self
    where
        T: Clone + DeserializeOwned + 'static,
        G: AsMut<Tracked<T, KIB, UNDO_KIB, WINDOW>>,
    {
        const {
            let sizes = [size_of::<Tracked<T, KIB, UNDO_KIB, WINDOW>>(), size_of::<usize>()];
            let is_all = size_of::<G>() == sizes[0] || size_of::<G>() == sizes[1];
            assert!(is_all, "move the state's other fields into the `fields` of its `Tracked`");
            assert!(WINDOW <= 47, "no window is longer than 47 frames");
        }
        let state_bytes = KIB * 1024 + default_state_bytes(size_of::<T>());
        Self {
            restore: Some(|state, from| Tracked::deserialize_in_place(from, state.as_mut())),
            ..Self::with(WINDOW as u8, state_bytes, |state| state.as_mut())
        }
    }

    /// For a state of another kind, which has `window` slots.
    #[doc(hidden)]
    pub const fn with(window: u8, state_bytes: usize, undo: fn(&mut G) -> &mut dyn Undo) -> Self {
        Self { window, state_bytes, undo, restore: None }
    }

    #[doc(hidden)]
    pub const fn window(&self) -> u8 {
        self.window
    }

    #[doc(hidden)]
    #[inline(always)]
    pub fn undo<'g>(&self, state: &'g mut G) -> &'g mut dyn Undo {
        (self.undo)(state)
    }

    pub(crate) const fn state_bytes(&self) -> usize {
        self.state_bytes
    }
}

/// [`Game::restore`], but it keeps the snapshots of a tracked state in a `Box`, which serde replaces.
#[inline(always)]
pub fn restore<G: Game>(state: &mut G, from: &mut Decoder<'_>) -> postcard::Result<()> {
    match G::TRACKING.and_then(|tracking| tracking.restore) {
        Some(restore) => restore(state, from),
        None => state.restore(from),
    }
}

/// Has the next digest of a tracked state cost what its last frame wrote.
#[inline(always)]
pub(crate) fn settle<G: Game>(state: &mut G) {
    if let Some(tracking) = G::TRACKING {
        tracking.undo(state).settle();
    }
}
