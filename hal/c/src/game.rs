//! A game as C describes it.

use crate::boundary;
use crate::fields::{Table, tickstep_field};
use crate::growable::{Growable, Theirs};
use crate::result::*;
use crate::step::{tickstep_input, tickstep_start, tickstep_step};
use core::ffi::{c_char, c_void};
use tickstep::TickRate;
use tickstep::described::Description;

/// A state that the library holds is aligned to this.
/// cbindgen:ignore
pub const STATE_ALIGNMENT: usize = 16;

/// A deterministic game. Start from all zeros, and set `struct_size` and what you need.
///
/// Its state is saved after every frame, by `fields` or else by `save`. Checksums, snapshots, joining
/// and recordings all work on the saved bytes.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct tickstep_game {
    /// `sizeof(tickstep_game)`.
    pub struct_size: u32,
    /// Raise it whenever the same inputs could give another state.
    pub rules: u16,
    /// The width of a seat's input, 1 to 128.
    pub input_bits: u8,
    /// With fewer cabinets a match does not start, and a running one waits.
    pub min_cabinets: u8,
    /// Up to 32 bytes. Cabinets that differ in it, the rules, the width or the rate refuse each other.
    pub name: *const c_char,
    /// So many frames in so many seconds, as 60000 in 1001. They are 60 and 1 if left at 0.
    pub rate_frames: u32,
    /// See `rate_frames`.
    pub rate_seconds: u32,
    /// The longest message, up to 64 bytes, or 0 for a game without messages.
    pub message_size: usize,
    /// The first argument of each callback, for what never changes, such as a ROM.
    pub context: *mut c_void,

    /// The size of the state's struct, which is the second argument of each callback.
    pub state_size: usize,
    /// Where that struct is, if it is a global. If null, each session holds its own.
    pub state: *mut c_void,
    /// The table of the struct's fields. It must outlast the session.
    pub fields: *const tickstep_field,
    /// Optional. Called after `fields` have filled the state, perhaps from another cabinet or a file.
    /// It rebuilds what the table leaves out, and returns false for a state that `step` cannot take.
    pub loaded: Option<unsafe extern "C" fn(context: *mut c_void, state: *mut c_void) -> bool>,

    /// In place of `fields`: the most that `save` writes.
    pub saved_size: usize,
    /// Writes the state and returns its size, or 0 if it cannot. Equal states must give equal bytes.
    pub save: Option<
        unsafe extern "C" fn(
            context: *mut c_void,
            state: *mut c_void,
            to: *mut u8,
            capacity: usize,
        ) -> usize,
    >,
    /// Goes to a saved state, perhaps before any `start`. Returns false for bytes that make no sense.
    pub load: Option<
        unsafe extern "C" fn(
            context: *mut c_void,
            state: *mut c_void,
            from: *const u8,
            size: usize,
        ) -> bool,
    >,

    /// Optional. Further bytes of state that cost only what a frame writes; see `tickstep_mark`.
    pub memory_size: usize,
    /// The most of that memory which one frame writes, counted in whole pages of 64 bytes.
    pub written_size: usize,

    /// Makes the state before the first frame. A struct with `fields` is all zeros beforehand.
    pub start: Option<
        unsafe extern "C" fn(
            context: *mut c_void,
            state: *mut c_void,
            start: *const tickstep_start,
        ),
    >,
    /// Runs one frame. The result may depend on its arguments alone.
    pub step: Option<
        unsafe extern "C" fn(context: *mut c_void, state: *mut c_void, step: *mut tickstep_step),
    >,
    /// Optional. Turns a seat's last input into the guess for its next. By default it is repeated.
    pub predict: Option<
        unsafe extern "C" fn(
            context: *mut c_void,
            state: *const c_void,
            seat: u32,
            input: *mut tickstep_input,
        ),
    >,
    /// Optional. Writes the picture or the sound of the frame that has just been run into the
    /// config's `output`. It is not called when a frame is run again.
    pub output: Option<
        unsafe extern "C" fn(
            context: *mut c_void,
            state: *const c_void,
            memory: *const u8,
            to: *mut u8,
            size: usize,
        ),
    >,
}

// SAFETY: it has only numbers and pointers, and its size comes first.
unsafe impl Growable for tickstep_game {}

impl Default for tickstep_game {
    fn default() -> Self {
        Self { struct_size: Self::SIZE, ..Self::zeroed() }
    }
}

/// A game in which everything has been found in order.
#[derive(Clone)]
pub struct CheckedGame {
    pub(crate) raw: tickstep_game,
    table: Option<Table>,
    description: Description,
}

impl CheckedGame {
    /// Checks and copies `game`, for playing with this window.
    pub unsafe fn new(game: *const tickstep_game, window: u8) -> Result<Self> {
        // SAFETY: the caller vouches for the game and its pointers.
        let (raw, name) = unsafe {
            let raw = Theirs::at(game)?.read()?;
            (raw, boundary::text(raw.name).filter(|name| !name.is_empty()))
        };
        let name = name.ok_or(TICKSTEP_ERROR_NAME)?;
        if raw.start.is_none() || raw.step.is_none() {
            return Err(TICKSTEP_ERROR_CALLBACK);
        }
        if raw.state_size > Description::MAX_STATE_BYTES {
            return Err(TICKSTEP_ERROR_STATE_SIZE);
        }
        let by_callbacks = [raw.save.is_some(), raw.load.is_some(), raw.saved_size > 0];
        let (table, saved_size) = match (raw.fields.is_null(), by_callbacks) {
            (true, [true, true, true]) if raw.loaded.is_none() => (None, raw.saved_size),
            (false, [false, false, false]) if raw.state_size > 0 => {
                // SAFETY: as above.
                let (table, size) = unsafe { Table::check(raw.fields, raw.state_size)? };
                (Some(table), size)
            }
            _ => return Err(TICKSTEP_ERROR_SAVING),
        };
        let mut description =
            Description::new(name, raw.rules, rate(&raw)?, raw.input_bits, saved_size)?
                .with_min_cabinets(raw.min_cabinets.max(1))?;
        if raw.message_size > 0 {
            description = description.with_messages(raw.message_size)?;
        }
        if raw.memory_size > 0 {
            description =
                description.with_memory(raw.memory_size, raw.written_size, window.clamp(1, 47))?;
        }
        Ok(Self { raw, table, description })
    }

    /// The same for the kernel.
    pub fn description(&self) -> &Description {
        &self.description
    }

    /// Its fields, unless it saves itself.
    pub fn table(&self) -> Option<Table> {
        self.table
    }

    /// The size of the struct that each of its machines needs; 0 if all share a global, or the context.
    pub fn own_state_size(&self) -> usize {
        if self.raw.state.is_null() { self.raw.state_size } else { 0 }
    }
}

fn rate(game: &tickstep_game) -> Result<TickRate> {
    let (frames, seconds) = match (game.rate_frames, game.rate_seconds) {
        (0, 0) => (60, 1),
        (frames, seconds) => (frames, seconds.max(1)),
    };
    let possible = 10 * u64::from(seconds)..=1000 * u64::from(seconds);
    possible
        .contains(&frames.into())
        .then(|| TickRate::new(frames, seconds))
        .ok_or(TICKSTEP_ERROR_RATE)
}
