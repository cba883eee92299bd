//! The session's frontend: the panel goes in, and the books and the files come out.

use crate::archive::Archive;
use crate::drill::Drill;
use crate::office::Office;
use crate::panel::Panel;
use crate::sound::Soundtrack;
use core::time::Duration;
use embedded_storage::nor_flash::NorFlash;
use tickstep::feel::Latch;
use tickstep::message::Outbox;
use tickstep::{
    Confirmed, Event, Frame, FrameInputs, Frontend, Input, Instant, Loaded, Prompt, SeatSet, Stage,
};
use tickstep_hal::{Bot, Button, Controls, Playable};

/// A match in which no seat of any cabinet has moved for this long has been walked away from.
const LULL: Duration = Duration::from_secs(30);

pub(crate) struct Player<'a, G, F: NorFlash> {
    pub panel: Panel,
    pub office: Office,
    pub archive: Archive<'a, G, F>,
    /// They play in place of people, as a soak test.
    pub bots: Option<[Bot; 2]>,
    pub drill: Drill,
    pub sound: Soundtrack<G>,
    /// The stick is working the test page.
    pub hands_off: bool,
    pub now: Instant,
    events: heapless::Deque<Event, 8>,
    /// People were playing when the match was paused, and will be back.
    awaited: bool,
    seats: SeatSet,
    latches: [Latch; 2],
    scratch: &'a mut [u8],
    last_inputs: FrameInputs,
    live_until: Instant,
    record_until: Instant,
}

impl<'a, G, F: NorFlash> Player<'a, G, F> {
    pub fn new(
        panel: Panel,
        office: Office,
        archive: Archive<'a, G, F>,
        seats: SeatSet,
        scratch: &'a mut [u8],
        sound: Soundtrack<G>,
    ) -> Self {
        Self {
            panel,
            office,
            archive,
            bots: None,
            drill: Drill::default(),
            sound,
            hands_off: false,
            now: Instant::default(),
            events: heapless::Deque::new(),
            awaited: false,
            seats,
            latches: [Latch::new(); 2],
            scratch,
            last_inputs: FrameInputs::EMPTY,
            live_until: Instant::default(),
            record_until: Instant::default(),
        }
    }

    pub fn seats(&self) -> SeatSet {
        self.seats
    }

    /// Whether people are playing, here or at another cabinet of the match.
    pub fn is_live(&self) -> bool {
        self.now < self.live_until || self.awaited
    }

    /// Whether what happens now belongs on the recording's timeline.
    pub fn is_recording(&self) -> bool {
        self.now < self.record_until || self.awaited
    }

    pub fn take_event(&mut self) -> Option<Event> {
        self.events.pop_front()
    }

    pub fn note_activity(&mut self) {
        (self.live_until, self.record_until) = (self.now + LULL, self.now + LULL);
    }
}

impl<G: Playable, F: NorFlash> Frontend<G> for Player<'_, G, F> {
    fn input(&mut self, prompt: &Prompt<'_, G>) -> Option<G::Input> {
        let index = usize::from(self.seats.first() != Some(prompt.seat));
        let pressed = self.panel.take_controls(index);
        let controls = match &mut self.bots {
            Some(bots) => prompt.state.bot(prompt.seat, &mut bots[index]).without(Button::Coin),
            None if self.hands_off => Controls::NONE,
            None => pressed,
        };
        let controls = self.office.serve(prompt, controls);
        Some(prompt.state.stamped_input(controls, prompt.staleness, &mut self.latches[index]))
    }

    fn effect(&mut self, frame: Frame, effect: G::Effect, stage: Stage) {
        if stage == Stage::Confirmed {
            self.office.note_effect::<G>(frame, effect);
        }
    }

    fn outbox(&mut self) -> Option<&mut Outbox> {
        Some(self.office.outbox())
    }

    fn emitted(&mut self, frame: Frame, effects: &[G::Effect]) {
        self.sound.emitted(frame, effects, self.is_live() && !self.hands_off, self.now);
    }

    fn confirmed(&mut self, confirmed: &Confirmed<'_, G>) {
        let (before, inputs) = (self.last_inputs, confirmed.inputs);
        let pressed = |inputs: FrameInputs, seat| inputs.input::<G>(seat).map(Input::pack_wide);
        let stayed = (before.seats() & inputs.seats()).iter();
        let moved: SeatSet =
            stayed.filter(|&it| pressed(before, it) != pressed(inputs, it)).collect();
        if !moved.is_empty() {
            self.note_activity();
        }
        if !(moved & self.seats).is_empty() {
            self.office.note_move(self.now);
        }
        self.last_inputs = inputs;
        self.office.confirmed(confirmed);
        // Hours of an empty ring would push the matches out of the flash.
        if self.now < self.record_until {
            self.archive.confirmed(confirmed);
        }
    }

    fn event(&mut self, event: Event) {
        match event {
            Event::Paused { .. } => self.awaited = self.is_live(),
            Event::Unpaused { .. } if core::mem::take(&mut self.awaited) => self.note_activity(),
            _ => {}
        }
        self.office.note_event(event);
        self.archive.event(event, self.now, self.is_recording());
        // What a burst has no room for is still on the link page.
        self.events.push_back(event).ok();
    }

    fn loaded(&mut self, loaded: &Loaded<'_, G>) {
        self.awaited = false;
        self.record_until = self.now + LULL;
        self.last_inputs = FrameInputs::EMPTY;
        self.drill.loaded(loaded.frame);
        self.office.loaded(loaded);
        self.sound.loaded(loaded.frame, loaded.start.is_some(), self.now);
        self.archive.loaded(loaded, self.now);
    }

    fn after_step(&mut self, frame: Frame, state: &mut G) {
        self.drill.after_step(frame, state, self.scratch);
    }
}
