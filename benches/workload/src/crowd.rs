//! A game whose step, copy and checksum each cost the same every time, and can be told apart from
//! the library that calls them.

use core::marker::PhantomData;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use tickstep::{Array, Game, GameId, Seat, Start, Step};

/// The `BULK` that makes a [`Crowd`] 4 KiB.
pub const KIB_4: usize = 4 * 1024 - size_of::<Fields>();
/// The `BULK` that makes a [`Crowd`] 64 KiB.
pub const KIB_64: usize = 64 * 1024 - size_of::<Fields>();

/// Work that is the game's, whichever library asks for it.
#[derive(Clone, Copy)]
pub enum Part {
    /// Running a frame.
    Step,
    /// Saving or loading a snapshot.
    Copy,
    /// Hashing the state.
    Checksum,
}

/// Keeps the game's work out of a count.
pub trait Meter: Clone + 'static {
    /// Does `work`, which is this `part`.
    fn aside<R>(part: Part, work: impl FnOnce() -> R) -> R;
}

/// For runs in which nothing is counted.
#[derive(Clone)]
pub struct Unmetered;

impl Meter for Unmetered {
    fn aside<R>(_: Part, work: impl FnOnce() -> R) -> R {
        work()
    }
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Walker {
    position: (i32, i32),
    velocity: (i32, i32),
    health: i16,
    timer: u16,
    held: u16,
    pose: u8,
    facing: i8,
    combo: u8,
    wins: u8,
    credits: u8,
    grounded: bool,
}

/// 111 numbers of mixed widths, as in a typical game.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Fields {
    walkers: [Walker; Seat::COUNT],
    history: u64,
    clock: u32,
    camera: (i32, i32),
    scores: (u32, u32, u32),
}

const _: () = assert!(size_of::<Fields>() == 256);

/// A state of 256 bytes of fields and `BULK` bytes of memory.
#[derive(Clone)]
pub struct Crowd<M, const BULK: usize = 0> {
    fields: Fields,
    bulk: Array<u8, BULK>,
    meter: PhantomData<M>,
}

impl<M: Meter, const BULK: usize> Game for Crowd<M, BULK> {
    type Input = u16;
    type Effect = ();

    const ID: GameId = GameId::new("crowd", 1);
    /// It is all numbers, so it needs less than the default, which the micro:bit has no RAM for.
    const MAX_STATE_BYTES: usize = size_of::<Self>() * 3 / 2 + 16;

    fn start(_: &Start<'_>) -> Self {
        Self { fields: Fields::default(), bulk: Array([0; BULK]), meter: PhantomData }
    }

    /// No branch depends on an input, and every input leaves a lasting mark.
    fn step(&mut self, step: &mut Step<'_, Self>) {
        M::aside(Part::Step, || {
            let fields = &mut self.fields;
            for (seat, pad) in step.inputs() {
                let walker = &mut fields.walkers[seat.index()];
                let axis = |bit: u16| i32::from(pad >> (bit + 1) & 1) - i32::from(pad >> bit & 1);
                walker.velocity.0 += axis(2) * 256 - (walker.velocity.0 >> 3);
                walker.velocity.1 += axis(0) * 256 - (walker.velocity.1 >> 3);
                walker.position.0 = walker.position.0.wrapping_add(walker.velocity.0);
                walker.position.1 = walker.position.1.wrapping_add(walker.velocity.1);
                walker.timer = walker.timer.wrapping_mul(31).wrapping_add(pad);
                walker.held = pad;
                fields.history = fields.history.rotate_left(7) ^ u64::from(walker.timer);
            }
            fields.clock = fields.clock.wrapping_add(1);
            if let Some(byte) = self.bulk.get_mut(usize::from(fields.clock as u8)) {
                *byte ^= fields.history as u8;
            }
        });
    }

    fn copy_from(&mut self, other: &Self) {
        M::aside(Part::Copy, || {
            self.fields = other.fields;
            self.bulk.clone_from(&other.bulk);
        });
    }
}

impl<M: Meter, const BULK: usize> Serialize for Crowd<M, BULK> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        M::aside(Part::Checksum, || (&self.fields, &self.bulk).serialize(to))
    }
}

impl<'de, M, const BULK: usize> Deserialize<'de> for Crowd<M, BULK> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let (fields, bulk) = Deserialize::deserialize(from)?;
        Ok(Self { fields, bulk, meter: PhantomData })
    }
}
