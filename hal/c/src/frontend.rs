//! The callbacks of a config as the kernel's frontend.

use crate::arena::Buffer;
use crate::config::{CheckedConfig, tickstep_config, tickstep_sink};
use crate::event::Notice;
use crate::game::CheckedGame;
use crate::machine::Callbacks;
use crate::result::*;
use crate::step::{TICKSTEP_MAX_SEATS, tickstep_input};
use core::ffi::c_void;
use tickstep::described::Described;
use tickstep::file::{self, Meta, Sink};
use tickstep::message::{Delivery, Outbox, Ticket};
use tickstep::recording::Recorder;
use tickstep::{Confirmed, Event, Frame, Frontend, Loaded, Prompt, Stage};

pub(crate) type State = Described<Callbacks, Buffer>;

/// How sure an effect is. Each one is predicted once, then confirmed or cancelled once.
#[repr(u32)]
pub enum tickstep_stage {
    /// It happened in a run of its frame: play the sound.
    TICKSTEP_STAGE_PREDICTED = 1,
    /// It happened on every cabinet: pulse the coin meter.
    TICKSTEP_STAGE_CONFIRMED,
    /// It came from a wrong guess: stop the sound.
    TICKSTEP_STAGE_CANCELLED,
}

/// A request for one local seat's input.
#[repr(C)]
pub struct tickstep_prompt {
    pub struct_size: u32,
    pub seat: u32,
    /// The frame that the input is for.
    pub frame: u32,
    /// How many of the state's frames rest on guesses.
    pub staleness: u32,
    /// The state that the player is looking at, and its tracked memory.
    pub state: *const c_void,
    pub memory: *const u8,
}

/// A frame that will never be revised.
#[repr(C)]
pub struct tickstep_confirmed {
    pub struct_size: u32,
    pub frame: u32,
    /// Of all states of the match up to this one. It is equal on all cabinets and processors.
    pub checksum: u32,
    /// Bit n is set if seat n was in the match.
    pub seats: u32,
    pub inputs: [tickstep_input; TICKSTEP_MAX_SEATS],
}

pub(crate) struct CallbackSink(pub tickstep_sink, pub *mut c_void);

impl Sink for CallbackSink {
    fn write(&mut self, bytes: &[u8]) {
        if let Some(write) = self.0.filter(|_| !bytes.is_empty()) {
            // SAFETY: the caller vouches for the callback.
            unsafe { write(self.1, bytes.as_ptr(), bytes.len()) };
        }
    }
}

pub(crate) struct Application {
    pub config: tickstep_config,
    pub metadata: heapless::Vec<Meta<'static>, 2>,
    pub outbox: Outbox,
    input_mask: u128,
    recorder: Option<Recorder<State>>,
    /// Why the recording has stopped, until that is taken.
    fault: Result,
}

impl Application {
    /// Begins the recording, if there is to be one.
    pub fn new(game: &CheckedGame, config: &CheckedConfig) -> Result<Self> {
        let CheckedConfig { raw, kernel, build, .. } = *config;
        let metadata: heapless::Vec<_, 2> =
            [Some(Meta::Cabinet(kernel.cabinet)), build.map(Meta::Build)]
                .into_iter()
                .flatten()
                .collect();
        let sink = &mut CallbackSink(raw.record, raw.user);
        let begin = |_| Recorder::described(sink, game.description(), kernel.assets, &metadata);
        let recorder = raw.record.map(begin).transpose()?;
        let input_mask = u128::MAX >> (128 - game.description().input_bits());
        Ok(Self {
            config: raw,
            metadata,
            outbox: Outbox::new(),
            input_mask,
            recorder,
            fault: Ok(()),
        })
    }

    pub fn take_fault(&mut self) -> Result {
        core::mem::replace(&mut self.fault, Ok(()))
    }

    /// A state that cannot be stored ends the recording; what came before still plays.
    pub fn record(
        &mut self,
        write: impl FnOnce(&mut Recorder<State>, &mut dyn Sink) -> core::result::Result<(), file::Error>,
    ) {
        let sink = &mut CallbackSink(self.config.record, self.config.user);
        if let Some(Err(error)) = self.recorder.as_mut().map(|recorder| write(recorder, sink)) {
            (self.recorder, self.fault) = (None, Err(error.into()));
        }
    }

    pub fn finish_recording(&mut self) -> Result {
        let sink = &mut CallbackSink(self.config.record, self.config.user);
        Ok(self.recorder.take().map_or(Ok(()), |recorder| recorder.finish(sink))?)
    }

    fn tell(&self, notice: impl FnOnce() -> Option<Notice>) {
        if let Some(event) = self.config.event
            && let Some(mut notice) = notice()
        {
            // SAFETY: the caller vouches for the callback.
            unsafe { event(self.config.user, notice.event()) };
        }
    }
}

// Each call below is safe because the caller vouches for the callback, and its pointers are valid
// for its duration.
impl Frontend<State> for Application {
    fn input(&mut self, prompt: &Prompt<'_, State>) -> Option<u128> {
        let raw = tickstep_prompt {
            struct_size: size_of::<tickstep_prompt>() as u32,
            seat: prompt.seat.number().into(),
            frame: prompt.frame.number(),
            staleness: prompt.staleness.into(),
            state: prompt.state.machine()?.state(),
            memory: prompt.state.memory().as_ptr(),
        };
        let mut input = tickstep_input::default();
        unsafe { self.config.input?(self.config.user, &raw, &mut input) }.then(|| input.into())
    }

    fn effect(&mut self, frame: Frame, effect: u32, stage: Stage) {
        let stage = match stage {
            Stage::Predicted => tickstep_stage::TICKSTEP_STAGE_PREDICTED,
            Stage::Confirmed => tickstep_stage::TICKSTEP_STAGE_CONFIRMED,
            Stage::Cancelled => tickstep_stage::TICKSTEP_STAGE_CANCELLED,
        };
        if let Some(callback) = self.config.effect {
            unsafe { callback(self.config.user, frame.number(), effect, stage) };
        }
    }

    fn confirmed(&mut self, confirmed: &Confirmed<'_, State>) {
        let Confirmed { frame, ref inputs, checksum, state, .. } = *confirmed;
        self.record(|recorder, sink| recorder.confirmed(sink, frame, inputs, checksum, state));
        let Some(callback) = self.config.confirmed else { return };
        let mut raw = tickstep_confirmed {
            struct_size: size_of::<tickstep_confirmed>() as u32,
            frame: frame.number(),
            checksum: checksum.bits(),
            seats: inputs.seats().bits().into(),
            inputs: Default::default(),
        };
        for seat in inputs.seats().iter() {
            let bits = inputs.input::<State>(seat).unwrap_or(0);
            raw.inputs[seat.index()] = (bits & self.input_mask).into();
        }
        unsafe { callback(self.config.user, &raw) };
    }

    fn loaded(&mut self, loaded: &Loaded<'_, State>) {
        let Loaded { frame, checksum, state, start, .. } = *loaded;
        self.record(|recorder, sink| recorder.loaded(sink, frame, checksum, state, start));
    }

    fn event(&mut self, event: Event) {
        self.tell(|| Notice::of(event));
    }

    fn outbox(&mut self) -> Option<&mut Outbox> {
        Some(&mut self.outbox)
    }

    fn delivery(&mut self, ticket: Ticket, delivery: Delivery) {
        self.tell(|| Some(Notice::of_delivery(ticket, delivery)));
    }

    fn output(&mut self) -> Option<&mut [u8]> {
        let tickstep_config { output, output_size, .. } = self.config;
        (output_size > 0).then(|| unsafe { core::slice::from_raw_parts_mut(output, output_size) })
    }
}
