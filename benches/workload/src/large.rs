//! A large memory of which each frame writes a little, once as a plain array and once tracked.

use crate::{Meter, Part};
use core::marker::PhantomData;
use core::ops::{IndexMut, Range};
use serde::{Deserialize, Serialize};
use tickstep::tracked::{Tracked, Tracking};
use tickstep::{Array, Game, GameId, Start, Step};

/// A frame writes runs of so many bytes, at any address. All but one in 64 touch two pages.
const RUN: usize = 64;

/// 64 KiB, of which a frame writes 1 KiB.
pub type BoardPlain<M> = Plain<M, { 64 << 10 }, 1024>;
/// The same, tracked. Each frame of the window may touch 2 KiB of pages.
pub type BoardTracked<M> = Undone<M, 64, 16, 1024>;
/// 1 MiB, of which a frame writes 4 KiB.
pub type HostPlain<M> = Plain<M, { 1 << 20 }, 4096>;
/// The same, tracked.
pub type HostTracked<M> = Undone<M, 1024, 64, 4096>;

/// The sizes of one of these games.
pub trait Large: Game {
    /// Of its memory, beside which it has one word.
    const BYTES: usize;
    /// What each frame writes.
    const CHANGED: usize;
}

/// It costs the same every time, and every input decides where all later frames write.
#[inline(always)]
fn scribble<G: Large<Input = u16>>(
    dice: &mut u32,
    memory: &mut (impl IndexMut<Range<usize>, Output = [u8]> + ?Sized),
    step: &Step<'_, G>,
) {
    *dice = step.inputs().fold(*dice, |dice, (_, pad)| dice.rotate_left(7) ^ u32::from(pad));
    for _ in 0..G::CHANGED / RUN {
        *dice = dice.wrapping_mul(0x2c92_77b5).wrapping_add(0xac56_4b05);
        let at = ((*dice >> 12) as usize % G::BYTES).min(G::BYTES - RUN);
        let change = (*dice >> 4) as u8 | 1;
        memory[at..at + RUN].iter_mut().for_each(|byte| *byte = byte.wrapping_add(change));
    }
}

/// `BYTES` bytes in an array, of which a frame writes `CHANGED`.
#[derive(Clone, Serialize, Deserialize)]
#[repr(C)] // So that the array is aligned.
pub struct Plain<M, const BYTES: usize, const CHANGED: usize> {
    dice: u32,
    memory: Array<u8, BYTES>,
    meter: PhantomData<M>,
}

impl<M: Meter, const BYTES: usize, const CHANGED: usize> Large for Plain<M, BYTES, CHANGED> {
    const BYTES: usize = BYTES;
    const CHANGED: usize = CHANGED;
}

impl<M: Meter, const BYTES: usize, const CHANGED: usize> Game for Plain<M, BYTES, CHANGED> {
    type Input = u16;
    type Effect = ();

    const ID: GameId = GameId::new("large", 1);
    const BLANK: Option<Self> =
        Some(Self { dice: 0, memory: Array([0; BYTES]), meter: PhantomData });

    fn start(_: &Start<'_>) -> Self {
        Self { dice: 0, memory: Array([0; BYTES]), meter: PhantomData }
    }

    fn restart(&mut self, _: &Start<'_>) {
        self.dice = 0;
        self.memory.fill(0);
    }

    fn copy_from(&mut self, other: &Self) {
        self.dice = other.dice;
        self.memory.clone_from(&other.memory);
    }

    fn step(&mut self, step: &mut Step<'_, Self>) {
        M::aside(Part::Step, || scribble(&mut self.dice, &mut self.memory[..], step));
    }
}

/// `KIB` KiB that are tracked, of which a frame writes `CHANGED` bytes.
#[derive(Clone, Serialize, Deserialize)]
pub struct Undone<M, const KIB: usize, const UNDO_KIB: usize, const CHANGED: usize>(
    Tracked<u32, KIB, UNDO_KIB>,
    PhantomData<M>,
);

impl<M, const KIB: usize, const UNDO_KIB: usize, const CHANGED: usize>
    AsMut<Tracked<u32, KIB, UNDO_KIB>> for Undone<M, KIB, UNDO_KIB, CHANGED>
{
    fn as_mut(&mut self) -> &mut Tracked<u32, KIB, UNDO_KIB> {
        &mut self.0
    }
}

impl<M: Meter, const KIB: usize, const UNDO_KIB: usize, const CHANGED: usize> Large
    for Undone<M, KIB, UNDO_KIB, CHANGED>
{
    const BYTES: usize = KIB << 10;
    const CHANGED: usize = CHANGED;
}

impl<M: Meter, const KIB: usize, const UNDO_KIB: usize, const CHANGED: usize> Game
    for Undone<M, KIB, UNDO_KIB, CHANGED>
{
    type Input = u16;
    type Effect = ();

    const ID: GameId = GameId::new("large", 1);
    const TRACKING: Option<Tracking<Self>> = Some(Tracking::new());
    const BLANK: Option<Self> = Some(Self(Tracked::new(0), PhantomData));

    fn start(_: &Start<'_>) -> Self {
        Self(Tracked::new(0), PhantomData)
    }

    fn restart(&mut self, _: &Start<'_>) {
        self.0.fields = 0;
        self.0.memory[..].fill(0);
    }

    fn copy_from(&mut self, other: &Self) {
        self.0.clone_from(&other.0);
    }

    fn step(&mut self, step: &mut Step<'_, Self>) {
        M::aside(Part::Step, || scribble(&mut self.0.fields, &mut self.0.memory, step));
    }
}
