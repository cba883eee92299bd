//! The memory of a session.

use super::effects::EffectSlot;
use crate::engine::Rings;
use crate::link::Link;
use crate::node::{Memory, Peer};
use crate::packed::Packed;
use crate::settings::Capacity;
use crate::{Checksum, Game, MAX_EFFECTS_PER_FRAME, SeatSet};

/// Room for a state. The tag of `Filled` is zero so that blank states of zeros cost no flash.
#[repr(u8)]
pub(super) enum Slot<G> {
    Filled(G),
    Empty,
}

impl<G: Game> Slot<G> {
    const NEW: Self = {
        // Written without `match`, which a constant cannot do on a value that may need dropping.
        let blank = G::BLANK;
        if blank.is_some() {
            Self::Filled(blank.unwrap())
        } else {
            core::mem::forget(blank);
            Self::Empty
        }
    };

    const BORN_FULL: bool = {
        let blank = G::BLANK;
        let full = blank.is_some();
        core::mem::forget(blank);
        full
    };

    #[inline]
    pub fn get(&self) -> Option<&G> {
        if let Self::Filled(state) = self { Some(state) } else { None }
    }

    /// Calls `update` on the state or, the first time, `create`. For a game with a blank state
    /// `create` is not even compiled in, since it takes a state's worth of stack.
    #[inline]
    pub fn write(&mut self, update: impl FnOnce(&mut G), create: impl FnOnce() -> Option<G>) {
        if let Self::Filled(state) = self {
            update(state);
        } else if !Self::BORN_FULL {
            self.fill(create);
        }
    }

    #[cold]
    #[inline(never)]
    fn fill(&mut self, create: impl FnOnce() -> Option<G>) {
        if let Some(state) = create() {
            *self = Self::Filled(state);
        }
    }

    #[inline]
    pub fn copy_from(&mut self, other: &Self) {
        if let Some(other) = other.get() {
            self.write(|state| state.copy_from(other), || Some(other.clone()));
        }
    }
}

/// All the memory that a [`Session`](crate::Session) needs. It can be a `static`.
///
/// - `SEATS`: the seats of all cabinets together, 1 to 8.
/// - `SNAPSHOTS`: states kept for rollback. One is enough and the window's worth is fastest;
///   input-delay mode and a [tracked](crate::tracked) state need none.
/// - `HISTORY`: frames of input kept, a power of two from 8 to 128. Window and delay may add up to
///   `HISTORY / 2 - 2`, and to 47 at most. All cabinets must use the same.
/// - `CABINETS`: one more than the highest number of a cabinet, spectators included; up to 16.
pub struct Storage<
    G: Game,
    const SEATS: usize = 2,
    const SNAPSHOTS: usize = 8,
    const HISTORY: usize = 32,
    const CABINETS: usize = SEATS,
> {
    live: Slot<G>,
    snapshots: [Slot<G>; SNAPSHOTS],
    snapshot_gaps: [u8; SNAPSHOTS],
    // Under half the history is ever unconfirmed, so in these two, two rows serve one frame.
    effects: [[EffectSlot<G::Effect>; MAX_EFFECTS_PER_FRAME / 2]; HISTORY],
    digests: [[u8; 2]; HISTORY],
    inputs: [[Packed; SEATS]; HISTORY],
    chain: [Checksum; HISTORY],
    seats: [SeatSet; HISTORY],
    peers: [Peer; CABINETS],
    links: [Link; CABINETS],
}

/// Lends room for one state on the stack.
type StackSlot<G> = fn(&mut dyn FnMut(&mut Slot<G>));

/// The part of a storage whose types depend on the game.
pub(super) struct States<'a, G: Game> {
    pub live: &'a mut Slot<G>,
    pub snapshots: &'a mut [Slot<G>],
    pub effects: &'a mut [[EffectSlot<G::Effect>; MAX_EFFECTS_PER_FRAME]],
    /// Only without snapshots, and not for a state with a blank, which is too large for the stack.
    pub stack_slot: Option<StackSlot<G>>,
}

impl<G: Game> States<'_, G> {
    #[inline(always)]
    pub fn copy_to(&mut self, slot: u8) {
        if let Some(snapshot) = self.snapshots.get_mut(usize::from(slot)) {
            snapshot.copy_from(self.live);
        }
    }

    #[inline(always)]
    pub fn copy_from(&mut self, slot: u8) {
        if let Some(snapshot) = self.snapshots.get(usize::from(slot)) {
            self.live.copy_from(snapshot);
        }
    }
}

impl<
    G: Game,
    const SEATS: usize,
    const SNAPSHOTS: usize,
    const HISTORY: usize,
    const CABINETS: usize,
> Storage<G, SEATS, SNAPSHOTS, HISTORY, CABINETS>
{
    /// Storage that no session has used yet.
    pub const fn new() -> Self {
        const {
            assert!(SEATS >= 1 && SEATS <= 8, "SEATS must be 1 to 8");
            assert!(SNAPSHOTS <= 64, "SNAPSHOTS must be at most 64");
            assert!(HISTORY.is_power_of_two(), "HISTORY must be a power of two");
            assert!(HISTORY >= 8 && HISTORY <= 128, "HISTORY must be 8 to 128");
            assert!(CABINETS >= 1 && CABINETS <= 16, "CABINETS must be 1 to 16");
        }
        Self {
            live: Slot::NEW,
            snapshots: [const { Slot::NEW }; SNAPSHOTS],
            snapshot_gaps: [0; SNAPSHOTS],
            effects: [[EffectSlot::Empty; MAX_EFFECTS_PER_FRAME / 2]; HISTORY],
            inputs: [[Packed::ZERO; SEATS]; HISTORY],
            digests: [[0; 2]; HISTORY],
            chain: [Checksum::from_bits(0); HISTORY],
            seats: [SeatSet::EMPTY; HISTORY],
            peers: [Peer::BLANK; CABINETS],
            links: [Link::BLANK; CABINETS],
        }
    }

    pub(super) const CAPACITY: Capacity = Capacity {
        seats: SEATS as u8,
        history: HISTORY as u8,
        snapshots: SNAPSHOTS as u8,
        cabinets: CABINETS,
    };

    /// Fills the live slot and then the snapshots, for as long as there are `states`. Returns how many.
    pub(super) fn fill<E>(&mut self, states: impl Iterator<Item = Result<G, E>>) -> Result<u8, E> {
        let mut slots = core::iter::once(&mut self.live).chain(&mut self.snapshots).zip(states);
        slots.try_fold(0, |count, (slot, state)| {
            *slot = Slot::Filled(state?);
            Ok(count + 1)
        })
    }

    #[inline]
    pub(super) fn split(&mut self) -> (States<'_, G>, Memory<'_>) {
        // An earlier session may have left predictions and links.
        self.peers.fill(Peer::BLANK);
        self.links.fill(Link::BLANK);
        self.effects.as_flattened_mut().fill(EffectSlot::Empty);
        let states = States {
            live: &mut self.live,
            snapshots: &mut self.snapshots,
            effects: self.effects.as_flattened_mut().as_chunks_mut().0,
            stack_slot: if const { SNAPSHOTS == 0 && !Slot::<G>::BORN_FULL } {
                Some(|borrow| borrow(&mut Slot::Empty))
            } else {
                None
            },
        };
        let rings = Rings {
            width: SEATS as u8,
            inputs: self.inputs.as_flattened_mut(),
            checksums: &mut self.chain,
            digests: self.digests.as_flattened_mut().as_chunks_mut().0,
            seats: &mut self.seats,
            snapshot_gaps: &mut self.snapshot_gaps,
        };
        (states, Memory { rings, peers: &mut self.peers, links: &mut self.links })
    }
}

impl<
    G: Game,
    const SEATS: usize,
    const SNAPSHOTS: usize,
    const HISTORY: usize,
    const CABINETS: usize,
> Default for Storage<G, SEATS, SNAPSHOTS, HISTORY, CABINETS>
{
    fn default() -> Self {
        Self::new()
    }
}
