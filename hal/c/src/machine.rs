//! A C game as the kernel's machine.

use crate::arena::Arena;
use crate::game::CheckedGame;
use crate::result::*;
use crate::step::{tickstep_bytes, tickstep_input, tickstep_start, tickstep_step};
use core::cell::Cell;
use core::ffi::c_void;
use core::{ptr, slice};
use tickstep::described::{Machine, Step};
use tickstep::{Seat, Start};

/// Calls a game on one state.
pub struct Callbacks {
    game: &'static CheckedGame,
    state: *mut c_void,
    /// The first thing that the game has done wrong since this was last taken.
    fault: Cell<Result>,
}

impl Callbacks {
    /// `own_state` has the game's [`own_state_size`](CheckedGame::own_state_size) in initialised
    /// bytes, which nothing else uses for as long as this exists.
    pub unsafe fn new(game: &'static CheckedGame, own_state: *mut u8) -> Self {
        let state = if game.own_state_size() > 0 { own_state.cast() } else { game.raw.state };
        Self { game, state, fault: Cell::new(Ok(())) }
    }

    pub(crate) fn within(game: &'static CheckedGame, arena: &mut Arena) -> Self {
        // SAFETY: an arena gives each part out once.
        unsafe { Self::new(game, arena.bytes(game.own_state_size()).as_mut_ptr()) }
    }

    /// What the game has done wrong since the last call, if anything.
    pub fn take_fault(&self) -> Result {
        self.fault.replace(Ok(()))
    }

    pub(crate) fn state(&self) -> *const c_void {
        self.state
    }

    fn note_fault(&self, fault: tickstep_result) {
        self.fault.set(self.fault.get().and(Err(fault)));
    }

    /// Only for a game with fields.
    fn state_bytes(&mut self) -> &mut [u8] {
        // SAFETY: such a game has a state of this size, and is not running now.
        unsafe { slice::from_raw_parts_mut(self.state.cast(), self.game.raw.state_size) }
    }
}

struct Marker<'m, 's> {
    step: &'m mut Step<'s>,
    /// No mark has been outside the memory.
    within: bool,
}

unsafe extern "C" fn mark(marker: *mut c_void, start: *const c_void, size: usize) {
    // SAFETY: it is the one of the step that is running.
    let Marker { step, within } = unsafe { &mut *marker.cast::<Marker<'_, '_>>() };
    let offset = start.addr().wrapping_sub(step.memory().as_ptr().addr());
    match offset.checked_add(size).filter(|&end| end <= step.memory().len()) {
        Some(end) => _ = step.memory_mut(offset..end),
        None => *within = false,
    }
}

// Each call below is safe because the game's author vouches for the callback, and its pointers are
// valid for its duration.
impl Machine for Callbacks {
    fn start(&mut self, start: &Start<'_>, memory: &mut [u8]) {
        if self.game.table().is_some() {
            self.state_bytes().fill(0);
        }
        let start = tickstep_start {
            struct_size: size_of::<tickstep_start>() as u32,
            seats: start.seats().bits().into(),
            seed: start.seed(),
            settings: start.settings(),
            assets: tickstep_bytes::of(start.assets()),
            memory: memory.as_mut_ptr(),
        };
        if let Some(callback) = self.game.raw.start {
            unsafe { callback(self.game.raw.context, self.state, &start) };
        }
    }

    fn step(&mut self, step: &mut Step<'_>) {
        let mut raw = tickstep_step {
            struct_size: size_of::<tickstep_step>() as u32,
            frame: step.frame().number(),
            seats: step.seats().bits().into(),
            effect_count: 0,
            effects: [0; _],
            inputs: [tickstep_input::default(); _],
            messages: [tickstep_bytes::NONE; _],
            assets: tickstep_bytes::of(step.assets()),
            memory: step.memory_ptr(),
            mark: Some(mark),
            marker: ptr::null_mut(),
        };
        step.inputs().for_each(|(seat, input)| raw.inputs[seat.index()] = input.into());
        step.messages().for_each(|(seat, it)| raw.messages[seat.index()] = tickstep_bytes::of(it));
        let mut marker = Marker { step, within: true };
        raw.marker = (&raw mut marker).cast();
        if let Some(callback) = self.game.raw.step {
            unsafe { callback(self.game.raw.context, self.state, &mut raw) };
        }
        if !marker.within {
            self.note_fault(TICKSTEP_ERROR_MARK);
        }
        raw.effects
            .iter()
            .take(raw.effect_count as usize)
            .for_each(|&effect| _ = step.emit(effect));
    }

    fn save(&mut self, to: &mut [u8]) -> Option<usize> {
        let (game, capacity) = (self.game, to.len());
        let (size, fault) = match game.table() {
            Some(table) => {
                let saved = table.save(self.state_bytes(), &mut &mut *to);
                (saved.map(|()| capacity), TICKSTEP_ERROR_FIELD_RANGE)
            }
            None => {
                let size = unsafe {
                    game.raw.save?(game.raw.context, self.state, to.as_mut_ptr(), capacity)
                };
                ((1..=capacity).contains(&size).then_some(size), TICKSTEP_ERROR_SAVE_FAILED)
            }
        };
        if size.is_none() {
            self.note_fault(fault);
        }
        size
    }

    fn load(&mut self, mut from: &[u8]) -> bool {
        let raw = &self.game.raw;
        match self.game.table() {
            Some(table) => {
                table.load(self.state_bytes(), &mut from).is_some()
                    && from.is_empty()
                    && raw.loaded.is_none_or(|loaded| unsafe { loaded(raw.context, self.state) })
            }
            None => raw.load.is_some_and(|load| unsafe {
                load(raw.context, self.state, from.as_ptr(), from.len())
            }),
        }
    }

    fn predict(&self, seat: Seat, last: u128) -> u128 {
        let mut input = last.into();
        if let Some(predict) = self.game.raw.predict {
            unsafe { predict(self.game.raw.context, self.state, seat.number().into(), &mut input) };
        }
        input.into()
    }

    fn output(&self, memory: &[u8], buffer: &mut [u8]) {
        if let Some(output) = self.game.raw.output {
            let (to, size) = (buffer.as_mut_ptr(), buffer.len());
            unsafe { output(self.game.raw.context, self.state, memory.as_ptr(), to, size) };
        }
    }
}
