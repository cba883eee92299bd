//! Structs that begin with their size, so that a later release can add members at their end.
//!
//! A new member starts at or after the old `sizeof`, never in its padding, and its zero means what
//! the library did without it.

use crate::boundary::checked;
use crate::result::*;
use core::ptr::{self, NonNull};

/// No struct will ever be larger, so a larger size was never set.
const MAX_SIZE: usize = 4096;

/// # Safety
/// The type is `repr(C)`, begins with its size as a `u32`, and is valid for any bytes.
pub(crate) unsafe trait Growable: Copy {
    /// Its size in the first release that had it. Write that here when it grows.
    const FIRST_SIZE: usize = size_of::<Self>();
    const SIZE: u32 = size_of::<Self>() as u32;

    fn zeroed() -> Self {
        // SAFETY: any bytes are valid.
        unsafe { core::mem::zeroed() }
    }
}

/// A caller's struct, of whatever release.
pub(crate) struct Theirs<T> {
    pointer: NonNull<T>,
    size: usize,
}

impl<T: Growable> Theirs<T> {
    pub unsafe fn at(pointer: *const T) -> Result<Self> {
        // SAFETY: every release's struct begins with its size.
        unsafe { Self::with_size(pointer, checked(pointer)?.cast::<u32>().read() as usize) }
    }

    pub unsafe fn with_size(pointer: *const T, size: usize) -> Result<Self> {
        let pointer = checked(pointer)?;
        let possible = (T::FIRST_SIZE..=MAX_SIZE).contains(&size);
        let possible = possible && size.is_multiple_of(align_of::<T>());
        possible.then_some(Self { pointer, size }).ok_or(TICKSTEP_ERROR_STRUCT_SIZE)
    }

    /// Members that the caller does not know are zero. Those that only it knows have to be.
    pub fn read(&self) -> Result<T> {
        let (mut value, theirs) = (T::zeroed(), self.pointer.cast::<u8>());
        // SAFETY: both have so many bytes, and any are valid.
        unsafe {
            if (size_of::<T>()..self.size).any(|at| theirs.add(at).read() != 0) {
                return Err(TICKSTEP_ERROR_NEWER_HEADER);
            }
            let known = self.size.min(size_of::<T>());
            ptr::copy_nonoverlapping(theirs.as_ptr(), (&raw mut value).cast(), known);
        }
        Ok(value)
    }

    /// Fills all of the caller's struct but its size, with zeros where only it knows members.
    pub fn write(&self, value: &T) {
        let theirs = self.pointer.cast::<u8>().as_ptr();
        // SAFETY: both have so many bytes.
        unsafe {
            theirs.write_bytes(0, self.size);
            let known = self.size.min(size_of::<T>());
            ptr::copy_nonoverlapping(ptr::from_ref(value).cast(), theirs, known);
            self.pointer.cast::<u32>().write(self.size as u32);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The second release of a struct that had two words in the first.
    #[repr(C)]
    #[derive(Clone, Copy, Debug, PartialEq)]
    struct Grown([u32; 3]);

    // SAFETY: it is three words, of which the first is the size.
    unsafe impl Growable for Grown {
        const FIRST_SIZE: usize = 8;
    }

    fn theirs(words: &mut [u32; 4]) -> Result<Theirs<Grown>> {
        // SAFETY: no size that is taken here is over that of `words`.
        unsafe { Theirs::at(words.as_mut_ptr().cast::<Grown>()) }
    }

    #[test]
    fn older_and_newer_callers_are_read_as_far_as_both_know() {
        let read = |mut words| theirs(&mut words)?.read();
        assert_eq!(read([8, 1, 9, 9]), Ok(Grown([8, 1, 0])));
        assert_eq!(read([16, 1, 2, 0]), Ok(Grown([16, 1, 2])));
        assert_eq!(read([16, 1, 2, 3]), Err(TICKSTEP_ERROR_NEWER_HEADER));
        for size in [0, 4, 9, u32::MAX - 3] {
            assert_eq!(read([size, 0, 0, 0]), Err(TICKSTEP_ERROR_STRUCT_SIZE));
        }
    }

    #[test]
    fn nothing_is_written_past_a_callers_struct() {
        for (mut words, expected) in [([8, 9, 9, 9], [8, 1, 9, 9]), ([16, 9, 9, 9], [16, 1, 2, 0])]
        {
            theirs(&mut words).unwrap().write(&Grown([12, 1, 2]));
            assert_eq!(words, expected);
        }
    }
}
