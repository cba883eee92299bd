//! A machine's saved bytes as a game's state.

mod serial;
mod undo;

use super::parts::Parts;
use super::{Description, Machine, Origin, Step};
use crate::message::Arrivals;
use crate::packed::Packed;
use crate::tracked::{Ledger, Tracker, Tracking, Undo};
use crate::{ConfigError, Game, GameId, Seat, Start};
use serde::Deserializer;
use serde::de::Error;

/// The state of a game that is described at run time: what its [`Machine`] saved, in a buffer `B`,
/// such as a `Vec<u8>` or an array. Its inputs are plain numbers, and so are its effects.
///
/// The state that a session runs owns the machine, which follows whatever is written to that state.
/// Snapshots and clones have only the bytes, and stand still if they are stepped. So the copy for
/// [`Session::run_ahead`](crate::Session::run_ahead) needs a machine of its own.
///
/// There is no state without a description. So [`Game::start`] panics and `Deserialize` fails: make
/// one with [`new`](Self::new), and then [`restart`](Game::restart) or [`restore`](Game::restore) it.
/// The constants of [`Game`] are stand-ins, too.
pub struct Described<M, B> {
    description: Description,
    machine: Option<M>,
    buffer: B,
    /// `None` before the first state, and after the machine has failed to save or load.
    saved_len: Option<usize>,
    ledger: Ledger,
    /// The bytes are those of an earlier frame, for a moment, and the machine is not.
    looking_back: bool,
}

impl<M: Machine, B: AsRef<[u8]> + AsMut<[u8]>> Described<M, B> {
    /// A state that holds nothing yet. Without a machine it can only keep copies.
    ///
    /// # Errors
    /// If the buffer has less than [`Description::buffer_bytes`] or, without a machine,
    /// [`Description::snapshot_bytes`].
    pub fn new(
        description: &Description,
        machine: Option<M>,
        buffer: B,
    ) -> Result<Self, ConfigError> {
        let needed = if machine.is_some() {
            description.buffer_bytes()
        } else {
            description.snapshot_bytes()
        };
        if buffer.as_ref().len() < needed {
            return Err(ConfigError::Buffer { needed });
        }
        let mut state = Self::blank(description.clone(), machine, buffer);
        state.overwrite();
        Ok(state)
    }

    /// The machine, if this state owns it. It is in this state.
    pub fn machine(&self) -> Option<&M> {
        self.machine.as_ref().filter(|_| !self.looking_back)
    }

    /// What the machine saved. `None` if it has not, or could not.
    pub fn saved(&self) -> Option<&[u8]> {
        self.buffer.as_ref()[self.description.sizes().memory..].get(..self.saved_len?)
    }

    /// The [tracked memory](Description::with_memory).
    pub fn memory(&self) -> &[u8] {
        &self.buffer.as_ref()[..self.description.sizes().memory]
    }

    /// What game this is a state of.
    pub fn description(&self) -> &Description {
        &self.description
    }

    fn arrivals(&self) -> &[u8] {
        let sizes = self.description.sizes();
        &self.buffer.as_ref()[sizes.memory + sizes.saved..sizes.content()]
    }

    fn parts(&mut self) -> Parts<'_> {
        self.description.sizes().divide(self.buffer.as_mut())
    }

    /// The memory and its books, if this state keeps any.
    fn tracker(&mut self) -> Option<(Tracker<'_>, &mut [u8])> {
        self.machine.as_ref()?;
        let Parts { memory, books, .. } = self.description.sizes().divide(self.buffer.as_mut());
        Some((Tracker::in_bytes(&mut self.ledger, books, memory.len())?, memory))
    }

    /// The parts, to be filled anew. Nothing from before can be undone.
    fn overwrite(&mut self) -> Parts<'_> {
        self.saved_len = None;
        if let Some((mut tracker, _)) = self.tracker() {
            tracker.forget();
        }
        self.parts()
    }

    fn save_machine(&mut self) {
        let room = self.description.sizes().divide(self.buffer.as_mut()).saved;
        let len = self.machine.as_mut().and_then(|machine| machine.save(room));
        self.saved_len = len.filter(|&len| len <= room.len());
        self.settle();
    }

    /// Takes `len` of the saved bytes as the state, if the machine does.
    fn load_machine(&mut self, len: Option<usize>) {
        let saved = self.description.sizes().divide(self.buffer.as_mut()).saved;
        let machine = self.machine.as_mut();
        self.saved_len = len.filter(|&len| machine.is_none_or(|it| it.load(&saved[..len])));
        self.settle();
    }

    /// [`Game::step`], also for a game that wraps this one.
    #[doc(hidden)]
    pub fn run<G: Game<Effect = u32>>(&mut self, step: &mut crate::Step<'_, G>) {
        let Some(machine) = &mut self.machine else { return };
        let (lane, mut inputs) = (self.description.lane(), [0; Seat::COUNT]);
        for seat in step.seats().iter() {
            inputs[seat.index()] = step.packed(seat).map_or(0, |bits| lane.fit(bits).to_u128());
        }
        let parts = self.description.sizes().divide(self.buffer.as_mut());
        let symbols = |seat| step.packed(seat).and_then(|bits| lane.symbol(bits));
        let mut own = Step {
            frame: step.frame(),
            seats: step.seats(),
            inputs,
            assets: step.assets(),
            arrivals: Arrivals::receive(parts.arrivals, lane.symbol_bits(), symbols),
            effects: heapless::Vec::new(),
            tracker: Tracker::in_bytes(&mut self.ledger, parts.books, parts.memory.len()),
            memory: parts.memory,
        };
        machine.step(&mut own);
        own.effects.iter().for_each(|&effect| _ = step.emit(effect));
        step.output(|buffer| machine.output(own.memory, buffer));
        drop(own);
        self.save_machine();
    }
}

impl<M, B> Described<M, B> {
    fn blank(description: Description, machine: Option<M>, buffer: B) -> Self {
        let ledger = Ledger::BLANK;
        Self { description, machine, buffer, saved_len: None, ledger, looking_back: false }
    }
}

impl<M: Machine, B: AsRef<[u8]> + AsMut<[u8]> + Clone + 'static> Game for Described<M, B> {
    type Input = u128;
    type Effect = u32;
    const ID: GameId = GameId::new("", 0);
    const TRACKING: Option<Tracking<Self>> = Some(Tracking::with(0, 0, |state| state));
    const ORIGIN: Origin<Self> = Origin::State(Self::description);

    fn start(_: &Start<'_>) -> Self {
        panic!("make a described state with `Described::new`, and `restart` it")
    }

    fn step(&mut self, step: &mut crate::Step<'_, Self>) {
        self.run(step);
    }

    fn predict(&self, seat: Seat, last: u128) -> u128 {
        let lane = self.description.lane();
        let fit = |bits| lane.fit(Packed::from_u128(bits)).to_u128();
        let last = fit(last);
        fit(self.machine.as_ref().map_or(last, |it| it.predict(seat, last)))
    }

    fn restart(&mut self, start: &Start<'_>) {
        self.overwrite().arrivals.fill(0);
        let memory = self.description.sizes().divide(self.buffer.as_mut()).memory;
        memory.fill(0);
        if let Some(machine) = &mut self.machine {
            machine.start(start, memory);
        }
        self.save_machine();
    }

    fn copy_from(&mut self, other: &Self) {
        let parts = self.overwrite();
        let fits = |saved: &&[u8]| {
            saved.len() <= parts.saved.len()
                && other.arrivals().len() == parts.arrivals.len()
                && other.memory().len() == parts.memory.len()
        };
        let Some(saved) = other.saved().filter(fits) else { return };
        parts.saved[..saved.len()].copy_from_slice(saved);
        parts.arrivals.copy_from_slice(other.arrivals());
        parts.memory.copy_from_slice(other.memory());
        self.load_machine(Some(saved.len()));
    }

    fn restore<'de, D: Deserializer<'de>>(&mut self, from: D) -> Result<(), D::Error> {
        let len = serial::fill(self.overwrite(), from)?;
        self.load_machine(Some(len));
        self.saved_len.map(drop).ok_or_else(|| D::Error::custom("the machine refuses the state"))
    }
}

impl<M, B: Clone> Clone for Described<M, B> {
    fn clone(&self) -> Self {
        let blank = Self::blank(self.description.clone(), None, self.buffer.clone());
        Self { saved_len: self.saved_len, ..blank }
    }
}
