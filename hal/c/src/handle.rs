//! What a pointer to a session or a replay leads to, and the checks that each call passes.

use crate::boundary::{checked, guard};
use crate::result::*;
use core::cell::{Cell, UnsafeCell};
use core::mem::MaybeUninit;

/// What a handle can hold.
pub(crate) trait Content {
    /// The type that C knows it by.
    type Opaque;
    /// Tells the kinds of handle apart, and from other memory.
    const SEAL: usize;
}

#[derive(Clone, Copy, PartialEq)]
enum Condition {
    Ready,
    Busy,
    Broken,
}

#[repr(C)]
pub(crate) struct Handle<T> {
    /// Depends on the address, since a copy of the memory would point into the original.
    seal: Cell<usize>,
    condition: Cell<Condition>,
    content: UnsafeCell<T>,
}

impl<T: Content> Handle<T> {
    pub fn open(room: &mut MaybeUninit<Self>, content: T) -> *mut T::Opaque {
        let seal = Cell::new(room.as_ptr().addr() ^ T::SEAL);
        let (condition, content) = (Cell::new(Condition::Ready), UnsafeCell::new(content));
        core::ptr::from_mut(room.write(Self { seal, condition, content })).cast()
    }

    /// Runs `body` on the content, unless that is closed, broken or in use further up the stack.
    pub unsafe fn enter(
        pointer: *const T::Opaque,
        body: impl FnOnce(&mut T) -> Result,
    ) -> tickstep_result {
        // SAFETY: the caller vouches for the pointer.
        match unsafe { Self::at(pointer) } {
            Ok(handle) => handle.run(body),
            Err(error) => error,
        }
    }

    /// Like [`enter`](Self::enter), for the last time.
    pub unsafe fn close(
        pointer: *const T::Opaque,
        body: impl FnOnce(&mut T) -> Result,
    ) -> tickstep_result {
        // SAFETY: the caller vouches for the pointer.
        unsafe { Self::at(pointer) }.map_or_else(
            |error| error,
            |handle| {
                let result = handle.run(body);
                handle.seal.set(0);
                result
            },
        )
    }

    unsafe fn at<'h>(pointer: *const T::Opaque) -> Result<&'h Self> {
        let pointer = checked(pointer.cast::<Self>())?;
        // SAFETY: the first word is readable, and if that is the seal the rest is a handle.
        let handle = unsafe {
            if pointer.cast::<usize>().read() != pointer.addr().get() ^ T::SEAL {
                return Err(TICKSTEP_ERROR_NOT_OPEN);
            }
            pointer.as_ref()
        };
        if handle.condition.get() == Condition::Busy {
            Err(TICKSTEP_ERROR_BUSY)
        } else {
            Ok(handle)
        }
    }

    fn run(&self, body: impl FnOnce(&mut T) -> Result) -> tickstep_result {
        if self.condition.get() == Condition::Broken {
            return TICKSTEP_ERROR_INTERNAL;
        }
        self.condition.set(Condition::Busy);
        // SAFETY: while it is busy nothing else reaches the content.
        let result = guard(|| body(unsafe { &mut *self.content.get() }));
        let broke = result == TICKSTEP_ERROR_INTERNAL;
        self.condition.set(if broke { Condition::Broken } else { Condition::Ready });
        result
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Content for u32 {
        type Opaque = u8;
        const SEAL: usize = 7;
    }

    #[test]
    fn a_panic_becomes_an_error_and_stops_the_handle() {
        let mut room = MaybeUninit::uninit();
        let pointer = Handle::open(&mut room, 1_u32);
        // SAFETY: the handle outlives the calls.
        unsafe {
            assert_eq!(Handle::<u32>::enter(pointer, |_| Ok(())), TICKSTEP_OK);
            assert_eq!(Handle::<u32>::enter(pointer, |_| panic!("a bug")), TICKSTEP_ERROR_INTERNAL);
            assert_eq!(Handle::<u32>::enter(pointer, |_| Ok(())), TICKSTEP_ERROR_INTERNAL);
            assert_eq!(Handle::<u32>::close(pointer, |_| Ok(())), TICKSTEP_ERROR_INTERNAL);
            assert_eq!(Handle::<u32>::enter(pointer, |_| Ok(())), TICKSTEP_ERROR_NOT_OPEN);
        }
    }
}
