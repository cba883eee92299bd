//! The thin generic layer between the node, which is compiled once, and a game with its frontend.

use super::effects;
use super::storage::{Slot, States};
use crate::described::{Facts, Origin, description_of};
use crate::engine::{App, Final, Pass, Place, Run};
use crate::input::{packed, unpacked};
use crate::message::{Delivery, Outbox};
use crate::packed::Packed;
use crate::tracked::settle;
use crate::{
    Checksum, Confirmed, Digest, Event, Frame, FrameInputs, Frontend, Game, Loaded, Prompt, Seat,
    SeatSet, Stage, Start, Step,
};

/// A tracked state is shown to the frontend at every so many confirmed frames, which costs undoing
/// and redoing those after it.
const LOOK_BACK_PERIOD: u32 = 16;

/// Turns states into bytes and back. It is reached through pointers that are set when a buffer is
/// lent, so that firmware which never sends a state links none of it.
pub(super) struct Codec<G> {
    encode: fn(&G, &mut [u8]) -> Option<usize>,
    decode: fn(&mut Slot<G>, &[u8]) -> bool,
}

impl<G: Game> Codec<G> {
    pub const POSTCARD: Self = Self {
        encode: |state, out| crate::encode::to_slice(state, out),
        decode: |slot, bytes| {
            let mut sound = true;
            slot.write(
                |state| {
                    sound = state.restore(&mut postcard::Deserializer::from_bytes(bytes)).is_ok()
                },
                || postcard::from_bytes(bytes).ok(),
            );
            sound
        },
    };
}

/// Everything of a session that depends on the game's type.
pub(super) struct GameSide<'a, G: Game> {
    pub states: States<'a, G>,
    pub assets: &'a [u8],
    pub codec: Option<&'static Codec<G>>,
    pub previous: Option<&'a mut G>,
}

impl<G: Game> GameSide<'_, G> {
    #[inline]
    pub fn state(&self, place: Place) -> Option<&G> {
        match place {
            Place::Live => self.states.live.get(),
            Place::Snapshot(_) if self.states.undoes() => None,
            Place::Snapshot(slot) => self.states.snapshots.get(usize::from(slot))?.get(),
        }
    }

    /// Like [`state`](Self::state), and takes a tracked state back to `place` for so long.
    #[inline(always)]
    fn read<R>(&mut self, place: Place, read: impl FnOnce(Option<&G>) -> R) -> R {
        match place {
            Place::Snapshot(slot) if self.states.undoes() => self.states.look_back(slot, read),
            _ => read(self.state(place)),
        }
    }

    /// The live state has no frame before it at hand, so it stands in for that too.
    #[inline(never)]
    pub fn forget_previous(&mut self) {
        if let (Some(previous), Some(state)) = (&mut self.previous, self.states.live.get()) {
            previous.copy_from(state);
        }
    }
}

pub(super) struct Bound<'s, 'a, G: Game, F: ?Sized> {
    pub game: &'s mut GameSide<'a, G>,
    pub frontend: &'s mut F,
}

impl<G: Game, F: Frontend<G> + ?Sized> Bound<'_, '_, G, F> {
    #[inline]
    fn settle_effects(&mut self, frame: Frame, outcome: Stage) {
        let lists = &mut *self.game.states.effects;
        let list = &mut lists[frame.number() as usize & (lists.len() - 1)];
        if !effects::is_empty(list) {
            let tell = &mut |effect, stage| self.frontend.effect(frame, effect, stage);
            effects::settle(list, outcome, tell);
        }
    }

    #[inline]
    fn give_up_messages(&mut self) {
        while let Some(ticket) = outbox(self.frontend).and_then(Outbox::give_up) {
            self.frontend.delivery(ticket, Delivery::Lost);
        }
    }
}

/// A game without messages links nothing of theirs.
#[inline(always)]
fn outbox<G: Game>(frontend: &mut (impl Frontend<G> + ?Sized)) -> Option<&mut Outbox> {
    if const { G::MESSAGES || !matches!(G::ORIGIN, Origin::Type) } {
        frontend.outbox()
    } else {
        None
    }
}

impl<G: Game, F: Frontend<G> + ?Sized> App for Bound<'_, '_, G, F> {
    fn start(&mut self, seed: u64, settings: [u8; 8], seats: SeatSet, frame: Frame) -> Checksum {
        let start = Start::new(seed, settings, seats, self.game.assets);
        self.game.states.live.write(|state| state.restart(&start), || Some(G::start(&start)));
        let checksum = Checksum::start(self.digest(Place::Live));
        self.loaded(frame, checksum, Some(start));
        checksum
    }

    fn loaded(&mut self, frame: Frame, checksum: Checksum, start: Option<Start<'_>>) {
        self.game.forget_previous();
        self.give_up_messages();
        if let Some(state) = self.game.states.live.get() {
            self.frontend.loaded(&Loaded { frame, checksum, state, start });
        }
    }

    fn run(&mut self, run: &Run, inputs: &mut [Packed]) -> Digest {
        let Run { frame, seats, guessed, pass, row, before } = *run;
        let Slot::Filled(state) = &mut *self.game.states.live else { return Digest::default() };
        for seat in guessed.iter() {
            let last = unpacked::<G>(inputs[before + seat.index()]);
            inputs[row + seat.index()] = packed::<G>(state.predict(seat, last));
        }
        let mut step = Step::from_row(frame, seats, &inputs[row..], self.game.assets);
        if let (Some(previous), Pass::First | Pass::Last) = (&mut self.game.previous, pass) {
            previous.copy_from(state);
        }
        if pass == Pass::First
            && let Some(buffer) = self.frontend.output()
        {
            step = step.with_output(buffer);
        }
        state.step(&mut step);
        let emitted = step.into_effects();
        self.frontend.after_step(frame, state);
        settle(state);
        if pass == Pass::Settled {
            return Digest::default();
        }
        self.frontend.emitted(frame, &emitted);
        let lists = &mut *self.game.states.effects;
        let list = &mut lists[frame.number() as usize & (lists.len() - 1)];
        if !(emitted.is_empty() && effects::is_empty(list)) {
            let tell = &mut |effect, stage| self.frontend.effect(frame, effect, stage);
            effects::note_run(list, &emitted, tell);
        }
        digest_of(state)
    }

    fn save(&mut self, slot: u8) {
        match self.game.states.undo() {
            Some(undo) => undo.save(slot),
            None => self.game.states.copy_to(slot),
        }
    }

    fn load(&mut self, slot: u8) {
        match self.game.states.undo().map(|undo| undo.load(slot)) {
            Some(true) => {}
            Some(false) => self.frontend.event(Event::UndoFailed),
            None => self.game.states.copy_from(slot),
        }
    }

    fn confirm(&mut self, confirmed: &Final<'_>) {
        let Final { frame, seats, row, checksum, place } = *confirmed;
        let inputs = FrameInputs::from_row(seats, row);
        match place {
            Some(place)
                if self.game.states.undoes() && frame.number().is_multiple_of(LOOK_BACK_PERIOD) =>
            {
                self.game.read(place, |state| {
                    self.frontend.confirmed(&Confirmed { frame, inputs, checksum, state });
                });
            }
            _ => {
                let state = place.and_then(|place| self.game.state(place));
                self.frontend.confirmed(&Confirmed { frame, inputs, checksum, state });
            }
        }
        self.settle_effects(frame, Stage::Confirmed);
        if let Some(ticket) = outbox(self.frontend).and_then(|outbox| outbox.confirm(frame)) {
            self.frontend.delivery(ticket, Delivery::Confirmed(frame));
        }
    }

    fn cancel(&mut self, mut frame: Frame, last: Frame) {
        self.game.forget_previous();
        self.give_up_messages();
        while frame.is_before(last) {
            frame = frame + 1;
            self.settle_effects(frame, Stage::Cancelled);
        }
    }

    fn input(&mut self, seat: Seat, frame: Frame, span: u8, staleness: u8) -> Option<Packed> {
        let state = self.game.states.live.get()?;
        let input = self.frontend.input(&Prompt { seat, frame, span, state, staleness })?;
        let lane = Facts::or_of::<G>(description_of(state)).lane;
        let outbox = outbox(self.frontend).filter(|_| lane.symbol_bits() > 0);
        Some(
            lane.fit(packed::<G>(input))
                | outbox.map_or(Packed::ZERO, |it| it.take_bits(lane, seat, frame)),
        )
    }

    fn event(&mut self, event: Event) {
        self.frontend.event(event);
    }

    fn digest(&mut self, place: Place) -> Digest {
        self.game.read(place, |state| state.map(digest_of).unwrap_or_default())
    }

    fn encode(&mut self, place: Place, out: &mut [u8]) -> Option<usize> {
        let encode = self.game.codec?.encode;
        self.game.read(place, |state| encode(state?, out))
    }

    fn decode(&mut self, bytes: &[u8]) -> bool {
        self.game.codec.as_ref().is_some_and(|codec| (codec.decode)(self.game.states.live, bytes))
    }

    fn attempt(&mut self, trial: &mut dyn FnMut(&mut dyn App) -> bool) -> Option<bool> {
        if self.game.states.snapshots.is_empty() {
            let mut succeeded = false;
            self.game.states.stack_slot?(&mut |copy| {
                copy.copy_from(self.game.states.live);
                succeeded = trial(self);
                if !succeeded {
                    self.game.states.live.copy_from(copy);
                }
            });
            return Some(succeeded);
        }
        self.game.states.copy_to(0);
        let succeeded = trial(self);
        if !succeeded {
            self.game.states.copy_from(0);
        }
        Some(succeeded)
    }
}

/// Out of line, so that a game's checksum code is linked once for all frontends.
#[inline(never)]
fn digest_of<G: Game>(state: &G) -> Digest {
    Digest::of(state)
}
