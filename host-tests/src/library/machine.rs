//! Many machines from one library, which may have but one state.

use super::{game, note_fault};
use std::cell::RefCell;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};
use tickstep::described::{Machine, Step};
use tickstep::{Seat, Start};
use tickstep_c::tools::{Callbacks, STATE_ALIGNMENT, tickstep_result};

/// The machine that has last called the library. Its lock keeps a swarm's threads apart.
static LAST_CALLER: Mutex<u64> = Mutex::new(0);

/// Bytes that are aligned as the C API promises.
#[derive(Clone)]
pub(super) struct Aligned(Vec<Block>);

#[derive(Clone, Copy)]
#[repr(C, align(16))]
struct Block([u8; STATE_ALIGNMENT]);

impl Aligned {
    pub fn new(len: usize) -> Self {
        Self(vec![Block([0; _]); len.div_ceil(STATE_ALIGNMENT)])
    }
}

impl AsRef<[u8]> for Aligned {
    fn as_ref(&self) -> &[u8] {
        // SAFETY: blocks are bytes, with no padding.
        unsafe { std::slice::from_raw_parts(self.0.as_ptr().cast(), size_of_val(&self.0[..])) }
    }
}

impl AsMut<[u8]> for Aligned {
    fn as_mut(&mut self) -> &mut [u8] {
        // SAFETY: as above.
        unsafe {
            std::slice::from_raw_parts_mut(self.0.as_mut_ptr().cast(), size_of_val(&self.0[..]))
        }
    }
}

/// Where the game's state is a global, each of these loads its own into that when its turn comes.
pub(super) struct Instance {
    number: u64,
    callbacks: RefCell<Callbacks>,
    /// Written before another instance has its turn.
    saved: Option<Vec<u8>>,
    _own_state: Aligned,
}

impl Instance {
    pub fn new() -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(1);
        let mut own_state = Aligned::new(game().own_state_size());
        // SAFETY: those bytes stay where they are, and only the callbacks use them.
        let callbacks = unsafe { Callbacks::new(game(), own_state.as_mut().as_mut_ptr()) };
        let number = COUNT.fetch_add(1, Ordering::Relaxed);
        Self { number, callbacks: callbacks.into(), saved: None, _own_state: own_state }
    }

    /// Has `call` work on this instance's state or, with no `state`, on one that it replaces.
    fn turn<R>(&self, state: Option<&[u8]>, call: impl FnOnce(&mut Callbacks) -> R) -> R {
        let mut last_caller = LAST_CALLER.lock().unwrap_or_else(PoisonError::into_inner);
        let callbacks = &mut *self.callbacks.borrow_mut();
        let is_displaced = std::mem::replace(&mut *last_caller, self.number) != self.number
            && game().own_state_size() == 0;
        if state.is_some_and(|state| is_displaced && !callbacks.load(state)) {
            note_fault(tickstep_result::TICKSTEP_ERROR_STATE);
        }
        let result = call(callbacks);
        callbacks.take_fault().unwrap_or_else(note_fault);
        result
    }
}

fn save(callbacks: &mut Callbacks) -> Option<Vec<u8>> {
    let mut bytes = vec![0; game().description().state_bytes()];
    let len = callbacks.save(&mut bytes)?;
    bytes.truncate(len);
    Some(bytes)
}

impl Machine for Instance {
    fn start(&mut self, start: &Start<'_>, memory: &mut [u8]) {
        self.saved = self.turn(None, |callbacks| {
            callbacks.start(start, memory);
            save(callbacks)
        });
    }

    fn step(&mut self, step: &mut Step<'_>) {
        self.saved = self.turn(self.saved.as_deref(), |callbacks| {
            callbacks.step(step);
            save(callbacks)
        });
    }

    fn save(&mut self, to: &mut [u8]) -> Option<usize> {
        let saved = self.saved.as_deref()?;
        to.get_mut(..saved.len())?.copy_from_slice(saved);
        Some(saved.len())
    }

    fn load(&mut self, from: &[u8]) -> bool {
        self.saved = self.turn(None, |callbacks| callbacks.load(from)).then(|| from.into());
        self.saved.is_some()
    }

    fn predict(&self, seat: Seat, last: u128) -> u128 {
        self.turn(self.saved.as_deref(), |callbacks| callbacks.predict(seat, last))
    }
}
