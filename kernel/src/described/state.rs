//! A machine's saved bytes as a game's state.

use super::{Description, Machine, Origin, Step};
use crate::message::Arrivals;
use crate::{ConfigError, Game, GameId, Seat, Start};
use core::fmt;
use serde::de::{self, DeserializeSeed, SeqAccess, Visitor};
use serde::ser::{self, SerializeStruct};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// The state of a game that is described at run time: what its [`Machine`] saved, in a buffer `B`,
/// such as a `Vec<u8>` or an array. Its inputs are plain numbers, and so are its effects.
///
/// The state that a session runs owns the machine, which follows whatever is written to that state.
/// Snapshots and clones have only the bytes, and stand still if they are stepped.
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
}

/// A buffer, divided.
struct Parts<'b> {
    saved: &'b mut [u8],
    arrivals: &'b mut [u8],
}

impl<'b> Parts<'b> {
    fn of(buffer: &'b mut [u8], description: &Description) -> Self {
        let (saved, rest) = buffer.split_at_mut(description.state_bytes());
        Self { saved, arrivals: &mut rest[..description.arrivals_bytes()] }
    }
}

impl<M: Machine, B: AsRef<[u8]> + AsMut<[u8]>> Described<M, B> {
    /// A state that holds nothing yet. Without a machine it can only keep copies.
    ///
    /// # Errors
    /// If the buffer has less than [`Description::buffer_bytes`].
    pub fn new(
        description: &Description,
        machine: Option<M>,
        buffer: B,
    ) -> Result<Self, ConfigError> {
        let needed = description.buffer_bytes();
        if buffer.as_ref().len() < needed {
            return Err(ConfigError::Buffer { needed });
        }
        Ok(Self { description: description.clone(), machine, buffer, saved_len: None })
    }

    /// The machine, if this state owns it. It is in this state.
    pub fn machine(&self) -> Option<&M> {
        self.machine.as_ref()
    }

    /// What the machine saved. `None` if it has not, or could not.
    pub fn saved(&self) -> Option<&[u8]> {
        self.buffer.as_ref().get(..self.saved_len?)
    }

    /// What game this is a state of.
    pub fn description(&self) -> &Description {
        &self.description
    }

    fn arrivals(&self) -> &[u8] {
        &self.buffer.as_ref()[self.description.state_bytes()..][..self.description.arrivals_bytes()]
    }

    fn save(&mut self) {
        let room = Parts::of(self.buffer.as_mut(), &self.description).saved;
        let len = self.machine.as_mut().and_then(|machine| machine.save(room));
        self.saved_len = len.filter(|&len| len <= room.len());
    }

    /// Takes the first `len` bytes as the state, if the machine does.
    fn load(&mut self, len: Option<usize>) {
        let (buffer, machine) = (self.buffer.as_ref(), self.machine.as_mut());
        self.saved_len = len.filter(|&len| machine.is_none_or(|it| it.load(&buffer[..len])));
    }

    /// [`Game::step`], also for a game that wraps this one.
    #[doc(hidden)]
    pub fn run<G: Game<Input = u32, Effect = u32>>(&mut self, step: &mut crate::Step<'_, G>) {
        let Some(machine) = &mut self.machine else { return };
        let (lane, mut inputs) = (self.description.lane(), [0; Seat::COUNT]);
        for seat in step.seats().iter() {
            inputs[seat.index()] = step.packed(seat).map_or(0, |bits| lane.fit(bits).to_u128());
        }
        let parts = Parts::of(self.buffer.as_mut(), &self.description);
        let symbols = |seat| step.packed(seat).and_then(|bits| lane.symbol(bits));
        let mut own = Step {
            frame: step.frame(),
            seats: step.seats(),
            inputs,
            assets: step.assets(),
            arrivals: Arrivals::receive(parts.arrivals, lane.symbol_bits(), symbols),
            effects: heapless::Vec::new(),
        };
        machine.step(&mut own);
        own.effects.iter().for_each(|&effect| _ = step.emit(effect));
        step.output(|buffer| machine.output(buffer));
        self.save();
    }
}

impl<M: Machine, B: AsRef<[u8]> + AsMut<[u8]> + Clone + 'static> Game for Described<M, B> {
    type Input = u32;
    type Effect = u32;
    const ID: GameId = GameId::new("", 0);
    const ORIGIN: Origin<Self> = Origin::State(Self::description);

    fn start(_: &Start<'_>) -> Self {
        panic!("make a described state with `Described::new`, and `restart` it")
    }

    fn step(&mut self, step: &mut crate::Step<'_, Self>) {
        self.run(step);
    }

    fn predict(&self, seat: Seat, last: u32) -> u32 {
        let lane = self.description.lane();
        let fit = |bits| lane.fit(crate::packed::Packed::from_u128(bits)).to_u128();
        let last = fit(last.into());
        fit(self.machine.as_ref().map_or(last, |it| it.predict(seat, last))) as u32
    }

    fn restart(&mut self, start: &Start<'_>) {
        Parts::of(self.buffer.as_mut(), &self.description).arrivals.fill(0);
        if let Some(machine) = &mut self.machine {
            machine.start(start);
        }
        self.save();
    }

    fn copy_from(&mut self, other: &Self) {
        let parts = Parts::of(self.buffer.as_mut(), &self.description);
        let fits = |saved: &&[u8]| {
            saved.len() <= parts.saved.len() && other.arrivals().len() == parts.arrivals.len()
        };
        let saved = other.saved().filter(fits);
        if let Some(saved) = saved {
            parts.saved[..saved.len()].copy_from_slice(saved);
            parts.arrivals.copy_from_slice(other.arrivals());
        }
        self.load(saved.map(<[u8]>::len));
    }

    fn restore<'de, D: Deserializer<'de>>(&mut self, from: D) -> Result<(), D::Error> {
        self.saved_len = None;
        let parts = Parts::of(self.buffer.as_mut(), &self.description);
        let names = &FIELDS[..1 + usize::from(!parts.arrivals.is_empty())];
        let len = from.deserialize_struct(NAME, names, parts)?;
        self.load(Some(len));
        self.saved_len.map(drop).ok_or_else(|| de::Error::custom("the machine refuses the state"))
    }
}

impl<M, B: Clone> Clone for Described<M, B> {
    fn clone(&self) -> Self {
        let (description, buffer) = (self.description.clone(), self.buffer.clone());
        Self { description, machine: None, buffer, saved_len: self.saved_len }
    }
}

const NAME: &str = "Described";
/// The second is there only in a game with messages.
static FIELDS: [&str; 2] = ["saved", "messages"];

impl<M: Machine, B: AsRef<[u8]> + AsMut<[u8]>> Serialize for Described<M, B> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let saved = self.saved().ok_or_else(|| ser::Error::custom("the machine did not save"))?;
        let arrivals = self.arrivals();
        let mut fields = to.serialize_struct(NAME, 1 + usize::from(!arrivals.is_empty()))?;
        fields.serialize_field(FIELDS[0], &Bytes(saved))?;
        if !arrivals.is_empty() {
            fields.serialize_field(FIELDS[1], &Bytes(arrivals))?;
        }
        fields.end()
    }
}

impl<'de, M, B> Deserialize<'de> for Described<M, B> {
    fn deserialize<D: Deserializer<'de>>(_: D) -> Result<Self, D::Error> {
        Err(de::Error::custom("make a described state with `Described::new`, and `restore` it"))
    }
}

struct Bytes<'b>(&'b [u8]);

impl Serialize for Bytes<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_bytes(self.0)
    }
}

/// Fills the parts, and gives the length of the saved one.
impl<'de> Visitor<'de> for Parts<'_> {
    type Value = usize;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a described state")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<usize, A::Error> {
        let missing = || de::Error::custom("a part of the state is missing");
        let len = fields.next_element_seed(Room(self.saved))?.ok_or_else(missing)?;
        let expected = Some(self.arrivals.len());
        if !self.arrivals.is_empty() && fields.next_element_seed(Room(self.arrivals))? != expected {
            return Err(missing());
        }
        Ok(len)
    }
}

/// Takes as many bytes as fit, and gives their number.
struct Room<'b>(&'b mut [u8]);

impl<'de> DeserializeSeed<'de> for Room<'_> {
    type Value = usize;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<usize, D::Error> {
        from.deserialize_bytes(self)
    }
}

impl Visitor<'_> for Room<'_> {
    type Value = usize;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "up to {} bytes", self.0.len())
    }

    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<usize, E> {
        if bytes.len() > self.0.len() {
            return Err(E::invalid_length(bytes.len(), &self));
        }
        self.0[..bytes.len()].copy_from_slice(bytes);
        Ok(bytes.len())
    }
}
