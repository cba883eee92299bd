//! One view of a game's constants, whether they come from its type or from a description.
//! For a typed game all of this folds away.

use super::Description;
use crate::message::Lane;
use crate::{Game, TickRate, lent};

/// Where the constants of a game are.
#[doc(hidden)]
pub enum Origin<G> {
    Type,
    /// Each state has a description, and the type's constants are stand-ins.
    State(fn(&G) -> &Description),
    /// All states share one, as in a tool that has loaded the game.
    Process(fn() -> &'static Description),
}

/// `None` for a typed game.
#[inline(always)]
pub(crate) fn description_of<G: Game>(state: &G) -> Option<&Description> {
    match G::ORIGIN {
        Origin::Type => None,
        Origin::State(of) => Some(of(state)),
        Origin::Process(get) => Some(get()),
    }
}

/// [`description_of`], where there is no state at hand.
#[inline(always)]
pub(crate) fn process_description<G: Game>() -> Option<&'static Description> {
    const {
        assert!(
            !matches!(G::ORIGIN, Origin::State(_)),
            "a described game needs the function named `described`, which takes its description"
        );
    }
    if let Origin::Process(get) = G::ORIGIN { Some(get()) } else { None }
}

#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Facts<'a> {
    pub name: &'a str,
    pub rules: u16,
    pub tick_rate: TickRate,
    pub min_cabinets: u8,
    pub max_state_bytes: usize,
    /// How many frames a tracked state can undo; `None` for a plain one.
    pub undo_frames: Option<u8>,
    pub(crate) lane: Lane,
}

#[doc(hidden)]
impl<'a> Facts<'a> {
    #[inline(always)]
    pub fn of<G: Game>() -> Self {
        Self::or_of::<G>(process_description::<G>())
    }

    #[inline(always)]
    pub(crate) fn or_of<G: Game>(description: Option<&'a Description>) -> Self {
        match description {
            Some(description) if const { !matches!(G::ORIGIN, Origin::Type) } => {
                description.facts()
            }
            _ => const { Facts::of_type::<G>() },
        }
    }

    /// For constant functions, which cannot ask for a description.
    pub(crate) const fn of_typed<G: Game>() -> Self {
        const { assert!(matches!(G::ORIGIN, Origin::Type), "ask the game's `Description` for this") };
        Self::of_type::<G>()
    }

    pub(crate) const fn of_type<G: Game>() -> Self {
        Self {
            name: G::ID.name(),
            rules: G::ID.rules(),
            tick_rate: G::TICK_RATE,
            min_cabinets: G::MIN_CABINETS,
            max_state_bytes: G::MAX_STATE_BYTES,
            undo_frames: match G::TRACKING {
                Some(tracking) => Some(tracking.window()),
                None => None,
            },
            lane: Lane::of::<G>(),
        }
    }

    pub const fn input_bits(&self) -> u8 {
        self.lane.input_bits()
    }

    /// How many bits a seat has in a frame: its input's, and those for messages.
    pub(crate) const fn seat_bits(&self) -> u8 {
        self.lane.end()
    }

    pub const fn transfer_bytes(&self, seats: usize) -> usize {
        lent::transfer_room(self.max_state_bytes, self.seat_bits(), seats)
    }

    pub const fn evidence_bytes(&self, seats: usize, history: usize) -> usize {
        lent::evidence_room(self.max_state_bytes, self.seat_bits(), seats, history)
    }
}
