//! Divides the one block of memory that the caller gives.

use crate::boundary::checked;
use crate::game::STATE_ALIGNMENT;
use crate::result::*;
use core::ffi::c_void;
use core::mem::MaybeUninit;

/// Every part begins at a multiple of this.
const ALIGNMENT: usize = STATE_ALIGNMENT;

/// The size of a block that has room for parts of these sizes, wherever it begins.
pub(crate) fn size_for(parts: impl IntoIterator<Item = usize>) -> Result<usize> {
    let add = |sum: usize, part: usize| sum.checked_add(part.checked_next_multiple_of(ALIGNMENT)?);
    parts.into_iter().try_fold(ALIGNMENT - 1, add).ok_or(TICKSTEP_ERROR_STATE_SIZE)
}

pub(crate) struct Arena(&'static mut [u8]);

impl Arena {
    /// Takes and clears `needed` of the `size` bytes at `memory`.
    pub unsafe fn new(memory: *mut c_void, size: usize, needed: usize) -> Result<Self> {
        let start = checked(memory.cast::<u8>())?.as_ptr();
        if size < needed {
            return Err(TICKSTEP_ERROR_MEMORY);
        }
        // SAFETY: the caller gives these bytes up for as long as their handle is open.
        let bytes = unsafe {
            start.write_bytes(0, needed);
            core::slice::from_raw_parts_mut(start, needed)
        };
        Ok(Self(&mut bytes[start.addr().wrapping_neg() % ALIGNMENT..]))
    }

    /// # Panics
    /// If the block was not sized for this part.
    pub fn bytes(&mut self, size: usize) -> &'static mut [u8] {
        let (part, rest) =
            core::mem::take(&mut self.0).split_at_mut(size.next_multiple_of(ALIGNMENT));
        self.0 = rest;
        &mut part[..size]
    }

    pub fn room<T>(&mut self) -> &'static mut MaybeUninit<T> {
        const { assert!(align_of::<T>() <= ALIGNMENT) };
        // SAFETY: the bytes are enough and aligned, and nothing else has them.
        unsafe { &mut *self.bytes(size_of::<T>()).as_mut_ptr().cast() }
    }

    /// Out of line, so that large values are not on the stack together.
    #[inline(never)]
    pub fn place<T>(&mut self, make: impl FnOnce() -> T) -> &'static mut T {
        self.room().write(make())
    }
}

/// The bytes of one state.
pub(crate) struct Buffer(pub &'static mut [u8]);

/// A game's state has to be `Clone`, but a session whose slots are all filled never clones one.
impl Clone for Buffer {
    fn clone(&self) -> Self {
        unreachable!("there is no memory for another state")
    }
}

impl AsRef<[u8]> for Buffer {
    fn as_ref(&self) -> &[u8] {
        self.0
    }
}

impl AsMut<[u8]> for Buffer {
    fn as_mut(&mut self) -> &mut [u8] {
        self.0
    }
}
