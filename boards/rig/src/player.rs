//! The rig's frontend: it presses buttons, plants faults, records, and tells the host everything.

use super::{FileKind, MAX_PIECE, Observer, Plan, Report};
use tickstep::described::Facts;
use tickstep::feel::Latch;
use tickstep::file::Meta;
use tickstep::recording::{Mark, Recorder, Timekeeper};
use tickstep::{
    Confirmed, Event, Frame, FrameInputs, Frontend, Game, Instant, Loaded, Prompt, Seat, SeatSet,
    Stage,
};
use tickstep_cabinet::drill::Drill;
use tickstep_cabinet::provenance::{self, Provenance};
use tickstep_hal::{Bot, Controls, Playable};

pub(super) struct Player<'a, G> {
    pub plan: Plan,
    pub seats: SeatSet,
    trace: &'a [u8],
    scratch: &'a mut [u8],
    bots: [Bot; Seat::COUNT],
    latches: [Latch; Seat::COUNT],
    pub idle: bool,
    drill: Drill,
    /// The drill is armed again after each recovery.
    lasting: bool,
    pub recorder: Option<Recorder<G>>,
    pub timekeeper: Timekeeper,
    /// The time since the boot, as a board's clock gives it.
    pub uptime: Instant,
}

impl<'a, G: Game> Player<'a, G> {
    pub fn new(plan: Plan, seats: SeatSet, trace: &'a [u8], scratch: &'a mut [u8]) -> Self {
        Self {
            plan,
            seats,
            trace,
            scratch,
            bots: core::array::from_fn(|seat| Bot::new(plan.nonce.wrapping_add(seat as u64))),
            latches: [Latch::new(); Seat::COUNT],
            idle: false,
            drill: Drill::default(),
            lasting: false,
            recorder: None,
            timekeeper: Timekeeper::new(plan.cabinet, Facts::of::<G>().tick_rate),
            uptime: Instant::default(),
        }
    }

    pub fn arm(&mut self, lasting: bool) {
        self.drill.arm();
        self.lasting |= lasting;
    }

    pub fn metadata(&self) -> Provenance
    where
        G: Playable,
    {
        provenance::of::<G>(self.plan.cabinet, Meta::BootCount(self.plan.boot_count))
    }

    fn traced(&self, seat: Seat, frame: Frame) -> Option<Controls> {
        let (cells, columns) = (self.trace.as_chunks().0, self.seats.len());
        let column = self.seats.iter().position(|local| local == seat)?;
        let index = (frame - 1).since(self.plan.first_frame) as u32 as usize;
        let row = index.checked_rem(cells.len() / columns)?;
        Some(Controls::from_bits(u16::from_le_bytes(cells[row * columns + column])))
    }
}

/// Hands `write` a sink that passes a file's bytes on to the host.
pub(super) fn send_file<G: Playable, T>(
    observer: &mut dyn Observer<G>,
    kind: FileKind,
    write: impl FnOnce(&mut dyn tickstep::file::Sink) -> T,
) -> T {
    let mut written = false;
    let outcome = write(&mut |bytes: &[u8]| {
        written = true;
        bytes.chunks(MAX_PIECE).for_each(|piece| observer.report(Report::Piece(kind, piece)));
    });
    if written {
        observer.report(Report::Whole(kind));
    }
    outcome
}

pub(super) struct Watched<'w, 'a, G> {
    pub player: &'w mut Player<'a, G>,
    pub observer: &'w mut dyn Observer<G>,
}

impl<G: Playable> Watched<'_, '_, G> {
    /// A state that cannot be stored ends the recording; what came before still plays.
    pub fn record(
        &mut self,
        write: impl FnOnce(
            &mut Recorder<G>,
            &mut dyn tickstep::file::Sink,
        ) -> Result<(), tickstep::file::Error>,
    ) {
        if let Some(recorder) = &mut self.player.recorder
            && send_file(self.observer, FileKind::Recording, |sink| write(recorder, sink)).is_err()
        {
            self.player.recorder = None;
        }
    }

    pub fn mark(&mut self, mark: Option<Mark>) {
        if let Some(mark) = mark {
            self.record(|recorder, sink| recorder.mark(sink, mark));
        }
    }
}

impl<G: Playable> Frontend<G> for Watched<'_, '_, G> {
    fn input(&mut self, prompt: &Prompt<'_, G>) -> Option<G::Input> {
        let Prompt { seat, frame, span, state, staleness, .. } = *prompt;
        if self.player.idle {
            return None;
        }
        let traced = self.player.traced(seat, frame);
        let controls =
            traced.unwrap_or_else(|| state.bot(seat, &mut self.player.bots[seat.index()]));
        let latch = &mut self.player.latches[seat.index()];
        let input = state.stamped_input(controls, staleness, latch);
        let mut pressed = FrameInputs::EMPTY;
        pressed.set(seat, input);
        let bits = pressed.packed_wide(seat)?;
        self.observer.report(Report::Pressed { seat, frame, span, bits });
        Some(input)
    }

    fn effect(&mut self, frame: Frame, effect: G::Effect, stage: Stage) {
        self.observer.effect(frame, effect, stage);
    }

    fn confirmed(&mut self, confirmed: &Confirmed<'_, G>) {
        let Confirmed { frame, ref inputs, checksum, state, .. } = *confirmed;
        self.observer.report(Report::Confirmed { frame, seats: inputs.seats(), checksum });
        self.record(|recorder, sink| recorder.confirmed(sink, frame, inputs, checksum, state));
    }

    fn event(&mut self, event: Event) {
        #[cfg(feature = "defmt")]
        defmt::info!("{}", event);
        let back = matches!(event, Event::Recovered { cabinet, .. } if cabinet == self.player.plan.cabinet);
        if back && self.player.lasting {
            self.player.drill.arm();
        }
        self.observer.report(Report::Event(event));
        let mark = self.player.timekeeper.event(self.player.uptime, event);
        self.mark(mark);
    }

    fn loaded(&mut self, loaded: &Loaded<'_, G>) {
        let Loaded { frame, checksum, state, start, .. } = *loaded;
        self.player.drill.loaded(frame);
        let agreed = start.map(|start| (start.seed(), start.settings(), start.seats()));
        self.observer.report(Report::Loaded { frame, checksum, start: agreed });
        self.record(|recorder, sink| recorder.loaded(sink, frame, checksum, state, start));
        let mark = self.player.timekeeper.loaded(self.player.uptime, frame);
        self.mark(Some(mark));
    }

    fn after_step(&mut self, frame: Frame, state: &mut G) {
        let player = &mut *self.player;
        if player.drill.after_step(frame, state, player.scratch) {
            self.observer.report(Report::Flipped(frame));
        }
    }
}
