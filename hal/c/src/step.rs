//! What a game's callbacks are given. They are plain data, so a game links to nothing.

use core::ffi::c_void;
use tickstep::{MAX_EFFECTS_PER_FRAME, Seat};

/// Seats are numbered from 0 across all cabinets, in the order of the cabinets.
pub const TICKSTEP_MAX_SEATS: usize = 8;
/// A frame keeps its first so many effects.
pub const TICKSTEP_MAX_EFFECTS: usize = 8;

const _: () = assert!(TICKSTEP_MAX_SEATS == Seat::COUNT);
const _: () = assert!(TICKSTEP_MAX_EFFECTS == MAX_EFFECTS_PER_FRAME);

/// One seat's input for one frame. Bits above the game's `input_bits` are dropped. All zeros should
/// mean that nothing is pressed, since that is the first guess.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct tickstep_input {
    /// Bits 0 to 63.
    pub low: u64,
    /// Bits 64 to 127.
    pub high: u64,
}

impl From<u128> for tickstep_input {
    fn from(bits: u128) -> Self {
        Self { low: bits as u64, high: (bits >> 64) as u64 }
    }
}

impl From<tickstep_input> for u128 {
    fn from(input: tickstep_input) -> Self {
        Self::from(input.high) << 64 | Self::from(input.low)
    }
}

/// Bytes that are only read.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct tickstep_bytes {
    /// May be null if there are none.
    pub data: *const u8,
    /// How many.
    pub size: usize,
}

impl tickstep_bytes {
    pub(crate) const NONE: Self = Self { data: core::ptr::null(), size: 0 };

    /// A view of these.
    pub fn of(bytes: &[u8]) -> Self {
        Self { data: bytes.as_ptr(), size: bytes.len() }
    }
}

/// What all cabinets agreed before the first frame.
#[repr(C)]
pub struct tickstep_start {
    pub struct_size: u32,
    /// Bit n is set if seat n is there for the first frame. Others may come later.
    pub seats: u32,
    /// Made from every starting cabinet's nonce.
    pub seed: u64,
    /// The `settings` in the config of the lowest cabinet.
    pub settings: [u8; 8],
    pub assets: tickstep_bytes,
    /// The tracked memory, all zeros. Writes to it need no mark here.
    pub memory: *mut u8,
}

/// All that a game can see and do during one frame. Nothing in it differs between cabinets.
#[repr(C)]
pub struct tickstep_step {
    pub struct_size: u32,
    /// The frame being made; 1 for a match's first step.
    pub frame: u32,
    /// Bit n is set if seat n is in the match at this frame.
    pub seats: u32,
    /// Written by `tickstep_emit`.
    pub effect_count: u32,
    pub effects: [u32; TICKSTEP_MAX_EFFECTS],
    /// By seat; zero for a seat that is absent.
    pub inputs: [tickstep_input; TICKSTEP_MAX_SEATS],
    /// The message that ends in this frame, by the first seat of its cabinet; `data` is null if none
    /// does. As with inputs, any bytes may come.
    pub messages: [tickstep_bytes; TICKSTEP_MAX_SEATS],
    pub assets: tickstep_bytes,
    /// The tracked memory. Call `tickstep_mark` before each write.
    pub memory: *mut u8,
    /// These two are `tickstep_mark`'s.
    pub mark: Option<unsafe extern "C" fn(marker: *mut c_void, start: *const c_void, size: usize)>,
    pub marker: *mut c_void,
}
