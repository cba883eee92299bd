//! What stands between C and Rust: checks of pointers, and a stop for panics.

use crate::result::*;
use core::ffi::{CStr, c_char};
use core::ptr::NonNull;

/// Runs the body of a function of the API.
pub(crate) fn guard(body: impl FnOnce() -> Result) -> tickstep_result {
    #[cfg(any(feature = "std", test))]
    let body = || {
        std::panic::catch_unwind(core::panic::AssertUnwindSafe(body))
            .unwrap_or(Err(TICKSTEP_ERROR_INTERNAL))
    };
    body().err().unwrap_or(TICKSTEP_OK)
}

#[cfg(not(any(feature = "std", test)))]
#[panic_handler]
fn panic(panic: &core::panic::PanicInfo<'_>) -> ! {
    unsafe extern "C" {
        /// cbindgen:ignore
        fn tickstep_fatal(message: *const c_char) -> !;
    }
    // SAFETY: the text ends in a zero.
    unsafe { tickstep_fatal(Text::of(format_args!("{panic}")).as_ptr()) }
}

/// A C string on the stack. What does not fit is left out.
pub(crate) struct Text(heapless::Vec<u8, 128>);

impl Text {
    pub fn of(words: core::fmt::Arguments<'_>) -> Self {
        let mut text = heapless::String::<127>::new();
        core::fmt::write(&mut text, words).ok();
        Self(text.bytes().chain([0]).collect())
    }

    pub fn as_ptr(&self) -> *const c_char {
        self.0.as_ptr().cast()
    }
}

pub(crate) fn checked<T>(pointer: *const T) -> Result<NonNull<T>> {
    NonNull::new(pointer.cast_mut()).filter(|it| it.is_aligned()).ok_or(TICKSTEP_ERROR_POINTER)
}

/// For a result that the caller may do without.
pub(crate) fn optional<T>(pointer: *mut T) -> Result<Option<NonNull<T>>> {
    (!pointer.is_null()).then(|| checked(pointer)).transpose()
}

/// A null pointer will do for no bytes.
pub(crate) unsafe fn bytes<'a>(data: *const u8, size: usize) -> Result<&'a [u8]> {
    match size {
        0 => Ok(&[]),
        _ if size > isize::MAX as usize => Err(TICKSTEP_ERROR_POINTER),
        // SAFETY: the caller vouches for so many bytes.
        _ => Ok(unsafe { core::slice::from_raw_parts(checked(data)?.as_ptr(), size) }),
    }
}

/// `None` if it is null or not UTF-8.
pub(crate) unsafe fn text<'a>(text: *const c_char) -> Option<&'a str> {
    // SAFETY: the caller vouches for a string that ends.
    unsafe { CStr::from_ptr(checked(text).ok()?.as_ptr()) }.to_str().ok()
}
