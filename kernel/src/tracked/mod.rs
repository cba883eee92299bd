//! A large state whose snapshots and checksums cost what a frame wrote, and not its size.
//!
//! The state is one [`Tracked`]: a few ordinary fields and a [`Memory`]. A session keeps no copies
//! of it. It notes what each page held before a frame wrote to it, and hashes only those pages.
//!
//! ```
//! use tickstep::tracked::{Tracked, Tracking};
//! use tickstep::*;
//!
//! /// A cursor and 64 KiB, of which eight frames write at most 2 KiB.
//! type Sheet = Tracked<u16, 64, 2>;
//!
//! #[derive(Clone, serde::Serialize, serde::Deserialize)]
//! struct Typist(Sheet);
//!
//! impl AsMut<Sheet> for Typist {
//!     fn as_mut(&mut self) -> &mut Sheet {
//!         &mut self.0
//!     }
//! }
//!
//! impl Game for Typist {
//!     type Input = u8;
//!     type Effect = ();
//!     const ID: GameId = GameId::new("typist", 1);
//!     const TRACKING: Option<Tracking<Self>> = Some(Tracking::new());
//!
//!     fn start(_: &Start) -> Self {
//!         Self(Tracked::new(0))
//!     }
//!
//!     fn step(&mut self, step: &mut Step<'_, Self>) {
//!         let Tracked { fields: cursor, memory, .. } = &mut self.0;
//!         for (_, key) in step.inputs() {
//!             memory[usize::from(*cursor)] = key;
//!             *cursor = cursor.wrapping_add(1);
//!         }
//!     }
//! }
//!
//! // It rolls back with no snapshots in its storage.
//! let mut storage = Storage::<Typist, 2, 0>::new();
//! Session::new(&mut storage, &Config::new(Cabinet::new(0), Layout::uniform(2, 1).unwrap(), 1))?;
//! # Ok::<(), ConfigError>(())
//! ```

mod memory;
mod restoring;
#[cfg(test)]
mod tests;
mod tracker;
mod undo;

pub use memory::Memory;
pub use tracker::PAGE;
pub use undo::Tracking;
// For the tools.
#[doc(hidden)]
pub use undo::{Undo, restore};

pub(crate) use memory::serialize;
pub(crate) use tracker::{Ledger, Position, Tracker};
pub(crate) use undo::settle;

use core::{fmt, mem};
use serde::Serialize;

/// A whole state: `fields`, and a memory of `KIB` KiB. See the [module](self) for an example.
///
/// It can take back `WINDOW` frames, so long as the [pages](PAGE) that each of them wrote add up to
/// no more than `UNDO_KIB` KiB. `tickstep synctest` checks that. A rollback over more ends in
/// [`Event::UndoFailed`](crate::Event::UndoFailed), and so does one over a step that replaced the
/// memory, or the whole state, with another.
#[derive(Serialize)]
pub struct Tracked<T, const KIB: usize, const UNDO_KIB: usize, const WINDOW: usize = 8> {
    /// The small part, which is copied and hashed whole for every frame.
    pub fields: T,
    /// The large part.
    pub memory: Memory<KIB, UNDO_KIB>,
    #[serde(skip)]
    slots: Slots<T, WINDOW>,
}

type Slots<T, const WINDOW: usize> = [Option<(T, Position)>; WINDOW];

const fn no_slots<T, const WINDOW: usize>() -> Slots<T, WINDOW> {
    [const { None }; WINDOW]
}

impl<T, const KIB: usize, const UNDO_KIB: usize, const WINDOW: usize>
    Tracked<T, KIB, UNDO_KIB, WINDOW>
{
    /// These fields, and a memory of zeros.
    pub const fn new(fields: T) -> Self {
        Self { fields, memory: Memory::new(), slots: no_slots() }
    }

    /// Has `act` work on a slot that was saved, on the fields and on the memory.
    #[inline]
    fn with_slot(
        &mut self,
        slot: u8,
        act: impl FnOnce(&mut (T, Position), &mut T, (Tracker<'_>, &mut [u8])) -> bool,
    ) -> bool {
        let saved = self.slots.get_mut(usize::from(slot)).and_then(Option::as_mut);
        saved.is_some_and(|saved| act(saved, &mut self.fields, self.memory.split()))
    }
}

impl<T: Clone, const KIB: usize, const UNDO_KIB: usize, const WINDOW: usize> Undo
    for Tracked<T, KIB, UNDO_KIB, WINDOW>
{
    fn settle(&mut self) {
        let (mut tracker, bytes) = self.memory.split();
        tracker.settle(bytes);
    }

    fn save(&mut self, slot: u8) {
        let (mut tracker, bytes) = self.memory.split();
        let position = tracker.position(bytes);
        match self.slots.get_mut(usize::from(slot)) {
            Some(Some((fields, at))) => {
                fields.clone_from(&self.fields);
                *at = position;
            }
            Some(empty) => *empty = Some((self.fields.clone(), position)),
            None => {}
        }
    }

    fn load(&mut self, slot: u8) -> bool {
        self.with_slot(slot, |(saved, position), fields, (mut tracker, bytes)| {
            tracker.undo(bytes, *position).then(|| fields.clone_from(saved)).is_some()
        })
    }

    fn look_back(&mut self, slot: u8) -> bool {
        self.with_slot(slot, |(saved, position), fields, (mut tracker, bytes)| {
            tracker.look_back(bytes, *position).then(|| mem::swap(fields, saved)).is_some()
        })
    }

    fn come_back(&mut self, slot: u8) {
        self.with_slot(slot, |(saved, position), fields, (mut tracker, bytes)| {
            mem::swap(fields, saved);
            tracker.come_back(bytes, *position);
            true
        });
    }
}

/// A copy has nothing to undo. `clone_from` works in place.
impl<T: Clone, const KIB: usize, const UNDO_KIB: usize, const WINDOW: usize> Clone
    for Tracked<T, KIB, UNDO_KIB, WINDOW>
{
    fn clone(&self) -> Self {
        Self { fields: self.fields.clone(), memory: self.memory.clone(), slots: no_slots() }
    }

    fn clone_from(&mut self, other: &Self) {
        self.fields.clone_from(&other.fields);
        self.memory.clone_from(&other.memory);
        self.slots.fill_with(|| None);
    }
}

impl<T: PartialEq, const KIB: usize, const UNDO_KIB: usize, const WINDOW: usize> PartialEq
    for Tracked<T, KIB, UNDO_KIB, WINDOW>
{
    fn eq(&self, other: &Self) -> bool {
        self.fields == other.fields && self.memory == other.memory
    }
}

impl<T: Eq, const KIB: usize, const UNDO_KIB: usize, const WINDOW: usize> Eq
    for Tracked<T, KIB, UNDO_KIB, WINDOW>
{
}

impl<T: fmt::Debug, const KIB: usize, const UNDO_KIB: usize, const WINDOW: usize> fmt::Debug
    for Tracked<T, KIB, UNDO_KIB, WINDOW>
{
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { fields, memory, .. } = self;
        f.debug_struct("Tracked").field("fields", fields).field("memory", memory).finish()
    }
}
